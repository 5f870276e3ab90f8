// Ends a census for each clump. All its spheres get its velocity, its spin and its load, and its leader their contacts.
#version 450

#include "particles/clump_kick.glsl"
#include "particles/sample.glsl"

void main() {
    if (thread_index() >= control.clump_count || has_halted()) return;
    uint leader = read_clump_list(thread_index());
    Particle first_sphere = load_particle(leader);
    if (is_removed(first_sphere.radius)) return;
    Particle grain = grain_of(leader, first_sphere);
    vec4 rotation = rotation_of(load_attitude(leader));
    ClumpSums sums = sum_spheres(leader, rotation);
    float newtons = 0.0;
    if (can_move(grain)) {
        vec3 momentum = kick_clump(leader, grain, sums);
        grain.spin = spin_of_clump(rotation, inverse_inertia_in(load_clump_part(leader).row), momentum);
        newtons = sums.load * reciprocal(no_forces(grain, reciprocal(grain.radius)).scale) + load_of_bonds;
    }

    uvec4 contacts = uvec4(0u);
    for (uint at = leader; at != END_OF_LIST; at = load_clump_part(at).next) {
        CensusCounts counts = load_census_counts(at);
        contacts += uvec4(counts.particles, counts.terrain, counts.objects, counts.walls);
        save_census_motion(at, CensusMotion(grain.velocity, newtons));
        save_census_turning(at, CensusTurning(grain.spin, sums.deepest));
    }
    save_census_counts(leader, CensusCounts(contacts.x, contacts.y, contacts.z, contacts.w));

    // The sample's scale for spins must suit the sum of the energies too.
    vec3 weighted = spin_of_same_energy(leader, grain.spin);
    if (dot3(weighted, weighted) > dot3(grain.spin, grain.spin)) grain.spin = weighted;
    ivec3 tile = tile_of(grain.position, load_anchor(leader).position, load_tile(leader).index);
    widen_extents(load_links(leader).group, grain, tile, sums.deepest);
}
