// The copies of the rigid bodies, and how they take the particles' loads.
#ifndef BODIES_GLSL
#define BODIES_GLSL

#include "particles/solids.glsl"
#include "particles/supports.glsl"

// A body as the step begins.
struct Body {
    vec3 coarse;
    uint first_solid;
    vec3 fine;
    uint end_solid;
    vec4 rotation;
    vec3 velocity;
    // How far any of its points may move before the particles near it must be listed again.
    float allowance;
    vec3 spin;
    // From its centre to its farthest point.
    float reach;
    vec3 acceleration;
    uint first_support;
    vec3 inverse_mass;
    uint end_support;
    vec3 inverse_inertia_x;
    // Its inverse mass as a contact feels it, or -1 if it is not dynamic.
    float response;
    vec3 inverse_inertia_y;
    // The place of its waypoint among those of one substep, or NO_COURSE.
    uint course;
    vec3 inverse_inertia_z;
    // One over its mass if it is a light body, and otherwise 0.
    float lightness;
    // The angular acceleration that its own torque gives it.
    vec3 spin_acceleration;
    float unused;
};

// What has happened to a body since the step began.
struct Progress {
    vec3 shift;
    float travel;
    vec4 turn;
    vec3 velocity;
    uint pushed;
    vec4 spin;
    vec3 impulse;
    // The least and the most by which particles have changed its points' speed in a substep, if it is in a linked set.
    float least_kick;
    vec3 angular_impulse;
    float greatest_kick;
    // The supports' impulses in the last substep, from which the next one starts, each with its support's gap.
    vec4 support_impulses[MAX_SUPPORTS];
};

// A body on a path after a substep. It has the shift and the turn since the start of the step.
struct Waypoint {
    vec4 shift;
    vec4 turn;
    vec4 velocity;
    vec4 spin;
};

// A body's place in a linked set, which `linked_sets.glsl` solves as a whole.
struct Membership {
    // The set's first body, or END_OF_LIST for a body that is in none.
    uint leader;
    uint next_member;
    // The set's links and its joints.
    uint first_link;
    uint end_link;
    uint first_joint;
    uint end_joint;
    // The first of the ends of links that lie on this body.
    uint first_end;
    // How many of the joints on this body a push is tried against.
    uint tried_joints;
};

layout(binding = SOLIDS_BINDING) buffer Solids { Solid solids[]; };
layout(binding = BODIES_BINDING) readonly buffer Bodies { Body bodies[]; };
layout(binding = PROGRESS_BINDING) buffer Progresses { Progress progresses[]; };
layout(binding = WAYPOINTS_BINDING) readonly buffer Waypoints { Waypoint waypoints[]; };
layout(binding = MEMBERSHIPS_BINDING) readonly buffer Memberships { Membership memberships[]; };
layout(binding = MOBILITIES_BINDING) writeonly buffer Mobilities { vec4 mobilities[]; };
// Each solid's summed force and torque as of the last substep.
layout(binding = SEEN_LOADS_BINDING) buffer Seen { vec4 seen[]; };

// The body that is being moved.
uint b;
Body body;
Inertia inertia;
vec3 shift;
vec4 turn;
vec3 velocity;
vec3 spin;

Inertia inertia_of(Body of) {
    return Inertia(of.inverse_mass, of.inverse_inertia_x, of.inverse_inertia_y, of.inverse_inertia_z, of.response);
}

bool is_light() { return HAS_LIGHT_BODIES && body.lightness > 0.0; }

vec4 turned_through_substep(vec4 from, vec3 at_spin) {
    vec3 half_angle = at_spin * (0.5 * params.dt);
    // Before it is normalised, a turn's quaternion is (tan h, 1) for half its angle h, and tan h = h (1 + h²/3 + ...).
    vec3 tangent = half_angle * (1.0 + dot3(half_angle, half_angle) * 0.33333334);
    vec4 to = compose(vec4(tangent, 1.0), from);
    return to * inverse_root(dot3(to.xyz, to.xyz) + to.w * to.w);
}

// Three sums of a tally from `first` on: a force from 0, and a torque from 3.
#define THREE_SUMS(sums, first) \
    vec3(float_of_wide(sums[first]), float_of_wide(sums[first + 1u]), float_of_wide(sums[first + 2u]))

// The tallies run through the step, so this substep's loads are what has been added since they were last seen.
void take_loads() {
    vec3 force = vec3(0.0);
    vec3 torque = vec3(0.0);
    for (uint k = body.first_solid; k < body.end_solid; k++) {
        vec3 forces = THREE_SUMS(tallies[k].load, 0u);
        vec3 torques = THREE_SUMS(tallies[k].load, 3u);
        if (is_light()) {
            forces += THREE_SUMS(tallies[k].hold, 0u);
            torques += THREE_SUMS(tallies[k].hold, 3u);
        }
        vec3 own = forces - seen[2u * k].xyz;
        force += own;
        vec3 lever = solids[k].fine.xyz - (body.fine + shift);
        torque += (torques - seen[2u * k + 1u].xyz) * reciprocal(params.inverse_lever) + cross3(lever, own);
        seen[2u * k].xyz = forces;
        seen[2u * k + 1u].xyz = torques;
    }
    if (force == vec3(0.0) && torque == vec3(0.0)) return;
    float impulse_per_unit = params.dt * reciprocal(params.force_scale);
    progresses[b].pushed = 1u;
    progresses[b].impulse += force * impulse_per_unit;
    progresses[b].angular_impulse += torque * impulse_per_unit;
    velocity += body.inverse_mass * (force * impulse_per_unit);
    spin += spin_from(inertia, torque * impulse_per_unit);
}

#endif
