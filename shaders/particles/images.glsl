// The images of the solids and the terrain across periodic sides.
//
// Images are counted in periods from a source's home image, which the host picks for each step. To meet an image, a
// particle's place is moved back by as many periods as the image lies from the source itself.
#ifndef IMAGES_GLSL
#define IMAGES_GLSL

#include "particles/space.glsl"

// The relative rounding error of a point whose two parts are added as floats.
const float POINT_ROUNDING = 2e-7;

// Where a source's images lie. The first three w components are how many there are to each side of home along x, y and z.
struct ImageLattice {
    // The box around the home image as the step begins.
    vec4 center;
    vec4 half_size;
    // The periods from the source to its home image.
    vec4 home;
    // Where a solid's origin stands as the step begins.
    vec4 origin;
};

// The terrain's, and then each solid's.
TABLE(LATTICES_BINDING, ImageLattice, lattices)

ImageLattice load_lattice(uint source) {
    if (!PERIODIC || source < TERRAIN_SOURCE) return ImageLattice(vec4(0.0), vec4(0.0), vec4(0.0), vec4(0.0));
    return RECORD_4(ImageLattice, lattices, source - TERRAIN_SOURCE);
}

vec3 spread_of(ImageLattice lattice) { return vec3(lattice.center.w, lattice.half_size.w, lattice.home.w); }

// A particle's place as one image sees it. The source itself sees the very same bits.
Place seen_by_image(Place place, ImageLattice lattice, vec3 image) {
    if (!PERIODIC) return place;
    vec3 strides = (lattice.home.xyz + image) * vec3(params.period) * 16.0;
    return Place(place.coarse - strides * params.coarse_stride, place.fine - strides * params.fine_stride);
}

// The image whose middle is nearest, while the solid's origin is at `origin`. Sensors and sinks use only this one, so
// that none counts a particle twice.
vec3 image_nearest_to(Place place, ImageLattice lattice, vec3 origin) {
    vec3 center = lattice.center.xyz + (origin - lattice.origin.xyz);
    vec3 periods = (place.coarse + place.fine - center) * params.inverse_period;
    return clamp(floor(periods + 0.5), -spread_of(lattice), spread_of(lattice));
}

// Steps through a block of images.
struct ImageWalk {
    vec3 image;
    vec3 first;
    vec3 last;
};

// At least one image, and all whose boxes are within reach, as far as `spread` from home.
ImageWalk images_within(Place place, ImageLattice lattice, vec3 spread, float reach) {
    if (!PERIODIC) return ImageWalk(vec3(0.0), vec3(0.0), vec3(0.0));
    vec3 point = place.coarse + place.fine;
    vec3 from_center = point - lattice.center.xyz;
    vec3 extent = lattice.half_size.xyz + reach;
    extent += 4.0 * POINT_ROUNDING * (abs(point) + abs(from_center) + extent);
    vec3 first = clamp(-floor((extent - from_center) * params.inverse_period), -spread, spread);
    vec3 last = clamp(floor((extent + from_center) * params.inverse_period), first, spread);
    return ImageWalk(first, first, last);
}

// Returns whether there was another image to step to.
bool step_to_next_image(inout ImageWalk walk) {
    if (!PERIODIC) return false;
    bvec3 has_room = lessThan(walk.image, walk.last);
    if (has_room.x) walk.image.x += 1.0;
    else if (has_room.y) walk.image = vec3(walk.first.x, walk.image.y + 1.0, walk.image.z);
    else walk.image = vec3(walk.first.xy, walk.image.z + 1.0);
    return any(has_room);
}

// Whether any image of a box is within reach of a point.
bool has_image_within(vec3 low, vec3 high, vec3 point, float reach) {
    vec3 from_center = point - 0.5 * (low + high);
    vec3 nearest = from_center - floor(from_center * params.inverse_period + 0.5) * period_lengths();
    vec3 rounding = 4.0 * POINT_ROUNDING * (abs(low) + abs(high) + abs(point));
    vec3 outside = max(abs(nearest) - 0.5 * (high - low) - rounding, 0.0);
    return dot3(outside, outside) <= reach * reach;
}

#endif
