// Fills the set of touches with those of one particle on all the walls, terrain and objects that are near it.
#ifndef BOUNDARY_SEARCH_GLSL
#define BOUNDARY_SEARCH_GLSL

#include "common/touch_set.glsl"
#include "particles/boundary_memory.glsl"
#include "particles/this_particle.glsl"

// A particle that has been pressed into the ground remembers a normal at least this much like the ground's.
const float SAME_SIDE = 0.1;
// A centre that has crossed a sheet in the last substep is no farther from it than this many radii.
const float MAX_CROSSING = 0.5;
// The rounding error of a distance, relative to the coordinates that it is worked out from.
const float DISTANCE_ROUNDING = 4e-7;

// An owner is a source, and below it three bits for each axis of the image. Those bits are inverted, which makes home
// the highest. So where surfaces coincide, an object goes before the terrain, that before a wall, and home before others.
const uint IMAGE_BITS = 9u;

uint owner_of(uint source, vec3 image) {
    uvec3 inverted = uvec3(~nearest_integer(image)) & 7u;
    return (source << IMAGE_BITS) | (inverted.x << 6) | (inverted.y << 3) | inverted.z;
}

uint source_of(uint owner) { return owner >> IMAGE_BITS; }

// Shifting a number to the top of a word and back restores its sign.
vec3 image_of(uint owner) { return vec3((ivec3(~owner) << ivec3(23, 26, 29)) >> 29); }

// The touches whose centre has been pressed through a sheet.
uint slots_through_sheet = 0u;

float rounding_at(vec3 point) { return DISTANCE_ROUNDING * (abs(point.x) + abs(point.y) + abs(point.z) + ball_radius); }

vec4 wall_touch(uint side, Place place) {
    vec3 axis = vec3(equal(uvec3(0u, 1u, 2u), uvec3(side >> 1)));
    bool is_high = (side & 1u) != 0u;
    vec3 inside = is_high ? inside_high_sides(place) : inside_low_sides(place);
    return vec4(is_high ? -axis : axis, dot3(axis, inside));
}

// The ground is a sheet to a particle that has got under it by a hole or an edge. It is solid, with this plane as its
// surface, to one that has been pressed into it...
bool is_pressed_into_ground(vec4 plane) { return recalls(TERRAIN_SOURCE, swap_map_axes(plane.xyz), SAME_SIDE); }

// ...and to one that has just been placed with its centre a little way under it, if it touches the ground at all.
// Under the foot of a cliff the plane may be near although no triangle is.
bool may_be_placed_in_ground(vec4 plane) { return pushed.kick < 1.0 && pushed.clock == 1u && plane.w > -ball_radius; }

// The last refresh may have listed the triangles of this source that the particle can reach.
void take_listed_triangles(inout TouchWalk walk, uint source) {
    NearMesh near = load_near_mesh(i);
    if (near.source != source) return;
    walk.listed = TriangleList(read_store(near_triangles_address(i)), near.late);
    walk.mesh = MeshWalk(0u, 0u);
}

void search_source(uint source, Place place) {
    bool is_solid = HAS_SOLIDS && source >= FIRST_SOLID_SOURCE;
    bool is_ground = HAS_TERRAIN && source == TERRAIN_SOURCE;
    Solid solid = solid_of(source);
    if (role_of(solid) != ROLE_SOLID) return;

    uint slots_of_others = touch_slots;
    ImageLattice lattice = load_lattice(source);
    ImageWalk images = images_within(place, lattice, spread_of(lattice), ball_radius + allowance_of(solid));
    bool has_image = true;
    while (has_image) {
        Place seen = seen_by_image(place, lattice, images.image);
        uint owner = owner_of(source, images.image);
        has_image = step_to_next_image(images);

        TouchWalk walk;
        float rounding = 0.0;
        // If the ground turns out to be solid, this takes the place of all its touches.
        vec4 solid_ground = NO_TOUCH;
        if (is_solid) {
            Shape shape = load_shape(source - FIRST_SOLID_SOURCE);
            vec3 point = in_shape(seen, solid, shape);
            rounding = rounding_at(point);
            walk = walk_over_shape(shape, point, ball_radius);
            if (HAS_SOLID_MESHES && is_mesh(shape)) take_listed_triangles(walk, source);
        } else if (is_ground) {
            MapPoint point = on_map(seen);
            rounding = rounding_at(vec3(point.offset, point.coarse_height));
            walk = walk_over_terrain(point, ball_radius);
            vec4 plane;
            if (ground_plane(point, plane) && plane.w <= 0.0) {
                bool is_pressed_in = is_pressed_into_ground(plane);
                if (is_pressed_in) walk = walk_of_one(plane);
                if (is_pressed_in || may_be_placed_in_ground(plane)) solid_ground = plane;
            }
        } else {
            walk = walk_of_one(wall_touch(source, place));
        }
        while (has_more(walk)) {
            vec4 touch = next_touch(walk, ball_radius, HAS_SOLIDS, HAS_TERRAIN);
            if (touch.w < ball_radius) {
                if (HAS_TERRAIN && solid_ground.w != NO_TOUCH.w) {
                    touch = solid_ground;
                    end_walk(walk.terrain);
                    // From below, the edges of the ground's other images would press the particle down.
                    touch_slots &= slots_of_others;
                    has_image = false;
                }
                if (is_solid) touch.xyz = rotate(solid.rotation, touch.xyz);
                if (is_ground) touch.xyz = swap_map_axes(touch.xyz);
                keep_touch(touch, owner, rounding);
            }
            GO_ON_IF(has_more(walk));
        }
        search_was_cut = search_was_cut || has_more(walk);
        GO_ON_IF(has_image);
    }
}

// A sheet has no inside, so a centre that has been pressed through one would be pushed on. This turns its touch round,
// to push it back the way that it came. A wall that faces one which the particle touched before is not such a sheet,
// since the particle meets it at the full distance of its radius.
void turn_crossed_sheets() {
    float max_crossing = MAX_CROSSING * ball_radius;
    bool may_be_through = nearest_distance < max_crossing || any(were_with(THROUGH_SHEET));
    if (!may_be_through) return;
    uint left = touch_slots;
    while (left != 0u) {
        uint slot = take_slot(left);
        KeptTouch kept = kept_in(slot);
        vec4 touch = kept.touch;
        uint source = source_of(kept.owner);
        bool is_sheet = source >= FIRST_SOLID_SOURCE && is_mesh(load_shape(source - FIRST_SOLID_SOURCE));
        bool has_crossed = touch.w < max_crossing && recall(source, -touch.xyz).key != 0u;
        bool was_through = recalls(THROUGH_SHEET, -touch.xyz, SAME_DIRECTION);
        if (is_sheet && (has_crossed || was_through) && !recalls(source, touch.xyz, SAME_DIRECTION)) {
            replace_touch_in(slot, -touch, kept.owner);
            slots_through_sheet |= 1u << slot;
            nearest_distance = min(nearest_distance, -touch.w);
        }
        GO_ON_IF(left != 0u);
    }
}

// The sources come in an order that depends on nothing but where the solids stand, and so do the touches.
void find_boundary_touches(NearSources all_near, Place place, float radius) {
    NearSources near = all_near;
    clear_touches(radius);
    while (has_more(near)) {
        uint source = next_source(near, place, radius);
        if (source != NO_SOURCE) search_source(source, place);
        if (has_overflowed) {
            near = all_near;
            clear_touches(radius);
            merge_more_coarsely();
        }
        GO_ON_IF(has_more(near));
    }
    search_was_cut = search_was_cut || has_more(near);
    if (HAS_MESHES) turn_crossed_sheets();
}

#endif
