// Finds the velocities of a linked set's bodies in one substep.
//
// The thread of a set's first body takes the whole set. As in the object solver, impacts come first, by Poisson's law.
// Then the bodies take their loads, and the links and the joints hold them.
#ifndef LINKED_SETS_GLSL
#define LINKED_SETS_GLSL

#include "particles/backing.glsl"

// A blow passes through this many bodies of a row in one substep. The rest of the row takes it together.
const uint MAX_IMPACTS = 4u;
// The calls of `spread_backing` as a step begins. Each substep has one more.
const uint FIRST_SPREADS = 6u;
const float NOT_MET = -1.0;

// What one iteration of the loop in `solve_set` solves.
const uint WEIGHING = 0u;
const uint COMPRESSION = 1u;
const uint EXPANSION = 2u;
const uint HOLDING = 3u;
const uint DONE = 4u;

#define FOR_MEMBERS(m) [[dont_unroll]] for (uint m = thread_index(); m != END_OF_LIST; m = memberships[m].next_member)
#define FOR_LINKS(k) [[dont_unroll]] for (uint k = first_link; k < end_link; k++)

// The carriers stand still until `follow_carriers` moves them.
void start_set() {
    FOR_MEMBERS(member) {
        progresses[member].shift = vec3(0.0);
        progresses[member].turn = NO_ROTATION;
    }
    FOR_LINKS(k) {
        Link link = links[k];
        vec2 backing = vec2(link.backing, 0.0);
        if (is_mutual(link)) backing = vec2(bodies[link.bodies.y].response, bodies[link.bodies.x].response);
        states[k] = LinkState(Share[2](NO_SHARE, NO_SHARE), vec3(0.0), link.gap, vec3(0.0), link.guard_gap, backing, NOT_MET, 0.0);
    }
}

// Gives the carriers that are not in the set their motion in this substep.
void follow_carriers() {
    FOR_LINKS(k) {
        Link link = links[k];
        if (HAS_WAYPOINTS && link.course != NO_COURSE) {
            Waypoint next = waypoints[pushed.first_waypoint + link.course];
            vec3 lever = rotate(vec4(flush(next.turn.xyz), next.turn.w), link.carrier_lever);
            states[k].velocity = flush(next.velocity.xyz) + cross3(flush(next.spin.xyz), lever);
            states[k].spin = flush(next.spin.xyz);
        } else {
            vec3 centripetal = flush(cross3(link.spin, cross3(link.spin, link.carrier_lever)));
            states[k].velocity = link.velocity + centripetal * (pushed.elapsed + params.dt);
            states[k].spin = link.spin;
        }
    }
}

bool is_loaded(uint k) { return states[k].shares[HOLD].impulse != vec3(0.0); }

// Chooses the links of an impact, and returns the least restitution of those that strike, or -1 if none does. A body
// of the set that is merely touched gets a blow of its own afterwards, as in Newton's cradle.
float prepare_compression() {
    float restitution = -1.0;
    FOR_LINKS(k) {
        Link link = links[k];
        float speed = closing_speed(k, link);
        bool arrives = speed > link.min_impact_speed && speed * params.dt > states[k].gap;
        uint part = is_loaded(k) || !is_mutual(link) ? BEARS : IDLE;
        if (arrives && !is_loaded(k)) part = STRIKES;
        if (is_guarded(k)) part = IDLE;
        states[k].shares[IMPACT] = Share(vec3(0.0), 0.0, vec3(0.0), part);
        if (part == STRIKES) restitution = restitution < 0.0 ? link.restitution : min(restitution, link.restitution);
        if (states[k].met_at == NOT_MET) {
            states[k].met_speed = max(speed, 0.0);
            if (part == STRIKES) states[k].met_at = pushed.elapsed;
        }
    }
    return restitution;
}

// Each link that struck gives back a share of its impulse. With one restitution for all, that cannot add energy.
void prepare_expansion(float restitution) {
    FOR_LINKS(k) {
        Share share = states[k].shares[IMPACT];
        vec3 impulse = flush(share.impulse * restitution);
        float least_press = share.part == STRIKES ? max(dot3(impulse, links[k].normal), 0.0) : 0.0;
        states[k].shares[IMPACT] = Share(impulse, least_press, flush(share.couple * restitution), share.part);
    }
}

// Gives the members what the particles and gravity do to them in this substep.
void kick_members() {
    FOR_MEMBERS(member) {
        b = member;
        body = bodies[b];
        inertia = inertia_of(body);
        shift = progresses[b].shift;
        velocity = spin = vec3(0.0);
        take_loads();
        float kick = length3(flush(velocity)) + length3(flush(spin)) * body.reach;
        bool is_first = pushed.elapsed == 0.0;
        progresses[b].least_kick = is_first ? kick : min(progresses[b].least_kick, kick);
        progresses[b].greatest_kick = is_first ? kick : max(progresses[b].greatest_kick, kick);
        progresses[b].velocity = flush(progresses[b].velocity + velocity + body.acceleration * params.dt);
        progresses[b].spin.xyz = flush(progresses[b].spin.xyz + spin + body.spin_acceleration * params.dt);
    }
}

// Lets the members fall from rest for a substep. The impulses that hold them are then the first guess for the step.
// Without that guess a tall stack would sag in every step, and its contacts would slip before they bore their load.
// The joints keep the guess that the host has given them, which has the particles' loads in it too.
void drop_members() {
    FOR_MEMBERS(member) {
        progresses[member].velocity = bodies[member].acceleration * params.dt;
        progresses[member].spin = vec4(bodies[member].spin_acceleration * params.dt, 0.0);
    }
}

// Joints use up every pass, so it pays to leave out the links of their set that cannot close in this substep.
bool is_out_of_reach(uint k) {
    return has_joints() && states[k].gap > links[k].slop + 2.0 * abs(closing_speed(k, links[k])) * params.dt;
}

void prepare_holding() {
    FOR_LINKS(k) {
        if (is_guarded(k) || is_out_of_reach(k)) states[k].shares[HOLD] = NO_SHARE;
        else states[k].shares[HOLD].part = BEARS;
    }
}

// Takes the gaps to the end of the substep.
void close_gaps() {
    FOR_LINKS(k) {
        Link link = links[k];
        states[k].gap -= closing_speed(k, link) * params.dt;
        // A guard's gap follows the body's centre, since the surface of one that rolls turns down in front.
        vec3 passing = progresses[link.bodies.x].velocity - carrier_velocity(k, link);
        states[k].guard_gap += dot3(passing, link.guard_normal) * params.dt;
        if (states[k].met_at == NOT_MET && is_loaded(k)) states[k].met_at = pushed.elapsed;
    }
}

// One loop takes all the solves, so that the shader holds one copy of the solver.
void solve_set(uint phase) {
    uint impacts = 0u;
    float restitution = 0.0;
    [[dont_unroll]] while (phase != DONE) {
        if (phase == COMPRESSION) {
            restitution = impacts < MAX_IMPACTS ? prepare_compression() : -1.0;
            impacts++;
            if (restitution < 0.0) phase = HOLDING;
        }
        if (phase == EXPANSION) prepare_expansion(restitution);
        if (phase == WEIGHING) drop_members();
        if (phase == HOLDING) kick_members();
        bool holds = phase == WEIGHING || phase == HOLDING;
        if (holds) prepare_holding();
        bool solves_joints = has_joints() && phase != WEIGHING;
        uint max_passes = phase == WEIGHING ? MAX_WEIGHING_PASSES : solves_joints ? MAX_JOINED_PASSES : MAX_PASSES;
        solve_links(holds ? HOLD : IMPACT, max_passes, solves_joints);
        phase = holds ? DONE : phase == COMPRESSION ? EXPANSION : COMPRESSION;
    }
}

// The thread must be that of the set's first body.
void advance_set(Membership membership) {
    first_link = membership.first_link;
    end_link = membership.end_link;
    first_joint = membership.first_joint;
    end_joint = membership.end_joint;

    bool starts = pushed.body_task == BODIES_START_STEP;
    if (starts) start_set();
    else follow_carriers();
    if (HAS_JOINTS && starts) start_joints();
    if (HAS_JOINTS) pose_joints(starts);
    // The members get their true velocities after the weighing, as every body does at the start of a step.
    solve_set(starts ? WEIGHING : COMPRESSION);
    if (!starts) close_gaps();
    if (HAS_JOINTS && !starts) move_joints();
    if (!HAS_LIGHT_BODIES) return;

    bool has_changed = true;
    [[dont_unroll]] for (uint spreads = 0u; spreads < FIRST_SPREADS && has_changed; spreads++) {
        has_changed = spread_backing() && starts;
    }
    FOR_MEMBERS(member) {
        if (is_tried(member)) write_supports(member);
    }
    if (HAS_JOINTS) write_joints();
}

#endif
