// The objects that particles meet, as they stand at this substep, and the loads on them.
#ifndef SOLIDS_GLSL
#define SOLIDS_GLSL

#include "particles/space.glsl"

const float SOLID = 0.0, SENSOR = 1.0, SINK = 2.0;

// Solid k has shape k.
struct Solid {
    // w: its role.
    vec4 coarse;
    // w: its material.
    vec4 fine;
    vec4 rotation;
    // Of its origin. w: how far any of its points may move in this step.
    vec4 velocity;
    // w: its body's inverse mass, or -1 if that is not dynamic.
    vec4 spin;
};

// Sums of many threads' shares, each a 64-bit integer as two words, low first.
struct Tally {
    // Force, then torque about the solid's origin, since the start of the step.
    uvec2 load[6];
    // Since the start of the run.
    uvec2 passed;
    uvec2 passed_mass;
};

layout(binding = 14) buffer Tallies { Tally tallies[]; };

uvec2 wide_integer(float amount) {
    float size = min(abs(amount), 4e18) + 0.5;
    float high = floor(size * 2.3283064365386963e-10);
    uvec2 wide = uvec2(uint(size - high * 4294967296.0), uint(high));
    return amount < 0.0 ? uvec2(0u - wide.x, ~wide.y + uint(wide.x == 0u)) : wide;
}

float float_of_wide(uvec2 wide) {
    bool negative = int(wide.y) < 0;
    uvec2 size = negative ? uvec2(0u - wide.x, ~wide.y + uint(wide.x == 0u)) : wide;
    // In pieces that convert exactly.
    float amount = float(int(size.y >> 16)) * 281474976710656.0 + float(int(((size.y & 0xffffu) << 8) | (size.x >> 24))) * 16777216.0
        + float(int(size.x & 0xffffffu));
    return negative ? -amount : amount;
}

#define ADD_WIDE(total, amount) { \
    uvec2 share = wide_integer(amount); \
    if (share.x != 0u) share.y += uint(atomicAdd(total.x, share.x) + share.x < share.x); \
    if (share.y != 0u) atomicAdd(total.y, share.y); \
}

#endif
