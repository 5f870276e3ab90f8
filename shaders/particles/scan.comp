// Rebuild, 3 of 5: turns the counts into each bucket's start, and clears them for the next rebuild.
#version 450

#include "particles/grid.glsl"

uint sum_of_first(uint count, uint at) {
    uint total = 0u;
    for (uint k = 0u; k < count; k += 4u) {
        total += sum_of(four_grid_words(at + k) * uvec4(lessThan(k + uvec4(0u, 1u, 2u, 3u), uvec4(count))));
    }
    return total;
}

void write_four(uint at, uvec4 four) {
    grid[at] = four.x;
    grid[at + 1u] = four.y;
    grid[at + 2u] = four.z;
    grid[at + 3u] = four.w;
}

void main() {
    uint run = gl_GlobalInvocationID.x;
    if (run * RUN_LENGTH >= params.cell_count) return;
    uint block = run / BLOCK_RUNS;
    uint start = sum_of_first(block, params.block_sums) + sum_of_first(run % BLOCK_RUNS, params.run_sums + block * BLOCK_RUNS);
    for (uint bucket = run * RUN_LENGTH; bucket < (run + 1u) * RUN_LENGTH; bucket += 4u) {
        uvec4 counts = four_grid_words(bucket);
        write_four(params.cell_starts + bucket, start + uvec4(0u, counts.x, counts.x + counts.y, counts.x + counts.y + counts.z));
        if (counts != uvec4(0u)) write_four(bucket, uvec4(0u));
        start += sum_of(counts);
    }
    if ((run + 1u) * RUN_LENGTH == params.cell_count) grid[params.cell_starts + params.cell_count] = start;
}
