// What the host asks of one emitter at the start of a step.
#ifndef EMISSION_GLSL
#define EMISSION_GLSL

#include "particles/space.glsl"

// A grain that is emitted unless another is in its way.
struct Offer {
    uvec3 position;
    float radius;
    ivec3 tile;
    uint blocked;
    vec3 velocity;
    float inverse_mass;
    vec3 spin;
    uint material;
    ivec4 attitude;
    // As in the columns of a clump, and the first row of its shape.
    vec3 momentum;
    uint first_row;
};

layout(binding = OFFERS_BINDING) buffer Offers { Offer offers[]; };

// Loops run up to its counts, so it must not be a uniform: see params.glsl.
layout(binding = EMISSION_BINDING) readonly buffer Emission {
    // This and `half_size` give a box that holds the offers.
    vec3 center;
    uint group;
    vec3 half_size;
    // Every offer is tested with this radius, so that large grains are blocked no more often than small ones.
    float clearance;
    uint offer_count;
    // How many the group should have emitted by now.
    uint due;
    uvec2 unused;
} emission;

#endif
