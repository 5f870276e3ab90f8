// The mass that a contact feels, which sets its damping.
//
// A clump turns when it is pushed off its centre. So along a normal n, one of its spheres gives way as if the clump's
// inverse mass were 1 + (a·n)² + (b·n)² times as large. The two `levers` a and b are fixed in the clump. A word has one
// component of each, in 16 bits.
//
// A clump that lands flat is stopped by several spheres at once, and each of them feels only its share of the mass.
// `sharers` counts them: it is the whole force of the last substep over the largest on one sphere.
#ifndef FELT_MASS_GLSL
#define FELT_MASS_GLSL

#include "particles/columns.glsl"

const float LEVER_COUNTS = 2048.0;
const float MAX_LEVER = 15.99;

uvec3 packed_levers(vec3 first, vec3 second) {
    ivec3 low = nearest_integer(clamp(first, -MAX_LEVER, MAX_LEVER) * LEVER_COUNTS);
    ivec3 high = nearest_integer(clamp(second, -MAX_LEVER, MAX_LEVER) * LEVER_COUNTS);
    return uvec3((low & 0xffff) | (high << 16));
}

// A particle's inverse mass along a normal, and across it.
vec2 felt_inverse_masses(Particle particle, vec3 normal) {
    if (!HAS_CLUMPS) return vec2(particle.inverse_mass);
    ivec3 words = ivec3(particle.levers);
    vec3 first = vec3((words << 16) >> 16);
    vec3 second = vec3(words >> 16);
    vec2 along = vec2(vector_dot(first, normal), vector_dot(second, normal));
    float across = 0.5 * (vector_dot(first, first) + vector_dot(second, second));
    vec2 by_turning = vec2(along.x * along.x + along.y * along.y, across) * (1.0 / (LEVER_COUNTS * LEVER_COUNTS));
    return particle.inverse_mass * max(1.0 + by_turning, particle.sharers);
}

#endif
