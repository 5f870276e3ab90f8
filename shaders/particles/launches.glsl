// The sizes of the dispatches that the device decides on.
//
// A GPU waits about twice as long after a shader that may have written them, so only two shaders of its build include
// this.
#ifndef LAUNCHES_GLSL
#define LAUNCHES_GLSL

#include "particles/params.glsl"

// For each `LaunchSize`, the workgroups in a row, the rows, and 1.
layout(binding = LAUNCHES_BINDING) buffer Launches { uvec4 launches[LAUNCH_COUNT]; };

uvec4 launch_of_workgroups(uint workgroups) {
    uint rows = (max(workgroups, 1u) + ROW_WORKGROUPS - 1u) / ROW_WORKGROUPS;
    return uvec4(min(workgroups, ROW_WORKGROUPS), rows, 1u, 0u);
}

// For a dispatch that has at least this many threads.
uvec4 launch_of(uint threads) { return launch_of_workgroups((threads + WORKGROUP_SIZE - 1u) / WORKGROUP_SIZE); }

// Widens a launch of small workgroups for one more thread. The threads are numbered from 0, and may come in any order.
void launch_thread(uint size, uint thread) {
    bool starts_workgroup = thread % SMALL_WORKGROUP_SIZE == 0u;
    if (!starts_workgroup) return;
    uvec4 launch = launch_of_workgroups(thread / SMALL_WORKGROUP_SIZE + 1u);
    atomicMax(launches[size].x, launch.x);
    atomicMax(launches[size].y, launch.y);
}

#endif
