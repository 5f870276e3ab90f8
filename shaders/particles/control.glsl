// The state of the pipeline, and halting it.
#ifndef CONTROL_GLSL
#define CONTROL_GLSL

#include "particles/params.glsl"

layout(binding = CONTROL_BINDING) buffer Control {
    // The grid's steps per cell along y and z, and its offset, for each level.
    uvec4 strides[MAX_LEVELS];
    // This and `highest_tile` bound the tiles that particles occupied at the last rebuild.
    ivec3 lowest_tile;
    // The indices that are in use, counting those of removed particles.
    uint count;
    ivec3 highest_tile;
    uint next_id;
    uint wants_rebuild;
    // The last check has started a rebuild.
    uint is_rebuilding;
    uint near_count;
    uint store_used;
    uint halt_reasons;
    // 0 until a halt. Then it is the clock of the first substep that must not run, with the bit HALTED.
    uint halt_clock;
    uint blown_up_id;
    uint rebuilds;
    // When a particle first went too fast, or 0 until then.
    uint fast_clock;
    // The lowest id among the particles that first overlapped deeply, and a flag that is 1 once the host has dealt with
    // that.
    uint deep_id;
    uint has_been_deep;
    uint contacts_listed;
    // The last substep that began with new particles, and the first of their ids.
    uint emission_clock;
    uint first_emitted_id;
    // The length of the list of clumps, which each rebuild makes anew.
    uint clump_count;
    // It goes up whenever a bond ends, or a grain that has had one is removed.
    uint bond_changes;
} control;

uint particle_count = control.count;

// A shader that would change the state does nothing after a halt. The next check then empties all later dispatches.
bool has_halted() { return control.halt_clock != 0u; }

uint halt_clock = control.halt_clock;

// A substep that halts is still taken whole, so its threads must tell that halt from an earlier one.
bool is_after_halt() { return halt_clock != 0u && halt_clock != ((pushed.clock + 1u) | HALTED); }

uint near_particle_count() { return has_halted() ? 0u : control.near_count; }

// The state stays as it was before the substep `clock`.
// It has no loop, so it still works after the driver has cut a shader's loops short.
void halt(uint reasons, uint clock) {
    atomicOr(control.halt_reasons, reasons);
    control.halt_clock = clock | HALTED;
}

#endif
