// The broad phase: a grid for each level of sizes, all folded into one table of `bucket_count` buckets.
//
// A row of cells along x falls in consecutive buckets, so a search reads it as one range of the sorted particles.
// Folding makes empty space free, at the price of hash collisions: a bucket may hold particles of other cells, which
// the search tells by their cell.
//
// Each independent group has a section of the table to itself, which its members do not search. However many of them
// crowd into one cell, they then never look at each other, not even through a hash collision.
//
// The buffer holds each bucket's count, each bucket's start, and the partial sums that turn the one into the other.
// The prefix sum gives each thread a run of buckets, and groups the runs into blocks.
#ifndef GRID_GLSL
#define GRID_GLSL

#include "particles/space.glsl"

WORD_BUFFER(GRID_BINDING, grid)

// A sorted particle's tagged index has its level above these bits.
const uint INDEX_BITS = 28u;
const uint INDEX_MASK = (1u << INDEX_BITS) - 1u;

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
    // These two count sixteenths of a cell. The first has 16 bits of fraction, and starts at the tile's corner.
    uvec3 within_tile = (position >> 16) * uvec3(sixteenths);
    ivec3 whole = tile * sixteenths + ivec3(within_tile >> 16);
    ivec3 within_cell = ((whole & 15) << 16) | ivec3(within_tile & 0xffffu);
    through = vec3(within_cell) * (1.0 / float(1 << 20));
    return PLANAR ? ivec3(whole.xy >> 4, 0) : whole >> 4;
}

uint section_of_particle(uint i) {
    if (GRID_SECTIONS == 1u) return SHARED_SECTION;
    return section_of_group(load_links(i).group);
}

// The bucket of a section that a number is folded into.
uint folded(uint unfolded, uint section) {
    return section * params.section_buckets + (unfolded & (params.section_buckets - 1u));
}

uint bucket_of(ivec3 cell, uvec3 strides, uint section) {
    uint unfolded = uint(cell.x) + uint(cell.y) * strides.x + uint(cell.z) * strides.y + strides.z;
    return folded(unfolded, section);
}

// Where a bucket's particles start in the grid's order.
uint start_of(uint bucket) { return read_grid(params.bucket_starts + bucket); }

// The particles in the grid, which leaves out the removed ones.
uint count_in_grid() { return start_of(params.bucket_count); }

#endif
