// The effective mass that a contact feels, which sets its damping.
//
// A clump turns when it is pushed off its centre. So along a normal n, one of its spheres gives way as if the clump's
// inverse mass were 1 + (a·n)² + (b·n)² times as large. The two `levers` a and b are fixed in the clump. A word has one
// component of each, in 16 bits.
//
// A clump that lands flat is stopped by several contacts at once, and each of them feels only its share of the mass.
// `sharers` counts those of the last substep, as far as they pushed the same way. Those with boundaries share the mass of
// an object too, so they have a count of their own. A new contact cannot know how many begin with it, so for its first
// substep it takes the most that the clump can have.
#ifndef FELT_MASS_GLSL
#define FELT_MASS_GLSL

#include "particles/columns.glsl"

const float LEVER_COUNTS = 2048.0;
const float MAX_LEVER = 15.99;

// Each of the three counts is the ten bits in which a float from 1 to this differs from 1.
const float MAX_SHARERS = 60000.0;
const uint SHARER_SHIFT = 17u;
const uint BITS_OF_ONE = 0x3f800000u;

// Packs three counts: of all the contacts, of those with boundaries, and the most that the clump can have.
uint packed_sharers(vec3 counts) {
    uvec3 bits = floatBitsToUint(clamp(counts, 1.0, MAX_SHARERS)) - BITS_OF_ONE;
    uvec3 rounded = (bits + (1u << (SHARER_SHIFT - 1u))) >> SHARER_SHIFT;
    return rounded.x | (rounded.y << 10) | (rounded.z << 20);
}

// The first two of those counts, for a contact with this history.
vec2 sharers_of(Particle particle, History history) {
    if (!HAS_CLUMPS) return vec2(1.0);
    uvec2 shifts = history.is_new || is_apart(history) ? uvec2(20u) : uvec2(0u, 10u);
    return uintBitsToFloat((((uvec2(particle.sharers) >> shifts) & 1023u) << SHARER_SHIFT) + BITS_OF_ONE);
}

uvec3 packed_levers(vec3 first, vec3 second) {
    ivec3 low = nearest_integer(clamp(first, -MAX_LEVER, MAX_LEVER) * LEVER_COUNTS);
    ivec3 high = nearest_integer(clamp(second, -MAX_LEVER, MAX_LEVER) * LEVER_COUNTS);
    return uvec3((low & 0xffff) | (high << 16));
}

// A particle's inverse mass along a normal, and across it.
vec2 felt_inverse_masses(Particle particle, vec3 normal, History history) {
    if (!HAS_CLUMPS) return vec2(particle.inverse_mass);
    ivec3 words = ivec3(particle.levers);
    vec3 first = vec3((words << 16) >> 16);
    vec3 second = vec3(words >> 16);
    vec2 along = vec2(vector_dot(first, normal), vector_dot(second, normal));
    float across = 0.5 * (vector_dot(first, first) + vector_dot(second, second));
    vec2 by_turning = vec2(along.x * along.x + along.y * along.y, across) * (1.0 / (LEVER_COUNTS * LEVER_COUNTS));
    return particle.inverse_mass * max(1.0 + by_turning, sharers_of(particle, history).x);
}

#endif
