// Where particles are kept. Each buffer is a row of columns, and a column holds 16 bytes for every particle.
//
//   current, next   the moving state, swapped after each substep. Between substeps `next` is scratch space.
//   store           anchor, tile, links, near solids, boundary history, neighbour list, contact history; then a pool,
//                   from which a particle with more neighbours than the columns hold takes a block.
#ifndef STORE_GLSL
#define STORE_GLSL

#include "particles/params.glsl"

#ifdef SOFTWARE
// The store is larger than a storage buffer may be, so it is written as texels too, which is slower.
layout(constant_id = 12) const bool OVERSIZE_STORE = false;
layout(constant_id = 13) const bool OVERSIZE_STATE = false;
// Read as texels and written in 64-bit halves: the fastest ways on lavapipe.
#define COLUMNS(number, name, oversize) \
    layout(binding = number, rgba32ui) uniform uimageBuffer name##_texels; \
    layout(binding = number + 1) writeonly buffer name##_columns { u64vec2 name##_halves[]; }; \
    uvec4 read_##name(uint at) { return imageLoad(name##_texels, int(at)); } \
    void write_##name(uint at, uvec4 value) { \
        if (oversize) imageStore(name##_texels, int(at), value); \
        else name##_halves[at] = u64vec2(packUint2x32(value.xy), packUint2x32(value.zw)); \
    }
#else
#define COLUMNS(number, name, oversize) \
    layout(binding = number) buffer name##_columns { uvec4 name##_records[]; }; \
    uvec4 read_##name(uint at) { return name##_records[at]; } \
    void write_##name(uint at, uvec4 value) { name##_records[at] = value; }
#endif

COLUMNS(3, current, OVERSIZE_STATE)
COLUMNS(5, next, OVERSIZE_STATE)
COLUMNS(7, store, OVERSIZE_STORE)

// The radius of a removed particle: it touches nothing, and its slot is freed when the particles are next sorted.
const float REMOVED = -1e18;

struct Particle {
    uvec3 position;
    float radius;
    vec3 velocity;
    // 0 for a fixed particle.
    float inverse_mass;
    vec3 spin;
    uint material;
};

// 3D takes three columns: position and radius, velocity and inverse mass, spin and material.
// 2D takes two, with the material and the spin where z would be.
Particle complete_particle(uint i, uvec4 head) {
    vec4 motion = uintBitsToFloat(read_current(params.capacity + i));
    float radius = uintBitsToFloat(head.w);
    if (PLANAR) return Particle(uvec3(head.xy, 0u), radius, in_plane(motion.xyz), motion.w, about_axis(motion.xyz), head.z);
    uvec4 tail = read_current(2u * params.capacity + i);
    return Particle(head.xyz, radius, motion.xyz, motion.w, uintBitsToFloat(tail.xyz), tail.w);
}

Particle load_particle(uint i) { return complete_particle(i, read_current(i)); }

#define SAVE_PARTICLE(write, i, p) { \
    write(i, uvec4(p.position.xy, PLANAR ? p.material : p.position.z, floatBitsToUint(p.radius))); \
    write(params.capacity + i, floatBitsToUint(vec4(p.velocity.xy, PLANAR ? p.spin.z : p.velocity.z, p.inverse_mass))); \
    if (!PLANAR) write(2u * params.capacity + i, uvec4(floatBitsToUint(p.spin), p.material)); \
}

// The anchor: the position at the last rebuild, and the number of neighbours with NEAR_BOUNDARY.
const uint NEAR_BOUNDARY = 0x80000000u;
uint anchor_address(uint i) { return i; }
// The anchor's tile, and the number of neighbours that the particle's block holds.
uint tile_address(uint i) { return params.capacity + i; }
// The id, the group, the block's address, and which boundaries are near.
uint links_address(uint i) { return 2u * params.capacity + i; }

// Neighbours that fit in the columns.
const uint COLUMN_SLOTS = PLANAR ? 8u : 12u;
const uint HISTORY_RECORDS = ROLLING ? 2u : 1u;
// In a block, four slots take one record for their indices, then their histories.
const uint BLOCK_STRIDE = 1u + 4u * HISTORY_RECORDS;

// The record that holds neighbours `slot & ~3` to `slot | 3`. The list is padded with the particle's own index.
uint list_address(uint i, uint block, uint slot) {
    return slot < COLUMN_SLOTS ? params.lists + (slot >> 2) * params.capacity + i
                               : block + ((slot - COLUMN_SLOTS) >> 2) * BLOCK_STRIDE;
}

// The sliding spring with the clock at which it is next valid; then, as part 1, the rolling spring.
uint history_address(uint i, uint block, uint slot, uint part) {
    return slot < COLUMN_SLOTS ? params.histories + (slot * HISTORY_RECORDS + part) * params.capacity + i
                               : block + ((slot - COLUMN_SLOTS) >> 2) * BLOCK_STRIDE + 1u + (slot & 3u) * HISTORY_RECORDS + part;
}

// Appends to a neighbour list, four at a time.
struct ListWriter {
    uvec4 pending;
    uint count;
};

void append_neighbour(inout ListWriter list, uint i, uint block, uint room, uint neighbour) {
    list.pending = mix(list.pending, uvec4(neighbour), equal(uvec4(0u, 1u, 2u, 3u), uvec4(list.count & 3u)));
    if ((list.count & 3u) == 3u && list.count < room) write_store(list_address(i, block, list.count), list.pending);
    list.count++;
}

void finish_list(ListWriter list, uint i, uint block) {
    if ((list.count & 3u) == 0u) return;
    uvec4 padded = mix(uvec4(i), list.pending, lessThan(uvec4(0u, 1u, 2u, 3u), uvec4(list.count & 3u)));
    write_store(list_address(i, block, list.count), padded);
}

#endif
