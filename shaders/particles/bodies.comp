// Moves a copy of each rigid body through one substep, under the particles' loads, and places its solids.
//
// The object solver takes whole steps, which is far too coarse for a stiff contact with a light body. So the body
// answers the particles here, held up by the points that it rests on, and the solver is then given the summed impulse.
// The bodies of a linked set are solved together, and one thread moves them all.
// A body on a path keeps its velocity and spin, or goes through the waypoints that the host gives it.
#version 450

#define SMALL_WORKGROUPS
#include "particles/linked_sets.glsl"

const uint SUPPORT_PASSES = 3u;

struct Support {
    // From the body's centre at the start of the step.
    vec3 lever;
    float gap;
    vec3 normal;
    float friction;
    vec3 velocity;
    // The course of the body that gives the support. If that body has one, `carrier_lever` leads from its centre to the
    // support.
    uint course;
    vec3 carrier_lever;
    float unused;
    // The velocity relative to the support at which the body does not slip.
    vec3 slide;
    float spare;
};

// A solid in its body's axes, from its body's centre.
struct Mount {
    vec3 position;
    float role;
    vec4 rotation;
    float material;
    // How far a sensor or a sink may have come in the substep before the step. Particles that it passed are near it.
    float wake;
    vec2 spare;
    // In the solid's own axes.
    vec3 surface_velocity;
    float unused;
};

layout(binding = PAST_POSES_BINDING) writeonly buffer PastPoses { SolidPose past_poses[]; };
layout(binding = MOUNTS_BINDING) readonly buffer Mounts { Mount mounts[]; };
layout(binding = SUPPORTS_BINDING) readonly buffer Supports { Support supports[]; };

void strike(vec3 lever, vec3 impulse) {
    velocity += body.inverse_mass * impulse;
    spin += spin_from(inertia, cross3(lever, impulse));
}

// How far a support has come since the start of the step. One that has waypoints also takes its velocity from them.
vec3 follow_support(inout Support support) {
    if (!HAS_WAYPOINTS || support.course == NO_COURSE) return support.velocity * pushed.elapsed;
    Waypoint next = waypoints[pushed.first_waypoint + support.course];
    vec3 lever = rotate(vec4(flush(next.turn.xyz), next.turn.w), support.carrier_lever);
    support.velocity = flush(next.velocity.xyz) + cross3(flush(next.spin.xyz), lever);
    return flush(next.shift.xyz) + (lever - support.carrier_lever) - support.velocity * params.dt;
}

// Solves the supports by sequential impulses. The first pass is a warm start, which repeats the last substep's
// impulses.
void rest_on_supports() {
    for (uint pass = 0u; pass <= SUPPORT_PASSES; pass++) {
        for (uint k = body.first_support; k < body.end_support; k++) {
            Support support = supports[k];
            vec3 old = progresses[b].support_impulses[k - body.first_support].xyz;
            if (pass == 0u) {
                strike(support.lever, old);
                continue;
            }
            // The body has turned by a small angle, which is twice the vector of its quaternion.
            vec3 moved = shift + cross3(2.0 * turn.xyz, support.lever) - follow_support(support);
            float gap = max(support.gap + dot3(moved, support.normal), 0.0);
            vec3 relative = velocity + cross3(spin, support.lever) - support.velocity;
            if (HAS_BELTS) relative -= support.slide;

            // The support lets the point close the gap within this substep.
            Foot foot = Foot(support.lever, support.normal, support.friction, relative, gap * params.inverse_dt, 0.0);
            vec3 impulse = support_impulse(inertia, foot, IMMOVABLE, old);
            strike(support.lever, impulse - old);
            progresses[b].support_impulses[k - body.first_support] = vec4(impulse, gap);
        }
    }
}

void advance() {
    bool is_linked = HAS_LINKED_SETS && memberships[b].leader != END_OF_LIST;
    if (body.response >= 0.0 && !is_linked) {
        take_loads();
        velocity += body.acceleration * params.dt;
        spin += body.spin_acceleration * params.dt;
        if (body.first_support < body.end_support) rest_on_supports();
        velocity = flush(velocity);
        spin = flush(spin);
    }
    shift += velocity * params.dt;
    turn = turned_through_substep(turn, spin);
    float travel = progresses[b].travel + (length3(velocity) + length3(spin) * body.reach) * params.dt;
    progresses[b].travel = travel;
    // A new step refreshes the near list in any case.
    if (travel > body.allowance && !has_flag(STEP_ENDS)) halt(BODY_STRAYED, pushed.clock + 1u);
}

void take_waypoint() {
    Waypoint waypoint = waypoints[pushed.first_waypoint + body.course];
    shift = flush(waypoint.shift.xyz);
    turn = vec4(flush(waypoint.turn.xyz), waypoint.turn.w);
    velocity = flush(waypoint.velocity.xyz);
    spin = flush(waypoint.spin.xyz);
}

void keep_past_poses() {
    for (uint k = body.first_solid; k < body.end_solid; k++) past_poses[k] = pose_of(solids[k]);
}

void start_step() {
    progresses[b].travel = 0.0;
    progresses[b].pushed = 0u;
    progresses[b].impulse = progresses[b].angular_impulse = vec3(0.0);
    for (uint k = body.first_support; k < body.end_support; k++) {
        progresses[b].support_impulses[k - body.first_support] = vec4(0.0, 0.0, 0.0, supports[k].gap);
    }
    for (uint k = body.first_solid; k < body.end_solid; k++) {
        seen[2u * k] = seen[2u * k + 1u] = vec4(0.0);
        for (uint axis = 0u; axis < 6u; axis++) tallies[k].load[axis] = tallies[k].hold[axis] = uvec2(0u);
    }
}

// Starts the row of solid `k`, whose origin is at `lever` from the body's centre.
void write_mobility(uint k, vec3 lever, vec4 rotation) {
    uint row = MOBILITY_RECORDS * k;
    mobilities[row + MOBILITY_CENTER] = is_light() ? vec4(-lever, body.lightness) : vec4(0.0);
    mobilities[row + MOBILITY_FIRST_SOLID] = vec4(float(body.first_solid), flush(rotate(rotation, mounts[k].surface_velocity)));
}

void move_body() {
    body = bodies[b];
    inertia = inertia_of(body);
    bool starts = pushed.body_task == BODIES_START_STEP;
    shift = starts ? vec3(0.0) : progresses[b].shift;
    turn = starts ? NO_ROTATION : progresses[b].turn;
    velocity = starts ? body.velocity : progresses[b].velocity;
    spin = starts ? body.spin : progresses[b].spin.xyz;
    if (starts) start_step();
    if (pushed.body_task == BODIES_ADVANCE) {
        if (HAS_MOVING_SENSORS) keep_past_poses();
        if (HAS_WAYPOINTS && body.course != NO_COURSE) take_waypoint();
        else if (body.allowance > 0.0) advance();
    }
    progresses[b].shift = shift;
    progresses[b].turn = turn;
    progresses[b].velocity = velocity;
    progresses[b].spin.xyz = spin;

    vec4 rotation = compose(turn, body.rotation);
    for (uint k = body.first_solid; k < body.end_solid; k++) {
        vec3 lever = rotate(rotation, mounts[k].position);
        solids[k] = Solid(vec4(body.coarse, mounts[k].role),
                          vec4(body.fine + shift + lever, mounts[k].material),
                          compose(rotation, mounts[k].rotation),
                          vec4(velocity + cross3(spin, lever), body.allowance + mounts[k].wake),
                          vec4(spin, body.response));
        if (HAS_LIGHT_BODIES || HAS_BELTS) write_mobility(k, lever, solids[k].rotation);
    }
}

void main() {
    uint first = thread_index();
    if (first >= params.body_count || is_after_halt()) return;
    uint leader = HAS_LINKED_SETS ? memberships[first].leader : END_OF_LIST;
    if (leader != END_OF_LIST && leader != first) return;
    if (HAS_LINKED_SETS && leader == first && pushed.body_task != BODIES_PLACE) advance_set(memberships[first]);
    b = first;
    [[dont_unroll]] while (b != END_OF_LIST) {
        move_body();
        b = leader == first ? memberships[b].next_member : END_OF_LIST;
        GO_ON_IF(b != END_OF_LIST);
    }
}
