// Decides whether the grid and the neighbour lists are rebuilt before this substep, and sizes the dispatches.
#version 450

#include "particles/grid.glsl"

// The bits of `moment.task`.
const uint FORCE_REBUILD = 1u, REFRESH_NEAR = 2u, JUST_SORTED = 4u;

// Strides that lay the occupied tiles out in the table without overlap, as far as it has room.
void fit_strides() {
    uvec3 tiles = uvec3(max(control.highest_tile - control.lowest_tile, 0)) + 1u;
    for (uint level = 0u; level < LEVELS; level++) {
        uvec3 cells = (tiles * uvec3(levels[level].sixteenths) + 15u) >> 4;
        uint row = cells.x | 1u;
        control.strides[level] = uvec4(row, (row * cells.y) | 1u, level * 0x9e3779b9u, 0u);
    }
    control.lowest_tile = ivec3(0x3fffffff);
    control.highest_tile = ivec3(-0x3fffffff);
}

void main() {
    if (gl_GlobalInvocationID.x != 0u) return;
    if ((moment.task & JUST_SORTED) != 0u) control.count = grid[params.cell_starts + params.cell_count];
    uint particle_groups = groups_for(control.count);
    bool rebuild = control.wants_rebuild != 0u || (moment.task & FORCE_REBUILD) != 0u;
    bool refresh = rebuild || (moment.task & REFRESH_NEAR) != 0u;
    control.groups[RUN_PARTICLES].x = particle_groups;
    control.groups[REBUILD_PARTICLES].x = rebuild ? particle_groups : 0u;
    control.groups[REBUILD_RUNS].x = rebuild ? groups_for(params.cell_count / RUN_LENGTH) : 0u;
    control.groups[REFRESH_PARTICLES].x = refresh ? particle_groups : 0u;
    if (refresh) control.near_count = control.groups[RUN_NEAR].x = 0u;
    if (rebuild) {
        control.wants_rebuild = 0u;
        control.rebuilds++;
        fit_strides();
    }
}
