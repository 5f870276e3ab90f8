// The particles' columns. A column holds 16 bytes for every particle, so adjacent threads read adjacent records.
//
// shaders/build/interface/particle_columns.rs declares them. From it come `Particle` with `load_particle`,
// `save_current_particle` and `save_next_particle`, and for a column such as `links`, `Links` with `load_links`,
// `save_links` and `links_address`.
#ifndef COLUMNS_GLSL
#define COLUMNS_GLSL

#include "particles/buffers.glsl"
#include "particles/control.glsl"

RECORD_BUFFER(CURRENT_BINDING, current, OVERSIZE_STATE, STATE_PARTS)
RECORD_BUFFER(NEXT_BINDING, next, OVERSIZE_STATE, STATE_PARTS)
RECORD_BUFFER(STORE_BINDING, store, OVERSIZE_STORE, STORE_PARTS)
RECORD_BUFFER(BINNED_BINDING, binned, OVERSIZE_STATE, STATE_PARTS)

#include "generated/particle_columns.glsl"

// The radius of a removed particle. It touches nothing, and its index is freed when the particles are next sorted.
const float REMOVED = -1e18;

bool is_removed(float radius) { return radius < 0.0; }

bool can_move(Particle particle) { return particle.radius > 0.0 && particle.inverse_mass != 0.0; }

Head head_of(Particle particle) { return Head(particle.position, particle.radius); }

const uint MAX_NEIGHBOURS = (1u << NEIGHBOUR_COUNT_BITS) - 1u;

uint neighbour_count(Anchor anchor) { return anchor.neighbours & MAX_NEIGHBOURS; }

// A bit for each slot in the columns whose neighbour the particle touched in the last substep.
uint last_contacts(Anchor anchor) { return (anchor.neighbours & ~NEAR_BOUNDARY) >> NEIGHBOUR_COUNT_BITS; }

// For a particle that is not yet known to be near a boundary.
Anchor anchor_with(uvec3 position, uint count, uint contacts) {
    return Anchor(position, count | (contacts << NEIGHBOUR_COUNT_BITS));
}

bool is_near_boundary(Anchor anchor) { return (anchor.neighbours & NEAR_BOUNDARY) != 0u; }

#endif
