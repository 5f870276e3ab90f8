// The contacts of each near particle with walls, terrain and objects in one substep, and their loads on the objects.
//
// It serves a census too, which counts the contacts and changes nothing. This is by far the largest shader, and a
// second copy for the census would double the time that a cold start takes.
#version 450

#define SMALL_WORKGROUPS
#include "particles/measure_contacts.glsl"
#ifdef SOFTWARE
#include "particles/deferral.glsl"
#endif

// Adds a force and a torque, in the units of the tallies, to six sums.
#define ADD_WRENCH(sums, force, torque) \
    [[dont_unroll]] for (uint axis = 0u; axis < 6u; axis++) { \
        vec3 three = axis < 3u ? force : torque; \
        float amount = axis % 3u == 0u ? three.x : axis % 3u == 1u ? three.y : three.z; \
        ADD_WIDE(sums[axis], amount) \
    }

// The solid feels the opposite of what the particle does.
void add_load(uint k, vec3 lever, Response response) {
    float scale = -pushed.kick * params.force_scale;
    vec3 force = response.force * scale;
    vec3 torque = (vector_cross(lever, response.force) + response.rolling_torque) * (scale * params.inverse_lever);
    ADD_WRENCH(tallies[k].load, force, torque)
}

// The restitution counts on the dashpot's pull at the end of an impact, which would just lift a light body off what it
// rests on. So the supports hold the body against that pull as they do against a push.
void add_hold(uint k, float pull) {
    float scale = -pull * pushed.kick * params.force_scale;
    vec3 force = reaction_force * scale;
    vec3 torque = reaction_torque * (scale * params.inverse_lever);
    ADD_WRENCH(tallies[k].hold, force, torque)
}

BoundaryCounts counts = BoundaryCounts(0u, 0u, 0u);

// Each object counts once, however many contacts there are with it.
uint count_objects() {
    uint count = 0u;
    uint left = touch_slots;
    while (left != 0u) {
        uint slot = take_slot(left);
        uint source = source_of(kept_in(slot).owner);
        bool is_last = source >= FIRST_SOLID_SOURCE && share_of(slot) > 0.0;
        uint later = left;
        while (later != 0u) {
            uint other = take_slot(later);
            is_last = is_last && !(source_of(kept_in(other).owner) == source && share_of(other) > 0.0);
            GO_ON_IF(later != 0u);
        }
        count += uint(is_last);
        GO_ON_IF(left != 0u);
    }
    return count;
}

void on_boundary_contact(BoundaryContact found) {
    add_to_load(forces, found.response);
    if (found.source < TERRAIN_SOURCE) counts.walls++;
    if (found.source == TERRAIN_SOURCE) counts.terrain = 1u;
    if (takes_snapshot()) add_to_virial(found);
    if (has_flag(CENSUS)) return;
    measure_contact(found);

    bool is_solid = HAS_SOLIDS && found.source >= FIRST_SOLID_SOURCE;
    bool is_dynamic = inverse_mass_of(found.solid) >= 0.0;
    bool measures_loads = has_flag(MEASURE_LOADS);
    if (is_solid && (is_dynamic || measures_loads)) {
        add_load(found.source - FIRST_SOLID_SOURCE, found.lever, found.response);
    }
    bool is_held = HAS_LIGHT_BODIES && (reaction_force != vec3(0.0) || HAS_JOINTS && reaction_torque != vec3(0.0));
    if (is_held && found.response.pull > 0.0) add_hold(found.source - FIRST_SOLID_SOURCE, found.response.pull);
}

// Sets `i`, and returns whether this thread has a particle.
bool take_particle() {
#ifdef SOFTWARE
    if (TRIES_LONE_TOUCHES && !has_flag(CENSUS)) {
        if (thread_index() >= deferred_count() || has_halted()) return false;
        i = read_deferred_list(thread_index());
        return true;
    }
#endif
    if (thread_index() >= near_particle_count()) return false;
    i = read_near_list(thread_index());
    return true;
}

void main() {
    if (!take_particle()) return;
    particle = load_particle(i);
    if (is_removed(particle.radius)) return;
    meet_near_boundaries();
    if (takes_snapshot() && forces.terms > 0) hand_in_virial();
    float tally = has_flag(CENSUS) ? total_load(forces) : float(forces.terms);
    save_boundary_sums(tally, is_violent(forces) && !has_flag(CENSUS));
    if (has_flag(CENSUS)) {
        if (HAS_SOLIDS) counts.objects = count_objects();
        save_boundary_counts(i, counts);
    } else {
        save_memories(i);
    }
}
