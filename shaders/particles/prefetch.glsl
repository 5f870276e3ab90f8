// Brings the next particles' columns into a CPU's cache before a substep needs them.
//
// In a dense bed, a 3D substep reads more columns than the processor can foresee, and would wait for their cache lines
// one by one. Among fewer contacts, prefetching costs more than it saves.
#ifndef PREFETCH_GLSL
#define PREFETCH_GLSL

#include "particles/columns.glsl"

// A particle is first read as a neighbour from the layer of cells below, which is seldom farther back than this.
const uint LAYER_AHEAD = 3072u;
const int MIN_DENSE_CONTACTS = 4;

// Returns 0, in a way that the compiler cannot tell, so that the loads stay.
uint prefetch_ahead_of(uint i, Anchor anchor) {
#ifdef SOFTWARE
    if (!PREFETCHES || PLANAR || bitCount(last_contacts(anchor)) < MIN_DENSE_CONTACTS) return 0u;
    // Each eight lanes take a quarter of the columns, and each lane one cache line of the next 32 particles.
    uint quarter = (i >> 3) & 3u;
    uint last = params.capacity - 1u;
    uint ahead = min((i & ~31u) + 32u + 4u * (i & 7u), last);
    uint state_column = min(quarter, STATE_WIDTH - 1u) * params.capacity;
    uint words = read_store(quarter == 3u ? anchor_address(ahead) : neighbour_list_address(ahead, quarter)).x
        | read_store(contact_history_address(ahead, quarter)).x
        | read_store(contact_history_address(ahead, 4u + quarter)).x
        | read_current(state_column + min(ahead + LAYER_AHEAD, last)).x
        | read_next(state_column + ahead).x;
    return words & pushed.zero;
#else
    return 0u;
#endif
}

#endif
