// Lanes that help each other with the contacts in their columns.
//
// A subgroup's loop lasts as long as the lane with the most contacts needs, and in a loose flow half of the lanes are idle.
// So the lane with the fewest is paired with that with the most, and so on. Once it has finished, it takes every second
// contact of its partner. The sums are integers, and come out the same whoever works a term out.
//
// Every lane of the subgroup must take part.
#ifndef SHARED_CONTACTS_GLSL
#define SHARED_CONTACTS_GLSL

#extension GL_KHR_shader_subgroup_shuffle : require

#include "particles/column_list.glsl"

const uint NO_SLOT = 0xffffffffu;
const uint LAST_COLUMN_SLOT = COLUMN_SLOTS - 1u;

uint find_partner(uint contacts) {
    uint lane = gl_SubgroupInvocationID;
    uint key = contacts * SHARING_LANES + lane;
    uint rank = 0u;
    [[unroll]] for (uint k = 1u; k < SHARING_LANES; k++) rank += uint(subgroupShuffle(key, lane ^ k) < key);
    uint partner = lane;
    [[unroll]] for (uint k = 1u; k < SHARING_LANES; k++) {
        partner = mix(partner, lane ^ k, subgroupShuffle(rank, lane ^ k) == SHARING_LANES - 1u - rank);
    }
    return partner;
}

// Lavapipe would take the lanes of `subgroupMax` one by one.
uint greatest_in_lanes(uint value) {
    [[unroll]] for (uint k = 1u; k < SHARING_LANES; k *= 2u) {
        value = max(value, subgroupShuffle(value, gl_SubgroupInvocationID ^ k));
    }
    return value;
}

uint sum_in_lanes(uint value) {
    [[unroll]] for (uint k = 1u; k < SHARING_LANES; k *= 2u) value += subgroupShuffle(value, gl_SubgroupInvocationID ^ k);
    return value;
}

// A shared turn takes a quarter longer. That pays if the busiest lane has half as many contacts again as the mean.
bool is_worth_sharing(uint touching) {
    uint most = greatest_in_lanes(bitCount(touching));
    return most > 1u && 2u * most * SHARING_LANES >= 3u * sum_in_lanes(bitCount(touching));
}

// All that a contact needs to know of the particle that it belongs to.
struct Owner {
    uint i;
    Particle particle;
    // Sums with no terms.
    Forces forces;
    uint contacts_before;
    uint contacts_now;
};

// Sets the globals to those of the particle in a lane.
void act_for(uint lane, Owner own) {
    i = subgroupShuffle(own.i, lane);
    particle.position = subgroupShuffle(own.particle.position, lane);
    particle.radius = subgroupShuffle(own.particle.radius, lane);
    particle.velocity = subgroupShuffle(own.particle.velocity, lane);
    particle.inverse_mass = subgroupShuffle(own.particle.inverse_mass, lane);
    particle.spin = subgroupShuffle(own.particle.spin, lane);
    particle.material = subgroupShuffle(own.particle.material, lane);
    particle.levers = subgroupShuffle(own.particle.levers, lane);
    particle.sharers = subgroupShuffle(own.particle.sharers, lane);
    forces = own.forces;
    forces.scale = subgroupShuffle(own.forces.scale, lane);
    forces.torque_scale = subgroupShuffle(own.forces.torque_scale, lane);
    contacts_before = subgroupShuffle(own.contacts_before, lane);
    contacts_now = subgroupShuffle(own.contacts_now, lane);
}

void act_for_self(Owner own) {
    i = own.i;
    particle = own.particle;
    contacts_before = own.contacts_before;
    contacts_now = own.contacts_now;
}

// Adds this lane's term if it `is_own`, and that of the partner if this lane has lent it a contact.
void collect(inout ivec3 sum, ivec3 term, bool is_own, uint partner, bool has_lent) {
    sum += mix(ivec3(0), term, bvec3(is_own)) + mix(ivec3(0), subgroupShuffle(term, partner), bvec3(has_lent));
}

void collect(inout Forces sums, Forces term, bool is_own, uint partner, bool has_lent) {
    collect(sums.force.whole, term.force.whole, is_own, partner, has_lent);
    collect(sums.force.fine, term.force.fine, is_own, partner, has_lent);
    collect(sums.torque.whole, term.torque.whole, is_own, partner, has_lent);
    collect(sums.torque.fine, term.torque.fine, is_own, partner, has_lent);
    ivec3 counts = ivec3(sums.terms, sums.violent_terms, 0);
    collect(counts, ivec3(term.terms, term.violent_terms, 0), is_own, partner, has_lent);
    sums.terms = counts.x;
    sums.violent_terms = counts.y;
    float lent_deepest = subgroupShuffle(term.deepest, partner);
    sums.deepest = max(sums.deepest, max(mix(0.0, term.deepest, is_own), mix(0.0, lent_deepest, has_lent)));
}

// Clears the bit of the next contact and returns its slot, if it `takes` one. There must then be one.
uint take_slot_if(bool takes, inout uint touching, uint moving_up) {
    uint rest = touching;
    uint slot = take_next_contact(rest, moving_up);
    touching = mix(touching, rest, takes);
    return mix(NO_SLOT, slot, takes);
}

// Sums the contacts in these slots in `forces`, which must have no terms yet, and saves their histories.
//
// Each turn reads its histories before it writes any, so a particle's contacts keep the order that they need.
void touch_with_partner(uint touching) {
    uint partner = find_partner(bitCount(touching));
    uint turns = greatest_in_lanes((bitCount(touching) + bitCount(subgroupShuffle(touching, partner)) + 1u) / 2u);
    uint moving_up = contacts_moving_up();
    Owner own = Owner(i, particle, forces, contacts_before, contacts_now);
    Forces sums = forces;
    while (turns != 0u) {
        bool is_busy = touching != 0u;
        bool partner_is_free = subgroupShuffle(touching, partner) == 0u;
        uint own_slot = take_slot_if(is_busy, touching, moving_up);
        bool lends = partner_is_free && touching != 0u;
        uint lent_slot = take_slot_if(lends, touching, moving_up);
        uint slot = mix(subgroupShuffle(lent_slot, partner), own_slot, is_busy);
        uint borrowed = subgroupShuffle(kept_neighbour_in(lent_slot), partner);
        uint neighbour = mix(borrowed, kept_neighbour_in(own_slot), is_busy);
        bool is_idle = slot == NO_SLOT;
        act_for(mix(partner, gl_SubgroupInvocationID, is_busy || is_idle), own);

        // An idle lane goes through the motions in its last slot. Unless that has a contact it even saves the history,
        // which nothing will read. Lavapipe branches for each lane of a store, and such branches are easy to foresee.
        slot = min(slot, LAST_COLUMN_SLOT);
        History history = press_neighbour(slot, neighbour, load_particle(neighbour), load_history(slot)).history;
        if (!is_idle || own.contacts_now >> LAST_COLUMN_SLOT == 0u) save_history(slot, history);
        collect(sums, forces, is_busy, partner, lends);
        turns--;
        GO_ON_IF(turns != 0u);
    }
    act_for_self(own);
    forces = sums;
}

#endif
