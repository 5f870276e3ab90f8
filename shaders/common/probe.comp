// Finds the touches of given points on a shape or the terrain. It tests that code, and gives the host its types.
#version 450

#include "common/touch_set.glsl"
#include "common/touch_walk.glsl"
#include "generated/probe.glsl"

layout(local_size_x = WORKGROUP_SIZE) in;

struct Probe {
    // w: the reach.
    vec4 point;
    // An unused entry has the reach as its distance.
    vec4 found[MAX_TOUCHES];
    // An index into the shapes, or TERRAIN.
    int target;
    uint inside;
    uvec2 unused;
};

layout(binding = PROBES_BINDING) buffer Probes { Probe probes[]; };

void main() {
    uint i = gl_GlobalInvocationID.x;
    if (i >= probes.length()) return;
    vec4 point = probes[i].point;
    clear_touches(point.w);
    TouchWalk walk;
    if (probes[i].target == TERRAIN) {
        MapPoint place = map_point(point.xyz, vec3(0.0));
        vec4 plane;
        probes[i].inside = uint(ground_plane(place, plane) && plane.w <= 0.0);
        walk = walk_over_terrain(place, point.w);
    } else {
        Shape shape = load_shape(uint(probes[i].target));
        probes[i].inside = uint(shape_contains(shape, point.xyz));
        // A reach of 0 leaves out the far wall of a tube.
        walk = walk_over_shape(shape, point.xyz, 0.0);
    }
    while (has_more(walk)) keep_touch(next_touch(walk, point.w, true, true), 0u, 0.0);
    for (uint k = 0u; k < MAX_TOUCHES; k++) {
        probes[i].found[k] = touch_slots != 0u ? kept_in(take_slot(touch_slots)).touch : vec4(0.0, 0.0, 0.0, point.w);
    }
}
