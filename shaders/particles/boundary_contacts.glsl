// The contacts of one particle with walls, terrain and objects, which a substep and a census both sum.
#ifndef BOUNDARY_CONTACTS_GLSL
#define BOUNDARY_CONTACTS_GLSL

#include "particles/boundary_search.glsl"
#include "particles/load_sharing.glsl"
#include "particles/recoil.glsl"
#include "particles/roughness.glsl"
#include "particles/this_particle.glsl"

// A contact with a boundary, once it has been added to `forces`.
struct BoundaryContact {
    uint source;
    // For a wall or the terrain, a solid at rest.
    Solid solid;
    // From the solid's origin to the contact.
    vec3 lever;
    Contact contact;
    Response response;
    float arm;
};

// The shader defines this.
void on_boundary_contact(BoundaryContact found);

// Applies the contact law at one touch, which exerts the given share of its force.
void press(vec4 touch, uint owner, float share, bool is_through_sheet, Place place) {
    uint source = source_of(owner);
    Solid solid = solid_of(source);
    vec3 normal = in_plane(touch.xyz);
    float overlap = particle.radius - touch.w;
    float arm = lever_arm(particle.radius, overlap);
    Place seen = seen_by_image(place, load_lattice(source), image_of(owner));
    vec3 lever = offset_from_solid(seen, solid) - normal * arm;
    if (HAS_GROUND_TYPES && source == TERRAIN_SOURCE) {
        solid = made_of(solid, ground_material_at(spot_on_map(seen, normal * -touch.w)));
    }
    Contact contact;
    contact.normal = normal;
    contact.overlap = overlap;
    contact.velocity = particle.velocity - spin_cross(particle.spin * arm, normal);
    contact.spin = particle.spin;
    if (HAS_SOLIDS) {
        contact.velocity -= solid.velocity.xyz + spin_cross(solid.spin.xyz, lever);
        contact.spin -= solid.spin.xyz;
        if (HAS_BELTS) contact.velocity -= surface_velocity_of(source, normal);
    }
    contact.radius = particle.radius;
    Memory memory = recall(source, normal);
    vec2 inverse_masses = felt_inverse_masses(particle, normal, memory.history);
    float sharers = sharers_of(particle, memory.history).y;
    contact.inverse_mass = inverse_masses.y + sharers * max(inverse_mass_of(solid), 0.0);
    contact.normal_inverse_mass = inverse_masses.x + sharers * recoil_of(source, solid, lever, contact, particle);

    Pair pair = load_pair(particle.material, material_of(solid));
    Response response = contact_law(pair, contact, memory.history, params.dt, params.inverse_dt);
    if (is_apart(memory.history)) return;
    response.force *= share;
    response.rolling_torque *= share;
    response.normal_force *= share;
    response.pull *= share;
    add_contact(forces, contact, response, arm);
    on_boundary_contact(BoundaryContact(source, solid, lever, contact, response, arm));

    // With more touches than memories, all the contacts that start from one memory keep its key, and their springs are
    // averaged back into it. A contact that used springs which it did not stretch could feed a vibration.
    bool is_crowded = uint(bitCount(touch_slots)) > BOUNDARY_HISTORIES;
    bool is_new = memory.key == 0u;
    bool pools = is_crowded && !is_new && !is_through_sheet;
    if (!pools) memory.key = key_of(is_through_sheet ? THROUGH_SHEET : source, normal);
    memory.claim = is_new ? with_neck(overlap) : SENIORITY * with_neck(overlap);
    memory.share = share;
    if (!(pools && pool_with_same(memory))) remember(memory);
}

// Walls stand at right angles, so among themselves they neither hide each other nor share a load.
void press_walls(uint sides, Place place) {
    touch_slots = 0u;
    while (sides != 0u) {
        uint side = take_slot(sides);
        vec4 touch = wall_touch(side, place);
        if (touch.w < with_neck(particle.radius)) press(touch, owner_of(side, vec3(0.0)), 1.0, false, place);
        GO_ON_IF(sides != 0u);
    }
}

void press_touches(Place place) {
    uint left = touch_slots;
    if (left == 0u) return;
    while (left != 0u) {
        uint slot = take_slot(left);
        float share = share_of(slot);
        KeptTouch kept = kept_in(slot);
        if (share > 0.0) press(kept.touch, kept.owner, share, has_slot(slots_through_sheet, slot), place);
        GO_ON_IF(left != 0u);
    }
    search_was_cut = search_was_cut || left != 0u;
}

// Returns where `particle`, whose index is `i`, lies.
Place start_meeting() {
    forces = no_forces(particle, reciprocal(particle.radius));
    load_memories(i);
    return locate(i, particle.position);
}

// Sums the particle's contacts with walls in `forces`, in a scene that has no other boundaries.
void meet_near_walls() {
    Place place = start_meeting();
    press_walls(load_links(i).near_flags & params.walls, place);
}

// Sums the particle's contacts with all boundaries in `forces`, in any scene.
void meet_near_boundaries() {
    if (HAS_TERRAIN || HAS_SOLIDS) {
        Place place = start_meeting();
        find_boundary_touches(near_sources(i, load_links(i).near_flags & ~params.open_sides), place,
                              with_neck(particle.radius));
        // Roughness stands in for the shape of a rock, which a clump has.
        if (HAS_ROUGHNESS && !is_in_clump(i)) meet_roughness(place);
        share_load();
        press_touches(place);
        if (search_was_cut) halt(SEARCH_CUT, pushed.clock);
    } else {
        meet_near_walls();
    }
}

// Hands `forces` to the substep or to the census.
void save_boundary_sums(float tally, bool blows_up) {
    save_boundary_force(i, BoundaryForce(total_force(forces), tally));
    save_boundary_torque(i, BoundaryTorque(total_torque(forces), blows_up ? -1.0 : forces.deepest));
}

#endif
