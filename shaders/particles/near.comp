// Notes which boundaries each particle can reach before the next refresh, and lists the particles that have any.
#version 450

#include "particles/boundaries.glsl"

// A particle that has sunk into the ground is pushed back, however far from the surface it is.
bool touches_terrain(uint i) {
    bool touching = false;
    for (uint k = 0u; k < BOUNDARY_HISTORIES; k++) {
        touching = touching || remembers(read_store(boundary_history_address(i, k)), TERRAIN_SOURCE);
    }
    return touching;
}

bool can_reach(uint k, Place place, float reach) {
    Solid solid = load_solid(k);
    Shape shape = load_shape(k);
    reach += solid.velocity.w;
    // Whatever is in the box of a mesh that takes particles may be inside it.
    if (HAS_MESHES && shape.kind.x == MESH && solid.coarse.w == SINK) return true;
    find_shape_touches(shape, unrotate(solid.rotation, offset_from(place, solid.coarse.xyz, solid.fine.xyz)), reach);
    // A sensor only has to see a particle leave.
    return touches[0].w < reach && (solid.coarse.w != SENSOR || touches[0].w > -reach);
}

uint list_solids(uint i, Place place, float reach) {
    uvec4 listed = uvec4(0u);
    uint count = 0u;
    TreeWalk walk = start_walk();
    while (walk.at < walk.end && count <= MAX_LISTED_SOLIDS) {
        uint k = next_solid(walk, place, reach);
        if (k != NO_SOURCE && can_reach(k, place, reach)) {
            listed |= uvec4(equal(uvec4(0u, 1u, 2u, 3u), uvec4(count >> 1))) * (k << (16u * (count & 1u)));
            count++;
        }
    }
    if (count > MAX_LISTED_SOLIDS) return SEARCH_TREE;
    if (count > 0u) write_store(params.near_solids + i, listed);
    return count << SOLID_COUNT_SHIFT;
}

uint near_flags(uint i, Place place, float reach, uint old_flags) {
    uint close = side_bits(lessThan(inside_low_sides(place), vec3(reach)), lessThan(inside_high_sides(place), vec3(reach)));
    bvec3 periodic = greaterThan(params.period, ivec3(0));
    // Crossing a periodic side takes a particle among other boundaries at once.
    if (PERIODIC && (close & side_bits(periodic, periodic)) != 0u && (HAS_TERRAIN || HAS_SOLIDS)) {
        return (close & (params.walls | params.open_sides)) | (HAS_TERRAIN ? 1u << TERRAIN_SOURCE : 0u) | (HAS_SOLIDS ? SEARCH_TREE : 0u);
    }
    uint flags = close & (params.walls | params.open_sides);
    if (HAS_TERRAIN) {
        find_terrain_touches(on_map(place), reach);
        bool was_near = (old_flags & (1u << TERRAIN_SOURCE)) != 0u;
        if (touches[0].w < reach || (was_near && touches_terrain(i))) flags |= 1u << TERRAIN_SOURCE;
    }
    if (HAS_SOLIDS) flags |= list_solids(i, place, reach);
    return flags;
}

void main() {
    uint i = gl_GlobalInvocationID.x;
    if (i >= particle_count) return;
    Particle particle = load_particle(i);
    if (particle.radius < 0.0 || particle.inverse_mass == 0.0) return;
    uvec4 anchor = read_store(anchor_address(i)), links = read_store(links_address(i));
    Place place = place_of(anchor.xyz, ivec3(read_store(tile_address(i)).xyz));
    float reach = 1.01 * (particle.radius + params.half_skin);
    uint flags = near_flags(i, place, reach, links.w);
    if (search_was_cut) halt(SEARCH_CUT, moment.clock);

    uint marked = flags != 0u ? anchor.w | NEAR_BOUNDARY : anchor.w & ~NEAR_BOUNDARY;
    if (marked != anchor.w) write_store(anchor_address(i), uvec4(anchor.xyz, marked));
    if (flags != links.w) write_store(links_address(i), uvec4(links.xyz, flags));
    if (flags != 0u) {
        uint listed = atomicAdd(control.near_count, 1u);
        grid[params.near_list + listed] = i;
        if (listed % GROUP_SIZE == 0u) atomicMax(control.groups[RUN_NEAR].x, listed / GROUP_SIZE + 1u);
    } else if (HAS_BOUNDARIES && links.w != 0u) {
        // No boundary stage will run for it, to forget what it last touched.
        for (uint k = 0u; k < BOUNDARY_HISTORIES; k++) write_store(boundary_history_address(i, k), uvec4(0u));
    }
}
