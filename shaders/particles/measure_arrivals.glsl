// Lists each particle as it first meets a barrier. The host sorts the list, and keeps the first sphere of each clump.
#ifndef MEASURE_ARRIVALS_GLSL
#define MEASURE_ARRIVALS_GLSL

#include "particles/clumps.glsl"
#include "particles/measures.glsl"

void write_measured(uint at, uvec4 four) {
    measured[at] = four.x;
    measured[at + 1u] = four.y;
    measured[at + 2u] = four.z;
    measured[at + 3u] = four.w;
}

uint barriers_of(uint source) { return entry_of(source).z; }

// The marks of the particle, once a barrier has asked for them. A thread must not read what it has written as a texel.
uint known_marks = 0u;
bool knows_marks = false;

// An arrival for which the list has no room is still counted, so that the host can say so.
void note_arrival(uint i, Particle particle, uint barriers) {
    if (barriers == 0u) return;
    Journey journey = load_journey(i);
    if (!knows_marks) known_marks = journey.marks;
    knows_marks = true;
    uint new_barriers = barriers & ~known_marks;
    if (new_barriers == 0u) return;
    known_marks |= new_barriers;
    save_journey(i, Journey(journey.start, known_marks));

    uint number = atomicAdd(measured[LISTS_HEADER], 1u);
    uvec4 header = read_four_measured(LISTS_HEADER);
    if (number >= header.z) return;
    uint at = header.y + ARRIVAL_WORDS * number;
    Links links = load_links(i);
    uint leader = leader_of(i);
    particle = grain_of(leader, particle);
    ivec3 tile = tile_of(particle.position, load_anchor(i).position, load_tile(i).index);
    write_measured(at, uvec4(links.id, links.group, pushed.clock, new_barriers));
    write_measured(at + 4u, uvec4(particle.position, floatBitsToUint(particle.radius)));
    write_measured(at + 8u, uvec4(tile, 0u));
    write_measured(at + 12u, uvec4(floatBitsToUint(particle.velocity), 0u));
    write_measured(at + 16u, uvec4(floatBitsToUint(spin_of_same_energy(leader, particle.spin)), 0u));
}

#endif
