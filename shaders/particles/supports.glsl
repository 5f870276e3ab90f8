// How a rigid body responds to an impulse, and the impulse with which one point holds it up.
#ifndef SUPPORTS_GLSL
#define SUPPORTS_GLSL

#include "particles/params.glsl"

// A direction in which a body yields less than this share of its inverse mass is locked.
const float MIN_YIELD = 1e-6;

// In world axes. A locked axis has zeros.
struct Inertia {
    vec3 inverse_mass;
    vec3 inverse_x;
    vec3 inverse_y;
    vec3 inverse_z;
    // The greatest of the three inverse masses.
    float response;
};

// With light bodies or belts, each solid has a row of the table MOBILITIES, which `recoil.glsl` reads. `bodies.comp` writes:
// - the body's centre from the solid's origin, and the body's inverse mass with no axis locked;
// - the body's first solid, and the velocity of the solid's surface in the world's axes.
// In the row of that first solid, `backing.glsl` adds:
// - the four vectors of its inertia, the first two with the numbers of its supports and of its joints;
// - for each support, its lever with its gap, its normal with its friction, and the inverse mass that stands behind it;
// - for each joint, the room to its two limits in m and whether its far end is outside the set, and then the force and
//   the moment that each of its six rows puts on the body, with the row's yield and its mass.
// In the row of any other body's solid, the first record is zero.
const uint MOBILITY_CENTER = 0u;
const uint MOBILITY_FIRST_SOLID = 1u;
const uint MOBILITY_INERTIA = 2u;

// What gives a support, with the lever from its centre to that point. It gives way only in a linked set.
struct Carrier {
    Inertia inertia;
    vec3 lever;
};

const Inertia NO_INERTIA = Inertia(vec3(0.0), vec3(0.0), vec3(0.0), vec3(0.0), 0.0);
const Carrier IMMOVABLE = Carrier(NO_INERTIA, vec3(0.0));

vec3 spin_from(Inertia inertia, vec3 angular_impulse) {
    return inertia.inverse_x * angular_impulse.x
        + inertia.inverse_y * angular_impulse.y
        + inertia.inverse_z * angular_impulse.z;
}

// A body's yield is its inverse effective mass. An impulse J along a unit direction d changes its point's speed that
// way by J (d · M⁻¹ d + (r × d) · I⁻¹ (r × d)).
float yield_along(Inertia inertia, vec3 lever, vec3 direction) {
    vec3 moment_arm = cross3(lever, direction);
    return dot3(inertia.inverse_mass * direction, direction) + dot3(spin_from(inertia, moment_arm), moment_arm);
}

// The impulse that changes a point's speed relative to its carrier by 1, along a unit direction.
float mass_along(Inertia inertia, vec3 lever, Carrier carrier, vec3 direction) {
    float yield = yield_along(inertia, lever, direction);
    if (HAS_LINKED_SETS) yield += yield_along(carrier.inertia, carrier.lever, direction);
    return yield > MIN_YIELD * inertia.response ? reciprocal(yield) : 0.0;
}

// A point of a body that rests on something.
struct Foot {
    vec3 lever;
    vec3 normal;
    float friction;
    // Its velocity relative to the support, including the effect of the support's impulse so far.
    vec3 velocity;
    // The speed at which it may still approach the support.
    float free_speed;
    // The least impulse along the normal. It is 0 except in a rebound.
    float least_press;
};

// One iteration of sequential impulses, with Coulomb friction. It gives the support's whole impulse, in place of `old`.
vec3 support_impulse(Inertia inertia, Foot foot, Carrier carrier, vec3 old) {
    // The support never pulls.
    float opening = dot3(foot.velocity, foot.normal);
    float old_press = dot3(old, foot.normal);
    float spare_speed = opening + foot.free_speed;
    float mass = mass_along(inertia, foot.lever, carrier, foot.normal);
    float press = max(old_press - spare_speed * mass, foot.least_press);

    // Friction stops the slip, as far as Coulomb's limit allows.
    vec3 slip = flush(foot.velocity - foot.normal * opening);
    vec3 slip_direction = slip * inverse_root(max(dot3(slip, slip), TINY_SQUARE));
    vec3 grip = old - foot.normal * old_press - slip * mass_along(inertia, foot.lever, carrier, slip_direction);
    float share = within_limit(dot3(grip, grip), foot.friction * press);
    return flush(foot.normal * press + grip * share);
}

#endif
