// The slots of a neighbour list that lie in the columns, held in registers.
#ifndef COLUMN_LIST_GLSL
#define COLUMN_LIST_GLSL

#include "particles/neighbour_contacts.glsl"

// A 2D scene has only two records there, and no scene has more than three.
uvec4 first_four = uvec4(0u);
uvec4 second_four = uvec4(0u);
uvec4 third_four = uvec4(0u);

// Loads one of those records unless the list ends before it, and returns a bit for each of its slots that touches.
uint test_record(uint record, uint count, inout uvec4 four) {
    if (record >= LIST_RECORDS || count <= 4u * record) return 0u;
    four = read_store(neighbour_list_address(i, record));
    return touching_among(i, head_of(particle), four) << (4u * record);
}

uint kept_neighbour_in(uint slot) {
    uvec4 four = mix(first_four, second_four, bvec4(slot >= 4u));
    if (LIST_RECORDS > 2u) four = mix(four, third_four, bvec4(slot >= 8u));
    return COMPONENT(four, slot);
}

// Loads a list of this length, and returns a bit for each of these slots that has a contact.
uint test_columns(uint count) {
    uint touching = test_record(0u, count, first_four) | test_record(1u, count, second_four)
        | test_record(2u, count, third_four);
    return HAS_BONDS ? without_bonded(touching, 0u) : touching;
}

#endif
