// A snapshot: adds each particle, with its contacts with its neighbours, to the cells of the bulk measures or the grids.
#version 450

#include "particles/measures.glsl"
#include "particles/neighbour_contacts.glsl"

const float PI = 3.14159265;

// The rows of the virial, in the units of the particle's forces times its radius.
ExactSum virial[3] = ExactSum[3](EMPTY_SUM, EMPTY_SUM, EMPTY_SUM);
float inverse_radius;

void on_neighbour_contact(NeighbourContact found) {
    vec3 branch = flush(found.contact.normal) * (found.arm * inverse_radius);
    vec3 force = flush(found.response.force * forces.scale);
    add_exactly(virial[0], force * branch.x);
    add_exactly(virial[1], force * branch.y);
    add_exactly(virial[2], force * branch.z);
}

void add_particle(uint cell, bool is_bulk) {
    Scales scales = load_scales();
    // A census has brought the velocity level with the position.
    vec3 velocity = flush((is_bulk ? load_census_motion(i).velocity : particle.velocity) * scales.per_speed);
    float mass = reciprocal(particle.inverse_mass) * params.mass_scale;
    float size = particle.radius * scales.per_length;
    float volume = (PLANAR ? PI : 1.3333334 * PI * size) * size * size * SAMPLE_UNITS;
    float per_unit = particle.radius * virial_scale() * reciprocal(forces.scale);
    vec3 rows[9];
    rows[CELL_AMOUNTS / 3u] = vec3(1.0, mass, volume);
    rows[CELL_MOMENTUM / 3u] = velocity * mass;
    rows[CELL_SQUARES / 3u] = velocity * (velocity * mass);
    rows[CELL_PRODUCTS / 3u] = velocity.yzx * (velocity * mass);
    [[unroll]] for (uint row = 0u; row < 3u; row++) rows[CELL_VIRIAL / 3u + row] = total_of(virial[row], forces.terms) * per_unit;
    rows[CELL_CONTACTS / 3u] = vec3(forces.terms, 0.0, 0.0);
    rows[8] = vec3(1.0, mass, 0.0);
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
    Place place = locate(i, particle.position);
    bool is_counted = false;
    [[dont_unroll]] for (uint number = 0u; number < GRIDS + BULKS; number++) {
        is_counted = is_counted || snapshot_cell(number, place) != 0u;
    }
    if (!is_counted) return;

    inverse_radius = reciprocal(particle.radius);
    forces = no_forces(particle, inverse_radius);
    touch_neighbours(load_anchor(i));
    [[dont_unroll]] for (uint number = 0u; number < GRIDS + BULKS; number++) {
        uint cell = snapshot_cell(number, place);
        if (cell != 0u) add_particle(cell, number >= GRIDS);
    }
}
