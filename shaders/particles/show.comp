// After a census, puts what frames need of each particle in its place. src/state/shown.rs describes the result.
#version 450

#include "particles/space.glsl"

// The direction of a velocity in three times ten bits, as src/state/shown.rs describes it.
uint heading_of(vec3 velocity) {
    vec3 direction = velocity * inverse_root(dot3(velocity, velocity));
    uvec3 bits = uvec3(clamp(nearest_integer(511.0 * direction) + 511, 0, 1022));
    return bits.x | bits.y << 10 | bits.z << 20;
}

void main() {
    uint i = thread_index();
    if (i >= particle_count) return;
    Head head = load_head(i);
    Links links = load_links(i);
    CensusMotion motion = load_census_motion(i);
    Place place = locate(i, head.position);
    save_shown_coarse(i, ShownCoarse(place.coarse, head.radius));
    save_shown_fine(i, ShownFine(place.fine, links.id));
    save_shown_look(i, ShownLook(links.group, length3(motion.velocity), motion.load, heading_of(motion.velocity)));
}
