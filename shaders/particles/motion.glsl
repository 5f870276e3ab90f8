// The end of a particle's substep: its contacts with boundaries, leapfrog integration, and the watch on what has moved.
#ifndef MOTION_GLSL
#define MOTION_GLSL

#include "particles/boundary_contacts.glsl"
#include "particles/kick.glsl"

// An overlap of more than this many radii gives a warning. The first one halts, so that the host can look at it.
const float DEEP_OVERLAP = 0.5;

bool was_fast = control.fast_clock != 0u;
bool was_deep = control.has_been_deep != 0u;
bool body_strayed = control.body_strayed != 0u;

// What some of a particle's contacts add up to.
struct Resultant {
    vec3 force;
    vec3 torque;
    float deepest;
    bool violent;
};

Resultant resultant_of(Forces sums) { return Resultant(total_force(sums), total_torque(sums), sums.deepest, sums.violent); }

Resultant sum_of(Resultant a, Resultant b) {
    return Resultant(a.force + b.force, a.torque + b.torque, max(a.deepest, b.deepest), a.violent || b.violent);
}

// A wall takes no load.
void on_boundary_contact(BoundaryContact found) {}

bool meets_boundaries(Anchor anchor) { return HAS_BOUNDARIES && can_move(particle) && is_near_boundary(anchor); }

// It overwrites `forces`.
Resultant boundary_resultant() {
    if (FUSES_WALLS) {
        meet_near_walls();
        save_memories(i);
        return resultant_of(forces);
    }
    BoundaryTorque torque = load_boundary_torque(i);
    return Resultant(load_boundary_force(i).force, torque.torque, torque.deepest, torque.deepest < 0.0);
}

// Asks for a rebuild in good time, and halts if that came too late or the particle has blown up.
void watch(uvec3 anchor, float deepest, bool violent) {
    vec3 moved = offset_between(particle.position, anchor);
    vec3 moved_by_next_check = moved + particle.velocity * params.lookahead;
    float speed_squared = vector_dot(particle.velocity, particle.velocity);
    float distance_squared = vector_dot(moved, moved);
    float farthest_squared = max(distance_squared, vector_dot(moved_by_next_check, moved_by_next_check));
    bool due = farthest_squared > params.rebuild_distance * params.rebuild_distance;
    bool fast = speed_squared > params.allowed_speed_squared && !was_fast;
    bool deep = deepest > DEEP_OVERLAP * abs(particle.radius) && !was_deep;
    // A speed that is not a number has blown up too.
    bool blown_up = violent || !(speed_squared < params.runaway_speed_squared);
    // One thread halts for the bodies, once this substep is whole. A new step refreshes the near list in any case.
    bool strayed = body_strayed && (pushed.flags & STEP_ENDS) == 0u && i == 0u;
    if (!(due || fast || deep || blown_up || strayed)) return;

    uint id = load_links(i).id;
    if (due) control.wants_rebuild = 1u;
    if (fast) control.fast_clock = pushed.clock;
    if (deep) atomicMin(control.deep_id, id);
    if (blown_up) atomicMin(control.blown_up_id, id);
    bool stale = distance_squared > params.half_skin * params.half_skin && (pushed.flags & CHECK_FOLLOWS) == 0u;
    uint reasons = (blown_up ? BLOWN_UP : 0u) | (stale ? LISTS_STALE : 0u) | (strayed ? BODY_STRAYED : 0u)
        | (deep ? FIRST_DEEP : 0u);
    if (reasons != 0u) halt(reasons, pushed.clock + 1u);
}

void move_particle(Anchor anchor, Resultant resultant, float inverse_radius) {
    bool moves = can_move(particle);
    if (moves) kick(i, particle, resultant.force, resultant.torque, inverse_radius);
    // A fixed or removed particle has no velocity, so it stays where it is.
    particle.position += drift(particle.velocity);
    save_next_particle(i, particle);
    watch(moves ? anchor.position : particle.position, resultant.deepest, resultant.violent);
}

#endif
