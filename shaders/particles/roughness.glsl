// Rough ground, whose surface is tilted by a seeded angle at each place. `src/terrain/bumps.rs` has the same field.
//
// A spring that pushed along a tilted normal would drive a resting particle on for ever. So the contact stays as it is,
// and the particle's motion is turned instead: against the tilt as it lands, and back again as it leaves. That is the
// bounce off a tilted plane, and a turn changes no energy. In between, the tilt lets the particle's weight steer it and
// slow it down, but never speed it up, and a fast particle takes off from the bumps.
#ifndef ROUGHNESS_GLSL
#define ROUGHNESS_GLSL

#include "particles/boundary_search.glsl"
#include "particles/ground_types.glsl"

// A component of a lattice point's vector has 1,024 steps. They spread over a width of √12, for a variance of 1.
const float MIDDLE_STEP = 511.5;
const float LATTICE_STEP = 0.0033829117;
// A particle that feels less than this share of the tilt is left alone.
const float MIN_FELT = 1e-6;
// A particle takes off under this many times its weight, which is too little to matter in an impact.
const float LIFT = 2.0;
// A solid sphere's inertia, over m r².
const float SPHERE_INERTIA = 0.4;

// The roughness of one material.
struct BumpScale {
    // The tangent of half its angle.
    float half_tangent;
    float per_metre;
    // The curvature of a crest, for each unit of the slope before it.
    float curvature;
};

BumpScale bump_scale_at(vec2 spot) {
    vec4 record = RECORD_1(heights, ground.first_roughness + ground_material_at(spot));
    return BumpScale(record.x, record.y, record.z);
}

vec3 lattice_vector(ivec2 point) {
    uint bits = uint(point.x) * 0x9e3779b1u + uint(point.y) * 0x85ebca77u + ground.roughness_seed;
    bits = (bits ^ (bits >> 16)) * 0x7feb352du;
    bits = (bits ^ (bits >> 15)) * 0x846ca68bu;
    bits ^= bits >> 16;
    return (vec3(ivec3(uvec3(bits, bits >> 10, bits >> 20) & 1023u)) - MIDDLE_STEP) * LATTICE_STEP;
}

vec3 lean_at(vec2 place) {
    vec2 corner = floor(place);
    ivec2 cell = nearest_integer(corner);
    vec2 through = flush(vec3(place - corner, 0.0)).xy;
    vec2 far = flush(vec3(through * through * (3.0 - 2.0 * through), 0.0)).xy;
    vec2 near = 1.0 - far;
    vec3 south = lattice_vector(cell) * near.x + lattice_vector(cell + ivec2(1, 0)) * far.x;
    vec3 north = lattice_vector(cell + ivec2(0, 1)) * near.x + lattice_vector(cell + ivec2(1, 1)) * far.x;
    vec2 variances = near * near + far * far;
    return (south * near.y + north * far.y) * inverse_root(variances.x * variances.y);
}

// The rotation that tilts ground with this normal at a spot.
vec4 tilt_at(vec2 spot, vec3 normal, BumpScale scale) {
    vec3 axis = flush(vector_cross(normal, lean_at(spot * scale.per_metre) * scale.half_tangent));
    return vec4(axis, 1.0) * inverse_root(1.0 + dot3(axis, axis));
}

// The slot of the nearest touch with the terrain, or MAX_TOUCHES if there is none.
uint nearest_ground_slot() {
    uint nearest = MAX_TOUCHES;
    // A particle that has not landed is not stuck, so it has no neck to reach the ground with.
    float distance = ADHESION && !any(were_with(TERRAIN_SOURCE)) ? particle.radius : ball_radius;
    uint left = touch_slots;
    while (left != 0u) {
        uint slot = take_slot(left);
        KeptTouch kept = kept_in(slot);
        if (source_of(kept.owner) == TERRAIN_SOURCE && kept.touch.w < distance) {
            nearest = slot;
            distance = kept.touch.w;
        }
        GO_ON_IF(left != 0u);
    }
    return nearest;
}

// The normal of the last substep's foremost contact with the terrain, to within a few degrees.
vec3 remembered_ground_normal() {
    bvec4 were = were_with(TERRAIN_SOURCE);
    uint key = were.x ? before[0].key : were.y ? before[1].key : were.z ? before[2].key : before[3].key;
    vec3 normal = in_plane(normal_of(key));
    return normal * inverse_root(vector_dot(normal, normal));
}

// The particle's velocity after a substep of rolling or sliding over ground with a tilted normal.
vec3 steered_velocity(vec3 normal, vec3 tilted, BumpScale scale) {
    vec3 along = flush(particle.velocity - normal * vector_dot(particle.velocity, normal));
    float squared = vector_dot(along, along);
    float felt = squared * reciprocal(max(squared + params.creep_acceleration * particle.radius, TINY));
    if (felt < MIN_FELT) return particle.velocity;
    float weight = max(-vector_dot(params.gravity, normal), 0.0);
    vec3 push = (tilted - normal * vector_dot(tilted, normal)) * (weight * felt);

    // A particle that is too fast to follow the crest ahead is lifted off, and leaving then turns it up the tilted
    // plane.
    float climbing_speed = -vector_dot(along, tilted);
    if (climbing_speed * root(squared) * scale.curvature > weight) push += normal * (LIFT * weight);

    vec3 steered = particle.velocity + push * params.dt;
    float old_squared = vector_dot(particle.velocity, particle.velocity);
    float new_squared = vector_dot(steered, steered);
    return new_squared > old_squared ? steered * (root(old_squared) * inverse_root(new_squared)) : steered;
}

// Gives the particle this motion for its contacts, and adds the force and the torque that bring it about.
void change_motion(vec3 velocity, vec3 spin) {
    float units = VIOLENT * params.dt;
    vec3 force = (velocity - particle.velocity) * (units * reciprocal(particle.radius));
    vec3 torque = (spin - particle.spin) * (units * SPHERE_INERTIA);
    // The sums could not hold the turn of a particle that is far too fast for its substep.
    if (!all(lessThan(max(abs(force), abs(torque)), vec3(VIOLENT)))) return;
    add_exactly(forces.force, force);
    add_exactly(forces.torque, torque);
    add_exactly(load_sum, vec3(0.0));
    forces.terms++;
    particle.velocity = velocity;
    particle.spin = spin;
}

// Applies the ground's roughness. It must run after the search for touches, and before their forces are added.
void meet_roughness(Place place) {
    uint slot = nearest_ground_slot();
    bool touches = slot != MAX_TOUCHES;
    bool touched = any(were_with(TERRAIN_SOURCE));
    if (!touches && !touched) return;
    KeptTouch kept = kept_in(touches ? slot : 0u);
    vec3 normal = touches ? in_plane(kept.touch.xyz) : remembered_ground_normal();
    Place seen = seen_by_image(place, load_lattice(TERRAIN_SOURCE), touches ? image_of(kept.owner) : vec3(0.0));
    vec2 spot = spot_on_map(seen, normal * -(touches ? kept.touch.w : particle.radius));
    BumpScale scale = bump_scale_at(spot);
    if (scale.half_tangent == 0.0) return;
    vec4 tilt = tilt_at(spot, normal, scale);

    bool stays = touches && touched;
    // Landing undoes the tilt, and leaving applies it.
    float sense = touched ? 1.0 : -1.0;
    vec4 turn = vec4(tilt.xyz * sense, tilt.w);
    vec3 turned = in_plane(rotate(turn, stays ? normal : particle.velocity));
    vec3 velocity = stays ? steered_velocity(normal, turned, scale) : turned;
    vec3 spin = stays || PLANAR ? particle.spin : rotate(turn, particle.spin);
    // A tilted plane that the particle would not land on, or would leave into the ground, is passed over.
    vec2 normal_speeds = vec2(vector_dot(particle.velocity, normal), vector_dot(velocity, normal));
    bool keeps_its_sense = all(greaterThan(normal_speeds * sense, vec2(0.0)));
    if (stays || keeps_its_sense) change_motion(flush(velocity), flush(spin));
}

#endif
