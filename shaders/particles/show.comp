// After a census, puts what frames need of each particle in its place. src/state/shown.rs describes the result.
#version 450

#include "particles/bonds.glsl"
#include "particles/clumps.glsl"

// The spheres of a clump share an id, so each gets a mark of its own in the bits from this one on.
const uint SHOWN_MARK_SHIFT = 25u;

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
    save_shown_look(i, ShownLook(links.group | mark, length3(motion.velocity), motion.load, of_grain));
}
