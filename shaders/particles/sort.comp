// Puts the particles in the grid's order in memory, so that neighbours share cache lines, and drops removed ones.
// It follows the first four stages of a rebuild. `moment.argument` is the first of three columns to move.
#version 450

#include "particles/grid.glsl"

// `moment.task`
const uint NOTE_ORDER = 0u, RENAME = 1u, GATHER = 2u, PUT_BACK = 3u;

const uint WINDOW = 64u;

// Columns 0 to 2 are the moving state, and the rest those of the store.
uvec4 read_column(uint column, uint i) {
    return column < 3u ? read_current(column * params.capacity + i) : read_store((column - 3u) * params.capacity + i);
}

void rename_neighbours(uint i) {
    uint count = read_store(anchor_address(i)).w, block = read_store(links_address(i)).z;
    for (uint slot = 0u; slot < count; slot += 4u) {
        uvec4 at = params.new_places + read_store(list_address(i, block, slot));
        write_store(list_address(i, block, slot), uvec4(grid_word(at.x), grid_word(at.y), grid_word(at.z), grid_word(at.w)));
    }
}

uint particle_at(uint place) { return read_next(sorted_cell_address(place)).x & 0x0fffffffu; }

// A few contacts come and go too quickly to be worth sorting by.
uint contacts_at(uint place) { return max(read_store(anchor_address(particle_at(place))).w, 3u); }

// Lanes wait for the one with the most contacts, so within each window the particles go by how many they have.
uint place_among_like(uint place, uint sorted_count) {
    uint first = place & ~(WINDOW - 1u), own = contacts_at(place), new_place = first;
    for (uint other = first; other < min(first + WINDOW, sorted_count); other++) {
        uint contacts = contacts_at(other);
        new_place += uint(contacts < own || (contacts == own && other < place));
    }
    return new_place;
}

void main() {
    uint place = gl_GlobalInvocationID.x;
    uint sorted_count = grid_word(params.cell_starts + params.cell_count);
    if (place >= sorted_count) return;
    // The near list is rebuilt afterwards, so until then it holds the old index for each place.
    if (moment.task == NOTE_ORDER) {
        uint i = particle_at(place), new_place = place_among_like(place, sorted_count);
        grid[params.near_list + new_place] = i;
        grid[params.new_places + i] = new_place;
        return;
    }
    uint old = grid_word(params.near_list + place);
    if (moment.task == RENAME) {
        rename_neighbours(old);
        return;
    }
    for (uint k = 0u; k < 3u; k++) {
        uint column = moment.argument + k, scratch = k * params.capacity + place;
        if (column * params.capacity >= params.histories + (3u + COLUMN_SLOTS * HISTORY_RECORDS) * params.capacity) break;
        if (moment.task == GATHER) write_next(scratch, read_column(column, old));
        else if (column < 3u) write_current(column * params.capacity + place, read_next(scratch));
        else write_store((column - 3u) * params.capacity + place, read_next(scratch));
    }
}
