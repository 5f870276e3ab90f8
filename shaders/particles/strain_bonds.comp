// Works out each bond once, for both of its grains, and breaks it if it is overloaded. A census breaks none.
//
// A bond is an Euler-Bernoulli beam that is clamped in both centres. Let e be the direction between those, s and t the
// beam's tangents at its two ends, and w the scalar part of the quaternion that turns one end into the other. With the
// bending stiffness B = E I / L and the torsional stiffness T = G J / L, its energy is that of its stretch, plus
//
//     6 B (1 - e·s) + 6 B (1 - e·t) - (2 B + T) (1 - s·t) + 2 T (1 - w²).
//
// For small angles that is the beam's own. The forces are its exact slopes, so they keep the energy and both momenta
// however far the two grains turn together.
#version 450

#include "particles/bonds.glsl"
#include "particles/clumps.glsl"

// Positions wrap at half a tile, which is 2^31 counts. No bond is made longer than a third of a tile.
const int LONGEST_COUNTS = 0x78000000;

// The beam's x, which has the same direction whatever the length of the quaternion.
vec3 tangent_of(vec4 q) {
    float x = (q.w * q.w + q.x * q.x) - (q.y * q.y + q.z * q.z);
    return in_plane(vec3(x, 2.0 * (q.x * q.y + q.w * q.z), 2.0 * (q.x * q.z - q.w * q.y)));
}

vec3 across(vec3 turning, vec3 direction) { return PLANAR ? turning : turning - direction * dot3(turning, direction); }

// What a beam puts on its grains. The second grain gets the opposite force.
struct BeamLoads {
    vec3 force;
    vec3 first_torque;
    vec3 second_torque;
};

// How far a beam is from its shape at rest, or how fast that changes. All but the stretch are angles.
struct Strains {
    float stretch;
    // From the line between the centres to the tangent at each end, and from the first tangent to the second.
    vec3 first_bend;
    vec3 second_bend;
    vec3 kink;
    // From the first end to the second, with the twist.
    vec3 turn;
};

BeamLoads loads_of(Strains strains, vec4 springs, vec3 direction, float inverse_length) {
    float bending = springs.z;
    float twisting = springs.w;
    vec3 first = strains.first_bend * (6.0 * bending);
    vec3 second = strains.second_bend * (6.0 * bending);
    vec3 between = strains.turn * twisting - strains.kink * (2.0 * bending + twisting);
    vec3 force = direction * (springs.y * strains.stretch) - spin_cross(first + second, direction) * inverse_length;
    return BeamLoads(force, about_axis(between - first), about_axis(-between - second));
}

// The greatest tensile and shear stress, times the area. A round section has I = A r² / 4, and J = 2 I.
vec2 stresses_of(BeamLoads loads, vec3 direction, float inverse_radius) {
    float tension = dot3(loads.force, direction);
    float shear = length3(flush(loads.force - direction * tension));
    float first_moment = length3(flush(across(loads.first_torque, direction)));
    float second_moment = length3(flush(across(loads.second_torque, direction)));
    float twist = abs(dot3(loads.first_torque, direction));
    return vec2(tension, shear) + vec2(4.0 * max(first_moment, second_moment), 2.0 * twist) * inverse_radius;
}

void end_bond(uint bond, uvec4 ends, uint fate) {
    write_bonds(bond_address(BOND_ENDS, bond), uvec4(ends.xy, fate, pushed.clock));
    save_bond(BOND_FORCE, bond, vec4(0.0));
    save_bond(BOND_FIRST_TORQUE, bond, vec4(0.0));
    save_bond(BOND_SECOND_TORQUE, bond, vec4(0.0));
    atomicAdd(control.bond_changes, 1u);
}

void main() {
    uint bond = thread_index();
    if (bond >= params.bond_count || has_halted()) return;
    uvec4 ends = read_bonds(bond_address(BOND_ENDS, bond));
    if (ends.z != FATE_INTACT) return;
    uvec2 indices = uvec2(load_site(ends.x).index, load_site(ends.y).index);
    if (any(equal(indices, uvec2(END_OF_LIST)))) {
        end_bond(bond, ends, FATE_GONE);
        return;
    }
    Particle first = grain_of(indices.x, load_particle(indices.x));
    Particle second = grain_of(indices.y, load_particle(indices.y));
    vec4 first_frame = compose(rotation_of(load_attitude(indices.x)), load_bond(BOND_FIRST_FRAME, bond));
    vec4 second_frame = compose(rotation_of(load_attitude(indices.y)), load_bond(BOND_SECOND_FRAME, bond));
    vec4 springs = load_bond(BOND_SPRINGS, bond);
    vec4 limits = load_bond(BOND_LIMITS, bond);

    vec3 chord = offset_between(second.position, first.position);
    float squared = max(vector_dot(chord, chord), TINY_SQUARE);
    float inverse_length = inverse_root(squared);
    vec3 direction = chord * inverse_length;
    vec3 first_tangent = tangent_of(first_frame);
    vec3 second_tangent = tangent_of(second_frame);
    vec4 relative = compose(second_frame, vec4(-first_frame.xyz, first_frame.w));
    Strains strains = Strains(squared * inverse_length - springs.x, flush(vector_cross(direction, first_tangent)),
                              flush(vector_cross(direction, second_tangent)),
                              flush(vector_cross(first_tangent, second_tangent)), flush(relative.xyz * (2.0 * relative.w)));
    BeamLoads elastic = loads_of(strains, springs, direction, inverse_length);
    vec2 stresses = stresses_of(elastic, direction, limits.y);
    if (!has_flag(CENSUS) && any(greaterThan(stresses, limits.zw))) {
        end_bond(bond, ends, FATE_BROKEN);
        return;
    }
    if (any(greaterThan(abs(ivec3(second.position - first.position)), ivec3(LONGEST_COUNTS)))) {
        atomicMin(control.blown_up_id, ends.x);
        halt(BOND_TOO_LONG, pushed.clock);
    }

    // The dashpots act on the rates of the same strains, so they leave a pair alone that moves as one body.
    float time = limits.x;
    vec3 parting = second.velocity - first.velocity;
    vec3 swing = vector_cross(direction, parting) * inverse_length;
    vec3 spin = second.spin - first.spin;
    Strains creep = Strains(vector_dot(parting, direction) * time, flush((across(first.spin, direction) - swing) * time),
                            flush((across(second.spin, direction) - swing) * time), flush(across(spin, direction) * time),
                            flush(spin * time));
    BeamLoads viscous = loads_of(creep, springs, direction, inverse_length);
    save_bond(BOND_FORCE, bond, vec4(flush(elastic.force + viscous.force), springs.y * strains.stretch));
    save_bond(BOND_FIRST_TORQUE, bond, vec4(elastic.first_torque + viscous.first_torque, stresses.x));
    save_bond(BOND_SECOND_TORQUE, bond, vec4(elastic.second_torque + viscous.second_torque, stresses.y));
    if (has_flag(CENSUS | MEASURE_GRIDS)) save_bond(BOND_CHORD, bond, vec4(chord, 0.0));
}
