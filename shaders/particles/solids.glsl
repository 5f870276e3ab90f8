// The objects that particles meet, as they stand at this substep, and the loads on them.
#ifndef SOLIDS_GLSL
#define SOLIDS_GLSL

#include "particles/space.glsl"

// Solid k has shape k. A table's records are made of vec4s, so the functions below name the last components.
struct Solid {
    vec4 coarse;
    vec4 fine;
    vec4 rotation;
    // The velocity of its origin.
    vec4 velocity;
    vec4 spin;
};

float role_of(Solid solid) { return solid.coarse.w; }
uint material_of(Solid solid) { return uint(nearest_integer(solid.fine.w)); }
// How far any of its points may move in this step.
float allowance_of(Solid solid) { return solid.velocity.w; }
// The inverse mass of its body, or -1 if the body is not dynamic.
float inverse_mass_of(Solid solid) { return solid.spin.w; }

// The part of a solid that says where it stands.
struct SolidPose {
    vec4 coarse;
    vec4 fine;
    vec4 rotation;
};

SolidPose pose_of(Solid solid) { return SolidPose(solid.coarse, solid.fine, solid.rotation); }

// From the solid's origin to a place, in the world's axes.
vec3 offset_from_solid(Place place, Solid solid) { return offset_from(place, solid.coarse.xyz, solid.fine.xyz); }

// How far around a particle there may be something to touch, or a sensor that it has passed in the last substep.
float sensing_radius(Particle particle) {
    return HAS_SENSORS ? max(particle.radius, length3(particle.velocity) * params.dt) : particle.radius;
}

// Sums of many threads' shares, each a 64-bit integer as two words, low first.
struct Tally {
    // Force, then torque about the solid's origin, since the start of the step.
    uvec2 load[6];
    // The same for the share of the dashpots' pull that a light body's supports take: see `boundary.comp`.
    uvec2 hold[6];
    // Since the start of the run.
    uvec2 passed;
    uvec2 passed_mass;
};

layout(binding = TALLIES_BINDING) buffer Tallies { Tally tallies[]; };

const float TWO_TO_24 = 16777216.0;
const float TWO_TO_32 = 4294967296.0;
const float TWO_TO_48 = 281474976710656.0;
// Below 2^62, so that a share fits in 64 bits with its sign.
const float MAX_SHARE = 4e18;

// The two's complement.
uvec2 negated(uvec2 wide) { return uvec2(0u - wide.x, ~wide.y + uint(wide.x == 0u)); }

// The nearest integer. It is put together from the float's bits, which is far quicker than a conversion on lavapipe.
uvec2 wide_integer(float amount) {
    uint bits = floatBitsToUint(min(abs(amount), MAX_SHARE) + 0.5);
    uint mantissa = (bits << 8) | 0x80000000u;
    // The size is this mantissa times 2^(32 - shift), and the shift is from 2 to 64.
    uint shift = 190u - (bits >> 23);
    uint high = shift < 32u ? mantissa >> (shift & 31u) : 0u;
    uint low = shift < 32u ? mantissa << ((32u - shift) & 31u) : shift < 64u ? mantissa >> (shift & 31u) : 0u;
    return amount < 0.0 ? negated(uvec2(low, high)) : uvec2(low, high);
}

// It has no branch. A loop calls it twelve times in a row, and SwiftShader would take minutes to compile those branches.
float float_of_wide(uvec2 wide) {
    bool negative = int(wide.y) < 0;
    uvec2 size = mix(wide, negated(wide), bvec2(negative));
    // Pieces of at most 24 bits convert exactly.
    float high = float(int(size.y >> 16));
    float middle = float(int(((size.y & 0xffffu) << 8) | (size.x >> 24)));
    float low = float(int(size.x & 0xffffffu));
    float amount = high * TWO_TO_48 + middle * TWO_TO_24 + low;
    return mix(amount, -amount, negative);
}

// Adds atomically. The thread whose share makes the low word wrap carries the 1.
#define ADD_WIDE_INTEGER(total, wide) { \
    uvec2 words = wide; \
    if (words.x != 0u) words.y += uint(atomicAdd(total.x, words.x) + words.x < words.x); \
    if (words.y != 0u) atomicAdd(total.y, words.y); \
}

#define ADD_WIDE(total, amount) ADD_WIDE_INTEGER(total, wide_integer(amount))

#endif
