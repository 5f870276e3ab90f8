// Removes the listed particles that have left by an open side or entered a sink, and counts those that leave a sensor.
#version 450

#include "particles/boundaries.glsl"
#include "particles/groups.glsl"

// Whether the particle's centre is in a sink; or in a sensor one substep ago, and not now.
bool has_passed(uint k, Solid solid, Place place, vec3 velocity) {
    Shape shape = load_shape(k);
    vec3 offset = offset_from(place, solid.coarse.xyz, solid.fine.xyz);
    // The first look is at the present, and the second at the past.
    bool inside = false;
    uint look = 0u;
    for (; look < 2u && !inside; look++) {
        inside = shape_contains(shape, unrotate(solid.rotation, offset));
        offset -= (velocity - solid.velocity.xyz - spin_cross(solid.spin.xyz, offset)) * params.dt;
    }
    return solid.coarse.w == SINK ? inside && (look == 1u || moment.clock > 1u) : inside && look == 2u && moment.clock > 1u;
}

void main() {
    if (gl_GlobalInvocationID.x >= control.near_count) return;
    uint i = grid_word(params.near_list + gl_GlobalInvocationID.x);
    Particle particle = load_particle(i);
    if (particle.radius < 0.0) return;
    Place place = locate(i, particle.position);
    uvec4 links = read_store(links_address(i));
    uint beyond = side_bits(lessThan(inside_low_sides(place), vec3(0.0)), lessThan(inside_high_sides(place), vec3(0.0)));
    bool removed = (beyond & params.open_sides) != 0u;

    NearSources near = near_sources(i, links.w & ~SIDES_AND_TERRAIN);
    while (HAS_SOLIDS && has_more(near)) {
        uint source = next_source(near, place, particle.radius), k = source - FIRST_SOLID_SOURCE;
        if (source == NO_SOURCE) break;
        Solid solid = load_solid(k);
        if (solid.coarse.w == SOLID || !has_passed(k, solid, place, particle.velocity)) continue;
        ADD_WIDE(tallies[k].passed, 1.0)
        ADD_WIDE(tallies[k].passed_mass, reciprocal(particle.inverse_mass) * params.mass_scale)
        removed = removed || solid.coarse.w == SINK;
    }
    if (search_was_cut) halt(SEARCH_CUT, moment.clock);
    if (!removed) return;
    atomicAdd(groups[links.y].removed, 1u);
    particle.radius = REMOVED;
    particle.velocity = vec3(0.0);
    SAVE_PARTICLE(write_current, i, particle)
}
