// Adds an emitter's particles: first each particle marks the offered places that it is in the way of, then one thread
// fills the free ones in order until the emitter has caught up.
#version 450

#include "particles/groups.glsl"
#include "particles/space.glsl"

// `moment.task`
const uint BLOCK = 0u, FILL = 1u;

struct Offer {
    uvec3 position;
    float radius;
    ivec3 tile;
    uint blocked;
    vec3 velocity;
    float inverse_mass;
    vec3 spin;
    uint material;
};

layout(binding = 17) buffer Offers { Offer offers[]; };

layout(binding = 18) uniform Emission {
    // A box that holds the offers.
    vec3 center;
    uint group;
    vec3 half_size;
    // Every place is tested with this radius, so that large grains are blocked no more often than small ones.
    float clearance;
    uint offer_count;
    // How many the group should have emitted by now.
    uint due;
    uint history_columns;
    uint unused;
} emission;

void block_offers(uint i) {
    uvec4 head = read_current(i);
    float reach = uintBitsToFloat(head.w) + emission.clearance;
    if (reach < 0.0) return;
    Place place = locate(i, head.xyz);
    if (any(greaterThan(abs(nearest_image(offset_from(place, emission.center, vec3(0.0)))), emission.half_size + reach))) return;
    uint k = 0u;
    for (; k < emission.offer_count; k++) {
        Place offered = place_of(offers[k].position, offers[k].tile);
        vec3 offset = nearest_image(offset_from(place, offered.coarse, offered.fine));
        if (dot3(offset, offset) < reach * reach) offers[k].blocked = 1u;
    }
    if (k < emission.offer_count) halt(SEARCH_CUT, moment.clock);
}

void fill_offers() {
    uint emitted = groups[emission.group].emitted, i = control.count, id = control.next_id, k = 0u;
    for (; k < emission.offer_count && emitted < emission.due; k++) {
        Offer offer = offers[k];
        if (offer.blocked != 0u) continue;
        Particle particle = Particle(offer.position, offer.radius, offer.velocity, offer.inverse_mass, offer.spin, offer.material);
        SAVE_PARTICLE(write_current, i, particle)
        write_store(anchor_address(i), uvec4(offer.position, 0u));
        write_store(tile_address(i), uvec4(offer.tile, 0u));
        write_store(links_address(i), uvec4(id, emission.group, 0u, 0u));
        if (emission.history_columns != 0u) {
            uvec4 at = params.boundary_history + uvec4(0u, 1u, 2u, 3u) * params.capacity + i;
            write_store(at.x, uvec4(0u)), write_store(at.y, uvec4(0u)), write_store(at.z, uvec4(0u)), write_store(at.w, uvec4(0u));
        }
        i++, id++, emitted++;
    }
    if (i != control.count) control.wants_rebuild = 1u;
    groups[emission.group].emitted = emitted;
    control.count = i;
    control.next_id = id;
    control.groups[RUN_PARTICLES].x = groups_for(i);
    if (k < emission.offer_count && emitted < emission.due) halt(SEARCH_CUT, moment.clock);
}

void main() {
    uint i = gl_GlobalInvocationID.x;
    if (moment.task == BLOCK && i < particle_count) block_offers(i);
    if (moment.task == FILL && i == 0u) fill_offers();
}
