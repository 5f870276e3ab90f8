// Takes a visitor's samples into a target's frame, and notes whether any of them lies inside the target.
#version 450

#include "common/shapes.glsl"
#include "common/terrain.glsl"
#include "generated/vertex_test.glsl"

layout(local_size_x = WORKGROUP_SIZE) in;

// One workgroup's share of a probe.
struct Job {
    // From the visitor's frame to the target's. The shift is the sum of the two parts.
    vec4 rotation;
    vec4 coarse_shift;
    vec4 fine_shift;
    uint first_sample;
    uint sample_count;
    // An index into the shapes, or TERRAIN or WALL.
    int target;
    uint verdict;
};

layout(binding = JOBS_BINDING) readonly buffer Jobs { Job jobs[]; };
layout(binding = SAMPLES_BINDING) readonly buffer Samples { vec4 samples[]; };
layout(binding = VERDICTS_BINDING) buffer Verdicts { uint verdicts[]; };

void main() {
    Job job = jobs[gl_WorkGroupID.x];
    if (gl_LocalInvocationID.x >= job.sample_count) return;
    vec3 on_visitor = samples[job.first_sample + gl_LocalInvocationID.x].xyz;
    vec3 fine = job.fine_shift.xyz + rotate(job.rotation, on_visitor);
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
