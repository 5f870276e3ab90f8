// Rebuild, 4 of 5: copies each particle's anchor and radius to where it comes in the order of the buckets.
#version 450

#include "particles/grid.glsl"

// The first workgroup does this for the next rebuild, since it may be the only one.
void clear_block_sums(uint thread) {
    for (uint block = thread; block * BLOCK_RUNS * RUN_LENGTH < params.bucket_count; block += WORKGROUP_SIZE) {
        grid[params.block_sums + block] = 0u;
    }
}

void main() {
    uint i = thread_index();
    if (i < WORKGROUP_SIZE) clear_block_sums(i);
    if (i >= particle_count) return;
    Head head = load_head(i);
    if (is_removed(head.radius)) return;
    uint level = level_of(head.radius);
    Bin bin = load_bin(i);
    uint sorted = start_of(bucket_of(bin.cell, strides_at(level), section_of_particle(i))) + bin.rank;
    save_sorted_head(sorted, SortedHead(load_anchor(i).position, head.radius));
    save_sorted_cell(sorted, SortedCell(i | (level << INDEX_BITS), bin.cell));
}
