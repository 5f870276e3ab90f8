// Census, 1 of 2: measures the contacts of each near particle with walls, terrain and objects.
#version 450

#include "particles/boundary_contacts.glsl"
#include "particles/census.glsl"

void on_boundary_contact(BoundaryContact found) {
    add_to_load(forces, found.response);
    list_contact(i, load_links(i).id, BOUNDARY_PARTNER | found.source, found.contact, found.response, found.arm);
}

void main() {
    if (gl_GlobalInvocationID.x >= control.near_count) return;
    i = read_near_list(gl_GlobalInvocationID.x);
    particle = load_particle(i);
    if (is_removed(particle.radius)) return;
    BoundaryCounts counts = meet_near_boundaries();
    save_boundary_force(i, BoundaryForce(total_force(forces), total_load(forces)));
    save_boundary_torque(i, BoundaryTorque(total_torque(forces), forces.deepest));
    save_boundary_counts(i, counts);
}
