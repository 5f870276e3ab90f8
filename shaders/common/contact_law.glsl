// The force between a particle and whatever it touches: Hertz-Mindlin or linear, with rolling resistance and cohesion.
// Swapping the two sides gives exactly the opposite force. docs/physics.md has the formulas.
#ifndef CONTACT_LAW_GLSL
#define CONTACT_LAW_GLSL

#include "common/plane.glsl"

layout(constant_id = 1) const bool HERTZ = true;
layout(constant_id = 2) const bool ROLLING = false;
layout(constant_id = 3) const bool COHESION = false;

// Two materials in contact. With Hertz, a stiffness is per metre of contact radius.
struct Pair {
    // The normal stiffness, the root of the tangential one, and the normal and tangential damping per root of mass.
    vec4 springs;
    // Friction, rolling friction, the cohesion's coefficient, and the root of the normal stiffness.
    vec4 surface;
};

struct Contact {
    vec3 normal;  // Towards the particle.
    float overlap;
    vec3 velocity;  // Of the particle's surface, relative to the other's.
    vec3 spin;  // Likewise.
    float radius;  // Effective, as is the mass.
    float inverse_mass;
};

// Each spring is held as its stretch times the root of its stiffness, whose square is twice its energy.
// A Hertz contact stiffens as it deepens, and a spring held as a plain stretch would gain energy from that.
struct History {
    vec3 sliding;
    vec3 rolling;
};

struct Response {
    vec3 force;
    vec3 rolling_torque;
    float normal_force;
};

// The factor that brings a vector of this squared length within a limit.
float within_limit(float squared, float limit) {
    return mix(1.0, limit * rough_inverse_root(squared), squared > limit * limit);
}

Response contact_law(Pair pair, Contact contact, inout History history, float dt, float inverse_dt) {
    // The Hertz contact's radius, squared.
    float area = max(contact.radius * contact.overlap, 1e-30);
    float inverse = HERTZ ? inverse_fourth_root(area) : 1.0;
    float root_width = HERTZ ? (area * inverse) * (inverse * inverse) : 1.0;
    float elastic = (HERTZ ? 0.6666667 * root_width * root_width : 1.0) * pair.springs.x * contact.overlap;

    float root_mass = rough_inverse_root(contact.inverse_mass);
    float damping = pair.springs.z * root_width * root_mass;
    // The velocity is half a substep old, which would make the rebound too weak.
    damping *= max(1.0 - 0.25 * dt * damping * contact.inverse_mass, 0.5);
    float opening = vector_dot(contact.velocity, contact.normal);
    // Linear damping starts and stops abruptly, so its first and last substeps count for the time that they cover.
    float covered = contact.overlap * inverse_dt + 0.5 * abs(opening);
    float damped = HERTZ ? opening : mix(mix(covered, -covered, opening < 0.0), opening, covered >= 1.5 * abs(opening));
    float push = elastic - damping * damped;
    float load = max(push, 0.0);

    vec3 slip = contact.velocity - contact.normal * opening;
    float root_stiffness = pair.springs.y * root_width;
    vec3 spring = history.sliding - contact.normal * vector_dot(history.sliding, contact.normal);
    spring += slip * (root_stiffness * dt);
    vec3 friction = spring * root_stiffness + slip * (pair.springs.w * root_width * root_mass);
    float share = within_limit(vector_dot(friction, friction), pair.surface.x * load);
    history.sliding = flush(in_plane(spring * share));

    vec3 rolling_torque = vec3(0.0);
    if (ROLLING) {
        // Ai et al. 2011: a stiffness of 2.25 kn (rolling friction * R)^2, and 0.3 of critical damping.
        float lever = pair.surface.y * contact.radius;
        float root_rolling = 1.5 * lever * pair.surface.w * root_width;
        vec3 coil = history.rolling + contact.spin * (root_rolling * dt);
        vec3 resistance = (coil + contact.spin * (0.71 * root_mass * contact.radius)) * root_rolling;
        float held = within_limit(spin_dot(resistance, resistance), lever * load);
        history.rolling = flush(about_axis(coil * held));
        rolling_torque = about_axis(resistance * -held);
    }
    // A linear contact is given the area that Hertz's would have under the same load.
    if (COHESION) push -= pair.surface.z * (HERTZ ? area : area * inverse_cube_root(area));
    return Response(in_plane(contact.normal * push - friction * share), rolling_torque, push);
}

#endif
