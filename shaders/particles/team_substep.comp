// The same substep as `substep.comp`, with a team of threads for each particle.
//
// A small scene leaves most of a GPU idle, and a substep then lasts as long as one thread needs for all its contacts.
// So each thread of a team takes one slot of the list. The sums are integers, and come out the same in any order.
#version 450

#include "particles/motion.glsl"
#include "particles/neighbour_contacts.glsl"

const uint TEAMS = WORKGROUP_SIZE / TEAM_SIZE;
// A thread for each slot in the columns of a 3D scene. The same threads go on through the slots of a block.
const uint SLOT_THREADS = 12u;
// The team's leader meets the boundaries and moves the particle. It is the last thread, so that it does not run in step
// with the others.
const uint LEADER = TEAM_SIZE - 1u;

// What the threads of a team have added up.
struct TeamSums {
    ExactSum force;
    ExactSum torque;
    int terms;
    // Floats that are not negative have the order of their bits.
    uint deepest;
    int violent_terms;
    uint contacts;
};

shared TeamSums team_sums[TEAMS];

// Adjacent threads have the same role in adjacent teams, so they read adjacent records.
uint team = gl_LocalInvocationID.x % TEAMS;
uint role = gl_LocalInvocationID.x / TEAMS;

// The history of this thread's slot in the columns. Its address depends on the other slots, so it is saved after them.
History waiting_history;

void on_neighbour_contact(NeighbourContact found) {
    if (found.slot < COLUMN_SLOTS) {
        contacts_now = 1u << found.slot;
        waiting_history = found.history;
    } else {
        save_history(found.slot, found.history);
    }
}

void touch_own_slots(uint count) {
    block = block_for(i, count);
    [[dont_unroll]] for (uint slot = role; slot < count; slot += SLOT_THREADS) {
        uint neighbour = neighbour_in(slot);
        Particle other = load_particle(neighbour);
        History history = load_history(slot);
        bool touches = is_touching(head_of(particle), head_of(other));
        if (HAS_BONDS && touches) touches = without_bonded(1u, slot) != 0u;
        if (touches) touch_neighbour(slot, neighbour, other, history);
        GO_ON_IF(slot + SLOT_THREADS < count);
    }
}

void hand_in() {
    [[unroll]] for (uint axis = 0u; axis < 3u; axis++) {
        atomicAdd(team_sums[team].force.whole[axis], forces.force.whole[axis]);
        atomicAdd(team_sums[team].force.fine[axis], forces.force.fine[axis]);
        atomicAdd(team_sums[team].torque.whole[axis], forces.torque.whole[axis]);
        atomicAdd(team_sums[team].torque.fine[axis], forces.torque.fine[axis]);
    }
    atomicAdd(team_sums[team].terms, forces.terms);
    atomicMax(team_sums[team].deepest, floatBitsToUint(forces.deepest));
    atomicAdd(team_sums[team].violent_terms, forces.violent_terms);
    atomicOr(team_sums[team].contacts, contacts_now);
}

Resultant team_resultant() {
    TeamSums sums = team_sums[team];
    float deepest = uintBitsToFloat(sums.deepest);
    return resultant_of(Forces(0.0, 0.0, sums.force, sums.torque, sums.terms, deepest, sums.violent_terms));
}

void main() {
    // Every thread must reach the barriers, so one without a particle reads a spare record and does nothing with it.
    uint index = thread_index() / WORKGROUP_SIZE * TEAMS + team;
    bool works = index < particle_count && !is_after_halt();
    i = min(index, params.capacity - 1u);
    particle = load_particle(i);
    Anchor anchor = load_anchor(i);
    contacts_before = last_contacts(anchor);
    float inverse_radius = reciprocal(particle.radius);
    forces = no_forces(particle, inverse_radius);
    if (role == LEADER) team_sums[team] = TeamSums(EMPTY_SUM, EMPTY_SUM, 0, 0u, 0, 0u);
    barrier();

    if (works && role < SLOT_THREADS && can_move(particle)) touch_own_slots(neighbour_count(anchor));
    if (forces.terms > 0) hand_in();
    bool leads = works && role == LEADER;
    Resultant of_boundaries = Resultant(vec3(0.0), vec3(0.0), 0.0, false, vec2(0.0));
    if (leads && meets_boundaries(anchor)) of_boundaries = boundary_resultant();
    // Every history has been read before any is overwritten.
    groupMemoryBarrier();
    barrier();

    bool has_waiting_history = contacts_now != 0u;
    contacts_now = team_sums[team].contacts;
    if (has_waiting_history) save_history(role, waiting_history);
    if (!leads) return;
    save_contacts(anchor);
    Resultant resultant = team_resultant();
    if (meets_boundaries(anchor)) resultant = sum_of(resultant, of_boundaries);
    move_particle(anchor, resultant, inverse_radius);
}
