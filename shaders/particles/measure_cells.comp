// A snapshot: adds each grain, with its bonds and its contacts with its neighbours, to the cells of the bulk measures or the grids.
#version 450

#include "particles/measures.glsl"
#include "particles/neighbour_contacts.glsl"

// The rows of the virial, in the units of the particle's forces times its radius.
ExactSum virial[3] = ExactSum[3](EMPTY_SUM, EMPTY_SUM, EMPTY_SUM);
float inverse_radius;

// The grain that the particle belongs to, and what its place in that and its bonds add to the virial.
Particle grain;
vec3 further_virial[3] = vec3[3](vec3(0.0), vec3(0.0), vec3(0.0));
int bonds_counted = 0;

void add_to_further_virial(vec3 force, vec3 branch) {
    [[unroll]] for (uint row = 0u; row < 3u; row++) further_virial[row] += flush(force * virial_scale()) * branch[row];
}

// A bond counts as a contact at its middle.
void add_bonds(Site site) {
    for (uint at = site.first_end; at < site.end; at++) {
        uint bond = read_bonds(at).x;
        if (!is_intact(bond)) continue;
        add_to_further_virial(load_bond(BOND_FORCE, bond).xyz, -0.5 * load_bond(BOND_CHORD, bond).xyz);
        bonds_counted++;
    }
}

void on_neighbour_contact(NeighbourContact found) {
    if (is_apart(found.history)) return;
    vec3 branch = flush(found.contact.normal) * (found.arm * inverse_radius);
    vec3 force = flush(found.response.force * forces.scale);
    add_exactly(virial[0], force * branch.x);
    add_exactly(virial[1], force * branch.y);
    add_exactly(virial[2], force * branch.z);
}

void add_particle(uint cell, bool is_bulk) {
    Scales scales = load_scales();
    // A census has synchronised the velocity with the position.
    vec3 velocity = flush((is_bulk ? load_census_motion(i).velocity : grain.velocity) * scales.per_speed);
    float count = is_leader(i) ? 1.0 : 0.0;
    float mass = count * reciprocal(particle.inverse_mass) * params.measured_mass_scale;
    float volume = count * volume_of(i, grain.radius * scales.per_length) * SAMPLE_UNITS;
    float per_unit = particle.radius * virial_scale() * reciprocal(forces.scale);
    vec3 rows[9];
    rows[CELL_AMOUNTS / 3u] = vec3(count, mass, volume);
    rows[CELL_MOMENTUM / 3u] = velocity * mass;
    rows[CELL_SQUARES / 3u] = velocity * (velocity * mass);
    rows[CELL_PRODUCTS / 3u] = velocity.yzx * (velocity * mass);
    [[unroll]] for (uint row = 0u; row < 3u; row++) rows[CELL_VIRIAL / 3u + row] = total_of(virial[row], forces.terms) * per_unit;
    [[unroll]] for (uint row = 0u; row < 3u && HAS_ATTITUDES; row++) rows[CELL_VIRIAL / 3u + row] += further_virial[row];
    rows[CELL_CONTACTS / 3u] = vec3(forces.terms + bonds_counted, 0.0, 0.0);
    rows[8] = vec3(count, mass, 0.0);
    uint of_group = is_bulk ? CELL_SUMS + 2u * load_links(i).group : 0u;
    [[dont_unroll]] for (uint row = 0u; row < (is_bulk ? 9u : 8u); row++) {
        add_measured(cell + 2u * (row < 8u ? 3u * row : of_group), rows[row]);
    }
}

void main() {
    i = thread_index();
    if (i >= particle_count || has_halted()) return;
    particle = load_particle(i);
    if (!can_move(particle)) return;
    grain = grain_of(leader_of(i), particle);
    Place place = locate(i, grain.position);
    bool is_counted = false;
    [[dont_unroll]] for (uint number = 0u; number < GRIDS + BULKS; number++) {
        is_counted = is_counted || snapshot_cell(number, place) != 0u;
    }
    if (!is_counted) return;

    inverse_radius = reciprocal(particle.radius);
    forces = no_forces(particle, inverse_radius);
    touch_neighbours(load_anchor(i));
    if (HAS_CLUMPS) {
        add_to_further_virial(total_force(forces) * reciprocal(forces.scale), offset_between(grain.position, particle.position));
    }
    if (HAS_BONDS && is_leader(i)) add_bonds(load_site(load_links(i).id));
    [[dont_unroll]] for (uint number = 0u; number < GRIDS + BULKS; number++) {
        uint cell = snapshot_cell(number, place);
        if (cell != 0u) add_particle(cell, number >= GRIDS);
    }
}
