// The list of the particles that `lone_touches.comp` has left to `boundary.comp` in this substep.
//
// Its length is the spare word of its launch. Even and odd substeps have a launch each, so that one substep can clear
// that of the next.
#ifndef DEFERRAL_GLSL
#define DEFERRAL_GLSL

#include "particles/buffers.glsl"
#include "particles/launches.glsl"

WORD_BUFFER(DEFERRED_LIST_BINDING, deferred_list)

uint deferred_launch(uint clock) { return LAUNCH_DEFERRED_EVEN + (clock & 1u); }

uint deferred_count() { return launches[deferred_launch(pushed.clock)].w; }

void defer(uint i) {
    uint listed = atomicAdd(launches[deferred_launch(pushed.clock)].w, 1u);
    deferred_list[listed] = i;
    launch_thread(deferred_launch(pushed.clock), listed);
}

void clear_next_deferrals() { launches[deferred_launch(pushed.clock + 1u)] = launch_of(0u); }

#endif
