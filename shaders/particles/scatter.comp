// Rebuild, 4 of 5: copies each particle's position to its place in the order of the buckets.
#version 450

#include "particles/grid.glsl"

void main() {
    uint i = gl_GlobalInvocationID.x;
    // There are far fewer blocks than particles, but there may be only one group of those.
    if (i < GROUP_SIZE) {
        for (uint block = i; block * BLOCK_RUNS * RUN_LENGTH < params.cell_count; block += GROUP_SIZE) grid[params.block_sums + block] = 0u;
    }
    if (i >= particle_count) return;
    uvec4 head = read_current(i);
    float radius = uintBitsToFloat(head.w);
    if (radius < 0.0) return;
    uint level = level_of(radius);
    uvec4 rank = read_next(rank_address(i));
    uint place = sorted_place(rank, level);
    write_next(place, head);
    write_next(sorted_cell_address(place), uvec4(i | (level << 28), rank.yzw));
}
