// A faster way through the slots of a neighbour list that lie in the columns, which are all that most particles have.
//
// On lavapipe, each turn of a loop and each load costs as much as dozens of sums. So this tests the slots without a loop,
// and keeps the list for the contacts instead of loading it again. That saves a fifth of a substep. The price is a second
// copy of the contact law for the slots in a block, which Mesa 22.3 would run even for particles that have no block.
#ifndef COLUMN_CONTACTS_GLSL
#define COLUMN_CONTACTS_GLSL

#include "particles/column_list.glsl"
#include "particles/shared_contacts.glsl"

void touch_alone(uint touching) {
    if (touching == 0u) return;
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
    contacts_now = test_columns(count);
    if (SHARES_CONTACTS && is_worth_sharing(contacts_now)) touch_with_partner(contacts_now);
    else touch_alone(contacts_now);
    touch_slots_from(COLUMN_SLOTS, count);
}

#endif
