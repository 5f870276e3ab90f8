// The points at which the bodies of a linked set touch something, and sequential impulses at them.
//
// A link keeps its levers and its normal through a step, and its gap follows from its velocity. So its impulses keep
// momentum, and add no energy.
#ifndef LINKS_GLSL
#define LINKS_GLSL

#include "particles/joints.glsl"

// `LinkedSet::MAX_LINKS` counts on this, and on MAX_IMPACTS.
const uint MAX_PASSES = 24u;
// A stack needs about as many passes as the square of its height to find its forces from nothing, which it does once in
// a step.
const uint MAX_WEIGHING_PASSES = 256u;
// A set with joints has fewer passes, since each takes the joints twice. The number must be even.
const uint MAX_JOINED_PASSES = 8u;
// The passes stop once the squares of their changes sum to this many times less than those of the impulses.
const float SETTLED_RATIO = 1e8;

// Link k has the end 2k on the body that it holds, and the end 2k + 1 on its carrier.
struct Link {
    // The carrier is END_OF_LIST unless it is in the set.
    uvec2 bodies;
    // The next end on each of the two.
    uvec2 next_ends;
    vec3 lever;
    float gap;
    // Towards the body that it holds.
    vec3 normal;
    float friction;
    vec3 carrier_lever;
    float restitution;
    // This and `spin` are those of a carrier that is not in the set, at the start of the step.
    vec3 velocity;
    float min_impact_speed;
    vec3 spin;
    float rolling_arm;
    // The link holds nothing while this second gap is open.
    vec3 guard_normal;
    float guard_gap;
    uint course;
    float slop;
    // The inverse mass of a carrier that is not in the set.
    float backing;
    float unused;
    // The velocity relative to the carrier at which the body does not slip.
    vec3 slide;
    float spare;
};

// What a link does in one solve.
struct Share {
    vec3 impulse;
    float least_press;
    vec3 couple;
    uint part;
};

// The roles that a link can have in a solve.
const uint IDLE = 0u;
const uint BEARS = 1u;
const uint STRIKES = 2u;

const Share NO_SHARE = Share(vec3(0.0), 0.0, vec3(0.0), IDLE);

struct LinkState {
    Share shares[2];
    // The motion of a carrier that is not in the set, in this substep.
    vec3 velocity;
    float gap;
    vec3 spin;
    float guard_gap;
    // For each end, the inverse of the mass that stands behind the other end. It is 0 if that cannot give way.
    vec2 backing;
    // When it first bore a load, or -1, and the speed at which it closed then.
    float met_at;
    float met_speed;
};

layout(binding = LINKS_BINDING) readonly buffer LinkTable { Link links[]; };
layout(binding = LINK_STATES_BINDING) buffer LinkStates { LinkState states[]; };

// The set's links.
uint first_link;
uint end_link;

bool is_mutual(Link link) { return link.bodies.y != END_OF_LIST; }

bool is_guarded(uint k) { return states[k].guard_gap > 0.0; }

vec3 carrier_velocity(uint k, Link link) {
    return is_mutual(link) ? point_velocity(link.bodies.y, link.carrier_lever) : states[k].velocity;
}

vec3 relative_velocity(uint k, Link link) {
    return point_velocity(link.bodies.x, link.lever) - carrier_velocity(k, link);
}

float closing_speed(uint k, Link link) { return -dot3(relative_velocity(k, link), link.normal); }

Carrier carrier_of(Link link) {
    return is_mutual(link) ? Carrier(inertia_of(bodies[link.bodies.y]), link.carrier_lever) : IMMOVABLE;
}

void push_both(Link link, Inertia own, Carrier carrier, vec3 impulse, vec3 couple) {
    push_body(link.bodies.x, own, link.lever, impulse, couple);
    if (is_mutual(link)) push_body(link.bodies.y, carrier.inertia, carrier.lever, -impulse, -couple);
}

// The whole couple against rolling and twisting, in place of `old`.
vec3 rolling_couple(uint k, Link link, Inertia own, Carrier carrier, vec3 old, float press) {
    vec3 carrier_spin = is_mutual(link) ? progresses[link.bodies.y].spin.xyz : states[k].spin;
    vec3 roll = flush(progresses[link.bodies.x].spin.xyz - carrier_spin);
    vec3 axis = roll * inverse_root(max(dot3(roll, roll), TINY_SQUARE));
    float yield = dot3(spin_from(own, axis) + spin_from(carrier.inertia, axis), axis);
    vec3 couple = yield > TINY ? old - roll * reciprocal(yield) : old;
    return flush(couple * within_limit(dot3(couple, couple), link.rolling_arm * press));
}

// Solves the links that take part in HOLD or in IMPACT. The first pass gives the shares that they start with.
//
// If it `solves_joints`, the whole sequence reads the same backwards: links, joints, links in reverse, and so on. With
// masses far apart the passes leave much to the next substep, and in any other order that would feed a vibration.
void solve_links(uint kind, uint max_passes, bool solves_joints) {
    if (HAS_JOINTS) guess_at_joints(kind);
    bool is_settled = false;
    [[dont_unroll]] for (uint pass = 0u; pass <= max_passes && !is_settled; pass++) {
        float changes = 0.0;
        float impulses = 0.0;
        bool goes_back = solves_joints && (pass & 1u) == 0u;
        if (HAS_JOINTS && solves_joints && pass > 1u) relax_joints(kind, changes, impulses);
        [[dont_unroll]] for (uint visit = first_link; visit < end_link; visit++) {
            uint k = goes_back ? first_link + (end_link - 1u - visit) : visit;
            Share old = states[k].shares[kind];
            if (old.part == IDLE) continue;
            Link link = links[k];
            Inertia own = inertia_of(bodies[link.bodies.x]);
            Carrier carrier = carrier_of(link);
            vec3 added = old.impulse;
            vec3 added_couple = old.couple;
            if (pass > 0u) {
                // A link that does not strike lets its point close the gap within this substep.
                float free_speed = old.part == STRIKES ? 0.0 : max(states[k].gap, 0.0) * params.inverse_dt;
                vec3 relative = relative_velocity(k, link);
                if (HAS_BELTS) relative -= link.slide;
                Foot foot = Foot(link.lever, link.normal, link.friction, relative, free_speed, old.least_press);
                vec3 impulse = support_impulse(own, foot, carrier, old.impulse);
                states[k].shares[kind].impulse = impulse;
                added = flush(impulse - old.impulse);
                added_couple = vec3(0.0);
                changes += dot3(added, added);
                impulses += dot3(impulse, impulse);
            }
            push_both(link, own, carrier, added, added_couple);
            if (pass > 0u && link.rolling_arm > 0.0) {
                float press = max(dot3(old.impulse + added, link.normal), 0.0);
                vec3 couple = rolling_couple(k, link, own, carrier, old.couple, press);
                states[k].shares[kind].couple = couple;
                push_both(link, own, carrier, vec3(0.0), couple - old.couple);
            }
        }
        is_settled = pass > 0u && goes_back == solves_joints && changes * SETTLED_RATIO <= impulses;
    }
    if (HAS_JOINTS && solves_joints) sum_joint_loads(kind);
}

#endif
