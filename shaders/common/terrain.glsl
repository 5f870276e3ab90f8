// Where a point is nearest to the heightmap's triangles.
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

float height_of_sample(ivec2 place) {
    uint index = uint(place.y * ground.samples.x + place.x);
    vec4 four = RECORD_1(heights, index >> 2);
    return COMPONENT(four, index);
}

// A cell's heights above a point: south-west, south-east, north-east, north-west.
vec4 corner_heights(ivec2 cell, MapPoint point) {
    vec4 corners = vec4(height_of_sample(cell), height_of_sample(cell + ivec2(1, 0)),
                        height_of_sample(cell + ivec2(1, 1)), height_of_sample(cell + ivec2(0, 1)));
    return (corners - point.coarse_height) - point.fine_height;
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

// The touch of the plane of the triangle straight under or over a point: its distance is negative below the ground.
// False over a hole and off the map.
bool ground_plane(MapPoint point, out vec4 touch) {
    touch = vec4(0.0);
    if (any(lessThan(point.cell, ground.first_cell)) || any(greaterThan(point.cell, ground.last_cell))) return false;
    vec4 corners = corner_heights(point.cell, point);
    bool south_east = point.offset.x * ground.inverse_spacing.x >= point.offset.y * ground.inverse_spacing.y;
    if (!has_triangle(corners, south_east)) return false;
    vec2 slope = triangle_slope(corners, south_east);
    vec3 normal = normal_of_slope(slope);
    float ground_above_point = corners.x + slope.x * point.offset.x + slope.y * point.offset.y;
    touch = vec4(normal, -ground_above_point * normal.z);
    return true;
}

// The triangles of a cell, as bits.
const uint SOUTH_EAST = 1u;
const uint NORTH_WEST = 2u;

// Steps through the triangles of the ground, taken as a two-sided sheet, in a block of cells.
struct TerrainWalk {
    MapPoint point;
    int first_x;
    ivec2 last;
    ivec2 next_cell;
    // The present cell's triangles that are still to come, as bits, and its corners relative to the point.
    uint triangles_left;
    vec2 near;
    vec2 far;
    vec4 corners;
};

const TerrainWalk NO_TERRAIN_WALK = TerrainWalk(MapPoint(ivec2(0), vec2(0.0), 0.0, 0.0), 0, ivec2(-1), ivec2(0), 0u,
                                                vec2(0.0), vec2(0.0), vec4(0.0));

// Over the cells that may be within `reach` of a point.
TerrainWalk start_terrain_walk(MapPoint point, float reach) {
    float height = point.coarse_height + point.fine_height;
    float clearance = max(max(height - ground.highest, ground.lowest - height), 0.0) - HEIGHT_ROUNDING * abs(height);

    // The cells under the part of the ball that lies between the lowest and the highest ground.
    float spread = clearance > 0.0 ? root(max(reach * reach - clearance * clearance, 0.0)) : reach;
    ivec2 cells_back = nearest_integer(floor((point.offset - spread) * ground.inverse_spacing));
    ivec2 cells_on = nearest_integer(floor((point.offset + spread) * ground.inverse_spacing));
    ivec2 first = max(point.cell + cells_back, ground.first_cell);
    ivec2 last = min(point.cell + cells_on, ground.last_cell);
    if (clearance >= reach || first.x > last.x) last.y = first.y - 1;
    return TerrainWalk(point, first.x, last, first, 0u, vec2(0.0), vec2(0.0), vec4(0.0));
}

bool has_more(TerrainWalk walk) { return walk.triangles_left != 0u || walk.next_cell.y <= walk.last.y; }

void enter_next_cell(inout TerrainWalk walk, float reach) {
    ivec2 cell = walk.next_cell;
    walk.next_cell = cell.x < walk.last.x ? ivec2(cell.x + 1, cell.y) : ivec2(walk.first_x, cell.y + 1);
    vec2 spacing = ground.coarse_spacing + ground.fine_spacing;
    vec4 corners = corner_heights(cell, walk.point);
    walk.corners = corners;
    walk.near = vec2(cell - walk.point.cell) * spacing - walk.point.offset;
    walk.far = vec2(cell - walk.point.cell + 1) * spacing - walk.point.offset;
    float top = max(max(corners.x, corners.y), max(corners.z, corners.w));
    vec3 outside = max(vec3(max(walk.near, -walk.far), -top), 0.0);
    uint triangles = (has_triangle(corners, true) ? SOUTH_EAST : 0u) | (has_triangle(corners, false) ? NORTH_WEST : 0u);
    walk.triangles_left = dot3(outside, outside) < reach * reach ? triangles : 0u;
}

// Finds the next triangle whose cell is within `reach`, if there is one.
bool next_facet(inout TerrainWalk walk, float reach, inout Facet facet) {
    if (walk.triangles_left == 0u) {
        while (walk.triangles_left == 0u && has_more(walk)) {
            enter_next_cell(walk, reach);
            GO_ON_IF(walk.triangles_left == 0u && has_more(walk));
        }
    }
    if (walk.triangles_left == 0u) return false;
    bool south_east = (walk.triangles_left & SOUTH_EAST) != 0u;
    walk.triangles_left &= walk.triangles_left - 1u;
    vec3 north_east = vec3(walk.far, walk.corners.z);
    facet.a = vec3(walk.near, walk.corners.x);
    facet.b = south_east ? vec3(walk.far.x, walk.near.y, walk.corners.y) : north_east;
    facet.c = south_east ? north_east : vec3(walk.near.x, walk.far.y, walk.corners.w);
    facet.unit_normal = normal_of_slope(triangle_slope(walk.corners, south_east));
    return true;
}

#endif
