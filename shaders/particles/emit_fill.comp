// Emission, 2 of 2: one thread takes the free offers in order, until the emitter has caught up.
#version 450

#include "particles/emission.glsl"
#include "particles/groups.glsl"

void add_particle(uint i, uint id, Offer offer) {
    Particle particle = blank_particle();
    particle.position = offer.position;
    particle.radius = offer.radius;
    particle.velocity = offer.velocity;
    particle.inverse_mass = offer.inverse_mass;
    particle.spin = offer.spin;
    particle.material = offer.material;
    save_current_particle(i, particle);

    clear_store_columns(i);
    save_anchor(i, Anchor(offer.position, 0u));
    save_tile(i, Tile(offer.tile, 0u));
    save_links(i, Links(id, emission.group, 0u, 0u));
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
        add_particle(count, id, offer);
        count++;
        id++;
        emitted++;
    }
    if (count != control.count) control.wants_rebuild = 1u;
    groups[emission.group].emitted = emitted;
    control.count = count;
    control.next_id = id;
    if (k < emission.offer_count && emitted < emission.due) halt(SEARCH_CUT, pushed.clock);
}
