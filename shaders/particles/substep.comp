// One substep for each particle: the contacts with its neighbours, and then its motion.
#version 450

#include "particles/motion.glsl"
#include "particles/neighbour_contacts.glsl"
#include "particles/prefetch.glsl"
#ifdef SOFTWARE
#include "particles/column_contacts.glsl"
#endif

void on_neighbour_contact(NeighbourContact found) { save_history(found.slot, found.history); }

void touch_all_neighbours(Anchor anchor) {
#ifdef SOFTWARE
    if (SKIPS_BRANCHES) touch_columns_and_then_block(anchor);
    else touch_neighbours(anchor);
#else
    touch_neighbours(anchor);
#endif
}

void main() {
    i = thread_index();
    // Lanes that share their contacts stay until those are done. One without a particle reads a spare record.
    uint first_of_lanes = SHARES_CONTACTS ? i & ~(SHARING_LANES - 1u) : i;
    if (first_of_lanes >= particle_count || is_after_halt()) return;
    bool is_spare = SHARES_CONTACTS && i >= particle_count;
    particle = load_particle(i);
    if (is_spare) particle.radius = REMOVED;
    Anchor anchor = load_anchor(i);
    uint prefetched = prefetch_ahead_of(i, anchor);
    float inverse_radius = reciprocal(particle.radius);
    forces = no_forces(particle, inverse_radius);
    touch_all_neighbours(anchor);
    if (is_spare) return;
    save_contacts(anchor);

    Resultant resultant = resultant_of(forces);
    resultant.violent = resultant.violent || prefetched != 0u;
    if (meets_boundaries(anchor)) resultant = sum_of(resultant, boundary_resultant());
    move_particle(anchor, resultant, inverse_radius);
}
