// The end of a particle's substep: its contacts with boundaries, and leapfrog integration.
#ifndef MOTION_GLSL
#define MOTION_GLSL

#include "particles/boundary_contacts.glsl"
#include "particles/kick.glsl"
#include "particles/watch.glsl"

// What some of a particle's contacts add up to.
struct Resultant {
    vec3 force;
    vec3 torque;
    float deepest;
    bool violent;
    // How many they are, and how many of them are with boundaries.
    vec2 counts;
};

Resultant resultant_of(Forces sums) {
    return Resultant(total_force(sums), total_torque(sums), sums.deepest, is_violent(sums), vec2(sums.terms, 0.0));
}

Resultant sum_of(Resultant a, Resultant b) {
    return Resultant(a.force + b.force, a.torque + b.torque, max(a.deepest, b.deepest), a.violent || b.violent,
                     a.counts + b.counts);
}

// A wall takes no load.
void on_boundary_contact(BoundaryContact found) {}

bool meets_boundaries(Anchor anchor) { return HAS_BOUNDARIES && can_move(particle) && is_near_boundary(anchor); }

// It overwrites `forces`.
Resultant boundary_resultant() {
    if (FUSES_WALLS) {
        meet_near_walls();
        save_memories(i);
        Resultant of_walls = resultant_of(forces);
        of_walls.counts = of_walls.counts.xx;
        return of_walls;
    }
    BoundaryForce force = load_boundary_force(i);
    BoundaryTorque torque = load_boundary_torque(i);
    return Resultant(force.force, torque.torque, torque.deepest, torque.deepest < 0.0, vec2(force.tally));
}

void move_particle(Anchor anchor, Resultant resultant, float inverse_radius) {
    bool moves = can_move(particle);
    if (HAS_CLUMPS && moves && particle.sharers != 0u) {
        // The sphere waits for the others of its clump, and move_clumps.comp then moves them all.
        save_sphere_force(i, SphereForce(resultant.force, resultant.counts.x));
        save_sphere_torque(i, SphereTorque(resultant.torque, resultant.counts.y));
        moves = false;
    } else {
        if (moves) kick(i, particle, resultant.force, resultant.torque, inverse_radius);
        if (HAS_BONDS && moves) turn_sphere(i, particle.spin);
        // A fixed or removed particle has no velocity, so it stays where it is.
        particle.position += drift(particle.velocity);
        save_next_particle(i, particle);
    }
    watch(i, particle, moves ? anchor.position : particle.position, resultant.deepest, resultant.violent);
}

#endif
