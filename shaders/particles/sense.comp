// Removes the near particles that have left by an open side or entered a sink, and counts those that leave a sensor.
#version 450

#include "particles/boundaries.glsl"
#include "particles/groups.glsl"

// Whether the particle's centre is in a sink, or was in a sensor one substep ago and is not now.
bool has_passed(uint k, Solid solid, Place place, vec3 velocity) {
    Shape shape = load_shape(k);
    vec3 offset = offset_from_solid(place, solid);
    // The first look is at the present, and the second at the past. A loop keeps the shapes' code to one copy.
    bool inside = false;
    uint looks = 0u;
    for (; looks < 2u && !inside; looks++) {
        inside = shape_contains(shape, unrotate(solid.rotation, offset));
        offset -= (velocity - solid.velocity.xyz - spin_cross(solid.spin.xyz, offset)) * params.dt;
    }
    bool is_inside = inside && looks == 1u;
    // The first substep has no past.
    bool has_left = inside && looks == 2u && pushed.clock > 1u;
    return has_left || (is_inside && role_of(solid) == ROLE_SINK);
}

void main() {
    if (gl_GlobalInvocationID.x >= control.near_count) return;
    uint i = read_near_list(gl_GlobalInvocationID.x);
    Particle particle = load_particle(i);
    if (is_removed(particle.radius)) return;
    Place place = locate(i, particle.position);
    Links links = load_links(i);
    bool leaves = (sides_within(place, 0.0) & params.open_sides) != 0u;

    NearSources near = near_sources(i, links.near_flags & ~SIDES_AND_TERRAIN);
    while (HAS_SOLIDS && has_more(near)) {
        uint source = next_source(near, place, particle.radius);
        if (source == NO_SOURCE) break;
        uint k = source - FIRST_SOLID_SOURCE;
        Solid solid = load_solid(k);
        if (role_of(solid) == ROLE_SOLID || !has_passed(k, solid, place, particle.velocity)) continue;
        ADD_WIDE(tallies[k].passed, 1.0)
        ADD_WIDE(tallies[k].passed_mass, reciprocal(particle.inverse_mass) * params.mass_scale)
        leaves = leaves || role_of(solid) == ROLE_SINK;
    }
    if (search_was_cut) halt(SEARCH_CUT, pushed.clock);
    if (!leaves) return;
    atomicAdd(groups[links.group].removed, 1u);
    particle.radius = REMOVED;
    particle.velocity = vec3(0.0);
    save_current_particle(i, particle);
}
