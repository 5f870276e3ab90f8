// Rebuild, 5 of 5: adds to each particle's list every neighbour whose anchor is within the skin of its own.
//
// The list already holds the touching neighbours that were on it before, with their histories. Usually those are all
// the touching ones, so the first search trusts that and only counts them. If the count is wrong, a second, wary
// search looks each one up.
#version 450

#include "particles/clumps.glsl"
#include "particles/grid.glsl"
#include "particles/neighbour_lists.glsl"

// In sixteenths of a cell per tile, this covers the bits of a position that `cell_of` drops.
const float DROPPED_BITS = 2e-6;
// Candidates are tested in batches, one bit each, so that lanes work through only the near ones, and in step.
const uint BATCH = 28u;

uint i;
Head head;
uvec3 anchor_position;
uint leader;
uint block;
// The neighbours that the columns and the block have room for.
uint room;
// The touching neighbours that are in the list already.
uint kept;

ListWriter list;
uint touching_found;
bool wary;
bool was_cut = false;

// The section that is being searched, where its sorted particles end, and how many they are.
uint section = SHARED_SECTION;
uint section_end = count_in_grid();
uint section_count = section_end;

bool is_kept(uint neighbour) {
    bool found = false;
    for (uint slot = 0u; slot < kept; slot += 4u) {
        uvec4 is_same = uvec4(equal(read_store(list_address(i, block, slot)), uvec4(neighbour)));
        uvec4 is_in_use = uvec4(lessThan(slot + COMPONENT_NUMBERS, uvec4(kept)));
        found = found || sum_of(is_same * is_in_use) != 0u;
        GO_ON_IF(slot + 4u < kept);
    }
    return found;
}

// The sorted particle at a place that may have run past the end of the section.
uint wrapped(uint at) { return at < section_end ? at : at - section_count; }

bool is_near(uint at) {
    SortedHead other = load_sorted_head(wrapped(at));
    return is_within_reach(anchor_position, other.position, with_neck(head.radius + other.radius) + 2.0 * params.half_skin);
}

// A bit for each of four places that has a near particle. Those beyond the end of a row have any value.
uint near_among_four(uint at) {
    uvec4 near = uvec4(is_near(at), is_near(at + 1u), is_near(at + 2u), is_near(at + 3u));
    return near.x | near.y << 1 | near.z << 2 | near.w << 3;
}

// Lists a sorted particle that is near, if it belongs to the row of `length` cells from `first`.
void consider(uint sorted, ivec3 first, int length, uint level) {
    SortedCell home = load_sorted_cell(sorted);
    uint neighbour = home.tagged_index ^ (level << INDEX_BITS);
    bool is_of_level = neighbour <= INDEX_MASK;
    bool is_in_row = uint(home.cell.x - first.x) < uint(length) && home.cell.yz == first.yz;
    bool counts = is_of_level && is_in_row && neighbour != i;
    // Lavapipe is faster if all lanes go on, so those whose candidate does not count load their own particle.
    neighbour = counts ? neighbour : i;
    if (HAS_CLUMPS) counts = counts && leader_of(neighbour) != leader;
    bool touches = is_touching(head, load_head(neighbour));
    bool is_old = counts && touches && kept != 0u;
    touching_found += uint(is_old);
    if (wary && is_old) is_old = is_kept(neighbour);
    if (counts && !is_old) append_neighbour(list, i, block, room, neighbour);
}

void search_batch(uint at, uint size, ivec3 first, int length, uint level) {
    uint near = 0u;
    [[dont_unroll]] for (uint k = 0u; k < size; k += 4u) {
        near |= near_among_four(at + k) << k;
        GO_ON_IF(k + 4u < size);
    }
    near &= (1u << size) - 1u;
    if (near == 0u) return;
    while (near != 0u) {
        uint k = position_of_bit(near & (0u - near));
        near &= near - 1u;
        consider(wrapped(at + k), first, length, level);
        GO_ON_IF(near != 0u);
    }
}

// Searches `length` cells along x. Their buckets may wrap round the end of the section.
void search_row(ivec3 first, int length, uint level, uvec3 strides) {
    uint bucket = bucket_of(first, strides, section);
    uint last_bucket = folded(bucket + uint(length) - 1u, section);
    uint at = start_of(bucket);
    uint end = start_of(last_bucket + 1u) + (last_bucket < bucket ? section_count : 0u);
    if (at >= end) return;
    for (; at < end; at += BATCH) {
        search_batch(at, min(end - at, BATCH), first, length, level);
        GO_ON_IF(at + BATCH < end);
    }
}

void search_level(ivec3 tile, uint level) {
    // The box of cells that may hold a neighbour.
    Level grid_level = level_at(level);
    vec3 through;
    ivec3 cell = cell_of(anchor_position, tile, level, through);
    float reach = with_neck(head.radius + grid_level.largest_radius) + 2.0 * params.half_skin;
    vec3 span = reach * grid_level.cells_per_metre + vec3(grid_level.sixteenths) * DROPPED_BITS;
    ivec3 low = cell + nearest_integer(floor(through - span));
    ivec3 size = cell + nearest_integer(floor(through + span)) - low + 1;
    if (PLANAR) {
        low.z = 0;
        size.z = 1;
    }

    // A periodic side splits each row in two parts. A box that is longer than a period is cut to one.
    ivec3 period = (params.period * grid_level.sixteenths) >> 4;
    int before_side = size.x;
    if (PERIODIC) {
        bvec3 spans_period = bvec3(uvec3(greaterThan(period, ivec3(0))) & uvec3(greaterThanEqual(size, period)));
        low = mix(low + period * ivec3(lessThan(low, ivec3(0))), ivec3(0), spans_period);
        size = mix(size, period, spans_period);
        before_side = period.x > 0 ? min(size.x, period.x - low.x) : size.x;
    }

    // One loop takes all the rows. x is 1 for the part of a row that lies past a periodic side.
    uvec3 strides = strides_at(level);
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

void search_section(ivec3 tile) {
    uint level = 0u;
    for (; level < LEVELS; level++) search_level(tile, level);
    was_cut = was_cut || level < LEVELS;
}

void search_sections_met_by(uint own_section, ivec3 tile) {
    [[dont_unroll]] for (section = 0u; section < GRID_SECTIONS; section++) {
        section_end = start_of((section + 1u) * params.section_buckets);
        section_count = section_end - start_of(section * params.section_buckets);
        if (section_count > 0u && sections_meet(own_section, section)) search_section(tile);
    }
    was_cut = was_cut || section < GRID_SECTIONS;
}

// Moves the particle to a block with an eighth to spare, unless the pool is full.
bool take_larger_block(Links links) {
    uint slots = (list.count + list.count / 8u - COLUMN_SLOTS + 3u) & ~3u;
    uint header = take_block(1u + block_size(slots));
    if (header == 0u) return false;
    write_store(header, uvec4(slots));

    uint larger = header + 1u;
    uint kept_records = block_size(max(kept, COLUMN_SLOTS) - COLUMN_SLOTS + 3u);
    for (uint k = 0u; k < kept_records; k++) write_store(larger + k, read_store(block + k));
    block = larger;
    room = COLUMN_SLOTS + slots;
    links.block = block;
    save_links(i, links);
    return true;
}

// Sets `i`, and returns whether this thread has a particle.
//
// In the grid's order, the lanes of lavapipe search rows of like lengths. A GPU would rather read adjacent records.
bool take_particle() {
    i = thread_index();
    if (!SKIPS_BRANCHES) return i < particle_count;
    if (i >= count_in_grid()) return false;
    i = load_sorted_cell(i).tagged_index & INDEX_MASK;
    return true;
}

void main() {
    if (!take_particle()) return;
    Particle particle = load_particle(i);
    // Nothing moves a fixed particle, so only its neighbours list the pair.
    if (is_removed(particle.radius) || particle.inverse_mass == 0.0) return;
    head = head_of(particle);
    leader = leader_of(i);
    Anchor anchor = load_anchor(i);
    anchor_position = anchor.position;
    Tile tile = load_tile(i);
    Links links = load_links(i);
    kept = neighbour_count(anchor);
    block = links.block;
    room = COLUMN_SLOTS + slots_of_block(block);
    uvec4 last_kept = (kept & 3u) != 0u ? read_store(list_address(i, block, kept)) : uvec4(i);

    wary = false;
    bool done = false;
    bool full = false;
    while (!done && !full) {
        list = ListWriter(last_kept, kept);
        touching_found = 0u;
        if (GRID_SECTIONS == 1u) search_section(tile.index);
        else search_sections_met_by(section_of_group(links.group), tile.index);
        done = wary || touching_found == kept;
        wary = wary || !done;
        if (done && list.count > room) {
            done = false;
            full = !take_larger_block(links);
        }
        GO_ON_IF(!done && !full);
    }
    bool is_too_long = list.count > MAX_NEIGHBOURS;
    if (full || !done || was_cut || is_too_long) {
        // The kept neighbours are as they were, but for the padding, which a rebuild does not read.
        halt(is_too_long ? LIST_TOO_LONG : full ? STORE_FULL : SEARCH_CUT, pushed.clock);
        return;
    }
    finish_list(list, i, block);
    save_anchor(i, anchor_with(anchor.position, list.count, last_contacts(anchor)));
}
