// A faster way through the slots of a neighbour list that lie in the columns, which are all that most particles have.
//
// On lavapipe, each turn of a loop and each load costs as much as dozens of sums. So this tests the slots without a loop,
// and keeps the list for the contacts instead of loading it again. That saves a fifth of a substep. The price is a second
// copy of the contact law for the slots in a block, which Mesa 22.3 would run even for particles that have no block.
#ifndef COLUMN_CONTACTS_GLSL
#define COLUMN_CONTACTS_GLSL

#include "particles/neighbour_contacts.glsl"

// The records of the list that lie in the columns. A 2D scene has only two.
uvec4 first_four = uvec4(0u);
uvec4 second_four = uvec4(0u);
uvec4 third_four = uvec4(0u);

// Loads one of those records unless the list ends before it, and returns a bit for each of its slots that touches.
uint test_record(uint record, uint count, inout uvec4 four) {
    if (record >= LIST_RECORDS || count <= 4u * record) return 0u;
    four = read_store(neighbour_list_address(i, record));
    return touching_among(four) << (4u * record);
}

uint kept_neighbour_in(uint slot) {
    uvec4 four = mix(first_four, second_four, bvec4(slot >= 4u));
    if (LIST_RECORDS > 2u) four = mix(four, third_four, bvec4(slot >= 8u));
    return COMPONENT(four, slot);
}

void touch_slots_in_columns(uint count) {
    uint touching = test_record(0u, count, first_four) | test_record(1u, count, second_four)
        | test_record(2u, count, third_four);
    if (HAS_BONDS) touching = without_bonded(touching, 0u);
    if (touching == 0u) return;
    contacts_now = touching;
    uint moving_up = contacts_moving_up();
    while (touching != 0u) {
        // The bound changes nothing, but lets the compiler drop all that serves a block.
        uint slot = min(take_next_contact(touching, moving_up), COLUMN_SLOTS - 1u);
        uint neighbour = kept_neighbour_in(slot);
        touch_neighbour(slot, neighbour, load_particle(neighbour), load_history(slot));
        GO_ON_IF(touching != 0u);
    }
}

// It gives the same sums and histories as `touch_neighbours`.
void touch_columns_and_then_block(Anchor anchor) {
    uint count = start_touching(anchor);
    touch_slots_in_columns(count);
    touch_slots_from(COLUMN_SLOTS, count);
}

#endif
