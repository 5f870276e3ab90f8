// The joints of a linked set. Each is solved exactly in its turn, in the same passes as the set's links.
//
// A joint's rows are made independent of each other once in a substep, by Gram-Schmidt. One pass then
// holds a lone joint, however long its lever is. What the passes leave undone in a chain is made up for in the next
// substeps, which start from these impulses. That is a spring far stiffer than any particle, and it adds no energy.
//
// Both bodies are pushed at one place, the anchor of `a`, which keeps their momentum and their angular momentum.
#ifndef JOINTS_GLSL
#define JOINTS_GLSL

#include "particles/shares.glsl"

// A row whose bodies yield less than this share of what they would if they were free is blocked by the others, or by locks.
const float MIN_JOINT_YIELD = 1e-10;
// The last of a joint's six rows lies along the freedom that it leaves.
const uint FREE_ROW = 5u;

// As the step begins. Positions are in radians or in m, as the joint's are.
struct Joint {
    // `a`, and then `b`, which is END_OF_LIST unless it is in the set.
    uvec2 bodies;
    uint kind;
    uint course;
    // Its place among the joints on each of the two.
    uvec2 ranks;
    uvec2 unused;
    // From each body's centre to the anchor of `a`.
    vec3 lever;
    float stiffness;
    vec3 carrier_lever;
    float damping;
    // It turns with `b`. For a rope, it leads from the centre of `b` to the rope's other end.
    vec3 axis;
    // How far the position is past the spring's rest.
    float stretch;
    vec3 across;
    float motor_speed;
    // This and `spin` are those of a `b` that is not in the set.
    vec3 velocity;
    float max_force;
    vec3 spin;
    // A couple counts as a force at this distance, inverted, when the passes are judged.
    float inverse_reach;
    // The load on `a` in the last step, from which this one starts.
    vec3 force;
    // The least and the most by which the position may change.
    float least_travel;
    vec3 couple;
    float most_travel;
};

// The force and the couple of one unit of a row's impulse. Its yield is the speed that this unit gives the row, which
// is the row's inverse effective mass.
struct JointRow {
    vec3 force;
    float yield;
    vec3 couple;
    // One over the yield. Both are 0 if the row is blocked.
    float mass;
};

// What has happened at a joint since the step began.
struct JointProgress {
    // The two halves of each `JointRow`.
    vec4 row_forces[6];
    vec4 row_couples[6];
    // The impulses on `a` in HOLD and in IMPACT.
    vec4 forces[2];
    vec4 couples[2];
    // These three are those of this substep. The direction is that of the freedom.
    vec4 lever;
    vec4 carrier_lever;
    vec4 direction;
    // The motion of a `b` that is not in the set.
    vec4 velocity;
    vec4 spin;
    vec4 shift;
    vec4 turn;
    // The sums of all its impulses, and how far its position has changed.
    vec3 impulse;
    float travel;
    vec3 angular_impulse;
    float unused;
};

// An impulse at a joint's anchor with a couple, or a velocity there with a spin.
struct Screw {
    vec3 linear;
    vec3 angular;
};

layout(binding = JOINTS_BINDING) readonly buffer JointTable { Joint joints[]; };
layout(binding = JOINT_PROGRESS_BINDING) buffer JointProgresses { JointProgress joined[]; };

// The set's joints.
uint first_joint;
uint end_joint;

#define FOR_JOINTS(j) [[dont_unroll]] for (uint j = first_joint; j < end_joint; j++)

JointRow row_of(uint j, uint place) {
    vec4 force = joined[j].row_forces[place];
    vec4 couple = joined[j].row_couples[place];
    return JointRow(force.xyz, force.w, couple.xyz, couple.w);
}

bool has_joints() { return HAS_JOINTS && first_joint < end_joint; }

bool has_both_in_set(uint j) { return joints[j].bodies.y != END_OF_LIST; }

Inertia inertia_of_b(uint j) { return has_both_in_set(j) ? inertia_of(bodies[joints[j].bodies.y]) : NO_INERTIA; }

float flushed(float value) { return abs(value) < TINY ? 0.0 : value; }

float speed_along(JointRow row, Screw motion) { return dot3(row.force, motion.linear) + dot3(row.couple, motion.angular); }

// The part of a motion or of an impulse that lies along the joint's freedom.
float along_freedom(uint j, Screw screw) {
    return dot3(joints[j].kind == JOINT_HINGE ? screw.angular : screw.linear, joined[j].direction.xyz);
}

// The velocity and the spin of `a` relative to `b`, at the anchor.
Screw joint_motion(uint j) {
    uvec2 ends = joints[j].bodies;
    vec3 velocity_of_b = has_both_in_set(j) ? progresses[ends.y].velocity : joined[j].velocity.xyz;
    vec3 spin_of_b = has_both_in_set(j) ? progresses[ends.y].spin.xyz : joined[j].spin.xyz;
    vec3 at_anchor = velocity_of_b + cross3(spin_of_b, joined[j].carrier_lever.xyz);
    return Screw(flush(point_velocity(ends.x, joined[j].lever.xyz) - at_anchor), flush(progresses[ends.x].spin.xyz - spin_of_b));
}

void push_joined(uint j, Screw impulse) {
    uvec2 ends = joints[j].bodies;
    push_body(ends.x, inertia_of(bodies[ends.x]), joined[j].lever.xyz, impulse.linear, impulse.angular);
    if (has_both_in_set(j)) push_body(ends.y, inertia_of_b(j), joined[j].carrier_lever.xyz, -impulse.linear, -impulse.angular);
}

void start_joints() {
    FOR_JOINTS(j) {
        Joint joint = joints[j];
        joined[j].forces[HOLD] = vec4(flush(joint.force * params.dt), 0.0);
        joined[j].couples[HOLD] = vec4(flush(joint.couple * params.dt), 0.0);
        joined[j].lever = vec4(joint.lever, 0.0);
        joined[j].carrier_lever = vec4(joint.carrier_lever, 0.0);
        joined[j].velocity = vec4(joint.velocity, 0.0);
        joined[j].spin = vec4(joint.spin, 0.0);
        joined[j].shift = vec4(0.0);
        joined[j].turn = NO_ROTATION;
        joined[j].impulse = joined[j].angular_impulse = vec3(0.0);
        joined[j].travel = 0.0;
    }
}

// Fills in one row, less the parts that the earlier ones have dealt with.
void set_row(uint j, uint place, JointRow row, Inertia of_a, Inertia of_b) {
    vec3 lever = joined[j].lever.xyz;
    vec3 carrier_lever = joined[j].carrier_lever.xyz;
    float free_yield = (of_a.response + of_b.response) * dot3(row.force, row.force)
        + (of_a.inverse_x.x + of_a.inverse_y.y + of_a.inverse_z.z + of_b.inverse_x.x + of_b.inverse_y.y + of_b.inverse_z.z)
            * dot3(row.couple, row.couple);
    [[dont_unroll]] for (uint earlier = 0u; earlier <= place; earlier++) {
        vec3 moment_on_a = flush(cross3(lever, row.force) + row.couple);
        vec3 moment_on_b = flush(cross3(carrier_lever, row.force) + row.couple);
        vec3 moved = (of_a.inverse_mass + of_b.inverse_mass) * row.force;
        vec3 turned_a = spin_from(of_a, moment_on_a);
        vec3 turned_b = spin_from(of_b, moment_on_b);
        if (earlier == place) {
            row.yield = dot3(moved, row.force) + dot3(turned_a, moment_on_a) + dot3(turned_b, moment_on_b);
        } else {
            JointRow other = row_of(j, earlier);
            Screw motion = Screw(moved + cross3(turned_a, lever) + cross3(turned_b, carrier_lever), turned_a + turned_b);
            float share = flushed(speed_along(other, motion)) * other.mass;
            row.force = flush(row.force - other.force * share);
            row.couple = flush(row.couple - other.couple * share);
        }
    }
    bool is_blocked = row.yield <= max(MIN_JOINT_YIELD * free_yield, TINY);
    joined[j].row_forces[place] = vec4(row.force, is_blocked ? 0.0 : row.yield);
    joined[j].row_couples[place] = vec4(row.couple, is_blocked ? 0.0 : reciprocal(row.yield));
}

// Brings each joint's levers and rows up to date with its bodies.
void pose_joints(bool starts) {
    FOR_JOINTS(j) {
        Joint joint = joints[j];
        if (HAS_WAYPOINTS && joint.course != NO_COURSE && !starts) {
            Waypoint next = waypoints[pushed.first_waypoint + joint.course];
            joined[j].velocity.xyz = flush(next.velocity.xyz);
            joined[j].spin.xyz = flush(next.spin.xyz);
        }
        vec3 shift_of_b = has_both_in_set(j) ? progresses[joint.bodies.y].shift : joined[j].shift.xyz;
        vec4 frame = has_both_in_set(j) ? progresses[joint.bodies.y].turn : joined[j].turn;
        vec3 lever = flush(rotate(progresses[joint.bodies.x].turn, joint.lever));
        vec3 anchor_shift = (progresses[joint.bodies.x].shift - shift_of_b) + (lever - joint.lever);
        vec3 carrier_lever = flush(joint.carrier_lever + anchor_shift);
        vec3 axis = flush(rotate(frame, joint.axis));
        vec3 first = flush(rotate(frame, joint.across));
        vec3 second = flush(cross3(axis, first));
        if (joint.kind == JOINT_ROPE) {
            vec3 rope = flush(carrier_lever - axis);
            axis = rope * inverse_root(max(dot3(rope, rope), TINY_SQUARE));
            // A rope that has swung must not go on pulling the old way.
            joined[j].forces[HOLD].xyz = flush(axis * dot3(joined[j].forces[HOLD].xyz, axis));
        }
        joined[j].lever.xyz = lever;
        joined[j].carrier_lever.xyz = carrier_lever;
        joined[j].direction.xyz = axis;

        Inertia of_a = inertia_of(bodies[joint.bodies.x]);
        Inertia of_b = inertia_of_b(j);
        bool slides = joint.kind == JOINT_SLIDER || joint.kind == JOINT_ROPE;
        [[dont_unroll]] for (uint place = 0u; place <= FREE_ROW; place++) {
            // Three shifts and then three turns, except that what slides has its shift along the axis last.
            bool is_axial = place == 2u || place == FREE_ROW;
            bool is_shift = (place < 3u) != (is_axial && slides);
            vec3 direction = is_axial ? axis : place == 0u || place == 3u ? first : second;
            bool is_absent = joint.kind == JOINT_ROPE ? place != FREE_ROW : joint.kind == JOINT_BALL && !is_shift;
            JointRow row = JointRow(is_shift ? direction : vec3(0.0), 0.0, is_shift ? vec3(0.0) : direction, 0.0);
            if (is_absent) joined[j].row_forces[place] = joined[j].row_couples[place] = vec4(0.0);
            else set_row(j, place, row, of_a, of_b);
        }
    }
}

// The whole impulse along a joint's freedom, at which it has this speed without any. Only limits act in an impact.
//
// The spring is implicit: it uses the position at the end of the substep, so it is stable however stiff it is.
float drive(uint j, uint kind, JointRow row, float speed) {
    Joint joint = joints[j];
    float time = kind == HOLD ? params.dt : 0.0;
    float travel = joined[j].travel;
    float resistance = time * (joint.damping + time * joint.stiffness);
    float stiffening = 1.0 + row.yield * resistance;
    float softening = reciprocal(stiffening);
    float sprung = flushed(-(time * joint.stiffness * (joint.stretch + travel) + resistance * speed) * softening);
    speed = flushed(speed + row.yield * sprung);

    float motor_gain = time * joint.max_force * (row.yield * softening);
    float gain = clamp(joint.motor_speed - speed, -motor_gain, motor_gain);
    float least_speed = min(joint.least_travel - travel, 0.0) * params.inverse_dt;
    float most_speed = max(joint.most_travel - travel, 0.0) * params.inverse_dt;
    return sprung + flushed(clamp(gain, least_speed - speed, most_speed - speed)) * row.mass;
}

void add_row(inout Screw impulse, JointRow row, float amount) {
    impulse.linear += row.force * amount;
    impulse.angular += row.couple * amount;
}

// This is a macro, since a loop over the rows would use up the iterations that lavapipe allows a shader.
#define HOLD_ROW(place) { \
    JointRow row = row_of(j, place); \
    add_row(added, row, -flushed(speed_along(row, motion)) * row.mass); \
}

float size_of(uint j, Screw impulse) {
    vec3 couple = flush(impulse.angular * joints[j].inverse_reach);
    return dot3(impulse.linear, impulse.linear) + dot3(couple, couple);
}

// Goes through the joints and back again. It adds the squares of their changes, and of their impulses, to two sums.
void relax_joints(uint kind, inout float changes, inout float impulses) {
    uint count = end_joint - first_joint;
    [[dont_unroll]] for (uint visit = 0u; visit + 1u < 2u * count; visit++) {
        uint j = first_joint + min(visit, 2u * (count - 1u) - visit);
        Screw old = Screw(joined[j].forces[kind].xyz, joined[j].couples[kind].xyz);
        Screw motion = joint_motion(j);
        Screw added = Screw(vec3(0.0), vec3(0.0));
        HOLD_ROW(0) HOLD_ROW(1) HOLD_ROW(2) HOLD_ROW(3) HOLD_ROW(4)
        JointRow last = row_of(j, FREE_ROW);
        if (last.mass > 0.0) {
            float driven = along_freedom(j, old);
            add_row(added, last, flushed(drive(j, kind, last, speed_along(last, motion) - last.yield * driven) - driven));
        }
        added = Screw(flush(added.linear), flush(added.angular));
        push_joined(j, added);
        Screw whole = Screw(flush(old.linear + added.linear), flush(old.angular + added.angular));
        joined[j].forces[kind].xyz = whole.linear;
        joined[j].couples[kind].xyz = whole.angular;
        changes += size_of(j, added);
        impulses += size_of(j, whole);
    }
}

// Gives the impulses that a solve starts with: the last substep's in HOLD, and none in IMPACT.
void guess_at_joints(uint kind) {
    FOR_JOINTS(j) {
        if (kind == IMPACT) joined[j].forces[IMPACT] = joined[j].couples[IMPACT] = vec4(0.0);
        else push_joined(j, Screw(joined[j].forces[HOLD].xyz, joined[j].couples[HOLD].xyz));
    }
}

// Counts a solve's impulses towards the joints' loads.
void sum_joint_loads(uint kind) {
    FOR_JOINTS(j) {
        joined[j].impulse = flush(joined[j].impulse + joined[j].forces[kind].xyz);
        joined[j].angular_impulse = flush(joined[j].angular_impulse + joined[j].couples[kind].xyz);
    }
}

// Takes the joints' positions, and the bodies outside the set that they hang on, to the end of the substep.
void move_joints() {
    FOR_JOINTS(j) {
        joined[j].travel = flushed(joined[j].travel + along_freedom(j, joint_motion(j)) * params.dt);
        joined[j].shift.xyz += joined[j].velocity.xyz * params.dt;
        joined[j].turn = turned_through_substep(joined[j].turn, joined[j].spin.xyz);
    }
}

#endif
