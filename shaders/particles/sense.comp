// Removes the near grains that have left by an open side or entered a sink, and counts those that leave a sensor.
//
// It tests the whole way that each centre has come in the last substep, so no sensor or sink is too thin to notice it.
#version 450

#define SMALL_WORKGROUPS
#include "particles/bonds.glsl"
#include "particles/boundaries.glsl"
#include "particles/crossing.glsl"
#include "particles/groups.glsl"
#include "particles/measure_arrivals.glsl"

TABLE(PAST_POSES_BINDING, SolidPose, past_poses)

// The way that a particle's centre has come in the last substep, in the frame of a sensor or a sink.
struct Way {
    vec3 from;
    vec3 to;
};

// How a way meets a shape.
const uint MISSES = 0u;
const uint ENDS_INSIDE = 1u;
// It leaves the shape, or goes right through it.
const uint PASSES = 2u;

uint course_past_mesh(Shape shape, Way way) {
    // The first look is at the present, and the second at the past. A loop keeps the search to one copy.
    bool inside = false;
    uint looks = 0u;
    for (; looks < 2u && !inside; looks++) inside = mesh_contains(shape, looks == 0u ? way.to : way.from);
    if (inside) return looks == 1u ? ENDS_INSIDE : PASSES;
    return crosses_mesh(shape, way.from, way.to) ? PASSES : MISSES;
}

uint course_past(Shape shape, Way way) {
    if (is_mesh(shape)) return course_past_mesh(shape, way);
    WayEnd to = WayEnd(way.to, nearest_touch(shape, way.to));
    if (to.touch.w <= 0.0) return ENDS_INSIDE;
    WayEnd from = WayEnd(way.from, nearest_touch(shape, way.from));
    return from.touch.w <= 0.0 || crosses_shape(shape, from, to) ? PASSES : MISSES;
}

// The way starts at the very numbers at which the one before it ended, so that nothing is missed or counted twice.
uint course_past_solid(uint k, Solid solid, Place past_place, Place place, bool has_come) {
    Shape shape = load_shape(k);
    SolidPose past = pose_of(solid);
    if (HAS_MOVING_SENSORS && has_come) past = RECORD_3(SolidPose, past_poses, k);
    vec3 offset = offset_from_image(k, place, pose_of(solid), shape);
    vec3 past_offset = has_come ? offset_from_image(k, past_place, past, shape) : offset;

    // The two ends may be nearest to different images. That of the present end is looked at first.
    vec3 back = past_offset - offset;
    vec3 jump = nearest_image(back) - back;
    uint looks = PERIODIC && jump != vec3(0.0) ? 2u : 1u;
    uint course = MISSES;
    for (uint look = 0u; look < looks && course == MISSES; look++) {
        vec3 from = look == 0u ? past_offset + jump : past_offset;
        vec3 to = look == 0u ? offset : offset - jump;
        course = course_past(shape, Way(unrotate(past.rotation, from), unrotate(solid.rotation, to)));
        GO_ON_IF(look + 1u < looks && course == MISSES);
    }
    return course;
}

// A particle has no earlier position in the run's first substep, nor in the one that it is emitted in.
bool has_past(uint id) {
    bool is_new = HAS_EMITTERS && control.emission_clock == pushed.clock && id >= control.first_emitted_id;
    return pushed.clock > 1u && !is_new;
}

void remove_sphere(uint i, Particle sphere) {
    sphere.radius = REMOVED;
    sphere.velocity = vec3(0.0);
    save_current_particle(i, sphere);
}

void main() {
    if (thread_index() >= near_particle_count()) return;
    uint i = read_near_list(thread_index());
    Links links = load_links(i);
    // Most particles are listed only for a wall or the terrain.
    if ((links.near_flags & ~(params.walls | TERRAIN_BIT)) == 0u) return;
    if (!is_leader(i)) return;
    Particle particle = load_particle(i);
    if (is_removed(particle.radius)) return;
    particle = grain_of(i, particle);
    Place place = locate(i, particle.position);
    bool leaves = (sides_within(place, 0.0) & params.open_sides) != 0u;

    // Positions are whole numbers, so this undoes the last substep exactly.
    Place past_place = locate(i, particle.position - drift(particle.velocity));
    NearSources near = near_sources(i, links.near_flags & ~SIDES_AND_TERRAIN);
    while (HAS_SENSORS && has_more(near)) {
        uint source = next_source(near, place, sensing_radius(particle));
        if (source == NO_SOURCE) break;
        uint k = source - FIRST_SOLID_SOURCE;
        Solid solid = load_solid(k);
        if (role_of(solid) == ROLE_SOLID) continue;
        uint course = course_past_solid(k, solid, past_place, place, has_past(links.id));
        if (HAS_BARRIERS && course != MISSES) note_arrival(i, particle, barriers_of(source));
        // It is enough for a way to end in a sink.
        if (course == MISSES || (course == ENDS_INSIDE && role_of(solid) != ROLE_SINK)) continue;
        ADD_WIDE(tallies[k].passed, 1.0)
        ADD_WIDE(tallies[k].passed_mass, reciprocal(particle.inverse_mass) * params.mass_scale)
        leaves = leaves || role_of(solid) == ROLE_SINK;
    }
    if (search_was_cut) halt(SEARCH_CUT, pushed.clock);
    if (!leaves) return;
    atomicAdd(groups[links.group].removed, 1u);
    if (HAS_BONDS && move_site(links.id, END_OF_LIST)) atomicAdd(control.bond_changes, 1u);
    remove_sphere(i, particle);
    if (!HAS_CLUMPS) return;
    for (uint at = sphere_after(i); at != END_OF_LIST; at = sphere_after(at)) remove_sphere(at, particle);
}
