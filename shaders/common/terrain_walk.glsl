// Steps through the triangles of the ground, taken as a two-sided sheet, that may be within reach of a point.
//
// They come row by row, and in each cell the south-east one comes first. A ball that rests on the ground is over up to
// four cells and touches only one or two of their triangles. So the walk takes the cells in patches of two by two, and
// rules out most of a patch's triangles at once, at a fraction of what their touches would cost.
#ifndef TERRAIN_WALK_GLSL
#define TERRAIN_WALK_GLSL

#include "common/terrain.glsl"

// This covers the error of `guess_inverse_root`.
const float ROUGH_REACH_MARGIN = 1.005;

// Two by two cells.
struct Patch {
    // Its first cell, counted from that of the point.
    ivec2 cell;
    // The heights of its three rows of samples, above the point.
    vec3 south;
    vec3 middle;
    vec3 north;
};

struct TerrainWalk {
    MapPoint point;
    int first_x;
    ivec2 last;
    ivec2 next_cell;
    Patch present;
    // The triangles that are still to come, with two bits for each cell of the present patch, row by row.
    uint triangles_left;
};

const uint SOUTH_EAST_TRIANGLES = 0x55u;
const uint EASTERN_CELLS = 0xccu;
const uint NORTHERN_CELLS = 0xf0u;

const Patch NO_PATCH = Patch(ivec2(0), vec3(0.0), vec3(0.0), vec3(0.0));
const TerrainWalk NO_TERRAIN_WALK =
    TerrainWalk(MapPoint(ivec2(0), vec2(0.0), 0.0, 0.0), 0, ivec2(-1), ivec2(0), NO_PATCH, 0u);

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
    return TerrainWalk(point, first.x, last, first, NO_PATCH, 0u);
}

bool has_more_patches(TerrainWalk walk) { return walk.next_cell.y <= walk.last.y; }

bool has_more(TerrainWalk walk) { return walk.triangles_left != 0u || has_more_patches(walk); }

void end_walk(inout TerrainWalk walk) {
    walk.triangles_left = 0u;
    walk.next_cell.y = walk.last.y + 1;
}

vec2 cell_size() { return ground.coarse_spacing + ground.fine_spacing; }

// From a point to the south-west corner of a cell, which is counted from the point's own.
vec2 offset_to_cell(ivec2 cell, MapPoint point) { return vec2(cell) * cell_size() - point.offset; }

// Whether one triangle of a cell may be within `reach` of a point, from which `near` leads to the cell's first corner.
//
// The distance to a triangle is at least that to its plane, combined at a right angle with how far beside the triangle
// the nearest point of that plane lies on the map.
bool may_reach_triangle(vec2 near, vec4 corners, bool south_east, float reach) {
    vec2 slope = triangle_slope(corners, south_east);
    float cosine = guess_inverse_root(1.0 + slope.x * slope.x + slope.y * slope.y);
    float to_plane = (corners.x - slope.x * near.x - slope.y * near.y) * cosine;
    vec2 nearest = slope * (-to_plane * cosine) - near;

    vec2 inverse_size = ground.inverse_spacing;
    vec2 to_north_west = vec2(-inverse_size.x, inverse_size.y);
    to_north_west *= guess_inverse_root(inverse_size.x * inverse_size.x + inverse_size.y * inverse_size.y);
    float past_diagonal = nearest.x * to_north_west.x + nearest.y * to_north_west.y;
    vec3 beside = south_east ? vec3(nearest.x - cell_size().x, -nearest.y, past_diagonal)
                             : vec3(-nearest.x, nearest.y - cell_size().y, -past_diagonal);

    float summed_heights = abs(corners.x) + abs(corners.z) + abs(south_east ? corners.y : corners.w);
    float rounding = HEIGHT_ROUNDING * (cell_size().x + cell_size().y + summed_heights);
    float safe_reach = ROUGH_REACH_MARGIN * reach + rounding;
    float spare = safe_reach * safe_reach - to_plane * to_plane;
    // A product with the size keeps the sign, so a point that is not beside the triangle passes.
    bvec3 is_close = lessThan(beside * abs(beside), vec3(spare));
    bool has_no_hole = summed_heights < -0.5 * HOLE;
    return all(bvec3(has_no_hole, spare > 0.0, all(is_close)));
}

vec4 corners_in(Patch cells, bool is_east, bool is_north) {
    vec3 south = mix(cells.south, cells.middle, bvec3(is_north));
    vec3 north = mix(cells.middle, cells.north, bvec3(is_north));
    return mix(vec4(south.xy, north.yx), vec4(south.yz, north.zy), bvec4(is_east));
}

// A bit for each triangle of one cell of the present patch that may be within reach.
uint reachable_in_cell(TerrainWalk walk, const bool is_east, const bool is_north, float reach) {
    vec2 near = offset_to_cell(walk.present.cell + ivec2(is_east, is_north), walk.point);
    vec4 corners = corners_in(walk.present, is_east, is_north);
    uint south_east = uint(may_reach_triangle(near, corners, true, reach));
    uint north_west = uint(may_reach_triangle(near, corners, false, reach));
    return south_east | north_west << 1;
}

uint reachable_in_row(TerrainWalk walk, const bool is_north, bool has_east, float reach) {
    uint in_east = reachable_in_cell(walk, true, is_north, reach) * uint(has_east);
    return reachable_in_cell(walk, false, is_north, reach) | in_east << 2;
}

void enter_next_patch(inout TerrainWalk walk, float reach) {
    ivec2 cell = walk.next_cell;
    bool has_east = cell.x < walk.last.x;
    // The triangles come row by row, so a patch has a second row only if it spans the whole of the first.
    bool has_north = cell.y < walk.last.y && walk.last.x - walk.first_x < 2;
    bool ends_row = cell.x + 2 > walk.last.x;
    walk.next_cell = ends_row ? ivec2(walk.first_x, cell.y + 1 + int(has_north)) : ivec2(cell.x + 2, cell.y);

    walk.present.cell = cell - walk.point.cell;
    walk.present.south = row_of_heights(cell, has_east, walk.point);
    walk.present.middle = row_of_heights(cell + ivec2(0, 1), has_east, walk.point);
    walk.triangles_left = reachable_in_row(walk, false, has_east, reach);
    if (!has_north) return;
    walk.present.north = row_of_heights(cell + ivec2(0, 2), has_east, walk.point);
    walk.triangles_left |= reachable_in_row(walk, true, has_east, reach) << 4;
}

// It is true if `ground_plane` would find the point on or under the ground. The patch must be the walk's only one.
bool may_be_under_patch(TerrainWalk walk) {
    vec4 corners = corners_in(walk.present, walk.present.cell.x < 0, walk.present.cell.y < 0);
    return ground_above(walk.point, corners) > -TINY;
}

// Takes the patch's next triangle, and returns whether its cell is within `reach`.
bool take_facet(inout TerrainWalk walk, float reach, out Facet facet) {
    uint bit = walk.triangles_left & (0u - walk.triangles_left);
    walk.triangles_left ^= bit;
    bool south_east = (bit & SOUTH_EAST_TRIANGLES) != 0u;
    bvec2 place = bvec2((bit & EASTERN_CELLS) != 0u, (bit & NORTHERN_CELLS) != 0u);
    vec4 corners = corners_in(walk.present, place.x, place.y);
    vec2 near = offset_to_cell(walk.present.cell + ivec2(place), walk.point);
    vec2 far = offset_to_cell(walk.present.cell + ivec2(place) + 1, walk.point);

    vec3 north_east = vec3(far, corners.z);
    facet.a = vec3(near, corners.x);
    facet.b = south_east ? vec3(far.x, near.y, corners.y) : north_east;
    facet.c = south_east ? north_east : vec3(near.x, far.y, corners.w);
    facet.unit_normal = normal_of_slope(triangle_slope(corners, south_east));
    float top = max(max(corners.x, corners.y), max(corners.z, corners.w));
    vec3 outside = max(vec3(max(near, -far), -top), 0.0);
    return dot3(outside, outside) < reach * reach;
}

// Goes on to a patch that has a triangle left, and returns whether there is one.
bool find_patch(inout TerrainWalk walk, float reach) {
    if (walk.triangles_left == 0u) {
        while (walk.triangles_left == 0u && has_more_patches(walk)) {
            enter_next_patch(walk, reach);
            GO_ON_IF(walk.triangles_left == 0u && has_more_patches(walk));
        }
    }
    return walk.triangles_left != 0u;
}

// Takes the next triangle, and returns whether there is one whose cell is within `reach`.
bool next_facet(inout TerrainWalk walk, float reach, inout Facet facet) {
    return find_patch(walk, reach) && take_facet(walk, reach, facet);
}

#endif
