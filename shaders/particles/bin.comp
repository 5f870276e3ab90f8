// Rebuild, 1 of 5: anchors each particle, counts it into its bucket, and cuts its list down to the neighbours that it
// touches.
#version 450

#include "particles/bonds.glsl"
#include "particles/clumps.glsl"
#include "particles/grid.glsl"
#include "particles/neighbour_lists.glsl"

// The list that is being cut down, whose histories lie as `contacts` says, and what has been kept of it.
uint block;
uint contacts;
ListWriter kept;
uint kept_contacts = 0u;

// Moves a slot's history to the next slot that is kept, or drops it.
void pass_on_history(uint i, uint slot, bool keep) {
    uint from = spring_address(i, block, slot, contacts, SLIDING_SPRING);
    bool has_same_rank = spring_number(slot, contacts, 0u) == spring_number(kept.count, kept_contacts, 0u);
    bool stays = slot < COLUMN_SLOTS ? has_same_rank : slot == kept.count;
    uvec4 sliding = uvec4(0u);
    if (slot >= COLUMN_SLOTS) sliding = read_store(from);
    bool had_contact = has_history(slot, contacts, sliding);
    if (keep && had_contact && !stays) {
        [[unroll]] for (uint spring = 0u; spring < HISTORY_RECORDS; spring++) {
            uvec4 value = read_spring(i, block, slot, contacts, spring);
            write_spring(i, block, kept.count, kept_contacts, spring, value);
        }
    }
    bool leaves_block = slot >= COLUMN_SLOTS && had_contact && !(keep && stays);
    if (leaves_block) write_store(from, uvec4(0u));
    if (keep && had_contact && kept.count < COLUMN_SLOTS) kept_contacts |= 1u << kept.count;
}

// Takes the four slots from `first` on, of a list of this length.
void keep_touching_of_four(uint i, Head head, uint first, uint count) {
    uvec4 four = read_store(list_address(i, block, first));
    uint in_use = (1u << min(count - first, 4u)) - 1u;
    uint touching = touching_among(i, head, four) & in_use;
    // A history in a block must be cleared, while one in the columns is forgotten with its bit.
    uint left = first < COLUMN_SLOTS ? touching : in_use;
    if (left == 0u) return;
    while (left != 0u) {
        uint lowest = left & (0u - left);
        left ^= lowest;
        uint slot = first + position_of_bit(lowest);
        bool keep = (touching & lowest) != 0u;
        pass_on_history(i, slot, keep);
        if (keep) append_neighbour(kept, i, block, count, COMPONENT(four, slot));
        GO_ON_IF(left != 0u);
    }
}

// Moves the touching neighbours and their histories to the front, and returns an anchor at `position` that says so.
Anchor keep_touching(uint i, Head head, Anchor anchor, uvec3 position) {
    uint count = neighbour_count(anchor);
    if (count == 0u) return anchor_with(position, 0u, 0u);
    block = block_for(i, count);
    contacts = last_contacts(anchor);
    kept = ListWriter(uvec4(i), 0u);
    for (uint first = 0u; first < count; first += 4u) {
        keep_touching_of_four(i, head, first, count);
        GO_ON_IF(first + 4u < count);
    }
    finish_list(kept, i, block);
    return anchor_with(position, kept.count, kept_contacts);
}

// The new anchor lies ahead of the particle, so that the particle stays near it for longer.
uvec3 place_ahead_of(Particle particle) {
    float inverse_speed = guess_inverse_root(vector_dot(particle.velocity, particle.velocity));
    return particle.position + drift(particle.velocity * min(params.lead_substeps, params.max_lead_speed * inverse_speed));
}

// These may be out of date, which only costs a needless atomic.
ivec3 lowest_tile = control.lowest_tile;
ivec3 highest_tile = control.highest_tile;

void widen_occupied_tiles(ivec3 tile) {
    atomicMin(control.lowest_tile.x, tile.x);
    atomicMin(control.lowest_tile.y, tile.y);
    atomicMin(control.lowest_tile.z, tile.z);
    atomicMax(control.highest_tile.x, tile.x);
    atomicMax(control.highest_tile.y, tile.y);
    atomicMax(control.highest_tile.z, tile.z);
}

void main() {
    uint i = thread_index();
    if (i >= particle_count) return;
    Particle particle = load_particle(i);
    Head head = head_of(particle);
    if (is_removed(head.radius)) {
        save_anchor(i, Anchor(uvec3(0u), 0u));
        return;
    }
    Anchor anchor = load_anchor(i);
    Tile old_tile = load_tile(i);
    uvec3 ahead = place_ahead_of(particle);
    // In the shortest of periods, the two anchors may be more than half a tile apart.
    ivec3 tile = tile_of(ahead, head.position, tile_of(head.position, anchor.position, old_tile.index));
    if (tile != old_tile.index) save_tile(i, Tile(tile, old_tile.memory_block));
    if (any(lessThan(tile, lowest_tile)) || any(greaterThan(tile, highest_tile))) widen_occupied_tiles(tile);

    save_anchor(i, keep_touching(i, head, anchor, ahead));
    if (is_in_clump(i) && is_leader(i)) clump_list[atomicAdd(control.clump_count, 1u)] = i;
    if (HAS_BONDS && is_leader(i)) move_site(load_links(i).id, i);
    if (GRID_SECTIONS > 1u && has_flag(ONLY_ANCHORS)) return;

    uint level = level_of(head.radius);
    vec3 through;
    ivec3 cell = cell_of(ahead, tile, level, through);
    // The order within a bucket depends on timing. Nothing that is computed depends on that order.
    uint rank = atomicAdd(grid[bucket_of(cell, strides_at(level), section_of_particle(i))], 1u);
    save_bin(i, Bin(rank, cell));
}
