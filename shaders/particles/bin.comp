// Rebuild, 1 of 5: anchors each particle, counts it into its bucket, and cuts its list down to those that it touches.
#version 450

#include "particles/grid.glsl"

// Moves the touching neighbours and their histories to the front, and returns how many there are.
uint keep_touching(uint i, uvec4 head, uint count, uint block) {
    ListWriter kept = ListWriter(uvec4(i), 0u);
    uvec4 four;
    if (count == 0u) return 0u;
    for (uint slot = 0u; slot < count; slot++) {
        if ((slot & 3u) == 0u) four = read_store(list_address(i, block, slot));
        uint neighbour = COMPONENT(four, slot);
        uvec4 history = read_store(history_address(i, block, slot, 0u));
        bool keep = is_touching(head.xyz, uintBitsToFloat(head.w), read_current(neighbour));
        if (history.w == moment.clock && !(keep && kept.count == slot)) {
            write_store(history_address(i, block, slot, 0u), uvec4(0u));
            if (keep) write_store(history_address(i, block, kept.count, 0u), history);
            if (keep && ROLLING) write_store(history_address(i, block, kept.count, 1u), read_store(history_address(i, block, slot, 1u)));
        }
        if (keep) append_neighbour(kept, i, block, count, neighbour);
        GO_ON_IF(slot + 1u < count);
    }
    finish_list(kept, i, block);
    return kept.count;
}

ivec3 lowest_tile = control.lowest_tile, highest_tile = control.highest_tile;

void widen_occupied_tiles(ivec3 tile) {
    atomicMin(control.lowest_tile.x, tile.x);
    atomicMin(control.lowest_tile.y, tile.y);
    atomicMin(control.lowest_tile.z, tile.z);
    atomicMax(control.highest_tile.x, tile.x);
    atomicMax(control.highest_tile.y, tile.y);
    atomicMax(control.highest_tile.z, tile.z);
}

void main() {
    uint i = gl_GlobalInvocationID.x;
    if (i >= particle_count) return;
    uvec4 head = read_current(i);
    float radius = uintBitsToFloat(head.w);
    if (radius < 0.0) {
        write_store(anchor_address(i), uvec4(0u));
        return;
    }
    uvec4 anchor = read_store(anchor_address(i)), old_tile = read_store(tile_address(i));
    ivec3 tile = tile_of(head.xyz, anchor.xyz, ivec3(old_tile.xyz));
    if (tile != ivec3(old_tile.xyz)) write_store(tile_address(i), uvec4(tile, old_tile.w));
    if (any(lessThan(tile, lowest_tile)) || any(greaterThan(tile, highest_tile))) widen_occupied_tiles(tile);

    uint count = anchor.w & ~NEAR_BOUNDARY;
    uint block = count > COLUMN_SLOTS ? read_store(links_address(i)).z : 0u;
    write_store(anchor_address(i), uvec4(head.xyz, keep_touching(i, head, count, block)));

    uint level = level_of(radius);
    vec3 through;
    ivec3 cell = cell_of(head.xyz, tile, level, through);
    // The order within a bucket depends on timing. Nothing that is computed depends on that order.
    uint rank = atomicAdd(grid[bucket_of(cell, strides_at(level))], 1u);
    write_next(rank_address(i), uvec4(rank, cell));
}
