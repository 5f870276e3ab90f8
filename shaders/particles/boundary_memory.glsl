// What a particle remembers of its contacts with boundaries.
//
// Contacts are told apart by their source and direction, not by triangle, so one that slides over a seam keeps its
// springs. If there are more than BOUNDARY_HISTORIES, the deepest are kept.
#ifndef BOUNDARY_MEMORY_GLSL
#define BOUNDARY_MEMORY_GLSL

#include "particles/boundaries.glsl"

// Two normals whose dot product is at least this, about 45° apart, belong to the same contact.
const float SAME_DIRECTION = 0.7;
// Less than the dot product of any two normals.
const float UNLIKE = -2.0;

struct Memory {
    History history;
    // 0 if there is no contact.
    uint key;
    float overlap;
};

const History NO_HISTORY = History(vec3(0.0), vec3(0.0));

// The contacts of the last substep, and the deepest of this one so far, deepest first. Only constants index these, so
// that they stay in registers.
Memory before[BOUNDARY_HISTORIES];
Memory after[BOUNDARY_HISTORIES];

// Each component of the normal is rounded to one of 31 steps, in five bits.
uint key_of(uint source, vec3 normal) {
    uvec3 steps = uvec3(nearest_integer(normal * 15.0 + 15.0));
    return ((source + 1u) << KEY_NORMAL_BITS) | (steps.x << 10) | (steps.y << 5) | steps.z;
}

vec3 normal_of(uint key) {
    ivec3 steps = ivec3(key >> 10, key >> 5, key) & 31;
    return (vec3(steps) - 15.0) * 0.06666667;
}

// How nearly a remembered contact with this source points along `normal`.
float likeness(Memory memory, uint source, vec3 normal) {
    return is_key_of(memory.key, source) ? dot3(normal_of(memory.key), normal) : UNLIKE;
}

// The last substep's contact that is most like this one, or an empty memory.
Memory recall(uint source, vec3 normal, float min_likeness) {
    vec4 like = vec4(likeness(before[0], source, normal), likeness(before[1], source, normal),
                     likeness(before[2], source, normal), likeness(before[3], source, normal));
    float best = max(max(like.x, like.y), max(like.z, like.w));
    if (best < min_likeness) return Memory(NO_HISTORY, 0u, 0.0);
    return like.x == best ? before[0] : like.y == best ? before[1] : like.z == best ? before[2] : before[3];
}

bool recalls(uint source, vec3 normal, float min_likeness) { return recall(source, normal, min_likeness).key != 0u; }

// Keys settle a tie, so that the order in which contacts are found does not matter.
void keep_deeper(inout Memory kept, inout Memory other) {
    if (other.overlap < kept.overlap || (other.overlap == kept.overlap && other.key <= kept.key)) return;
    Memory deeper = other;
    other = kept;
    kept = deeper;
}

void remember(Memory memory) {
    keep_deeper(after[0], memory);
    keep_deeper(after[1], memory);
    keep_deeper(after[2], memory);
    keep_deeper(after[3], memory);
}

Memory load_memory(uint i, uint k) {
    BoundarySliding sliding = load_boundary_sliding(i, k);
    vec3 rolling = ROLLING && sliding.key != 0u ? load_boundary_rolling(i, k).spring : vec3(0.0);
    return Memory(History(sliding.spring, rolling), sliding.key, 0.0);
}

void load_memories(uint i) {
    before = Memory[](load_memory(i, 0u), load_memory(i, 1u), load_memory(i, 2u), load_memory(i, 3u));
    // Any contact is deeper than this.
    Memory empty = Memory(NO_HISTORY, 0u, -1.0);
    after = Memory[](empty, empty, empty, empty);
}

void save_memory(uint i, uint k, Memory old, Memory new) {
    if ((old.key | new.key) == 0u) return;
    save_boundary_sliding(i, k, BoundarySliding(new.history.sliding, new.key));
    if (ROLLING) save_boundary_rolling(i, k, BoundaryRolling(new.history.rolling));
}

void save_memories(uint i) {
    save_memory(i, 0u, before[0], after[0]);
    save_memory(i, 1u, before[1], after[1]);
    save_memory(i, 2u, before[2], after[2]);
    save_memory(i, 3u, before[3], after[3]);
}

#endif
