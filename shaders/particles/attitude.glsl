// A grain's orientation: a unit quaternion from its own frame to the world's.
//
// It is held in fixed point, as positions are. A float would lose the whole of a slow turn in a short substep.
#ifndef ATTITUDE_GLSL
#define ATTITUDE_GLSL

#include "particles/space.glsl"

// A quaternion is renormalised once its squared length is off by more than rounding can explain. Doing so in every
// substep would shake a grain that is at rest.
const float NORM_TOLERANCE = 3e-7;
// The series below hold up to here, which is far beyond any stable substep.
const float MAX_HALF_ANGLE = 0.5;

vec4 rotation_of(Attitude attitude) { return vec4(attitude.counts) * (1.0 / ATTITUDE_COUNTS); }

// The rotation about a vector by its length.
vec4 turn_by(vec3 angles) {
    vec3 half_angles = clamp(flush(0.5 * angles), -MAX_HALF_ANGLE, MAX_HALF_ANGLE);
    float square = dot3(half_angles, half_angles);
    float sine_share = 1.0 - square * (0.16666667 - square * 0.008333333);
    return vec4(half_angles * sine_share, 1.0 - square * (0.5 - square * 0.041666668));
}

// The attitude after a turn in the grain's own frame.
Attitude turned(Attitude attitude, vec4 turn) {
    vec4 rotation = rotation_of(attitude);
    vec4 change = compose(rotation, turn - NO_ROTATION);
    float excess = dot3(rotation.xyz, rotation.xyz) + rotation.w * rotation.w - 1.0;
    if (abs(excess) > NORM_TOLERANCE) change -= rotation * (0.5 * excess);
    change *= ATTITUDE_COUNTS;
    return Attitude(attitude.counts + ivec4(nearest_counts(change.xyz), nearest_counts(change.www).x));
}

// Turns a grain that is one sphere through a substep.
void turn_sphere(uint i, vec3 spin) {
    Attitude attitude = load_attitude(i);
    save_attitude(i, turned(attitude, turn_by(unrotate(rotation_of(attitude), spin * params.dt))));
}

#endif
