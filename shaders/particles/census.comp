// A census measures the contacts between two steps, and changes nothing. This measures each particle's contacts with
// its neighbours, and synchronises its velocity with its position, which leapfrog keeps half a substep ahead.
#version 450

#include "particles/kick.glsl"
#include "particles/listing.glsl"
#include "particles/neighbour_contacts.glsl"
#include "particles/sample.glsl"

uint pairs_counted = 0u;

void on_neighbour_contact(NeighbourContact found) {
    if (is_apart(found.history)) return;
    add_to_load(forces, found.response);
    // The particle with the lower id counts a pair, unless it is fixed and so has no list.
    uint id = load_links(i).id;
    if (!found.neighbour_is_fixed && load_links(found.neighbour).id < id) return;
    pairs_counted++;
    list_contact(i, id, found.neighbour, found.contact, found.response, found.arm);
}

void main() {
    i = thread_index();
    if (i >= particle_count) return;
    particle = load_particle(i);
    Anchor anchor = load_anchor(i);
    bool moves = can_move(particle);
    float inverse_radius = reciprocal(particle.radius);
    forces = no_forces(particle, inverse_radius);
    touch_neighbours(anchor);

    vec3 force = total_force(forces);
    vec3 torque = total_torque(forces);
    float load = total_load(forces);
    BoundaryCounts counts = BoundaryCounts(0u, 0u, 0u);
    if (HAS_BOUNDARIES && moves && is_near_boundary(anchor)) {
        BoundaryForce boundary_force = load_boundary_force(i);
        BoundaryTorque boundary_torque = load_boundary_torque(i);
        force += boundary_force.force;
        load += boundary_force.tally;
        torque += boundary_torque.torque;
        forces.deepest = max(forces.deepest, boundary_torque.deepest);
        counts = load_boundary_counts(i);
    }

    save_census_counts(i, CensusCounts(pairs_counted, counts.terrain, counts.objects, counts.walls));
    if (is_in_clump(i)) {
        // The rest is up to clump_census.comp.
        save_sphere_force(i, SphereForce(force, load));
        save_sphere_torque(i, SphereTorque(torque, forces.deepest));
        return;
    }
    if (moves) kick(i, particle, force, torque, inverse_radius);
    float newtons = moves ? load * reciprocal(forces.scale) : 0.0;
    if (HAS_BONDS) newtons += load_of_bonds;
    save_census_motion(i, CensusMotion(particle.velocity, newtons));
    save_census_turning(i, CensusTurning(particle.spin, forces.deepest));
    if (is_removed(particle.radius)) return;
    ivec3 tile = tile_of(particle.position, anchor.position, load_tile(i).index);
    widen_extents(load_links(i).group, particle, tile, forces.deepest);
}
