// Summing the forces on a particle so that their order does not matter.
//
// Each force is rounded to a whole number of tiny units and added as integers. The result then does not depend on
// how the particles lie in memory, on when the lists were rebuilt, or on how wide the skin is.
#ifndef FORCES_GLSL
#define FORCES_GLSL

#include "particles/exact_sum.glsl"
#include "particles/space.glsl"

// A force of this many units (2^21) moves the particle by its radius in one substep, which no stable contact does.
// That force is m r / dt², so a newton is VIOLENT dt² / (m r) units. A torque counts as a force at the radius.
const float VIOLENT = 2097152.0;

// The forces and torques on one particle.
struct Forces {
    // The units in a newton, and in a newton metre.
    float scale;
    float torque_scale;
    ExactSum force;
    ExactSum torque;
    int terms;
    float deepest;
    int violent_terms;
};

Forces no_forces(Particle particle, float inverse_radius) {
    float scale = VIOLENT * params.dt * params.dt * particle.inverse_mass * inverse_radius;
    return Forces(scale, scale * inverse_radius, EMPTY_SUM, EMPTY_SUM, 0, 0.0, 0);
}

// From the particle's centre to the middle of the overlap.
float lever_arm(float radius, float overlap) { return radius - 0.5 * min(overlap, radius); }

// The magnitude of a contact's normal force, in the units of the sums.
float load_of(Forces forces, Response response) { return abs(response.normal_force) * forces.scale; }

void add_contact(inout Forces forces, Contact contact, Response response, float arm) {
    add_exactly(forces.force, response.force * forces.scale);
    vec3 torque = vector_cross(response.force, contact.normal) * arm;
    if (ROLLING) torque += response.rolling_torque;
    add_exactly(forces.torque, torque * forces.torque_scale);
    forces.terms++;
    forces.deepest = max(forces.deepest, contact.overlap);
    // A force that is not a number is violent too.
    bool is_gentle = load_of(forces, response) < VIOLENT;
    forces.violent_terms += int(!is_gentle);
}

bool is_violent(Forces forces) { return forces.violent_terms != 0; }

// The particle's load, which only a census measures. It has a term for each term of the forces.
ExactSum load_sum = EMPTY_SUM;

void add_to_load(Forces forces, Response response) { add_exactly(load_sum, vec3(load_of(forces, response), 0.0, 0.0)); }

float total_load(Forces forces) { return total_of(load_sum, forces.terms).x; }

vec3 total_force(Forces forces) { return in_plane(total_of(forces.force, forces.terms)); }

vec3 total_torque(Forces forces) { return about_axis(total_of(forces.torque, forces.terms)); }

#endif
