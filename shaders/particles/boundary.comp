// The contacts of each listed particle with walls, terrain and objects, and their loads on the objects.
#version 450

#include "particles/boundaries.glsl"
#include "particles/forces.glsl"

// A bit of `moment.task`: the loads on every object are wanted, not only those that move it.
const uint MEASURE_LOADS = 1u;

struct Memory {
    uvec4 record;
    vec3 rolling;
    float overlap;
};

uint i;
Particle particle;
Forces forces;
// The contacts of the last substep, and the deepest of this one so far, deepest first.
Memory before[BOUNDARY_HISTORIES], after[BOUNDARY_HISTORIES];

uint key_of(uint source, vec3 normal) {
    uvec3 rounded = uvec3(nearest_integer(normal * 15.0 + 15.0));
    return ((source + 1u) << 15) | (rounded.x << 10) | (rounded.y << 5) | rounded.z;
}

vec3 normal_of(uint key) { return (vec3(ivec3(key >> 10, key >> 5, key) & 31) - 15.0) * 0.06666667; }

// How nearly a remembered contact with this source points along `normal`.
float likeness(Memory memory, uint source, vec3 normal) {
    return remembers(memory.record, source) ? dot3(normal_of(memory.record.w), normal) : -2.0;
}

// Contacts go by direction, not by triangle, so one that slides over a seam keeps its springs.
Memory recall(uint source, vec3 normal, float least_likeness) {
    vec4 like = vec4(likeness(before[0], source, normal), likeness(before[1], source, normal),
                     likeness(before[2], source, normal), likeness(before[3], source, normal));
    float best = max(max(like.x, like.y), max(like.z, like.w));
    if (best < least_likeness) return Memory(uvec4(0u), vec3(0.0), 0.0);
    return like.x == best ? before[0] : like.y == best ? before[1] : like.z == best ? before[2] : before[3];
}

void keep_deeper(inout Memory kept, inout Memory other) {
    if (other.overlap < kept.overlap || (other.overlap == kept.overlap && other.record.w <= kept.record.w)) return;
    Memory deeper = other;
    other = kept;
    kept = deeper;
}

void remember(Memory memory) {
    keep_deeper(after[0], memory);
    keep_deeper(after[1], memory);
    keep_deeper(after[2], memory);
    keep_deeper(after[3], memory);
}

Memory load_memory(uint k) {
    uvec4 record = read_store(boundary_history_address(i, k));
    uvec4 rolling = ROLLING && record.w != 0u ? read_store(boundary_history_address(i, BOUNDARY_HISTORIES + k)) : uvec4(0u);
    return Memory(record, uintBitsToFloat(rolling.xyz), 0.0);
}

void save_memory(uint k, Memory old, Memory new) {
    if ((old.record.w | new.record.w) == 0u) return;
    write_store(boundary_history_address(i, k), new.record);
    if (ROLLING) write_store(boundary_history_address(i, BOUNDARY_HISTORIES + k), uvec4(floatBitsToUint(new.rolling), 0u));
}

void find_wall_touch(uint side, Place place) {
    vec3 axis = vec3(equal(uvec3(0u, 1u, 2u), uvec3(side >> 1)));
    bool high = (side & 1u) != 0u;
    clear_touches(particle.radius);
    touches[0] = vec4(high ? -axis : axis, dot3(axis, high ? inside_high_sides(place) : inside_low_sides(place)));
}

// The ground is a sheet to a particle that has got under it by a hole or an edge, and solid to one pressed into it.
void find_ground_touches(Place place) {
    MapPoint point = on_map(place);
    find_terrain_touches(point, particle.radius);
    vec4 plane;
    if (!ground_plane(point, plane) || plane.w > 0.0) return;
    bool just_placed = moment.kick < 1.0 && moment.clock == 1u && plane.w > -particle.radius;
    if (!just_placed && recall(TERRAIN_SOURCE, PLANAR ? plane.xzy : plane.xyz, 0.1).record.w == 0u) return;
    clear_touches(particle.radius);
    touches[0] = plane;
}

Response press(uint source, Contact contact, uint material, float arm) {
    Memory old = recall(source, contact.normal, 0.7);
    History history = History(uintBitsToFloat(old.record.xyz), old.rolling);
    Response response = contact_law(load_pair(particle.material, material), contact, history, params.dt, params.inverse_dt);
    add_contact(forces, contact, response, arm);
    remember(Memory(uvec4(floatBitsToUint(history.sliding), key_of(source, contact.normal)), history.rolling, contact.overlap));
    if (CENSUS) list_contact(i, read_store(links_address(i)).x, BOUNDARY_PARTNER | source, contact, response, arm);
    return response;
}

void add_load(uint k, Solid solid, vec3 lever, Response response) {
    float scale = -moment.kick * params.force_scale;
    vec3 force = response.force * scale;
    vec3 torque = (vector_cross(lever, response.force) + response.rolling_torque) * (scale * params.inverse_lever);
    for (uint axis = 0u; axis < 6u; axis++) {
        vec3 three = axis < 3u ? force : torque;
        float amount = axis % 3u == 0u ? three.x : axis % 3u == 1u ? three.y : three.z;
        ADD_WIDE(tallies[k].load[axis], amount)
    }
}

// Returns whether the particle touches the source.
bool meet(uint source, Place place) {
    Solid solid = Solid(vec4(0.0), vec4(0.0), vec4(0.0, 0.0, 0.0, 1.0), vec4(0.0), vec4(0.0));
    vec3 offset = vec3(0.0);
    bool is_solid = HAS_SOLIDS && source >= FIRST_SOLID_SOURCE, is_mesh = false;
    if (is_solid) {
        solid = load_solid(source - FIRST_SOLID_SOURCE);
        if (solid.coarse.w != SOLID) return false;
        Shape shape = load_shape(source - FIRST_SOLID_SOURCE);
        is_mesh = HAS_MESHES && shape.kind.x == MESH;
        offset = offset_from(place, solid.coarse.xyz, solid.fine.xyz);
        find_shape_touches(shape, unrotate(solid.rotation, offset), particle.radius);
    } else if (HAS_TERRAIN && source == TERRAIN_SOURCE) {
        solid.fine.w = float(params.terrain_material);
        find_ground_touches(place);
    } else {
        find_wall_touch(source, place);
    }
    if (touches[0].w >= particle.radius) return false;

    vec4 nearest = touches[0];
    bool is_nearest = true;
    while (touches[0].w < particle.radius) {
        vec4 touch = take_touch();
        Contact contact;
        // A second side of a shallow groove takes up its load gradually, or it would kick as it came into play.
        contact.overlap = is_nearest ? particle.radius - touch.w : min(particle.radius - touch.w, prominence(nearest, touch));
        is_nearest = false;
        contact.normal = is_solid ? rotate(solid.rotation, touch.xyz) : PLANAR && source == TERRAIN_SOURCE ? touch.xzy : touch.xyz;
        // A mesh is a sheet, so a centre that has just been pressed through it is pushed back the way that it came.
        if (is_mesh && recall(source, contact.normal, 0.7).record.w == 0u && recall(source, -contact.normal, 0.7).record.w != 0u) {
            contact.normal = -contact.normal;
            contact.overlap = particle.radius + touch.w;
        }
        contact.normal = in_plane(contact.normal);
        float arm = lever_arm(particle.radius, contact.overlap);
        vec3 lever = offset - contact.normal * arm;
        contact.velocity = particle.velocity - spin_cross(particle.spin * arm, contact.normal);
        contact.spin = particle.spin;
        if (HAS_SOLIDS) contact.velocity -= solid.velocity.xyz + spin_cross(solid.spin.xyz, lever);
        if (HAS_SOLIDS) contact.spin -= solid.spin.xyz;
        contact.radius = particle.radius;
        contact.inverse_mass = particle.inverse_mass + max(solid.spin.w, 0.0);
        Response response = press(source, contact, uint(nearest_integer(solid.fine.w)), arm);
        if (!CENSUS && is_solid && (solid.spin.w >= 0.0 || (moment.task & MEASURE_LOADS) != 0u)) {
            add_load(source - FIRST_SOLID_SOURCE, solid, lever, response);
        }
        GO_ON_IF(touches[0].w < particle.radius);
    }
    return true;
}

void main() {
    if (gl_GlobalInvocationID.x >= control.near_count) return;
    i = grid_word(params.near_list + gl_GlobalInvocationID.x);
    particle = load_particle(i);
    if (particle.radius < 0.0) return;
    Place place = locate(i, particle.position);
    forces = no_forces(particle, reciprocal(particle.radius));
    before = Memory[](load_memory(0u), load_memory(1u), load_memory(2u), load_memory(3u));
    after[0] = after[1] = after[2] = after[3] = Memory(uvec4(0u), vec3(0.0), -1.0);

    NearSources near = near_sources(i, read_store(links_address(i)).w & ~params.open_sides);
    uvec4 counts = uvec4(0u);
    while (has_more(near)) {
        uint source = next_source(near, place, particle.radius);
        if (source != NO_SOURCE && meet(source, place)) {
            counts += uvec4(0u, source == TERRAIN_SOURCE, source > TERRAIN_SOURCE, source < TERRAIN_SOURCE);
        }
        GO_ON_IF(has_more(near));
    }
    if (search_was_cut || has_more(near)) halt(SEARCH_CUT, moment.clock);

    write_next(force_address(i), floatBitsToUint(total_force(forces)));
    write_next(torque_address(i), floatBitsToUint(vec4(total_torque(forces), forces.violent && !CENSUS ? -1.0 : forces.deepest)));
    if (CENSUS) {
        write_next(counts_address(i), counts);
    } else {
        save_memory(0u, before[0], after[0]);
        save_memory(1u, before[1], after[1]);
        save_memory(2u, before[2], after[2]);
        save_memory(3u, before[3], after[3]);
    }
}
