// One substep for each particle: the contacts with its neighbours, and then its motion.
#version 450

#include "particles/column_contacts.glsl"
#include "particles/motion.glsl"
#include "particles/prefetch.glsl"

void on_neighbour_contact(NeighbourContact found) { save_history(found.slot, found.history); }

void main() {
    i = thread_index();
    if (i >= particle_count || is_after_halt()) return;
    particle = load_particle(i);
    Anchor anchor = load_anchor(i);
    uint prefetched = prefetch_ahead_of(i, anchor);
    float inverse_radius = reciprocal(particle.radius);
    forces = no_forces(particle, inverse_radius);
    if (ON_RECENT_LAVAPIPE) touch_columns_and_then_block(anchor);
    else touch_neighbours(anchor);
    save_contacts(anchor);

    Resultant resultant = resultant_of(forces);
    resultant.violent = resultant.violent || prefetched != 0u;
    if (meets_boundaries(anchor)) resultant = sum_of(resultant, boundary_resultant());
    move_particle(anchor, resultant, inverse_radius);
}
