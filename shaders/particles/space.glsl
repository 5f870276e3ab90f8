// Positions, in fixed point.
//
// Space is cut into tiles, each at least 16 of the largest radii wide and 2^32 counts long. A particle's `position` is
// its place within its tile, so precision is the same everywhere. The difference of two near positions is right
// whatever their tiles, because integers wrap; and a period is a whole number of tiles, so periodic sides cost nothing.
#ifndef SPACE_GLSL
#define SPACE_GLSL

#include "particles/store.glsl"

// From `b` to `a`, if they are less than half a tile apart.
vec3 offset_between(uvec3 a, uvec3 b) { return in_plane(vec3(ivec3(a - b)) * params.unit); }

// Whether a particle comes within `margin` of another, given by its first column.
bool within_margin(uvec3 position, float radius, uvec4 other, float margin) {
    vec3 offset = offset_between(position, other.xyz);
    float reach = radius + uintBitsToFloat(other.w) + margin;
    return vector_dot(offset, offset) < reach * abs(reach);
}

bool is_touching(uvec3 position, float radius, uvec4 other) {
    vec3 offset = offset_between(position, other.xyz);
    float reach = radius + uintBitsToFloat(other.w);
    return vector_dot(offset, offset) < reach * abs(reach);
}

// How far a velocity carries in one substep.
uvec3 drift(vec3 velocity) {
    vec3 counts = velocity * params.counts_per_velocity;
    ivec3 most = nearest_integer(counts * (1.0 / 512.0)) * 512;
    return uvec3(most + nearest_integer(counts - vec3(most)));
}

// The tile of a position that is near `known`, which lies in `tile`.
ivec3 tile_of(uvec3 position, uvec3 known, ivec3 tile) {
    tile += ivec3(lessThan(position, known)) - ivec3(lessThan(ivec3(position - known), ivec3(0)));
    if (PERIODIC) tile += params.period * (ivec3(lessThan(tile, ivec3(0))) - ivec3(greaterThanEqual(tile, params.period)));
    return PLANAR ? ivec3(tile.xy, 0) : tile;
}

// A point anywhere, in metres, as a sum. The difference of two near points' coarse parts is exact.
struct Place {
    vec3 coarse;
    vec3 fine;
};

Place place_of(uvec3 position, ivec3 tile) {
    vec3 strides = vec3(tile * 16 + ivec3(position >> 28));
    vec3 fine = strides * params.fine_stride + vec3(ivec3(position & 0x0fffffffu)) * params.unit;
    return Place(in_plane(strides * params.coarse_stride), in_plane(fine));
}

Place locate(uint i, uvec3 position) {
    return place_of(position, tile_of(position, read_store(anchor_address(i)).xyz, ivec3(read_store(tile_address(i)).xyz)));
}

vec3 offset_from(Place place, vec3 coarse, vec3 fine) { return in_plane((place.coarse - coarse) + (place.fine - fine)); }

// The shortest of an offset's images across periodic sides.
vec3 nearest_image(vec3 offset) {
    if (!PERIODIC) return offset;
    vec3 period = vec3(params.period) * 16.0 * (params.coarse_stride + params.fine_stride);
    return offset + period * (vec3(lessThan(offset, -0.5 * period)) - vec3(greaterThan(offset, 0.5 * period)));
}

#endif
