// Sort, 1 of 4: chooses each particle's new index.
#version 450

#include "particles/sort.glsl"

// Lanes wait for the one with the most contacts, so within each window the particles are ordered by their number of
// contacts.
const uint WINDOW = 64u;
// Fewer contacts than this come and go too quickly to be worth sorting by.
const uint MIN_CONTACTS = 3u;

uint particle_at(uint sorted) { return load_sorted_cell(sorted).tagged_index & INDEX_MASK; }

// The rebuild has cut each list down to the neighbours that touch.
uint contacts_at(uint sorted) { return max(neighbour_count(load_anchor(particle_at(sorted))), MIN_CONTACTS); }

uint new_index_of(uint sorted, uint sorted_count) {
    uint first = sorted & ~(WINDOW - 1u);
    uint own = contacts_at(sorted);
    uint new_index = first;
    for (uint other = first; other < min(first + WINDOW, sorted_count); other++) {
        uint contacts = contacts_at(other);
        bool goes_before = contacts < own || (contacts == own && other < sorted);
        new_index += uint(goes_before);
    }
    return new_index;
}

void main() {
    uint sorted = thread_index();
    uint sorted_count = count_in_grid();
    if (sorted >= sorted_count) return;
    uint old_index = particle_at(sorted);
    uint new_index = new_index_of(sorted, sorted_count);
    old_indices[new_index] = old_index;
    save_bin(old_index, Bin(new_index, ivec3(0)));
}
