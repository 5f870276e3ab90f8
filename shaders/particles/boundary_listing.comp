// Lists the contacts of each near particle with walls, terrain and objects, for an export.
#version 450

#define SMALL_WORKGROUPS
#include "particles/boundary_contacts.glsl"
#include "particles/listing.glsl"

void on_boundary_contact(BoundaryContact found) {
    list_contact(i, load_links(i).id, BOUNDARY_PARTNER | found.source, found.contact, found.response, found.arm);
}

void main() {
    if (thread_index() >= near_particle_count()) return;
    i = read_near_list(thread_index());
    particle = load_particle(i);
    if (!is_removed(particle.radius)) meet_near_boundaries();
}
