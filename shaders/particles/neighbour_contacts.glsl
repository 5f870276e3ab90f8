// The contacts of one particle with its listed neighbours, which a substep and a census both sum.
#ifndef NEIGHBOUR_CONTACTS_GLSL
#define NEIGHBOUR_CONTACTS_GLSL

#include "particles/bonds.glsl"
#include "particles/neighbour_lists.glsl"
#include "particles/this_particle.glsl"

// Neighbours are tested in batches, one bit each, so that lanes work through only those that touch, and in step.
const uint BATCH = 28u;

// The particle's block of the pool.
uint block = 0u;
// The slots in the columns that touched in the last substep, and those that touch now.
uint contacts_before;
uint contacts_now = 0u;

// A contact with a neighbour, once it has been added to `forces`. One whose history `is_apart` has not been added.
struct NeighbourContact {
    uint slot;
    uint neighbour;
    bool neighbour_is_fixed;
    Contact contact;
    Response response;
    History history;
    float arm;
};

// The shader defines this.
void on_neighbour_contact(NeighbourContact found);

History load_history(uint slot) {
    uvec4 sliding = read_spring(i, block, slot, contacts_before, SLIDING_SPRING);
    History history = history_of(PLANAR ? uvec3(sliding.xy, 0u) : sliding.xyz, vec3(0.0));
    if (ROLLING) history.rolling = uintBitsToFloat(read_spring(i, block, slot, contacts_before, ROLLING_SPRING).xyz);
    if (!has_history(slot, contacts_before, sliding)) history = NO_HISTORY;
    return history;
}

// Keeps a contact's springs for the next substep. A slot in the columns needs the whole of `contacts_now` first.
void save_history(uint slot, History history) {
    uvec4 sliding = uvec4(sliding_bits(history), pushed.clock + 1u);
    write_spring(i, block, slot, contacts_now, SLIDING_SPRING, sliding);
    if (ROLLING) write_spring(i, block, slot, contacts_now, ROLLING_SPRING, uvec4(floatBitsToUint(history.rolling), 0u));
}

// Notes in the anchor which slots those springs belong to.
void save_contacts(Anchor anchor) {
    uint changed = contacts_now ^ contacts_before;
    if (changed != 0u) save_anchor(i, Anchor(anchor.position, anchor.neighbours ^ (changed << NEIGHBOUR_COUNT_BITS)));
}

uint neighbour_in(uint slot) {
    uvec4 four = read_store(list_address(i, block, slot));
    return COMPONENT(four, slot);
}

// Adds the contact with a neighbour that touches the particle to `forces`.
NeighbourContact press_neighbour(uint slot, uint neighbour, Particle other, History history) {
    vec3 offset = offset_between(particle.position, other.position);
    float distance_squared = vector_dot(offset, offset);
    float inverse_distance = inverse_root(distance_squared);
    float reach = particle.radius + other.radius;
    Contact contact;
    contact.normal = in_plane(offset * inverse_distance);
    contact.overlap = reach - distance_squared * inverse_distance;
    if (HAS_BONDS) contact.overlap -= sunk_into(load_site(load_links(i).id), load_links(neighbour).id);
    if (!ADHESION) contact.overlap = max(contact.overlap, 0.0);
    float arm = lever_arm(particle.radius, contact.overlap);
    float other_arm = lever_arm(other.radius, contact.overlap);
    // The contact lies at -arm n from this centre and at +other_arm n from the other, so the two spins add.
    vec3 turning = spin_cross(particle.spin * arm + other.spin * other_arm, contact.normal);
    contact.velocity = (particle.velocity - other.velocity) - turning;
    contact.spin = particle.spin - other.spin;
    contact.radius = particle.radius * other.radius * reciprocal(reach);
    vec2 inverse_masses = felt_inverse_masses(particle, contact.normal, history)
        + felt_inverse_masses(other, contact.normal, history);
    contact.normal_inverse_mass = inverse_masses.x;
    contact.inverse_mass = inverse_masses.y;

    Pair pair = MIXED_MATERIALS ? load_pair(particle.material, other.material) : params.particle_pair;
    Response response = contact_law(pair, contact, history, params.dt, params.inverse_dt);
    if (!is_apart(history)) add_contact(forces, contact, response, arm);
    return NeighbourContact(slot, neighbour, other.inverse_mass == 0.0, contact, response, history, arm);
}

void touch_neighbour(uint slot, uint neighbour, Particle other, History history) {
    on_neighbour_contact(press_neighbour(slot, neighbour, other, history));
}

// Clears the bits of the slots whose contact a bond replaces. Bit 0 is the slot `first`.
uint without_bonded(uint slots, uint first) {
    Site site = load_site(load_links(i).id);
    uint left = site.first_end == site.end ? 0u : slots;
    if (left == 0u) return slots;
    while (left != 0u) {
        uint lowest = left & (0u - left);
        left ^= lowest;
        if (is_bonded(site, load_links(neighbour_in(first + position_of_bit(lowest))).id)) slots ^= lowest;
        GO_ON_IF(left != 0u);
    }
    return slots;
}

// The contacts that are new, or whose histories move to a later record to make room for a new one.
uint contacts_moving_up() {
    uint moving_up = contacts_now & ~contacts_before;
    if (moving_up == 0u) return 0u;
    // If no contact has ended then no history moves down, and all may go from the top.
    if ((contacts_before & ~contacts_now) == 0u) return contacts_now;
    uint left = contacts_now & contacts_before;
    while (left != 0u) {
        uint lowest = left & (0u - left);
        left ^= lowest;
        if (bitCount(contacts_now & (lowest - 1u)) > bitCount(contacts_before & (lowest - 1u))) moving_up |= lowest;
        GO_ON_IF(left != 0u);
    }
    return moving_up;
}

// Clears a bit of `touching`, and returns its position. No history is overwritten before it has been read, if those that
// move up go last and from the top down.
uint take_next_contact(inout uint touching, uint moving_up) {
    uint others = touching & ~moving_up;
    uint position = position_of_bit(others != 0u ? others & (0u - others) : touching);
    touching ^= 1u << position;
    return position;
}

void touch_batch(uint first, uint size, bool starts_list) {
    uint touching = 0u;
    [[dont_unroll]] for (uint k = 0u; k < size; k += 4u) {
        touching |= touching_among(i, head_of(particle), read_store(list_address(i, block, first + k))) << k;
        GO_ON_IF(k + 4u < size);
    }
    if (HAS_BONDS) touching = without_bonded(touching, first);
    // Lavapipe runs a loop's body once even if no lane enters it, but skips an `if`.
    if (touching == 0u) return;
    if (starts_list) contacts_now = touching & ALL_COLUMN_SLOTS;
    uint moving_up = starts_list ? contacts_moving_up() : 0u;
    while (touching != 0u) {
        uint slot = first + take_next_contact(touching, moving_up);
        uint neighbour = neighbour_in(slot);
        touch_neighbour(slot, neighbour, load_particle(neighbour), load_history(slot));
        GO_ON_IF(touching != 0u);
    }
}

// Takes the slots from the constant `start` to the end of a list of this length.
void touch_slots_from(const uint start, uint count) {
    if (count <= start) return;
    block = block_for(i, count);
    for (uint first = start; first < count; first += BATCH) {
        touch_batch(first, min(count - first, BATCH), start == 0u && first == 0u);
        GO_ON_IF(first + BATCH < count);
    }
}

// Returns the length of the list.
uint start_touching(Anchor anchor) {
    contacts_before = last_contacts(anchor);
    return can_move(particle) ? neighbour_count(anchor) : 0u;
}

// Adds the contacts with the listed neighbours to `forces`.
void touch_neighbours(Anchor anchor) { touch_slots_from(0u, start_touching(anchor)); }

#endif
