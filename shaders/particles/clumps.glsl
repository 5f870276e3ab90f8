// Clumps: rigid grains that are made of several spheres.
//
// Each sphere is a particle, with neighbours and contacts of its own, but with its grain's id and inverse mass. The
// spheres of a clump form a linked list. The first of them is the leader, and stands for the grain wherever grains are
// counted. A particle that is in no clump is its own leader.
//
// A row of the shapes describes one sphere, in the clump's principal frame and in radii of the grain. It has four records:
// - its centre, and its radius;
// - the first lever of felt_mass.glsl, and the clump's area in 2D over that of a disc;
// - the second lever, and the most contacts that can share the clump's mass;
// - the clump's inverse moments of inertia over that of a sphere, and 1 if another sphere follows.
#ifndef CLUMPS_GLSL
#define CLUMPS_GLSL

#include "particles/attitude.glsl"
#include "particles/felt_mass.glsl"

TABLE(CLUMP_SHAPES_BINDING, vec4, clump_shapes)
WORD_BUFFER(CLUMP_LIST_BINDING, clump_list)

vec4 sphere_in(uint row) { return RECORD_1(clump_shapes, RECORDS_PER_SPHERE * row); }
vec3 inverse_inertia_in(uint row) { return RECORD_1(clump_shapes, RECORDS_PER_SPHERE * row + 3u).xyz; }
float most_contacts_in(uint row) { return RECORD_1(clump_shapes, RECORDS_PER_SPHERE * row + 2u).w; }
bool is_last_row(uint row) { return RECORD_1(clump_shapes, RECORDS_PER_SPHERE * row + 3u).w == 0.0; }

bool is_in_clump(uint i) { return HAS_CLUMPS && load_clump_part(i).row != NO_SHAPE; }

uint leader_of(uint i) {
    if (!HAS_CLUMPS) return i;
    ClumpPart part = load_clump_part(i);
    return part.row == NO_SHAPE ? i : part.leader;
}

bool is_leader(uint i) { return leader_of(i) == i; }

// The next sphere of the same grain, or END_OF_LIST.
uint sphere_after(uint i) {
    if (!HAS_CLUMPS) return END_OF_LIST;
    ClumpPart part = load_clump_part(i);
    return part.row == NO_SHAPE ? END_OF_LIST : part.next;
}

// The centre and the radius of the grain that a leader with this head stands for.
Head grain_head(uint leader, Head head) {
    if (!is_in_clump(leader)) return head;
    ClumpHead whole = load_clump_head(leader);
    return Head(whole.position, whole.radius);
}

// The grain that a leader stands for, with its motion. All the spheres of a clump have its spin.
Particle grain_of(uint leader, Particle particle) {
    if (!is_in_clump(leader)) return particle;
    ClumpHead whole = load_clump_head(leader);
    particle.position = whole.position;
    particle.radius = whole.radius;
    particle.velocity = load_clump_motion(leader).velocity;
    return particle;
}

// The volume of the grain that particle `i` belongs to, or its area in 2D, if it has this radius.
float volume_of(uint i, float radius) {
    const float PI = 3.14159265;
    float volume = (PLANAR ? PI : 1.3333334 * PI * radius) * radius * radius;
    if (PLANAR && is_in_clump(i)) volume *= RECORD_1(clump_shapes, RECORDS_PER_SPHERE * load_clump_part(i).row + 1u).w;
    return volume;
}

// A spin that gives a sphere of the grain's mass and radius the energy that this one gives the grain.
vec3 spin_of_same_energy(uint leader, vec3 spin) {
    if (!is_in_clump(leader)) return spin;
    vec3 inverse = inverse_inertia_in(load_clump_part(leader).row);
    vec3 weights = vec3(inverse_root(inverse.x), inverse_root(inverse.y), inverse_root(inverse.z));
    return flush(unrotate(rotation_of(load_attitude(leader)), spin) * weights);
}

vec3 spin_of_clump(vec4 rotation, vec3 inverse_inertia, vec3 momentum) {
    if (PLANAR) return momentum * inverse_inertia.z;
    return flush(rotate(rotation, unrotate(rotation, momentum) * inverse_inertia));
}

// The particle for one row of a clump's shape.
Particle sphere_of(Particle grain, vec4 rotation, uint row) {
    vec4 shape = sphere_in(row);
    vec3 offset = in_plane(rotate(rotation, shape.xyz)) * grain.radius;
    Particle sphere = grain;
    sphere.position += uvec3(nearest_counts(offset * (params.counts_per_velocity * params.inverse_dt)));
    sphere.radius = grain.radius * shape.w;
    sphere.velocity = flush(grain.velocity + spin_cross(grain.spin, offset));
    vec3 first = rotate(rotation, RECORD_1(clump_shapes, RECORDS_PER_SPHERE * row + 1u).xyz);
    vec3 second = PLANAR ? vec3(0.0) : rotate(rotation, RECORD_1(clump_shapes, RECORDS_PER_SPHERE * row + 2u).xyz);
    sphere.levers = packed_levers(first, second);
    return sphere;
}

#endif
