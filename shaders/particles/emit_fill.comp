// Emission, 2 of 2: one thread takes the free offers in order, until the emitter has caught up.
#version 450

#include "particles/clumps.glsl"
#include "particles/emission.glsl"
#include "particles/groups.glsl"

void add_particle(uint i, uint id, Particle particle, Offer offer) {
    save_current_particle(i, particle);
    clear_store_columns(i);
    save_anchor(i, Anchor(particle.position, 0u));
    save_tile(i, Tile(tile_of(particle.position, offer.position, offer.tile), 0u));
    save_links(i, Links(id, emission.group, 0u, 0u));
}

// Returns the index after its last sphere.
uint add_clump(uint leader, uint id, Particle grain, Offer offer) {
    grain.sharers = packed_sharers(vec3(most_contacts_in(offer.first_row)));
    uint i = leader;
    bool is_last = false;
    for (uint row = offer.first_row; !is_last; row++) {
        is_last = is_last_row(row);
        add_particle(i, id, sphere_of(grain, rotation_of(Attitude(offer.attitude)), row), offer);
        save_clump_part(i, ClumpPart(row, leader, is_last ? END_OF_LIST : i + 1u));
        i++;
    }
    save_clump_head(leader, ClumpHead(grain.position, grain.radius));
    save_clump_motion(leader, ClumpMotion(grain.velocity));
    save_clump_turning(leader, ClumpTurning(offer.momentum));
    return i;
}

// Adds a grain, whether it is a clump or one sphere, and returns the index after its last sphere.
uint add_grain(uint i, uint id, Offer offer) {
    Particle grain = blank_particle();
    grain.position = offer.position;
    grain.radius = offer.radius;
    grain.velocity = offer.velocity;
    grain.inverse_mass = offer.inverse_mass;
    grain.spin = offer.spin;
    grain.material = offer.material;
    uint end = i + 1u;
    if (HAS_CLUMPS && offer.first_row != NO_SHAPE) end = add_clump(i, id, grain, offer);
    else add_particle(i, id, grain, offer);
    if (HAS_ATTITUDES) save_attitude(i, Attitude(offer.attitude));
    return end;
}

void main() {
    if (thread_index() != 0u || has_halted()) return;
    uint emitted = groups[emission.group].emitted;
    uint count = control.count;
    uint id = control.next_id;
    // Of several emitters, and of the replays after a halt, only the first finds no new particle yet.
    if (control.emission_clock != pushed.clock) control.first_emitted_id = id;
    control.emission_clock = pushed.clock;
    uint k = 0u;
    for (; k < emission.offer_count && emitted < emission.due; k++) {
        Offer offer = offers[k];
        if (offer.blocked != 0u) continue;
        count = add_grain(count, id, offer);
        id++;
        emitted++;
    }
    if (count != control.count) control.wants_rebuild = 1u;
    groups[emission.group].emitted = emitted;
    control.count = count;
    control.next_id = id;
    if (k < emission.offer_count && emitted < emission.due) halt(SEARCH_CUT, pushed.clock);
}
