// The backing of each support of a light body, which is the inverse mass of the bodies that stand behind that support.
// This also fills the table from which `recoil.glsl` tries a push on the body.
#ifndef BACKING_GLSL
#define BACKING_GLSL

#include "particles/links.glsl"

// A support passes a push on to another one if the cosine between their normals is above this.
const float IN_LINE = 0.7;

uint link_of(uint end) { return end >> 1; }
bool is_carriers(uint end) { return (end & 1u) != 0u; }
uint next_end(uint end) { return links[link_of(end)].next_ends[end & 1u]; }

// A link's normal, turned towards the body that the end lies on.
vec3 normal_at(uint end) { return is_carriers(end) ? -links[link_of(end)].normal : links[link_of(end)].normal; }

bool is_closed(uint k) { return states[k].gap <= links[k].slop && !is_guarded(k); }

// The inverse mass of a body along a normal, with the heaviest row of bodies that it rests on in that direction.
float backing_of(uint of, vec3 normal) {
    float own = dot3(bodies[of].inverse_mass * normal, normal);
    if (own <= MIN_YIELD * bodies[of].response) return 0.0;
    float backing = own;
    uint end = memberships[of].first_end;
    [[dont_unroll]] for (uint count = 0u; count < MAX_TRIED_SUPPORTS && end != END_OF_LIST; count++) {
        if (is_closed(link_of(end)) && dot3(normal_at(end), normal) > IN_LINE) {
            float behind = states[link_of(end)].backing[end & 1u];
            backing = min(backing, own * behind * reciprocal(own + behind));
        }
        end = next_end(end);
    }
    return backing;
}

// Each call carries the effect of a closed link at least one body further. It returns whether any backing has changed.
bool spread_backing() {
    bool has_changed = false;
    [[dont_unroll]] for (uint end = 2u * first_link; end < 2u * end_link; end++) {
        uint k = link_of(end);
        if (links[k].bodies.y == END_OF_LIST) continue;
        float backing = backing_of(links[k].bodies[1u - (end & 1u)], normal_at(end));
        has_changed = has_changed || backing != states[k].backing[end & 1u];
        states[k].backing[end & 1u] = backing;
    }
    return has_changed;
}

// Whether particles try pushes on a body.
bool is_tried(uint of) { return bodies[of].first_solid < bodies[of].end_solid && bodies[of].lightness > 0.0; }

// Fills the row of a light body's first solid, as `supports.glsl` describes it.
void write_supports(uint of) {
    uint row = MOBILITY_RECORDS * bodies[of].first_solid;
    uint count = 0u;
    uint end = memberships[of].first_end;
    [[dont_unroll]] while (end != END_OF_LIST && count < MAX_TRIED_SUPPORTS) {
        uint k = link_of(end);
        if (!is_guarded(k)) {
            uint at = row + MOBILITY_SUPPORTS + RECORDS_PER_SUPPORT * count;
            mobilities[at] = vec4(is_carriers(end) ? links[k].carrier_lever : links[k].lever, states[k].gap);
            mobilities[at + 1u] = vec4(normal_at(end), links[k].friction);
            mobilities[at + 2u] = vec4(states[k].backing[end & 1u]);
            count++;
        }
        end = next_end(end);
    }
    mobilities[row + MOBILITY_INERTIA] = vec4(bodies[of].inverse_mass, float(count));
    mobilities[row + MOBILITY_INERTIA + 1u] = vec4(bodies[of].inverse_inertia_x, float(memberships[of].tried_joints));
    mobilities[row + MOBILITY_INERTIA + 2u] = vec4(bodies[of].inverse_inertia_y, 0.0);
    mobilities[row + MOBILITY_INERTIA + 3u] = vec4(bodies[of].inverse_inertia_z, 0.0);
}

// Adds each joint to the rows of the light bodies at its ends. End 2j is that of `a`.
void write_joints() {
    [[dont_unroll]] for (uint end = 2u * first_joint; end < 2u * end_joint; end++) {
        uint j = end >> 1;
        uint of = joints[j].bodies[end & 1u];
        uint rank = joints[j].ranks[end & 1u];
        if (of == END_OF_LIST || rank >= MAX_TRIED_JOINTS || !is_tried(of)) continue;
        uint at = MOBILITY_RECORDS * bodies[of].first_solid + MOBILITY_JOINTS + RECORDS_PER_JOINT * rank;
        vec2 room = vec2(joined[j].travel - joints[j].least_travel, joints[j].most_travel - joined[j].travel);
        mobilities[at] = vec4(room * (joints[j].kind == JOINT_HINGE ? bodies[of].reach : 1.0), float(!has_both_in_set(j)), 0.0);
        float sense = is_carriers(end) ? -1.0 : 1.0;
        vec3 lever = is_carriers(end) ? joined[j].carrier_lever.xyz : joined[j].lever.xyz;
        [[unroll]] for (uint place = 0u; place <= FREE_ROW; place++) {
            JointRow row = row_of(j, place);
            mobilities[at + 1u + 2u * place] = vec4(row.force * sense, row.yield);
            mobilities[at + 2u + 2u * place] = vec4(flush(cross3(lever, row.force) + row.couple) * sense, row.mass);
        }
    }
}

#endif
