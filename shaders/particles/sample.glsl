// What a sample holds of each group of particles. src/particles/sample.rs turns it into figures.
//
// A census first finds each group's extents. Those give the scales at which its particles are then summed as integers.
#ifndef SAMPLE_GLSL
#define SAMPLE_GLSL

#include "particles/space.glsl"

// The largest values among a group's particles. Each is a word that sorts as its value does, and 0 is the least.
struct Extents {
    // The squares of the speed and of the spin, the overlap, and the square of the speed of those that are in reach.
    uvec4 motion;
    // A tile with its sign bit flipped, and the same with every bit inverted.
    uvec4 highest_tile;
    uvec4 lowest_tile;
};

struct GroupSample {
    // The host gives these: the largest radius that the group may have, its reciprocal, and the mass that goes with it
    // in the units of a solid's tally.
    float radius;
    float inverse_radius;
    float mass;
    // A particle that falls below this height, from the origin of space, is out of reach of anything that could stop it.
    float abyss;
    Extents extents;
    // The powers of two that bring the velocities, the spins and the offsets from the lowest tile below 1.
    vec4 scales;
    // Each is a 64-bit integer, low word first. `GroupSum` names them.
    uvec2 sums[SUM_COUNT * 4u];
};

layout(binding = GROUP_SAMPLES_BINDING) buffer GroupSamples { GroupSample group_samples[]; };

const uint SIGN_BIT = 0x80000000u;

// Nearly every particle lies within the extents so far, and so needs no atomic.
#define RAISE(largest, values) \
    if (any(greaterThan(values, largest.xyz))) { \
        atomicMax(largest.x, values.x); \
        atomicMax(largest.y, values.y); \
        atomicMax(largest.z, values.z); \
    }

void widen_extents(uint group, Particle particle, ivec3 tile, float overlap) {
    vec3 squares = vec3(dot3(particle.velocity, particle.velocity), dot3(particle.spin, particle.spin), overlap);
    uvec3 motion = floatBitsToUint(squares) & ~SIGN_BIT;
    uvec3 high = uvec3(tile) ^ SIGN_BIT;
    uvec3 low = ~high;
    RAISE(group_samples[group].extents.motion, motion)
    if (HAS_TERRAIN && motion.x > group_samples[group].extents.motion.w) {
        Place place = place_of(particle.position, tile);
        uint up = PLANAR ? 1u : 2u;
        bool is_lost = place.coarse[up] + place.fine[up] < group_samples[group].abyss && particle.velocity[up] < 0.0;
        if (!is_lost) atomicMax(group_samples[group].extents.motion.w, motion.x);
    }
    RAISE(group_samples[group].extents.highest_tile, high)
    RAISE(group_samples[group].extents.lowest_tile, low)
}

// A radius as a share of the group's largest. It is exactly 1 in a group of one size, whose mass is then exact too.
float size_share(float radius, float largest, float inverse_largest) {
    return radius == largest ? 1.0 : radius * inverse_largest;
}

#endif
