// Rebuild, 5 of 5: adds to each particle's list every neighbour within the skin.
#version 450

#include "particles/grid.glsl"

uint i, block, room;
uvec3 position;
float radius;
// The touching neighbours that are in the list already.
uint kept;

ListWriter list;
uint touching_found;
// Whether to look each touching neighbour up among the kept ones, or trust that it is there.
bool wary;
bool was_cut = false;
uint sorted_count = grid_word(params.cell_starts + params.cell_count);

bool is_kept(uint neighbour) {
    bool found = false;
    for (uint slot = 0u; slot < kept; slot += 4u) {
        uvec4 same = uvec4(equal(read_store(list_address(i, block, slot)), uvec4(neighbour)));
        found = found || sum_of(same * uvec4(lessThan(slot + uvec4(0u, 1u, 2u, 3u), uvec4(kept)))) != 0u;
        GO_ON_IF(slot + 4u < kept);
    }
    return found;
}

// Lists the particle at a sorted place, if it is near and belongs to the row.
void consider(uint place, ivec3 first, int length, uint level) {
    uvec4 head = read_next(place);
    if (!within_margin(position, radius, head, 2.0 * params.half_skin)) return;
    uvec4 home = read_next(sorted_cell_address(place));
    uint neighbour = home.x ^ (level << 28);
    if (neighbour >= (1u << 28) || neighbour == i || home.y - uint(first.x) >= uint(length) || ivec2(home.zw) != first.yz) return;
    bool is_new = !is_touching(position, radius, head) || kept == 0u;
    if (!is_new) {
        touching_found++;
        if (wary) is_new = !is_kept(neighbour);
    }
    if (is_new) append_neighbour(list, i, block, room, neighbour);
}

// Searches `length` cells along x.
void search_row(ivec3 first, int length, uint level, uvec3 strides) {
    uint bucket = bucket_of(first, strides), last_bucket = (bucket + uint(length) - 1u) & (params.cell_count - 1u);
    uint at = grid_word(params.cell_starts + bucket);
    uint end = grid_word(params.cell_starts + last_bucket + 1u) + (last_bucket < bucket ? sorted_count : 0u);
    if (at >= end) return;
    for (; at < end; at++) {
        consider(at < sorted_count ? at : at - sorted_count, first, length, level);
        GO_ON_IF(at + 1u < end);
    }
}

void search_level(ivec3 tile, uint level) {
    Level grid_level = level_at(level);
    vec3 through;
    ivec3 cell = cell_of(position, tile, level, through);
    // The last term covers the bits that `cell_of` drops.
    vec3 span = (radius + grid_level.largest_radius + 2.0 * params.half_skin) * grid_level.cells_per_metre
        + vec3(grid_level.sixteenths) * 2e-6;
    ivec3 low = cell + nearest_integer(floor(through - span)), size = cell + nearest_integer(floor(through + span)) - low + 1;
    if (PLANAR) low.z = 0, size.z = 1;
    ivec3 period = (params.period * grid_level.sixteenths) >> 4;
    int before_side = size.x;
    if (PERIODIC) {
        bvec3 whole = bvec3(uvec3(greaterThan(period, ivec3(0))) & uvec3(greaterThanEqual(size, period)));
        low = mix(low + period * ivec3(lessThan(low, ivec3(0))), ivec3(0), whole);
        size = mix(size, period, whole);
        before_side = period.x > 0 ? min(size.x, period.x - low.x) : size.x;
    }
    uvec3 strides = strides_at(level);
    // x is 1 for the part of a row that lies past a periodic side.
    ivec3 row = ivec3(0);
    while (row.z < size.z) {
        ivec3 first = ivec3(row.x == 0 ? low.x : 0, low.yz + row.yz);
        if (PERIODIC) first.yz -= period.yz * ivec2(greaterThanEqual(first.yz, period.yz));
        search_row(first, row.x == 0 ? before_side : size.x - before_side, level, strides);
        if (PERIODIC && row.x == 0 && before_side < size.x) row.x = 1;
        else row = row.y + 1 < size.y ? ivec3(0, row.y + 1, row.z) : ivec3(0, 0, row.z + 1);
        GO_ON_IF(row.z < size.z);
    }
    was_cut = was_cut || row.z < size.z;
}

// Moves the particle to a block with room to spare. Its old one is not used again.
bool take_larger_block(ivec3 tile, uvec4 links) {
    uint slots = (list.count + list.count / 8u - COLUMN_SLOTS + 3u) & ~3u, records = (slots >> 2) * BLOCK_STRIDE;
    uint larger = atomicAdd(control.store_used, records);
    if (larger + records > params.store_size || larger + records < larger) return false;
    uint kept_records = ((max(kept, COLUMN_SLOTS) - COLUMN_SLOTS + 3u) >> 2) * BLOCK_STRIDE;
    for (uint k = 0u; k < kept_records; k++) write_store(larger + k, read_store(block + k));
    block = larger;
    room = COLUMN_SLOTS + slots;
    write_store(links_address(i), uvec4(links.xy, block, links.w));
    write_store(tile_address(i), uvec4(tile, slots));
    return true;
}

void main() {
    i = gl_GlobalInvocationID.x;
    if (i >= particle_count) return;
    Particle particle = load_particle(i);
    // Nothing moves a fixed particle, so only its neighbours list the pair.
    if (particle.radius < 0.0 || particle.inverse_mass == 0.0) return;
    position = particle.position;
    radius = particle.radius;
    uvec4 anchor = read_store(anchor_address(i)), tile = read_store(tile_address(i)), links = read_store(links_address(i));
    kept = anchor.w;
    block = links.z;
    room = COLUMN_SLOTS + tile.w;
    uvec4 last_kept = (kept & 3u) != 0u ? read_store(list_address(i, block, kept)) : uvec4(i);

    // Nearly always the first search is the only one.
    wary = false;
    bool done = false, full = false;
    while (!done && !full) {
        list = ListWriter(last_kept, kept);
        touching_found = 0u;
        uint level = 0u;
        for (; level < LEVELS; level++) search_level(ivec3(tile.xyz), level);
        was_cut = was_cut || level < LEVELS;
        done = wary || touching_found == kept;
        wary = wary || !done;
        if (done && list.count > room) {
            done = false;
            full = !take_larger_block(ivec3(tile.xyz), links);
        }
        GO_ON_IF(!done && !full);
    }
    if (full || !done || was_cut) {
        // The kept neighbours are as they were, but for the padding, which a rebuild does not read.
        halt(full ? STORE_FULL : SEARCH_CUT, moment.clock);
        return;
    }
    finish_list(list, i, block);
    write_store(anchor_address(i), uvec4(anchor.xyz, list.count));
}
