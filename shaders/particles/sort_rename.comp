// Sort, 2 of 4: puts the new indices in the neighbour lists and the clumps.
#version 450

#include "particles/neighbour_lists.glsl"
#include "particles/sort.glsl"

void rename_in_clump(uint i) {
    ClumpPart part = load_clump_part(i);
    if (part.row == NO_SHAPE) return;
    part.leader = load_bin(part.leader).rank;
    if (part.next != END_OF_LIST) part.next = load_bin(part.next).rank;
    save_clump_part(i, part);
}

void main() {
    if (thread_index() >= count_in_grid()) return;
    uint i = read_old_indices(thread_index());
    if (HAS_CLUMPS) rename_in_clump(i);
    uint count = neighbour_count(load_anchor(i));
    uint block = load_links(i).block;
    for (uint slot = 0u; slot < count; slot += 4u) {
        uint address = list_address(i, block, slot);
        uvec4 old = read_store(address);
        uvec4 renamed = uvec4(load_bin(old.x).rank, load_bin(old.y).rank, load_bin(old.z).rank, load_bin(old.w).rank);
        write_store(address, renamed);
    }
}
