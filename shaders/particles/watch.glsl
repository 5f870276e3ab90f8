// The checks on a particle that has just moved.
#ifndef WATCH_GLSL
#define WATCH_GLSL

#include "particles/space.glsl"
#ifdef SOFTWARE
#include "particles/launches.glsl"
#endif

// An overlap of more than this many radii gives a warning. The first one halts, so that the host can look at it.
const float DEEP_OVERLAP = 0.5;

bool was_fast = control.fast_clock != 0u;
bool was_deep = control.has_been_deep != 0u;

void ask_for_rebuild() {
    control.wants_rebuild = 1u;
#ifdef SOFTWARE
    launches[LAUNCH_CHECK].x = 1u;
#endif
}

// Asks for a rebuild in good time, and halts if that came too late or the particle has blown up.
void watch(uint i, Particle particle, uvec3 anchor, float deepest, bool violent) {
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
    if (!(due || fast || deep || blown_up)) return;

    uint id = load_links(i).id;
    if (due) ask_for_rebuild();
    if (fast) control.fast_clock = pushed.clock;
    if (deep) atomicMin(control.deep_id, id);
    if (blown_up) atomicMin(control.blown_up_id, id);
    bool stale = distance_squared > params.half_skin * params.half_skin && (pushed.flags & CHECK_FOLLOWS) == 0u;
    uint reasons = (blown_up ? BLOWN_UP : 0u) | (stale ? LISTS_STALE : 0u) | (deep ? FIRST_DEEP : 0u);
    if (reasons != 0u) halt(reasons, pushed.clock + 1u);
}

#endif
