// What the measures take from each contact with a boundary: loads, wear, arrivals, and its share of the stress.
#ifndef MEASURE_CONTACTS_GLSL
#define MEASURE_CONTACTS_GLSL

#include "particles/boundary_contacts.glsl"
#include "particles/measure_arrivals.glsl"

// A facet that holds a point, and whose plane is within this share of a voxel from it, ends the search.
const float ON_FACET = 0.01;

// The boundary's own velocity at the contact.
vec3 boundary_velocity(BoundaryContact found) {
    if (!HAS_SOLIDS) return vec3(0.0);
    vec3 velocity = found.solid.velocity.xyz + spin_cross(found.solid.spin.xyz, found.lever);
    if (HAS_BELTS) velocity += surface_velocity_of(found.source, found.contact.normal);
    return flush(velocity);
}

// Each substep of a submission has slots of its own, from which the host finds the peak. Atomics on one word take
// turns, so a large scene has several stripes of them. `offset` leads from the load's centre to the solid's origin.
// For a child that moves by itself, `head` is the source of the object that the load is of.
void add_to_load_slot(uint load, vec3 offset, uint head, BoundaryContact found) {
    uvec4 header = read_four_measured(LOADS_HEADER);
    uint stripe = gl_WorkGroupID.x & (header.z - 1u);
    uint at = header.x + LOAD_WORDS * (((pushed.clock - first_clock) * header.z + stripe) * header.y + load);
    Response response = found.response;
    vec3 lever = found.lever + rotate(found.solid.rotation, offset);
    if (HAS_SOLIDS && head != 0u) lever += offset_from_solid(Place(found.solid.coarse.xyz, found.solid.fine.xyz), solid_of(head));
    vec3 torque = vector_cross(lever, response.force) + response.rolling_torque;
    add_measured(at, response.force * -params.measured_force_scale);
    add_measured(at + 6u, torque * -(params.measured_force_scale * params.inverse_lever));
    float power = dot3(response.force, boundary_velocity(found)) + dot3(response.rolling_torque, flush(found.solid.spin.xyz));
    add_measured(at + 12u, power * (params.measured_force_scale * load_scales().power));
}

float beyond_plane(uint at, vec3 point) {
    vec4 plane = read_floats(at);
    return dot3(plane.xyz, point) - plane.w;
}

// The facet that a point of the surface lies on, among those that are listed for its voxel. `lookup` has the addresses
// of the buckets and of the facets, the mask of the buckets, and whether the surface has an inside.
uint facet_at(vec3 point, vec3 normal, uvec4 lookup, float voxels_per_metre) {
    uvec3 voxel = uvec3(nearest_integer(floor(clamp(flush(point) * voxels_per_metre, -FARTHEST_CELL, FARTHEST_CELL))));
    uint bucket = lookup.x + ((voxel.x + voxel.y * VOXEL_HASH_Y + voxel.z * VOXEL_HASH_Z) & lookup.z);
    uint end = read_measured(bucket + 1u);
    uint best = 0u;
    float least_miss = 1e30;
    [[dont_unroll]] for (uint listed = read_measured(bucket); listed < end && least_miss > ON_FACET; listed++) {
        uint facet = read_measured(listed);
        uint at = lookup.y + FACET_WORDS * facet;
        float beside = max(max(beyond_plane(at, point), beyond_plane(at + 4u, point)), beyond_plane(at + 8u, point));
        vec4 plane = read_floats(at + 12u);
        float miss = abs(dot3(plane.xyz, point) - plane.w) * voxels_per_metre;
        if (beside > 0.0) miss += ON_FACET + beside * voxels_per_metre;
        // The two faces of a thin wall are told apart by the way that they face.
        if (lookup.w != 0u && dot3(plane.xyz, normal) <= 0.0) miss += 1.0;
        if (miss < least_miss) best = facet;
        least_miss = min(least_miss, miss);
        GO_ON_IF(listed + 1u < end && least_miss > ON_FACET);
    }
    return best;
}

// Each facet sums the normal force, and that force times the speed at which it slides. `frame` has the point that the
// facets are measured from, and the voxels in a metre.
void add_to_facet(uint sums, uvec4 lookup, vec4 frame, BoundaryContact found) {
    Contact contact = found.contact;
    float depth = particle.radius - contact.overlap;
    vec3 offset = found.lever + contact.normal * (found.arm - depth) - rotate(found.solid.rotation, frame.xyz);
    if (HAS_DATUMS && found.source >= FIRST_SOLID_SOURCE && frame.xyz != vec3(0.0)) {
        // The lever of a mesh that lies far from its origin has too few digits.
        Shape shape = Shape(vec4(0.0), vec4(0.0, frame.xyz));
        offset = offset_from_image(found.source - FIRST_SOLID_SOURCE, locate(i, particle.position), pose_of(found.solid), shape);
        offset -= contact.normal * depth;
    }
    vec4 rotation = found.solid.rotation;
    uint at = sums + 4u * facet_at(unrotate(rotation, offset), unrotate(rotation, contact.normal), lookup, frame.w);
    float load = max(found.response.normal_force, 0.0) * (pushed.kick * WEAR_SHARE * params.measured_force_scale);
    add_measured(at, load);
    vec3 slip = flush(contact.velocity - contact.normal * dot3(contact.velocity, contact.normal));
    if (found.response.slides) add_measured(at + 2u, load * (length3(slip) * load_scales().power));
}

void measure_contact(BoundaryContact found) {
    if (!HAS_LOADS && !HAS_SURFACES && !HAS_BARRIERS) return;
    uvec4 entry = entry_of(found.source);
    if (HAS_BARRIERS) note_arrival(i, particle, entry.z);
    if (entry.x == entry.y) return;
    [[dont_unroll]] for (uint at = entry.x; at < entry.y; at += GAUGE_WORDS) {
        // Its kind, its measure, and its load's number or its facets' sums.
        uvec4 gauge = read_four_measured(at);
        vec4 frame = read_floats(at + 4u);
        if (is_open(gauge.y)) {
            if (HAS_LOADS && gauge.x == GAUGE_LOAD) add_to_load_slot(gauge.z, frame.xyz, gauge.w, found);
            if (HAS_SURFACES && gauge.x == GAUGE_SURFACE) add_to_facet(gauge.z, read_four_measured(at + 8u), frame, found);
        }
        GO_ON_IF(at + GAUGE_WORDS < entry.y);
    }
}

// Boundaries come in a repeatable order, so their share of the particle's virial can be summed in floats.
vec3 virial_x = vec3(0.0);
vec3 virial_y = vec3(0.0);
vec3 virial_z = vec3(0.0);

void add_to_virial(BoundaryContact found) {
    vec3 branch = flush(found.contact.normal) * found.arm;
    if (HAS_CLUMPS) branch += offset_between(grain_of(leader_of(i), particle).position, particle.position);
    vec3 force = flush(found.response.force * virial_scale());
    virial_x += force * branch.x;
    virial_y += force * branch.y;
    virial_z += force * branch.z;
}

void hand_in_virial() {
    Place place = locate(i, grain_of(leader_of(i), particle).position);
    [[dont_unroll]] for (uint number = 0u; number < GRIDS + BULKS; number++) {
        uint cell = snapshot_cell(number, place);
        if (cell == 0u) continue;
        [[dont_unroll]] for (uint row = 0u; row < 4u; row++) {
            vec3 amounts = row == 0u ? virial_x : row == 1u ? virial_y : row == 2u ? virial_z : vec3(forces.terms, 0.0, 0.0);
            add_measured(cell + 2u * (CELL_VIRIAL + 3u * row), amounts);
        }
    }
}

#endif
