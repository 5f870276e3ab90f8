// After a census, sums each group's figures and its hash.
//
// A thread adds up many particles before it turns to the shared sums, since atomics on one word run one at a time.
#version 450

#include "particles/boundaries.glsl"
#include "particles/clumps.glsl"
#include "particles/exact_sum.glsl"
#include "particles/sample.glsl"

const uint NO_GROUP = 0xffffffffu;
// Each of the hash's two words has an odd multiplier of its own.
const uvec2 HASH_MULTIPLIERS = uvec2(0x9e3779b1u, 0x85ebca77u);
const float TWO_TO_16 = 65536.0;

// What the group that is being summed is measured against.
struct Yardstick {
    float radius;
    float inverse_radius;
    ivec3 lowest_tile;
    float velocity_scale;
    float spin_scale;
    float tile_scale;
};

// This thread's share of one group's sums. All but the counts are weighted by mass.
struct Share {
    ExactSum position;
    ExactSum velocity;
    ExactSum spin;
    // The mass, and the kinetic and the rotational energy.
    ExactSum scalars;
    uvec4 contacts;
    uint count;
    uint below_ground;
    uint off_map;
    uvec2 hash;
};

Yardstick yardstick;
Share share;

// A power of two that brings a length below 1, from the bits of its square.
float scale_for(uint square) {
    uint half_exponent = ((square >> 23) + 1u) >> 1;
    return uintBitsToFloat((190u - half_exponent) << 23);
}

Yardstick yardstick_of(uint group) {
    Extents extents = group_samples[group].extents;
    uvec3 lowest = ~extents.lowest_tile.xyz;
    uvec3 spreads = extents.highest_tile.xyz - lowest + 1u;
    float spread = float(int(max(spreads.x, max(spreads.y, spreads.z))));
    return Yardstick(group_samples[group].radius, group_samples[group].inverse_radius, ivec3(lowest ^ SIGN_BIT),
                     scale_for(extents.motion.x), scale_for(extents.motion.y),
                     scale_for(floatBitsToUint(spread * spread)));
}

uvec2 stirred(uvec2 hash, uint word) {
    hash = (hash ^ word) * HASH_MULTIPLIERS;
    return hash ^ (hash.yx >> uvec2(15u, 13u));
}

uvec2 stirred(uvec2 hash, uvec4 words) {
    return stirred(stirred(stirred(stirred(hash, words.x), words.y), words.z), words.w);
}

// Drivers may differ in the sign of a zero.
uvec4 bits_of(vec4 numbers) { return mix(floatBitsToUint(numbers), uvec4(0u), equal(numbers, vec4(0.0))); }

uvec2 hash_of(uint i, uint id, Head head, ivec3 tile, CensusMotion motion, vec3 spin) {
    uvec2 hash = stirred(HASH_MULTIPLIERS, uvec4(tile, id));
    hash = stirred(hash, uvec4(head.position, floatBitsToUint(head.radius)));
    hash = stirred(hash, bits_of(vec4(motion.velocity, motion.load)));
    if (HAS_ATTITUDES) hash = stirred(hash, uvec4(load_attitude(i).counts));
    return stirred(hash, bits_of(vec4(spin, 0.0)));
}

void count_against_ground(Place place) {
    vec4 plane;
    bool has_ground = ground_plane(on_map(place), plane);
    share.below_ground += uint(has_ground && plane.w < 0.0);
    share.off_map += uint(!has_ground);
}

void add_grain(uint i, uint id, Head head) {
    ivec3 tile = tile_of(head.position, load_anchor(i).position, load_tile(i).index);
    CensusMotion motion = load_census_motion(i);
    vec3 spin = load_census_turning(i).spin;
    CensusCounts counts = load_census_counts(i);
    share.count++;
    share.contacts += uvec4(counts.particles, counts.terrain, counts.objects, counts.walls);
    share.hash += hash_of(i, id, head, tile, motion, spin);
    if (HAS_TERRAIN) count_against_ground(place_of(head.position, tile));

    float size = size_share(head.radius, yardstick.radius, yardstick.inverse_radius);
    float weight = SAMPLE_UNITS * size * size * size;
    // A position has more bits than a float, so it goes in as three parts.
    float per_tile = weight * yardstick.tile_scale;
    add_exactly(share.position, vec3(tile - yardstick.lowest_tile) * per_tile);
    add_exactly(share.position, vec3(ivec3(head.position >> 16)) * (per_tile * (1.0 / TWO_TO_16)));
    add_exactly(share.position, vec3(ivec3(head.position & 0xffffu)) * (per_tile * (1.0 / TWO_TO_32)));

    vec3 velocity = motion.velocity * yardstick.velocity_scale;
    vec3 weighted_spin = spin_of_same_energy(i, spin) * yardstick.spin_scale;
    spin *= yardstick.spin_scale;
    add_exactly(share.velocity, velocity * weight);
    add_exactly(share.spin, spin * weight);
    add_exactly(share.scalars, vec3(1.0, dot3(velocity, velocity), size * size * dot3(weighted_spin, weighted_spin)) * weight);
}

// Adds the share to the group's sums.
void hand_in(uint group) {
    int terms = int(share.count);
    ExactSum position = without_rounders(share.position, 3 * terms);
    ExactSum velocity = without_rounders(share.velocity, terms);
    ExactSum spin = without_rounders(share.spin, terms);
    ExactSum scalars = without_rounders(share.scalars, terms);
    ivec4 rows[SUM_COUNT];
    rows[SUM_WHOLE_POSITION] = ivec4(position.whole, scalars.whole.x);
    rows[SUM_FINE_POSITION] = ivec4(position.fine, scalars.fine.x);
    rows[SUM_WHOLE_VELOCITY] = ivec4(velocity.whole, scalars.whole.y);
    rows[SUM_FINE_VELOCITY] = ivec4(velocity.fine, scalars.fine.y);
    rows[SUM_WHOLE_SPIN] = ivec4(spin.whole, scalars.whole.z);
    rows[SUM_FINE_SPIN] = ivec4(spin.fine, scalars.fine.z);
    rows[SUM_CONTACTS] = ivec4(share.contacts);
    rows[SUM_COUNTS] = ivec4(share.count, share.below_ground, share.hash);
    rows[SUM_OFF_MAP] = ivec4(share.off_map, 0, 0, 0);
    [[dont_unroll]] for (uint k = 0u; k < 4u * SUM_COUNT; k++) {
        ivec4 row = rows[k >> 2];
        int amount = COMPONENT(row, k);
        ADD_WIDE_INTEGER(group_samples[group].sums[k], uvec2(amount, amount >> 31))
    }
    group_samples[group].scales = vec4(yardstick.velocity_scale, yardstick.spin_scale, yardstick.tile_scale, 0.0);
}

// Sums those of this thread's particles that are in a group, and returns the next group that any of them is in.
uint sum_group(uint first, uint end, uint group) {
    uint next_group = NO_GROUP;
    for (uint i = first; i < end; i += WORKGROUP_SIZE) {
        Head head = load_head(i);
        Links links = load_links(i);
        uint own = is_removed(head.radius) ? NO_GROUP : links.group;
        if (own == group && is_leader(i)) add_grain(i, links.id, grain_head(i, head));
        if (own > group) next_group = min(next_group, own);
        GO_ON_IF(i + WORKGROUP_SIZE < end);
    }
    return next_group;
}

void main() {
    // Adjacent threads take adjacent particles.
    uint thread = thread_index();
    uint lane = thread % WORKGROUP_SIZE;
    uint first = (thread - lane) * SAMPLED_PER_THREAD + lane;
    uint end = min(first + SAMPLED_PER_THREAD * WORKGROUP_SIZE, particle_count);
    uint group = first < end ? 0u : NO_GROUP;
    while (group != NO_GROUP) {
        yardstick = yardstick_of(group);
        share = Share(EMPTY_SUM, EMPTY_SUM, EMPTY_SUM, EMPTY_SUM, uvec4(0u), 0u, 0u, 0u, uvec2(0u));
        uint next_group = sum_group(first, end, group);
        if (share.count != 0u) hand_in(group);
        group = next_group;
        GO_ON_IF(group != NO_GROUP);
    }
}
