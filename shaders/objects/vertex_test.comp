// Takes a visitor's samples into a target's frame, and notes whether any of them lies inside the target.
#version 450

#include "common/shapes.glsl"
#include "common/terrain.glsl"

layout(local_size_x = 64) in;

// Targets other than the index of a shape. A wall fills the side of its frame where z is negative.
const int TERRAIN = -1, WALL = -2;
// The bits of a verdict.
const uint HIT = 1u, CUT_SHORT = 2u;

// One workgroup's share of a probe.
struct Job {
    // From the visitor's frame to the target's. The shift is the sum of the two parts.
    vec4 rotation;
    vec4 coarse_shift;
    vec4 fine_shift;
    uint first_sample;
    uint sample_count;
    int target;
    uint verdict;
};

layout(binding = 0) readonly buffer Jobs { Job jobs[]; };
layout(binding = 1) readonly buffer Samples { vec4 samples[]; };
layout(binding = 2) buffer Verdicts { uint verdicts[]; };

void main() {
    Job job = jobs[gl_WorkGroupID.x];
    if (gl_LocalInvocationID.x >= job.sample_count) return;
    vec3 fine = job.fine_shift.xyz + rotate(job.rotation, samples[job.first_sample + gl_LocalInvocationID.x].xyz);
    vec3 point = job.coarse_shift.xyz + fine;
    bool inside;
    if (job.target == TERRAIN) {
        vec4 plane;
        inside = ground_plane(map_point(job.coarse_shift.xyz, fine), plane) && plane.w <= 0.0;
    } else if (job.target == WALL) {
        inside = point.z <= 0.0;
    } else {
        inside = shape_contains(load_shape(uint(job.target)), point);
    }
    uint verdict = (inside ? HIT : 0u) | (search_was_cut ? CUT_SHORT : 0u);
    if (verdict != 0u) atomicOr(verdicts[job.verdict], verdict);
}
