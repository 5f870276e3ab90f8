// The heightmap's triangles, and the one that lies under a point.
//
// Everything here is in the map's frame: x east and y north of its first sample, z up. A 2D profile is a strip one
// cell wide, with the world's y as its z.
#ifndef TERRAIN_GLSL
#define TERRAIN_GLSL

#include "common/tables.glsl"
#include "common/touches.glsl"
#include "generated/solids.glsl"

// A point farther off the map than this many cells is clamped to this distance, where `nearest_integer` is exact.
const float MAX_CELL = 1e6;
// The relative rounding error of a height that is held as one float.
const float HEIGHT_ROUNDING = 1e-6;

struct Ground {
    // A cell's size is the sum of these. The first has so few bits that its multiples are exact.
    vec2 coarse_spacing;
    vec2 fine_spacing;
    vec2 inverse_spacing;
    ivec2 samples;
    // Only the cells from the first to the last count. The others lie beyond a periodic side.
    ivec2 first_cell;
    ivec2 last_cell;
    float lowest;
    float highest;
    // The records behind the heights at which the tables of the ground's cover start.
    uint first_roughness;
    uint first_types;
    // The grid of ground types: its south-west corner, the cells in a metre, and its columns and rows.
    vec2 types_corner;
    vec2 types_per_metre;
    ivec2 type_counts;
    uint roughness_seed;
    uint unused;
};

layout(binding = GROUND_BINDING) uniform Map { Ground given_ground; };
// Mesa 22.3 reads a uniform lane by lane inside a branch or loop.
Ground ground = given_ground;

// Row by row from the south, four to a record.
TABLE(HEIGHTS_BINDING, vec4, heights)

// A point as a cell and an offset from that cell's south-west corner, which keeps its precision on a large map.
struct MapPoint {
    ivec2 cell;
    vec2 offset;
    // The height is the sum of these.
    float coarse_height;
    float fine_height;
};

// The point at `coarse + fine`.
MapPoint map_point(vec3 coarse, vec3 fine) {
    vec2 cell = clamp(floor((coarse.xy + fine.xy) * ground.inverse_spacing), -MAX_CELL, MAX_CELL);
    vec2 offset = (coarse.xy - cell * ground.coarse_spacing) - cell * ground.fine_spacing + fine.xy;
    return MapPoint(nearest_integer(cell), offset, coarse.z, fine.z);
}

// The heights above a point of two or three samples, from `place` eastwards. With two, the third is arbitrary.
vec3 row_of_heights(ivec2 place, bool has_three, MapPoint point) {
    uint first = uint(place.y * ground.samples.x + place.x);
    vec4 early = RECORD_1(heights, first >> 2);
    vec4 late = RECORD_1(heights, (first + 1u + uint(has_three)) >> 2);
    vec4 four = mix(early, vec4(early.zw, late.xy), bvec4((first & 2u) != 0u));
    vec3 three = mix(four.xyz, four.yzw, bvec3((first & 1u) != 0u));
    return (three - point.coarse_height) - point.fine_height;
}

// A cell's heights above a point: south-west, south-east, north-east, north-west.
vec4 corner_heights(ivec2 cell, MapPoint point) {
    return vec4(row_of_heights(cell, false, point).xy, row_of_heights(cell + ivec2(0, 1), false, point).yx);
}

bool has_triangle(vec4 corners, bool south_east) {
    return min(min(corners.x, corners.z), south_east ? corners.y : corners.w) > 0.5 * HOLE;
}

vec2 triangle_slope(vec4 corners, bool south_east) {
    vec2 rise = south_east ? corners.yz - corners.xy : corners.zw - corners.wx;
    return rise * ground.inverse_spacing;
}

vec3 normal_of_slope(vec2 slope) {
    return vec3(-slope, 1.0) * inverse_root(1.0 + slope.x * slope.x + slope.y * slope.y);
}

bool is_below_all_ground(MapPoint point) { return point.coarse_height + point.fine_height < ground.lowest; }

// Which of the two triangles of its cell lies straight under or over a point.
bool is_south_east(MapPoint point) {
    return point.offset.x * ground.inverse_spacing.x >= point.offset.y * ground.inverse_spacing.y;
}

// How far that triangle lies above the point.
float ground_above(MapPoint point, vec4 corners) {
    vec2 slope = triangle_slope(corners, is_south_east(point));
    return corners.x + slope.x * point.offset.x + slope.y * point.offset.y;
}

// The touch of the plane of the triangle straight under or over a point: its distance is negative below the ground.
// False over a hole and off the map.
bool ground_plane(MapPoint point, out vec4 touch) {
    touch = vec4(0.0);
    if (any(lessThan(point.cell, ground.first_cell)) || any(greaterThan(point.cell, ground.last_cell))) return false;
    vec4 corners = corner_heights(point.cell, point);
    if (!has_triangle(corners, is_south_east(point))) return false;
    vec3 normal = normal_of_slope(triangle_slope(corners, is_south_east(point)));
    touch = vec4(normal, -ground_above(point, corners) * normal.z);
    return true;
}

#endif
