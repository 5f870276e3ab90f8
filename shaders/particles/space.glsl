// Positions, in fixed point.
//
// Space is cut into tiles, each at least 16 of the largest radii wide and 2^32 counts long. A particle's `position` is
// its place within its tile, so precision is the same everywhere. The difference of two near positions is right
// whatever their tiles, because integers wrap; and a period is a whole number of tiles, so periodic sides cost nothing.
#ifndef SPACE_GLSL
#define SPACE_GLSL

#include "particles/columns.glsl"

// From `b` to `a`, if they are less than half a tile apart.
vec3 offset_between(uvec3 a, uvec3 b) { return in_plane(vec3(ivec3(a - b)) * params.unit); }

// The square of the reach keeps its sign, so that a removed particle is near nothing.
bool is_within_reach(uvec3 a, uvec3 b, float reach) {
    vec3 offset = offset_between(a, b);
    return vector_dot(offset, offset) < reach * abs(reach);
}

bool is_touching(Head a, Head b) { return is_within_reach(a.position, b.position, with_neck(a.radius + b.radius)); }

// `nearest_integer` takes only 22 bits, so this rounds in two parts.
ivec3 nearest_counts(vec3 counts) {
    ivec3 most = nearest_integer(counts * (1.0 / 512.0)) * 512;
    return most + nearest_integer(counts - vec3(most));
}

// The counts that a velocity covers in one substep.
uvec3 drift(vec3 velocity) { return uvec3(nearest_counts(velocity * params.counts_per_velocity)); }

// The tile of a position that is near `known`, which lies in `tile`.
ivec3 tile_of(uvec3 position, uvec3 known, ivec3 tile) {
    // A position that has moved up and yet is lower has wrapped into the next tile, and the other way round.
    bvec3 is_lower = lessThan(position, known);
    bvec3 has_moved_down = lessThan(ivec3(position - known), ivec3(0));
    tile += ivec3(is_lower) - ivec3(has_moved_down);
    if (PERIODIC) {
        bvec3 is_before = lessThan(tile, ivec3(0));
        bvec3 is_beyond = greaterThanEqual(tile, params.period);
        tile += params.period * (ivec3(is_before) - ivec3(is_beyond));
    }
    return PLANAR ? ivec3(tile.xy, 0) : tile;
}

// A point anywhere, in metres, as a sum. The difference of two near points' coarse parts is exact.
struct Place {
    vec3 coarse;
    vec3 fine;
};

// A stride is a sixteenth of a tile, so the top four bits of a position count strides.
Place place_of(uvec3 position, ivec3 tile) {
    vec3 strides = vec3(tile * 16 + ivec3(position >> 28));
    vec3 counts_left = vec3(ivec3(position & 0x0fffffffu));
    vec3 fine = strides * params.fine_stride + counts_left * params.unit;
    return Place(in_plane(strides * params.coarse_stride), in_plane(fine));
}

// Where particle `i` is, now that it has this position.
Place locate(uint i, uvec3 position) {
    return place_of(position, tile_of(position, load_anchor(i).position, load_tile(i).index));
}

vec3 offset_from(Place place, vec3 coarse, vec3 fine) {
    return in_plane((place.coarse - coarse) + (place.fine - fine));
}

// In metres, or 0 along an axis that is not periodic.
vec3 period_lengths() { return vec3(params.period) * 16.0 * (params.coarse_stride + params.fine_stride); }

// The shortest of an offset's images across periodic sides.
vec3 nearest_image(vec3 offset) {
    if (!PERIODIC) return offset;
    vec3 period = period_lengths();
    vec3 periods_to_add = vec3(lessThan(offset, -0.5 * period)) - vec3(greaterThan(offset, 0.5 * period));
    return offset + period * periods_to_add;
}

#endif
