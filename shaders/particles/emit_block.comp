// Emission, 1 of 2: each particle marks the offers that it is in the way of.
#version 450

#include "particles/emission.glsl"

void main() {
    uint i = thread_index();
    if (i >= particle_count) return;
    Head head = load_head(i);
    if (is_removed(head.radius)) return;
    if (GRID_SECTIONS > 1u && !sections_meet(section_of_group(load_links(i).group), section_of_group(emission.group))) {
        return;
    }
    float reach = head.radius + emission.clearance;
    Place place = locate(i, head.position);
    vec3 from_center = nearest_image(offset_from(place, emission.center, vec3(0.0)));
    if (any(greaterThan(abs(from_center), emission.half_size + reach))) return;

    uint k = 0u;
    for (; k < emission.offer_count; k++) {
        Place offered = place_of(offers[k].position, offers[k].tile);
        vec3 offset = nearest_image(offset_from(place, offered.coarse, offered.fine));
        if (dot3(offset, offset) < reach * reach) offers[k].blocked = 1u;
    }
    if (k < emission.offer_count) halt(SEARCH_CUT, pushed.clock);
}
