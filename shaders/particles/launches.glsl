// The sizes of the dispatches that the device decides on.
//
// A GPU waits about twice as long after a shader that may have written them, so only two shaders include this.
#ifndef LAUNCHES_GLSL
#define LAUNCHES_GLSL

#include "particles/params.glsl"

// For each `LaunchSize`, the workgroups in a row, the rows, and 1.
layout(binding = LAUNCHES_BINDING) buffer Launches { uvec4 launches[LAUNCH_COUNT]; };

// For a dispatch that has at least this many threads.
uvec4 launch_of(uint threads) {
    uint workgroups = (threads + WORKGROUP_SIZE - 1u) / WORKGROUP_SIZE;
    uint rows = (max(workgroups, 1u) + ROW_WORKGROUPS - 1u) / ROW_WORKGROUPS;
    return uvec4(min(workgroups, ROW_WORKGROUPS), rows, 1u, 0u);
}

#endif
