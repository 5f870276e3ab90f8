// One substep for each particle: the contacts with its neighbours, then leapfrog integration.
#version 450

#include "particles/fields.glsl"
#include "particles/forces.glsl"
#include "particles/prefetch.glsl"

// Bits of `moment.task`: the lists are checked before the next substep; the next substep starts a step.
const uint CHECK_FOLLOWS = 1u, STEP_ENDS = 2u;
// Neighbours are tested in batches, one bit each, so that lanes work through only those that touch, and in step.
const uint BATCH = 28u;

uint i, block;
Particle particle;
Forces forces;
uint pairs_counted = 0u;
bool was_fast = control.fast_clock != 0u, was_deep = control.deep_clock != 0u, body_strayed = control.body_strayed != 0u;

uint touching_among(uvec4 four) {
    uvec4 touching = uvec4(is_touching(particle.position, particle.radius, read_current(four.x)),
                           is_touching(particle.position, particle.radius, read_current(four.y)),
                           is_touching(particle.position, particle.radius, read_current(four.z)),
                           is_touching(particle.position, particle.radius, read_current(four.w)));
    uvec4 bits = touching * uvec4(notEqual(four, uvec4(i))) * uvec4(1u, 2u, 4u, 8u);
    return bits.x | bits.y | bits.z | bits.w;
}

void touch_neighbour(uint slot) {
    uvec4 four = read_store(list_address(i, block, slot));
    uint j = COMPONENT(four, slot);
    Particle other = load_particle(j);
    uvec4 stored = read_store(history_address(i, block, slot, 0u));
    History history = History(in_plane(uintBitsToFloat(stored.xyz)), vec3(0.0));
    if (ROLLING) history.rolling = uintBitsToFloat(read_store(history_address(i, block, slot, 1u)).xyz);
    if (stored.w != moment.clock) history = History(vec3(0.0), vec3(0.0));

    vec3 offset = offset_between(particle.position, other.position);
    float squared = vector_dot(offset, offset), inverse = inverse_root(squared), reach = particle.radius + other.radius;
    Contact contact;
    contact.normal = in_plane(offset * inverse);
    contact.overlap = max(reach - squared * inverse, 0.0);
    float arm = lever_arm(particle.radius, contact.overlap), other_arm = lever_arm(other.radius, contact.overlap);
    contact.velocity = (particle.velocity - other.velocity) - spin_cross(particle.spin * arm + other.spin * other_arm, contact.normal);
    contact.spin = particle.spin - other.spin;
    contact.radius = particle.radius * other.radius * reciprocal(reach);
    contact.inverse_mass = particle.inverse_mass + other.inverse_mass;
    Pair pair = MIXED_MATERIALS ? load_pair(particle.material, other.material) : params.particle_pair;
    Response response = contact_law(pair, contact, history, params.dt, params.inverse_dt);
    add_contact(forces, contact, response, arm);

    if (CENSUS) {
        uint id = read_store(links_address(i)).x;
        if (other.inverse_mass != 0.0 && read_store(links_address(j)).x < id) return;
        pairs_counted++;
        list_contact(i, id, j, contact, response, arm);
    } else {
        write_store(history_address(i, block, slot, 0u), uvec4(floatBitsToUint(history.sliding), moment.clock + 1u));
        if (ROLLING) write_store(history_address(i, block, slot, 1u), uvec4(floatBitsToUint(history.rolling), 0u));
    }
}

void touch_batch(uint first, uint size) {
    uint touching = 0u;
    [[dont_unroll]] for (uint k = 0u; k < size; k += 4u) {
        touching |= touching_among(read_store(list_address(i, block, first + k))) << k;
        GO_ON_IF(k + 4u < size);
    }
    // Lavapipe runs a loop's body once even if no lane enters it, but skips an `if`.
    if (touching == 0u) return;
    while (touching != 0u) {
        uint lowest = touching & (0u - touching);
        touching ^= lowest;
        touch_neighbour(first + (floatBitsToUint(float(int(lowest))) >> 23) - 127u);
        GO_ON_IF(touching != 0u);
    }
}

void touch_neighbours(uint count) {
    if (count == 0u) return;
    block = count > COLUMN_SLOTS ? read_store(links_address(i)).z : 0u;
    for (uint first = 0u; first < count; first += BATCH) {
        touch_batch(first, min(count - first, BATCH));
        GO_ON_IF(first + BATCH < count);
    }
}

// Asks for a rebuild in good time, and halts if that came too late or the particle has blown up.
void watch(uvec3 anchor, bool violent) {
    vec3 moved = offset_between(particle.position, anchor), ahead = moved + particle.velocity * params.lookahead;
    float speed_squared = vector_dot(particle.velocity, particle.velocity);
    float distance_squared = vector_dot(moved, moved);
    bool due = max(distance_squared, vector_dot(ahead, ahead)) > params.rebuild_distance * params.rebuild_distance;
    bool fast = speed_squared > params.allowed_speed_squared && !was_fast;
    bool deep = forces.deepest > 0.5 * abs(particle.radius) && !was_deep;
    bool blown_up = violent || !(speed_squared < params.runaway_speed_squared);
    bool strayed = body_strayed && (moment.task & STEP_ENDS) == 0u && i == 0u;
    if (!(due || fast || deep || blown_up || strayed)) return;

    if (due) control.wants_rebuild = 1u;
    if (fast) control.fast_clock = moment.clock;
    if (deep) control.deep_clock = moment.clock;
    if (blown_up) atomicMin(control.blown_up_id, read_store(links_address(i)).x);
    bool stale = distance_squared > params.half_skin * params.half_skin && (moment.task & CHECK_FOLLOWS) == 0u;
    uint reasons = (blown_up ? BLOWN_UP : 0u) | (stale ? LISTS_STALE : 0u) | (strayed ? BODY_STRAYED : 0u);
    if (reasons != 0u) halt_in_one_loop(reasons, moment.clock + 1u);
}

void main() {
    i = gl_GlobalInvocationID.x;
    if (i >= particle_count) return;
    uint fetched = prefetch_ahead_of(i);
    particle = load_particle(i);
    uvec4 anchor = read_store(anchor_address(i));
    bool moves = particle.radius > 0.0 && particle.inverse_mass != 0.0;
    float inverse_radius = reciprocal(particle.radius);
    forces = no_forces(particle, inverse_radius);
    touch_neighbours(moves ? anchor.w & ~NEAR_BOUNDARY : 0u);

    vec4 push = total_force(forces);
    vec3 twist = total_torque(forces);
    uvec4 counts = uvec4(0u);
    if (HAS_BOUNDARIES && moves && (anchor.w & NEAR_BOUNDARY) != 0u) {
        push += uintBitsToFloat(read_next(force_address(i)));
        vec4 torque = uintBitsToFloat(read_next(torque_address(i)));
        twist += torque.xyz;
        // A negative depth stands for a violent contact.
        forces.violent = forces.violent || torque.w < 0.0;
        forces.deepest = max(forces.deepest, torque.w);
        if (CENSUS) counts = read_next(counts_address(i));
    }

    if (moves) {
        vec3 acceleration = params.gravity;
        if (HAS_FIELDS) acceleration += field_acceleration(locate(i, particle.position), particle, inverse_radius);
        // This undoes the scale of the sums. A solid sphere's inertia is 2/5 m r^2.
        float spin_per_unit = moment.kick * params.inverse_dt * (1.0 / VIOLENT);
        vec3 change = push.xyz * (spin_per_unit * particle.radius) + acceleration * (moment.kick * params.dt);
        particle.velocity = flush(in_plane(particle.velocity + change));
        particle.spin = flush(about_axis(particle.spin + twist * (2.5 * spin_per_unit)));
    }
    if (CENSUS) {
        write_next(force_address(i), floatBitsToUint(vec4(particle.velocity, moves ? push.w * reciprocal(forces.scale) : 0.0)));
        write_next(torque_address(i), floatBitsToUint(vec4(particle.spin, forces.deepest)));
        write_next(counts_address(i), uvec4(pairs_counted, counts.yzw));
        return;
    }
    // A fixed or removed particle has no velocity.
    particle.position += drift(particle.velocity);
    SAVE_PARTICLE(write_next, i, particle)
    watch(moves ? anchor.xyz : particle.position, forces.violent || fetched != 0u);
}
