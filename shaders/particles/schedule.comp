// Decides whether the grid and the neighbour lists are rebuilt before this substep, and sizes the dispatches.
#version 450

#include "particles/grid.glsl"
#include "particles/launches.glsl"

// 2^32 over the golden ratio. Its multiples start the levels far apart in the table.
const uint LEVEL_SPACING = 0x9e3779b9u;
// Beyond any tile, and small enough for differences not to overflow.
const int FARTHEST_TILE = 0x3fffffff;

// Strides that lay the occupied tiles out in the table without overlap, as far as it has room. They are odd, so that
// rows spread over the whole table when they do fold.
void fit_strides() {
    uvec3 tiles = uvec3(max(control.highest_tile - control.lowest_tile, 0)) + 1u;
    for (uint level = 0u; level < LEVELS; level++) {
        uvec3 cells = (tiles * uvec3(levels[level].sixteenths) + 15u) >> 4;
        uint row = cells.x | 1u;
        uint layer = (row * cells.y) | 1u;
        control.strides[level] = uvec4(row, layer, level * LEVEL_SPACING, 0u);
    }
    control.lowest_tile = ivec3(FARTHEST_TILE);
    control.highest_tile = ivec3(-FARTHEST_TILE);
}

// A workgroup's threads stride through its particles together, so even a few left over need a whole workgroup.
uint sampling_threads(uint count) {
    const uint PER_WORKGROUP = SAMPLED_PER_THREAD * WORKGROUP_SIZE;
    return (count + PER_WORKGROUP - 1u) / PER_WORKGROUP * WORKGROUP_SIZE;
}

void main() {
    if (thread_index() != 0u) return;
    bool runs = !has_halted();
    if (runs && has_flag(JUST_SORTED)) control.count = count_in_grid();
    uint count = runs ? control.count : 0u;
    bool rebuild = runs && (control.wants_rebuild != 0u || has_flag(FORCE_REBUILD));
    bool refresh = rebuild || has_flag(REFRESH_NEAR);
    launches[LAUNCH_PARTICLES] = launch_of(count);
    launches[LAUNCH_TEAMS] = launch_of(count * TEAM_SIZE);
    launches[LAUNCH_SAMPLE] = launch_of(sampling_threads(count));
    launches[LAUNCH_REBUILD_PARTICLES] = launch_of(rebuild ? count : 0u);
    launches[LAUNCH_REBUILD_RUNS] = launch_of(rebuild ? params.bucket_count / RUN_LENGTH : 0u);
    launches[LAUNCH_REFRESH_PARTICLES] = launch_of(refresh ? count : 0u);
    // The next check must empty those launches again.
    launches[LAUNCH_CHECK] = launch_of(uint(refresh));
    if (refresh || !runs) {
        control.near_count = 0u;
        launches[LAUNCH_NEAR] = launch_of(0u);
    }
    // The first substep has none before it to clear its launch.
    if (TRIES_LONE_TOUCHES) launches[LAUNCH_DEFERRED_EVEN] = launches[LAUNCH_DEFERRED_ODD] = launch_of(0u);
    control.is_rebuilding = uint(rebuild);
    if (rebuild) {
        control.wants_rebuild = 0u;
        control.rebuilds++;
        control.clump_count = 0u;
        fit_strides();
    }
}
