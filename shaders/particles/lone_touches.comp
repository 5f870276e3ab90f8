// The contacts with boundaries of the near particles that touch one triangle of the terrain, one wall or nothing.
//
// Those are most of the particles on a terrain, and lavapipe would pay for the whole of `boundary.comp` in each of
// their lanes. This shader gives the same bits in under half the time, and defers the other particles to that one.
#version 450

#define SMALL_WORKGROUPS
#include "particles/params.glsl"

// Particles near a solid are deferred, so the code that follows is compiled as for a scene without any.
#define HAS_SOLIDS false
#define HAS_LIGHT_BODIES false
#include "particles/boundary_contacts.glsl"
#include "particles/deferral.glsl"

// Neither a wall nor the terrain takes a load.
void on_boundary_contact(BoundaryContact found) {}

// A set of touches that never has more than one.
struct LoneTouch {
    vec4 touch;
    // As in `KeptTouch`.
    vec4 run_start;
    // It is not 0 if the particle must be deferred. Lavapipe carries a number through branches faster than a boolean.
    uint doubts;
};

// It does what `keep_touch` does with a touch of the terrain, as long as that leaves one touch in the set.
void keep_alone(inout LoneTouch kept, vec4 touch) {
    bool is_first = kept.touch.w == NO_TOUCH.w;
    bool is_nearer = touch.w < kept.touch.w;
    bool start_stands_out = stands_out(kept.run_start, touch);
    bool is_flush = are_flush(touch, kept.touch);
    kept.doubts |= uint(!is_first && (!is_flush || (is_nearer && start_stands_out)));
    kept.run_start = mix(kept.run_start, touch, bvec4(is_first));
    kept.touch = mix(kept.touch, touch, bvec4(is_nearer));
}

// A particle that may be under the ground is deferred, and so is one that spans more than a patch.
LoneTouch lone_ground_touch(Place place) {
    MapPoint point = on_map(place);
    LoneTouch kept = LoneTouch(NO_TOUCH, NO_TOUCH, uint(is_below_all_ground(point)));
    TerrainWalk walk = start_terrain_walk(point, ball_radius);
    if (!has_more_patches(walk)) return kept;
    enter_next_patch(walk, ball_radius);
    kept.doubts |= uint(has_more_patches(walk)) | uint(may_be_under_patch(walk));
    if (kept.doubts != 0u || walk.triangles_left == 0u) return kept;
    while (walk.triangles_left != 0u) {
        Facet facet;
        bool is_within_reach = take_facet(walk, ball_radius, facet);
        vec4 touch = facet_touch(facet, ball_radius);
        if (is_within_reach && touch.w < ball_radius) keep_alone(kept, vec4(swap_map_axes(touch.xyz), touch.w));
        GO_ON_IF(walk.triangles_left != 0u);
    }
    return kept;
}

// Puts the touch of one of these walls in the set, if there is any. It returns the source of the set's touch.
uint keep_lone_wall(inout LoneTouch kept, uint walls, Place place) {
    if (walls != 0u) walls &= sides_within(place, ball_radius);
    if (walls == 0u) return TERRAIN_SOURCE;
    uint side = take_slot(walls);
    kept.doubts |= walls | uint(kept.touch.w != NO_TOUCH.w);
    kept.touch = wall_touch(side, place);
    return side;
}

void main() {
    if (thread_index() == 0u) clear_next_deferrals();
    if (thread_index() >= near_particle_count()) return;
    i = read_near_list(thread_index());
    particle = load_particle(i);
    if (is_removed(particle.radius)) return;
    uint flags = load_links(i).near_flags;
    Tile tile = load_tile(i);
    Place place = place_of(particle.position, tile_of(particle.position, load_anchor(i).position, tile.index));
    ball_radius = with_neck(particle.radius);

    LoneTouch kept = LoneTouch(NO_TOUCH, NO_TOUCH, flags & ~SIDES_AND_TERRAIN);
    kept.doubts |= uint(!load_lone_memory(i, tile));
    if (kept.doubts == 0u && (flags & TERRAIN_BIT) != 0u) kept = lone_ground_touch(place);
    uint source = keep_lone_wall(kept, flags & params.walls, place);
    bool is_deferred = kept.doubts != 0u;

    forces = no_forces(particle, reciprocal(particle.radius));
    touch_slots = 0u;
    if (!is_deferred && kept.touch.w < ball_radius) press(kept.touch, owner_of(source, vec3(0.0)), 1.0, false, place);
    // Lavapipe branches for each lane of a store, so it is faster if all lanes take part.
    write_memory(i, 0u, is_deferred ? before[0] : after[0]);
    save_boundary_sums(float(forces.terms), is_violent(forces));
    if (is_deferred) defer(i);
}
