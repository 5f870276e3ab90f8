// Summing the forces on a particle so that their order does not matter.
//
// Each force is rounded to a whole number of tiny units and added as integers. The result then does not depend on
// how the particles lie in memory, on when the lists were rebuilt, or on how wide the skin is.
#ifndef FORCES_GLSL
#define FORCES_GLSL

#include "particles/space.glsl"

// A force of `scale` times this moves the particle by its radius in one substep, which no stable contact does.
const float VIOLENT = 2097152.0;
// Adding this to a fraction leaves its 2^-22ths in the low bits.
const float FINE_ROUNDER = 3.0;

// Each term brings its rounders' bits along, and `total_of` takes them all off at once.
struct ExactSum {
    ivec3 whole;
    ivec3 fine;
};

void add_exactly(inout ExactSum sum, vec3 amount) {
    vec3 shifted = amount + ROUNDER;
    sum.whole += floatBitsToInt(shifted);
    sum.fine += floatBitsToInt((amount - (shifted - ROUNDER)) + FINE_ROUNDER);
}

vec3 total_of(ExactSum sum, int terms) {
    ivec3 whole = sum.whole - terms * floatBitsToInt(ROUNDER), fine = sum.fine - terms * floatBitsToInt(FINE_ROUNDER);
    return vec3(whole) + vec3(fine) * (1.0 / 4194304.0);
}

// The forces and torques on one particle, and what a census reports of them.
struct Forces {
    float scale;
    float torque_scale;
    ExactSum force;
    ExactSum torque;
    ExactSum load;
    int terms;
    float deepest;
    bool violent;
};

Forces no_forces(Particle particle, float inverse_radius) {
    float scale = VIOLENT * params.dt * params.dt * particle.inverse_mass * inverse_radius;
    ExactSum zero = ExactSum(ivec3(0), ivec3(0));
    return Forces(scale, scale * inverse_radius, zero, zero, zero, 0, 0.0, false);
}

// From the particle's centre to the middle of the overlap.
float lever_arm(float radius, float overlap) { return radius - 0.5 * min(overlap, radius); }

void add_contact(inout Forces forces, Contact contact, Response response, float arm) {
    add_exactly(forces.force, response.force * forces.scale);
    vec3 torque = vector_cross(response.force, contact.normal) * arm;
    add_exactly(forces.torque, (ROLLING ? torque + response.rolling_torque : torque) * forces.torque_scale);
    float size = abs(response.normal_force) * forces.scale;
    if (CENSUS) add_exactly(forces.load, vec3(size, 0.0, 0.0));
    forces.terms++;
    forces.deepest = max(forces.deepest, contact.overlap);
    forces.violent = forces.violent || !(size < VIOLENT);
}

// The force, and in a census the load.
vec4 total_force(Forces forces) {
    return vec4(in_plane(total_of(forces.force, forces.terms)), CENSUS ? total_of(forces.load, forces.terms).x : 0.0);
}

vec3 total_torque(Forces forces) { return about_axis(total_of(forces.torque, forces.terms)); }

// The boundary stage leaves its sums in the particle's columns of `next`, where the substep picks them up. A census
// then leaves its findings in the same places: velocity and load; spin and deepest overlap; and how many particles,
// pieces of terrain, objects and walls it touches.
uint force_address(uint i) { return i; }
uint torque_address(uint i) { return params.capacity + i; }
uint counts_address(uint i) { return 2u * params.capacity + i; }

// A contact that a census has listed for export.
struct ListedContact {
    // The particle's index, and the other's; or a boundary's source with BOUNDARY_PARTNER.
    uvec2 between;
    float overlap;
    float arm;
    vec4 normal;
    vec4 force;
};

const uint BOUNDARY_PARTNER = 0x80000000u;

layout(binding = 11) writeonly buffer Listed { ListedContact listed[]; };

// A census lists the contacts of the particles whose id leaves `moment.argument` when divided by `moment.task`.
void list_contact(uint i, uint id, uint partner, Contact contact, Response response, float arm) {
    if (moment.task == 0u || id % moment.task != moment.argument) return;
    uint place = atomicAdd(control.contacts_listed, 1u);
    if (place >= listed.length()) return;
    listed[place] = ListedContact(uvec2(i, partner), contact.overlap, arm, vec4(contact.normal, 0.0), vec4(response.force, 0.0));
}

#endif
