// The force between a particle and whatever it touches: Hertz-Mindlin or linear, with rolling resistance, cohesion
// and adhesion. Swapping the two sides gives exactly the opposite force. docs/physics.md has the formulas.
#ifndef CONTACT_LAW_GLSL
#define CONTACT_LAW_GLSL

#include "particles/adhesion.glsl"
#include "particles/plane.glsl"

// Two materials in contact. With Hertz, a stiffness is per metre of contact radius.
struct Pair {
    // The normal stiffness, the root of the tangential one, and the normal and tangential damping per root of mass.
    vec4 springs;
    // Friction, rolling friction, the cohesion's coefficient, and the root of the normal stiffness.
    vec4 surface;
    // The pull-off force for each metre of effective radius, and the `snapping` of adhesion.glsl.
    vec4 adhesion;
};

struct Contact {
    // Towards the particle.
    vec3 normal;
    float overlap;
    // The velocity of the particle's surface and its spin, both relative to the other's.
    vec3 velocity;
    vec3 spin;
    // The effective radius and inverse mass of the two.
    float radius;
    float inverse_mass;
    // The inverse mass along the normal, which differs for a light body that turns or rests on something.
    float normal_inverse_mass;
};

// Each spring is held as its stretch times the root of its stiffness, whose square is twice its energy.
// A Hertz contact stiffens as it deepens, and a spring held as a plain stretch would gain energy from that.
struct History {
    vec3 sliding;
    vec3 rolling;
    // With adhesion, the surfaces have touched and have not come apart since.
    bool is_stuck;
    // The two did not touch in the last substep.
    bool is_new;
};

const History NO_HISTORY = History(vec3(0.0), vec3(0.0), false, true);

// With adhesion, the last bit of a stored sliding spring says whether the surfaces are stuck.
uvec3 sliding_bits(History history) {
    uvec3 bits = floatBitsToUint(history.sliding);
    if (ADHESION) bits.x = (bits.x & ~1u) | uint(history.is_stuck);
    return bits;
}

History history_of(uvec3 sliding, vec3 rolling) {
    bool is_stuck = ADHESION && (sliding.x & 1u) != 0u;
    if (ADHESION) sliding.x &= ~1u;
    return History(uintBitsToFloat(sliding), rolling, is_stuck, false);
}

// Surfaces that are near enough for a neck count as touching, but unless they have one, they are not in contact.
bool is_apart(History history) { return ADHESION && !history.is_stuck; }

struct Response {
    vec3 force;
    vec3 rolling_torque;
    float normal_force;
    // As the two part, the dashpot may pull harder than the spring pushes. This is by how much.
    float pull;
    // Friction is at Coulomb's limit.
    bool slides;
};

// Hertz's force goes as overlap^(3/2), so it is 2/3 of the stiffness times the overlap.
const float TWO_THIRDS = 0.6666667;
// The correction for the damping's lag always leaves at least this share of the damping.
const float MIN_DAMPING_SHARE = 0.5;
// Ai et al. 2011: a rolling stiffness of 2.25 kn (rolling friction R)², of which this is the root's factor...
const float ROLLING_STIFFNESS_ROOT = 1.5;
// ...and 0.3 of critical damping. With a rolling inertia of 1.4 m R², that is 2 × 0.3 × √1.4 R √(m kr).
const float ROLLING_DAMPING = 0.71;

// The factor that brings a vector of this squared length within a limit.
float within_limit(float squared, float limit) {
    return mix(1.0, limit * rough_inverse_root(squared), squared > limit * limit);
}

// Linear damping starts and stops abruptly, so its first and last substeps count only for the time that they cover.
float linear_damped_speed(float opening, float overlap, float inverse_dt) {
    float covered = overlap * inverse_dt + 0.5 * abs(opening);
    float signed_covered = mix(covered, -covered, opening < 0.0);
    return mix(signed_covered, opening, covered >= 1.5 * abs(opening));
}

Response contact_law(Pair pair, Contact contact, inout History history, float dt, float inverse_dt) {
    float normal_stiffness = pair.springs.x;
    float root_tangential_stiffness = pair.springs.y;
    float normal_damping = pair.springs.z;
    float tangential_damping = pair.springs.w;
    float sliding_friction = pair.surface.x;
    float rolling_friction = pair.surface.y;
    float cohesion = pair.surface.z;
    float root_normal_stiffness = pair.surface.w;

    // The Hertz contact's radius is a = √(R overlap). Stiffnesses go as a, so their roots and the damping go as √a.
    float area = max(contact.radius * contact.overlap, TINY_SQUARE);
    float inverse_root_width = HERTZ ? inverse_fourth_root(area) : 1.0;
    float root_width = HERTZ ? (area * inverse_root_width) * (inverse_root_width * inverse_root_width) : 1.0;
    float elastic = (HERTZ ? TWO_THIRDS * root_width * root_width : 1.0) * normal_stiffness * contact.overlap;

    // Adhesion presses the surfaces together with this force, which adds to the load that limits friction and rolling
    // resistance.
    float grip = 0.0;
    if (ADHESION) {
        float pull_off = pair.adhesion.x * contact.radius;
        bool holds = false;
        if (HERTZ) {
            Adhered adhered = adhere(pair.adhesion.y, contact.radius, contact.overlap);
            root_width = adhered.root_width;
            elastic = normal_stiffness * adhered.force;
            holds = adhered.holds;
            grip = 2.0 * pull_off;
        } else {
            elastic -= pull_off;
            grip = pull_off;
        }
        history.is_stuck = contact.overlap > 0.0 || (history.is_stuck && holds);
        if (!history.is_stuck) {
            history = NO_HISTORY;
            return Response(vec3(0.0), vec3(0.0), 0.0, 0.0, false);
        }
    }

    // Along the normal: a spring and a dashpot.
    float damping = normal_damping * root_width * rough_inverse_root(contact.normal_inverse_mass);
    // The velocity is half a substep old, which would make the rebound too weak.
    damping *= max(1.0 - 0.25 * dt * damping * contact.normal_inverse_mass, MIN_DAMPING_SHARE);
    float opening = vector_dot(contact.velocity, contact.normal);
    float damped_speed = HERTZ ? opening : linear_damped_speed(opening, contact.overlap, inverse_dt);
    float push = elastic - damping * damped_speed;
    float load = max(push, 0.0);
    float pull = load - push;
    if (ADHESION) {
        load = max(push + grip, 0.0);
        pull = max(pull + min(elastic, 0.0), 0.0);
    }

    // Across the normal: a spring that is kept in the tangent plane, and a dashpot, within Coulomb's limit.
    float root_mass = rough_inverse_root(contact.inverse_mass);
    vec3 slip = contact.velocity - contact.normal * opening;
    float root_stiffness = root_tangential_stiffness * root_width;
    vec3 spring = history.sliding - contact.normal * vector_dot(history.sliding, contact.normal);
    spring += slip * (root_stiffness * dt);
    vec3 friction = spring * root_stiffness + slip * (tangential_damping * root_width * root_mass);
    float share = within_limit(vector_dot(friction, friction), sliding_friction * load);
    history.sliding = flush(in_plane(spring * share));

    // Against rolling: a spring and a dashpot again, within a torque of the load times a lever.
    vec3 rolling_torque = vec3(0.0);
    if (ROLLING) {
        float lever = rolling_friction * contact.radius;
        float root_rolling = ROLLING_STIFFNESS_ROOT * lever * root_normal_stiffness * root_width;
        vec3 coil = history.rolling + contact.spin * (root_rolling * dt);
        vec3 resistance = (coil + contact.spin * (ROLLING_DAMPING * root_mass * contact.radius)) * root_rolling;
        float held = within_limit(spin_dot(resistance, resistance), lever * load);
        history.rolling = flush(about_axis(coil * held));
        rolling_torque = about_axis(resistance * -held);
    }

    // A linear contact is given the area that Hertz's would have under the same load.
    if (COHESION) push -= cohesion * (HERTZ ? area : area * inverse_cube_root(area));
    return Response(in_plane(contact.normal * push - friction * share), rolling_torque, push, pull, share < 1.0);
}

#endif
