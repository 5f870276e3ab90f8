// Counts the particles in the frame by how far their speed or load lies beyond the end of the colour scale.
#version 450
#include "surface.glsl"
#include "particle_tint.glsl"
#include "placing.glsl"

layout(local_size_x_id = 0) in;

// As src/render/device/sprite_maker.rs has it. A workgroup has at least as many threads.
const uint BINS = 32u;

// Bin k counts the values that are below the end of the scale once that has been doubled k times, and no sooner.
layout(set = 0, binding = 5) buffer Tally {
    uint tally[BINS];
};

shared uint own_tally[BINS];

void count(uint index) {
    Placed placed = placed_at(index);
    vec2 half_frame = placing.half_frame * mix(1.0, placed.center.z, placing.perspective);
    bool is_in_frame = placed.center.z > placing.near && all(lessThan(abs(placed.center.xy), half_frame));
    if (!placed.is_shown || !is_in_frame) return;
    uvec4 look = look_at(index);
    if (group_paints[group_of(look)].is_fixed != 0u) return;
    float share = uintBitsToFloat(MEASURE == SPEED ? look.y : look.z) * scale.share_per_unit;
    atomicAdd(own_tally[findMSB(uint(clamp(share, 0.0, exp2(float(BINS - 2u))))) + 1], 1u);
}

void main() {
    uint bin = gl_LocalInvocationID.x;
    if (bin < BINS) own_tally[bin] = 0u;
    barrier();
    if (gl_GlobalInvocationID.x < chunk.count) count(gl_GlobalInvocationID.x);
    barrier();
    if (bin < BINS && own_tally[bin] > 0u) atomicAdd(tally[bin], own_tally[bin]);
}
