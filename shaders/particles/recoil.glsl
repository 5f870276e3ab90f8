// How far a light body gives way to a particle, which sets the damping of their contact.
//
// The damping that gives a restitution goes with the pair's effective mass. A tray that lies on the floor is a wall to
// a rock that falls on it, and only a tray to one that hits its edge. So the push is tried out on the body.
#ifndef RECOIL_GLSL
#define RECOIL_GLSL

#include "particles/solids.glsl"
#include "particles/supports.glsl"

// A support counts as closed if its gap is less than this share of the particle's overlap.
const float CLOSED_GAP_SHARE = 0.1;
// A particle that outweighs the body magnifies what these passes over the supports leave undone.
const uint TRIAL_PASSES = 12u;

TABLE(MOBILITIES_BINDING, vec4, mobilities)

// What the immovable supports put on the body for each newton of the last push that was tried. The torque is about the body's
// centre during the trial, and about the solid's origin afterwards.
vec3 reaction_force;
vec3 reaction_torque;

// An impulse on a body, with its moment about the body's centre.
struct Wrench {
    vec3 force;
    vec3 torque;
};

const Wrench NO_WRENCH = Wrench(vec3(0.0), vec3(0.0));

Wrench sum_of(Wrench a, Wrench b) { return Wrench(flush(a.force + b.force), flush(a.torque + b.torque)); }

// An impulse of 1 gives a mass m the energy 1 / 2m, so this is the inverse mass that a wrench meets in a free body.
float doubled_energy(Inertia inertia, Wrench wrench) {
    return dot3(inertia.inverse_mass * wrench.force, wrench.force) + dot3(spin_from(inertia, wrench.torque), wrench.torque);
}

// What the joint at `at` puts on a body that has been given `other` by all else. The joint's far end is taken to be free,
// and takes twice `far_energy`. The rows are independent, so one pass through them is exact. `by_stop` is the part that
// comes from a limit which cannot give way and cannot pull, and so is like a support.
Wrench try_joint(uint at, Inertia inertia, Wrench other, float closed_gap, out float far_energy, out Wrench by_stop) {
    vec3 velocity = inertia.inverse_mass * other.force;
    vec3 spin = spin_from(inertia, other.torque);
    vec4 limits = RECORD_1(mobilities, at);
    vec2 room = limits.xy;
    Wrench held = NO_WRENCH;
    Wrench last = NO_WRENCH;
    float energy = 0.0;
    [[dont_unroll]] for (uint record = 1u; record < RECORDS_PER_JOINT; record += 2u) {
        vec4 force = RECORD_1(mobilities, at + record);
        vec4 torque = RECORD_1(mobilities, at + record + 1u);
        float amount = -(dot3(force.xyz, velocity) + dot3(torque.xyz, spin)) * torque.w;
        // The last row lies along the joint's freedom, so it holds only at the limit that the push goes towards.
        bool is_free = record + 2u == RECORDS_PER_JOINT && (amount > 0.0 ? room.x : room.y) > closed_gap;
        if (is_free || abs(amount) < TINY) amount = 0.0;
        last = Wrench(flush(force.xyz * amount), flush(torque.xyz * amount));
        held = sum_of(held, last);
        energy += amount * (amount * force.w);
    }
    by_stop = NO_WRENCH;
    if (limits.z != 0.0 && max(room.x, room.y) > closed_gap) by_stop = last;
    far_energy = max(energy - doubled_energy(inertia, held), 0.0);
    return held;
}

// The inverse mass of a light body along a contact's normal. `lever` leads from the body's centre to the contact.
float try_push(uint row, vec3 lever, Contact contact) {
    vec4 inverse_mass = RECORD_1(mobilities, row + MOBILITY_INERTIA);
    Inertia inertia = Inertia(inverse_mass.xyz,
                              RECORD_1(mobilities, row + MOBILITY_INERTIA + 1u).xyz,
                              RECORD_1(mobilities, row + MOBILITY_INERTIA + 2u).xyz,
                              RECORD_1(mobilities, row + MOBILITY_INERTIA + 3u).xyz,
                              max(inverse_mass.x, max(inverse_mass.y, inverse_mass.z)));
    uint support_count = uint(inverse_mass.w);
    uint joint_count = HAS_JOINTS ? uint(RECORD_1(mobilities, row + MOBILITY_INERTIA + 1u).w) : 0u;
    float closed_gap = CLOSED_GAP_SHARE * contact.overlap;
    // The particle's push, and all that the joints add to it.
    Wrench push = Wrench(-contact.normal, cross3(contact.normal, lever));
    Wrench by_joints[MAX_TRIED_JOINTS];
    Wrench by_stops[MAX_TRIED_JOINTS];
    float far_energies[MAX_TRIED_JOINTS];
    [[dont_unroll]] for (uint k = 0u; k < joint_count; k++) by_joints[k] = NO_WRENCH;
    vec3 held[MAX_TRIED_SUPPORTS];
    [[dont_unroll]] for (uint k = 0u; k < support_count; k++) held[k] = vec3(0.0);

    // All the supports that give way are taken to stand on one mass, which takes this impulse from the body.
    vec3 passed_on = vec3(0.0);
    vec3 passed_torque = vec3(0.0);
    [[dont_unroll]] for (uint pass = 0u; pass < TRIAL_PASSES; pass++) {
        [[dont_unroll]] for (uint k = 0u; k < joint_count; k++) {
            push = Wrench(push.force - by_joints[k].force, push.torque - by_joints[k].torque);
            Wrench other = sum_of(push, Wrench(reaction_force - passed_on, reaction_torque - passed_torque));
            uint at = row + MOBILITY_JOINTS + RECORDS_PER_JOINT * k;
            by_joints[k] = try_joint(at, inertia, other, closed_gap, far_energies[k], by_stops[k]);
            push = sum_of(push, by_joints[k]);
        }
        [[dont_unroll]] for (uint k = 0u; k < support_count; k++) {
            uint at = row + MOBILITY_SUPPORTS + RECORDS_PER_SUPPORT * k;
            vec4 place = RECORD_1(mobilities, at);
            if (place.w > closed_gap) continue;
            vec4 surface = RECORD_1(mobilities, at + 1u);
            float backing = RECORD_1(mobilities, at + 2u).x;
            Carrier carrier = Carrier(Inertia(vec3(backing), vec3(0.0), vec3(0.0), vec3(0.0), backing), vec3(0.0));
            vec3 spin = spin_from(inertia, push.torque + reaction_torque - passed_torque);
            vec3 velocity = inertia.inverse_mass * (reaction_force - passed_on + push.force);
            velocity += cross3(spin, place.xyz) - passed_on * backing;
            Foot foot = Foot(place.xyz, surface.xyz, surface.w, velocity, 0.0, 0.0);
            vec3 impulse = support_impulse(inertia, foot, carrier, held[k]);
            vec3 change = impulse - held[k];
            held[k] = impulse;
            if (backing > 0.0) {
                passed_on -= change;
                passed_torque -= cross3(place.xyz, change);
            } else {
                reaction_force += change;
                reaction_torque += cross3(place.xyz, change);
            }
        }
        if (reaction_force == vec3(0.0) && passed_on == vec3(0.0) && joint_count < 2u) break;
    }
    // The mass is found from the energy, which converges as the square of a speed does.
    Wrench left = Wrench(flush(reaction_force - passed_on + push.force), flush(push.torque + reaction_torque - passed_torque));
    float inverse_mass_along = doubled_energy(inertia, left);
    [[dont_unroll]] for (uint k = 0u; k < joint_count; k++) {
        inverse_mass_along += far_energies[k];
        reaction_force += by_stops[k].force;
        reaction_torque += by_stops[k].torque;
    }
    [[dont_unroll]] for (uint k = 0u; k < support_count; k++) {
        float backing = RECORD_1(mobilities, row + MOBILITY_SUPPORTS + RECORDS_PER_SUPPORT * k + 2u).x;
        inverse_mass_along -= backing * dot3(held[k], flush(passed_on));
    }
    return max(inverse_mass_along, 0.0);
}

// The velocity at which a source's surface moves along it, where it has this normal.
vec3 surface_velocity_of(uint source, vec3 normal) {
    if (source < FIRST_SOLID_SOURCE) return vec3(0.0);
    uint row = MOBILITY_RECORDS * (source - FIRST_SOLID_SOURCE);
    vec3 velocity = in_plane(RECORD_1(mobilities, row + MOBILITY_FIRST_SOLID).yzw);
    return flush(velocity - normal * dot3(velocity, normal));
}

// The inverse mass of a source along the normal of a particle's contact. `lever` leads there from its solid's origin.
float recoil_of(uint source, Solid solid, vec3 lever, Contact contact, Particle particle) {
    reaction_force = reaction_torque = vec3(0.0);
    float free_inverse_mass = max(inverse_mass_of(solid), 0.0);
    if (!HAS_LIGHT_BODIES || source < FIRST_SOLID_SOURCE) return free_inverse_mass;
    uint row = MOBILITY_RECORDS * (source - FIRST_SOLID_SOURCE);
    vec4 center = RECORD_1(mobilities, row + MOBILITY_CENTER);
    if (center.w * float(LIGHT_BODY_PARTICLES) <= particle.inverse_mass) return free_inverse_mass;
    uint first_solid = uint(RECORD_1(mobilities, row + MOBILITY_FIRST_SOLID).x);
    float inverse_mass = try_push(MOBILITY_RECORDS * first_solid, lever - center.xyz, contact);
    reaction_torque += cross3(center.xyz, reaction_force);
    return inverse_mass;
}

#endif
