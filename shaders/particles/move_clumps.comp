// The end of a substep for each clump: its motion as a rigid body, and the new places of its spheres.
#version 450

#include "particles/clump_kick.glsl"
#include "particles/watch.glsl"

// The turn of a free body through a substep, in its own frame, whose y has the middle moment of inertia.
//
// Its energy is L² / 2 Iy + (1/Ix - 1/Iy) Lx² / 2 + (1/Iz - 1/Iy) Lz² / 2, and under each part alone it turns steadily.
// Those turns in a symmetric order keep the energy, and are exact if two moments are equal (McLachlan, 1993).
vec4 free_turn(vec3 momentum, vec3 inverse_inertia) {
    if (PLANAR) return turn_by(momentum * (inverse_inertia.z * params.dt));
    vec3 excess = (inverse_inertia - inverse_inertia.y) * params.dt;
    vec4 first = turn_by(vec3(0.5 * excess.x * momentum.x, 0.0, 0.0));
    vec3 after_first = unrotate(first, momentum);
    vec4 second = turn_by(vec3(0.0, 0.0, excess.z * after_first.z));
    vec4 third = turn_by(vec3(0.5 * excess.x * unrotate(second, after_first).x, 0.0, 0.0));
    return compose(compose(turn_by(momentum * (inverse_inertia.y * params.dt)), first), compose(second, third));
}

void main() {
    if (thread_index() >= control.clump_count || is_after_halt()) return;
    uint leader = read_clump_list(thread_index());
    Particle first_sphere = load_particle(leader);
    if (!can_move(first_sphere)) return;
    Particle grain = grain_of(leader, first_sphere);
    Attitude attitude = load_attitude(leader);
    vec4 rotation = rotation_of(attitude);
    vec3 inverse_inertia = inverse_inertia_in(load_clump_part(leader).row);

    ClumpSums sums = sum_spheres(leader, rotation);
    vec3 momentum = kick_clump(leader, grain, sums);
    grain.position += drift(grain.velocity);
    attitude = turned(attitude, free_turn(unrotate(rotation, momentum), inverse_inertia));
    rotation = rotation_of(attitude);
    grain.spin = spin_of_clump(rotation, inverse_inertia, momentum);
    grain.sharers = max(root(vector_dot(sums.force, sums.force) * reciprocal(max(sums.largest, TINY))), 1.0);
    save_clump_head(leader, ClumpHead(grain.position, grain.radius));
    save_clump_motion(leader, ClumpMotion(grain.velocity));
    save_clump_turning(leader, ClumpTurning(momentum));
    save_attitude(leader, attitude);

    uint at = leader;
    while (at != END_OF_LIST) {
        ClumpPart part = load_clump_part(at);
        Particle sphere = sphere_of(grain, rotation, part.row);
        save_next_particle(at, sphere);
        watch(at, sphere, load_anchor(at).position, 0.0, false);
        at = part.next;
        GO_ON_IF(at != END_OF_LIST);
    }
}
