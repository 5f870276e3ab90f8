// What the ground is made of where a particle touches it.
#ifndef GROUND_TYPES_GLSL
#define GROUND_TYPES_GLSL

#include "particles/boundaries.glsl"

// `nearest_integer` is exact up to here.
const float MAX_TYPE_CELL = 4e6;

// Where on the map a point lies that is at `offset` from a place. A profile has only x.
vec2 spot_on_map(Place place, vec3 offset) {
    vec3 point = offset_from(place, params.map_coarse, params.map_fine) + offset;
    return PLANAR ? vec2(point.x, 0.0) : point.xy;
}

uint ground_material_at(vec2 spot) {
    if (!HAS_GROUND_TYPES) return params.terrain_material;
    vec2 in_cells = clamp(floor((spot - ground.types_corner) * ground.types_per_metre), 0.0, MAX_TYPE_CELL);
    ivec2 cell = min(nearest_integer(in_cells), ground.type_counts - 1);
    uint index = uint(cell.y * ground.type_counts.x + cell.x);
    vec4 sixteen = RECORD_1(heights, ground.first_types + (index >> 4));
    uint four = index_in(COMPONENT(sixteen, index >> 2));
    return (four >> (GROUND_TYPE_BITS * (index & 3u))) & ((1u << GROUND_TYPE_BITS) - 1u);
}

#endif
