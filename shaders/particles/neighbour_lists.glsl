// Each particle's Verlet list, and the history of its contact with each neighbour on it.
//
// The first COLUMN_SLOTS slots of a list lie in the columns. A particle with more neighbours takes a block from the
// pool. There, each four slots take one record for their indices, and then their histories. The record before the
// block says how many slots it has.
//
// Most neighbours do not touch, so the histories in the columns are packed: the first contact's comes first, whatever
// its slot. A substep then reads few cache lines, and adjacent threads read adjacent records. The anchor says which
// slots those contacts have.
//
// A spring takes three words of its record. The GPU build therefore has only three quarters as many records as springs,
// and keeps the last ones, which few particles use, in the fourth words. Lavapipe would pay for that in every contact.
//
// src/particles/springs.rs reads and writes the same layout.
#ifndef NEIGHBOUR_LISTS_GLSL
#define NEIGHBOUR_LISTS_GLSL

#include "particles/pool.glsl"
#include "particles/space.glsl"

const uint RECORDS_PER_FOUR_SLOTS = 1u + 4u * HISTORY_RECORDS;
const uint ALL_COLUMN_SLOTS = (1u << COLUMN_SLOTS) - 1u;

// The position of a single bit, or of the highest of a few low ones, from the exponent that they have as a float.
uint position_of_bit(uint bit) { return (floatBitsToUint(float(int(bit))) >> 23) - 127u; }

// The records that a block takes for this many slots, rounded down to a multiple of 4.
uint block_size(uint slots) { return (slots >> 2) * RECORDS_PER_FOUR_SLOTS; }

uint slots_of_block(uint block) { return block != 0u ? read_store(block - 1u).x : 0u; }

// The particle's block, which is looked up only if a list of this length reaches into it.
uint block_for(uint i, uint count) { return count > COLUMN_SLOTS ? load_links(i).block : 0u; }

// The record that holds neighbours `slot & ~3` to `slot | 3`. A list is padded with the particle's own index.
uint list_address(uint i, uint block, uint slot) {
    return slot < COLUMN_SLOTS ? neighbour_list_address(i, slot >> 2) : block + block_size(slot - COLUMN_SLOTS);
}

// A bit for each of four listed neighbours that touches particle `i`.
uint touching_among(uint i, Head head, uvec4 four) {
    uvec4 touching = uvec4(is_touching(head, load_head(four.x)), is_touching(head, load_head(four.y)),
                           is_touching(head, load_head(four.z)), is_touching(head, load_head(four.w)));
    uvec4 is_not_padding = uvec4(notEqual(four, uvec4(i)));
    uvec4 bits = touching * is_not_padding * uvec4(1u, 2u, 4u, 8u);
    return bits.x | bits.y | bits.z | bits.w;
}

const uint SLIDING_SPRING = 0u;
const uint ROLLING_SPRING = 1u;

// Which of the springs in the columns a slot has, while `contacts` are the slots there that have a history.
uint spring_number(uint slot, uint contacts, uint spring) {
    return uint(bitCount(contacts & ((1u << (slot & 31u)) - 1u))) * HISTORY_RECORDS + spring;
}

// The record of a spring that has one of its own.
uint spring_address(uint i, uint block, uint slot, uint contacts, uint spring) {
    return slot < COLUMN_SLOTS ? contact_history_address(i, spring_number(slot, contacts, spring))
                               : block + block_size(slot - COLUMN_SLOTS) + 1u + (slot & 3u) * HISTORY_RECORDS + spring;
}

// In a block, the last word of a sliding spring is the clock at which it is next valid.
uvec4 read_spring(uint i, uint block, uint slot, uint contacts, uint spring) {
#ifndef SOFTWARE
    uint number = spring_number(slot, contacts, spring);
    if (slot < COLUMN_SLOTS && number >= HISTORY_COLUMNS) {
        uvec4 value = uvec4(0u);
        [[unroll]] for (uint k = 0u; k < 3u; k++) {
            value[k] = read_store(contact_history_address(i, 3u * (number - HISTORY_COLUMNS) + k)).w;
        }
        return value;
    }
#endif
    return read_store(spring_address(i, block, slot, contacts, spring));
}

void write_spring(uint i, uint block, uint slot, uint contacts, uint spring, uvec4 value) {
    uint address = spring_address(i, block, slot, contacts, spring);
#ifdef SOFTWARE
    write_store(address, value);
#else
    uint number = spring_number(slot, contacts, spring);
    if (slot >= COLUMN_SLOTS) {
        write_store(address, value);
    } else if (number < HISTORY_COLUMNS) {
        WITH_RECORD(STORE_PARTS, address, RECORD(store).xyz = value.xyz)
    } else {
        [[unroll]] for (uint k = 0u; k < 3u; k++) {
            address = contact_history_address(i, 3u * (number - HISTORY_COLUMNS) + k);
            WITH_RECORD(STORE_PARTS, address, RECORD(store).w = value[k])
        }
    }
#endif
}

// Whether the two touched in the last substep, so that this record of a sliding spring is theirs.
bool has_history(uint slot, uint contacts, uvec4 sliding) {
    return slot < COLUMN_SLOTS ? (contacts >> (slot & 31u) & 1u) != 0u : sliding.w == pushed.clock;
}

// Appends to a neighbour list, four at a time.
struct ListWriter {
    uvec4 pending;
    uint count;
};

// Neighbours beyond `room` are only counted.
void append_neighbour(inout ListWriter list, uint i, uint block, uint room, uint neighbour) {
    list.pending = mix(list.pending, uvec4(neighbour), equal(COMPONENT_NUMBERS, uvec4(list.count & 3u)));
    bool fills_record = (list.count & 3u) == 3u;
    if (fills_record && list.count < room) write_store(list_address(i, block, list.count), list.pending);
    list.count++;
}

void finish_list(ListWriter list, uint i, uint block) {
    if ((list.count & 3u) == 0u) return;
    uvec4 padded = mix(uvec4(i), list.pending, lessThan(COMPONENT_NUMBERS, uvec4(list.count & 3u)));
    write_store(list_address(i, block, list.count), padded);
}

#endif
