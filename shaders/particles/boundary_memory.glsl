// What a particle remembers of its contacts with boundaries.
//
// Contacts are told apart by their direction first, so one that slides over a seam keeps its springs, whoever owns the
// two sides. If there are more than BOUNDARY_HISTORIES, those that continue one contact share its springs, and
// the deepest are kept.
//
// The first lies in the columns, as a sliding spring with its key and a rolling spring. The others lie likewise in a block
// of the pool, which a particle takes when it first comes near more than one wall, or near any other boundary.
#ifndef BOUNDARY_MEMORY_GLSL
#define BOUNDARY_MEMORY_GLSL

#include "particles/boundaries.glsl"
#include "particles/pool.glsl"

// Two normals whose dot product is at least this, about 45° apart, belong to the same contact.
const float SAME_DIRECTION = 0.7;
// Normals of two different sources need this dot product. It is the least that equal normals have after a key's
// rounding.
const float SAME_SURFACE = 0.93;
// Less than the dot product of any two normals.
const float UNLIKE = -2.0;

// Added to the likeness of a memory of the same source, which puts it before any other.
const float SAME_SOURCE = 1.0;
// A contact that has springs loses them only to one this many times as deep, so that two equal contacts do not keep
// swapping them.
const float SENIORITY = 2.0;

// This stands in a key for the source of a contact whose centre has been pressed through a sheet.
const uint THROUGH_SHEET = FIRST_SOLID_SOURCE + (1u << SOLID_INDEX_BITS);

struct Memory {
    History history;
    // 0 if there is no contact.
    uint key;
    // The memories with the highest claims are kept.
    float claim;
    // The summed shares of the load of the contacts that have these springs.
    float share;
};

const Memory NO_MEMORY = Memory(NO_HISTORY, 0u, 0.0, 0.0);

// The contacts of the last substep, and those of this one so far, by falling claim. Only constants index these, so that
// they stay in registers.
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

float likeness(uint key, vec3 normal) { return key != 0u ? dot3(normal_of(key), normal) : UNLIKE; }

// How nearly each of the last substep's contacts points along `normal`.
vec4 likenesses(vec3 normal) {
    return vec4(likeness(before[0].key, normal), likeness(before[1].key, normal),
                likeness(before[2].key, normal), likeness(before[3].key, normal));
}

// Which of the last substep's contacts were with a source.
bvec4 were_with(uint source) {
    return bvec4(is_key_of(before[0].key, source), is_key_of(before[1].key, source),
                 is_key_of(before[2].key, source), is_key_of(before[3].key, source));
}

float greatest(vec4 four) { return max(max(four.x, four.y), max(four.z, four.w)); }

// Whether the particle had a contact with this very source, and with a normal at least so much like this one.
bool recalls(uint source, vec3 normal, float min_likeness) {
    return greatest(mix(vec4(UNLIKE), likenesses(normal), were_with(source))) >= min_likeness;
}

// The last substep's contact that this one continues, or an empty memory.
Memory recall(uint source, vec3 normal) {
    vec4 like = likenesses(normal);
    vec4 favoured = mix(like, like + SAME_SOURCE, were_with(source));
    vec4 least = mix(vec4(SAME_SURFACE), vec4(SAME_DIRECTION), were_with(source));
    like = mix(favoured, vec4(UNLIKE), lessThan(like, least));
    float best = greatest(like);
    if (best == UNLIKE) return NO_MEMORY;
    return like.x == best ? before[0] : like.y == best ? before[1] : like.z == best ? before[2] : before[3];
}

// Swaps two memories if `other` has the higher claim. The higher key wins a tie.
void keep_higher_claim(inout Memory kept, inout Memory other) {
    if (other.claim < kept.claim || (other.claim == kept.claim && other.key <= kept.key)) return;
    Memory higher = other;
    other = kept;
    kept = higher;
}

void remember(Memory memory) {
    keep_higher_claim(after[0], memory);
    keep_higher_claim(after[1], memory);
    keep_higher_claim(after[2], memory);
    keep_higher_claim(after[3], memory);
}

// The springs become the mean of the two by their shares, which cannot add to their energy.
void pool_springs(inout Memory kept, Memory other) {
    kept.share += other.share;
    float part = other.share * reciprocal(kept.share);
    kept.history.sliding = flush(kept.history.sliding + (other.history.sliding - kept.history.sliding) * part);
    kept.history.rolling = flush(kept.history.rolling + (other.history.rolling - kept.history.rolling) * part);
}

// Pools a contact's springs with those of one that has the same key, and returns whether there is one.
bool pool_with_same(Memory memory) {
    if (after[0].key == memory.key) pool_springs(after[0], memory);
    else if (after[1].key == memory.key) pool_springs(after[1], memory);
    else if (after[2].key == memory.key) pool_springs(after[2], memory);
    else if (after[3].key == memory.key) pool_springs(after[3], memory);
    else return false;
    return true;
}

const uint MEMORY_BLOCK_SIZE = (BOUNDARY_HISTORIES - 1u) * HISTORY_RECORDS;

// The block of the particle whose memories have been loaded.
uint memory_block;

// The records of a memory's sliding and rolling springs.
uvec2 memory_addresses(uint i, uint k) {
    if (k == 0u) return uvec2(boundary_sliding_address(i), boundary_rolling_address(i));
    return memory_block + (k - 1u) * HISTORY_RECORDS + uvec2(0u, 1u);
}

Memory load_memory(uint i, uint k) {
    uvec2 addresses = memory_addresses(i, k);
    uvec4 sliding = read_store(addresses.x);
    vec3 rolling = ROLLING && sliding.w != 0u ? uintBitsToFloat(read_store(addresses.y).xyz) : vec3(0.0);
    return Memory(history_of(sliding.xyz, rolling), sliding.w, 0.0, 0.0);
}

void load_first_memory(uint i, Tile tile) {
    memory_block = tile.memory_block;
    before = Memory[](load_memory(i, 0u), NO_MEMORY, NO_MEMORY, NO_MEMORY);
    // Any contact has a higher claim than this.
    Memory empty = Memory(NO_HISTORY, 0u, -1.0, 0.0);
    after = Memory[](empty, empty, empty, empty);
}

// No memory follows an empty one.
bool may_have_second_memory() { return before[0].key != 0u && memory_block != 0u; }

void load_memories(uint i) {
    load_first_memory(i, load_tile(i));
    if (may_have_second_memory()) before[1] = load_memory(i, 1u);
    if (before[1].key != 0u) {
        before[2] = load_memory(i, 2u);
        before[3] = load_memory(i, 3u);
    }
}

// Loads the first memory, and returns whether the particle has no other.
bool load_lone_memory(uint i, Tile tile) {
    load_first_memory(i, tile);
    return !may_have_second_memory() || read_store(memory_addresses(i, 1u).x).w == 0u;
}

void write_memory(uint i, uint k, Memory memory) {
    uvec2 addresses = memory_addresses(i, k);
    write_store(addresses.x, uvec4(sliding_bits(memory.history), memory.key));
    if (ROLLING) write_store(addresses.y, uvec4(floatBitsToUint(memory.history.rolling), 0u));
}

void save_memory(uint i, uint k, Memory old, Memory new) {
    if ((old.key | new.key) != 0u) write_memory(i, k, new);
}

void save_memories(uint i) {
    save_memory(i, 0u, before[0], after[0]);
    if (memory_block == 0u) return;
    save_memory(i, 1u, before[1], after[1]);
    save_memory(i, 2u, before[2], after[2]);
    save_memory(i, 3u, before[3], after[3]);
}

#endif
