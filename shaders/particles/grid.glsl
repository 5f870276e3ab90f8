// The spatial grid: one for each level of sizes, all folded into one table of `cell_count` buckets.
//
// A row of cells along x falls in consecutive buckets, so a search reads it as one range of the sorted particles.
// Folding makes empty space free, at the price of strangers in a bucket, which the search tells by their cell.
//
// The buffer holds words: counts and starts by bucket, the sums that the scan needs, and two lists by particle.
#ifndef GRID_GLSL
#define GRID_GLSL

#include "particles/space.glsl"

// The scan gives each thread a run of buckets, and groups runs into blocks.
const uint RUN_LENGTH = 64u, BLOCK_RUNS = 64u;

layout(binding = 10) buffer Grid { uint grid[]; };

#ifdef SOFTWARE
layout(binding = 9, rgba32ui) uniform uimageBuffer grid_texels;
uvec4 four_grid_words(uint at) { return imageLoad(grid_texels, int(at >> 2)); }
uint grid_word(uint at) {
    uvec4 four = four_grid_words(at);
    return COMPONENT(four, at);
}
#else
uvec4 four_grid_words(uint at) { return uvec4(grid[at], grid[at + 1u], grid[at + 2u], grid[at + 3u]); }
uint grid_word(uint at) { return grid[at]; }
#endif

uint sum_of(uvec4 four) { return four.x + four.y + four.z + four.w; }

// Most scenes have only this level.
Level first_level = levels[0];
uvec3 first_strides = control.strides[0].xyz;

Level level_at(uint level) {
    if (LEVELS == 1u) return first_level;
    return levels[level];
}

uvec3 strides_at(uint level) { return LEVELS == 1u ? first_strides : control.strides[level].xyz; }

// Levels go from the largest particles to the smallest.
uint level_of(float radius) {
    uint level = 0u;
    for (uint smaller = 1u; smaller < LEVELS; smaller++) level += uint(radius <= levels[smaller].largest_radius);
    return level;
}

// The cell that holds a position, and how far through it the position lies.
ivec3 cell_of(uvec3 position, ivec3 tile, uint level, out vec3 through) {
    ivec3 sixteenths = level_at(level).sixteenths;
    uvec3 within = (position >> 16) * uvec3(sixteenths);
    ivec3 whole = tile * sixteenths + ivec3(within >> 16);
    through = vec3(((whole & 15) << 16) | ivec3(within & 0xffffu)) * 9.5367431640625e-7;
    return PLANAR ? ivec3(whole.xy >> 4, 0) : whole >> 4;
}

uint bucket_of(ivec3 cell, uvec3 strides) {
    return (uint(cell.x) + uint(cell.y) * strides.x + uint(cell.z) * strides.y + strides.z) & (params.cell_count - 1u);
}

// While the grid is built, the columns of `next` hold: by sorted place, the particle's first column; by sorted place,
// its index with its level above, and its cell; and by index, its rank in its bucket and its cell.
uint sorted_cell_address(uint place) { return params.capacity + place; }
uint rank_address(uint i) { return 2u * params.capacity + i; }

uint sorted_place(uvec4 rank, uint level) {
    return grid_word(params.cell_starts + bucket_of(ivec3(rank.yzw), strides_at(level))) + rank.x;
}

#endif
