// After a census, counts and weighs the particles whose centres are inside each sensor and sink.
#version 450

#include "particles/boundaries.glsl"
#include "particles/clumps.glsl"
#include "particles/sample.glsl"

// Each is a 64-bit integer, low word first. The mass is in the units of a solid's tally.
struct Occupancy {
    uvec2 count;
    uvec2 mass;
};

layout(binding = OCCUPANCIES_BINDING) buffer Occupancies { Occupancy occupancies[]; };

// A fixed particle has no inverse mass to take this from.
float mass_of(uint group, float radius) {
    float size = size_share(radius, group_samples[group].radius, group_samples[group].inverse_radius);
    return group_samples[group].mass * (size * size * size);
}

bool is_inside(uint k, Solid solid, Place place) {
    Shape shape = load_shape(k);
    return shape_contains(shape, unrotate(solid.rotation, offset_from_image(k, place, pose_of(solid), shape)));
}

void main() {
    uint i = thread_index();
    if (i >= particle_count) return;
    Head head = load_head(i);
    if (is_removed(head.radius) || !is_leader(i)) return;
    head = grain_head(i, head);
    Place place = locate(i, head.position);
    TreeWalk walk = start_walk();
    while (walk.at < walk.end) {
        uint k = next_solid(walk, place, head.radius);
        if (k == NO_SOURCE) break;
        Solid solid = load_solid(k);
        if (role_of(solid) == ROLE_SOLID || !is_inside(k, solid, place)) continue;
        ADD_WIDE(occupancies[k].count, 1.0)
        ADD_WIDE(occupancies[k].mass, mass_of(load_links(i).group, head.radius))
    }
    if (search_was_cut || walk.at < walk.end) halt(SEARCH_CUT, pushed.clock);
}
