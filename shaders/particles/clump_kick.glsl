// The velocity half of a clump's substep, once the contacts of each of its spheres have been summed.
#ifndef CLUMP_KICK_GLSL
#define CLUMP_KICK_GLSL

#include "particles/clumps.glsl"
#include "particles/kick.glsl"

// What a clump's contacts add up to, in the units of the forces on a sphere of its mass and radius.
struct ClumpSums {
    vec3 force;
    vec3 torque;
    // The sum of the sizes of the forces on the spheres, and the counts of all the contacts and of those with boundaries.
    float sizes;
    vec2 counts;
    // A census has these two in place of the counts.
    float load;
    float deepest;
};

// The spheres always come in the same order, so a float sum is repeatable.
ClumpSums sum_spheres(uint leader, vec4 rotation) {
    ClumpSums sums = ClumpSums(vec3(0.0), vec3(0.0), 0.0, vec2(0.0), 0.0, 0.0);
    uint at = leader;
    while (at != END_OF_LIST) {
        ClumpPart part = load_clump_part(at);
        vec4 shape = sphere_in(part.row);
        SphereForce pushed_by = load_sphere_force(at);
        SphereTorque turned_by = load_sphere_torque(at);
        // A sphere's unit of force goes with its radius, and that of torque with the square.
        vec3 force = pushed_by.force * shape.w;
        sums.force += force;
        sums.torque += vector_cross(rotate(rotation, shape.xyz), force) + turned_by.torque * (shape.w * shape.w);
        sums.sizes += root(vector_dot(force, force));
        sums.counts += vec2(pushed_by.tally, turned_by.tally);
        sums.load += pushed_by.tally * shape.w;
        sums.deepest = max(sums.deepest, turned_by.tally);
        at = part.next;
        GO_ON_IF(at != END_OF_LIST);
    }
    return sums;
}

// Gives the grain its new velocity, and returns its new angular momentum.
vec3 kick_clump(uint leader, inout Particle grain, ClumpSums sums) {
    grain.spin = load_clump_turning(leader).momentum;
    kick(leader, grain, sums.force, sums.torque, reciprocal(grain.radius));
    return grain.spin;
}

#endif
