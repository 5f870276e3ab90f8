// After a census, puts what frames need of each particle in its place. src/state/shown.rs describes the result.
#version 450

#include "particles/bonds.glsl"
#include "particles/clumps.glsl"

// The spheres of a clump share an id, so each gets a mark of its own in the bits from this one on.
const uint SHOWN_MARK_SHIFT = 25u;

// The direction of a velocity, in the bits between a group and a mark.
uint heading_of(vec3 velocity) {
    vec3 size = abs(velocity);
    vec2 shares = velocity.xy * reciprocal(max(size.x + size.y + size.z, TINY));
    uvec2 bytes = uvec2(clamp(nearest_integer(127.0 * shares) + 127, 0, 254));
    return bytes.x << 8 | bytes.y << 16 | uint(velocity.z < 0.0) << 24;
}

void main() {
    uint i = thread_index();
    if (i >= particle_count) return;
    Head head = load_head(i);
    Links links = load_links(i);
    CensusMotion motion = load_census_motion(i);
    Place place = locate(i, head.position);
    uint mark = HAS_CLUMPS ? (load_clump_part(i).row & 63u) << SHOWN_MARK_SHIFT : 0u;
    float of_grain = HAS_CLUMPS && !is_removed(head.radius) ? grain_head(leader_of(i), head).radius : 0.0;
    if (HAS_BONDS && has_flag(SHOW_BONDS)) of_grain = look_of_site(links.id);
    save_shown_coarse(i, ShownCoarse(place.coarse, head.radius));
    save_shown_fine(i, ShownFine(place.fine, links.id ^ mark));
    uint group = links.group | heading_of(motion.velocity) | mark;
    save_shown_look(i, ShownLook(group, length3(motion.velocity), motion.load, of_grain));
}
