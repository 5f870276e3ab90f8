// Everything but other particles that a particle can meet, and which of it is near.
//
// Each such thing is a numbered source: the six sides of the domain, then the terrain, then the solids.
#ifndef BOUNDARIES_GLSL
#define BOUNDARIES_GLSL

#include "common/touch_walk.glsl"
#include "particles/images.glsl"
#include "particles/solids.glsl"

const uint NO_SOURCE = 0xffffffffu;

// A particle's near flags have a bit for each side and for the terrain. Above them is either the number of solids in
// its column `near_solids`, or a bit that says that they did not fit and the tree must be searched at each substep.
const uint TERRAIN_BIT = 1u << TERRAIN_SOURCE;
const uint SEARCH_TREE = 1u << FIRST_SOLID_SOURCE;
const uint SOLID_COUNT_SHIFT = FIRST_SOLID_SOURCE + 1u;
const uint MAX_LISTED_SOLIDS = 8u;

// The key of a remembered contact has its normal in this many bits, and its source plus 1 above them.
const uint KEY_NORMAL_BITS = 15u;
bool is_key_of(uint key, uint source) { return key >> KEY_NORMAL_BITS == source + 1u; }

WORD_BUFFER(NEAR_LIST_BINDING, near_list)
TABLE(SOLIDS_BINDING, Solid, solids)
TABLE(SOLID_TREE_BINDING, Node, solid_tree)

Solid load_solid(uint k) { return RECORD_5(Solid, solids, k); }

// A wall or the terrain is a solid at rest.
Solid solid_of(uint source) {
    if (HAS_SOLIDS && source >= FIRST_SOLID_SOURCE) return load_solid(source - FIRST_SOLID_SOURCE);
    float material = HAS_TERRAIN && source == TERRAIN_SOURCE ? float(params.terrain_material) : 0.0;
    return Solid(vec4(0.0, 0.0, 0.0, ROLE_SOLID), vec4(0.0, 0.0, 0.0, material), NO_ROTATION, vec4(0.0), vec4(0.0));
}

// The same solid in another material.
Solid made_of(Solid solid, uint material) {
    solid.fine.w = float(int(material));
    return solid;
}

// From the point that a solid's shape is measured from to a place, in the world's axes.
//
// A mesh may lie far from its solid's origin, and a solid far from its body's. Such distances are taken off the coarse
// part, so that the sum with the fine part keeps its precision.
vec3 offset_from_shape(Place place, SolidPose pose, Shape shape) {
    vec3 far = mix(vec3(0.0), pose.fine.xyz, greaterThan(abs(pose.fine.xyz), vec3(params.far_distance)));
    vec3 coarse = (place.coarse - pose.coarse.xyz) - far;
    if (HAS_DATUMS) coarse -= rotate(pose.rotation, datum_of(shape));
    return in_plane(coarse + (place.fine - (pose.fine.xyz - far)));
}

// As `offset_from_shape`, from the nearest image of solid `k`.
vec3 offset_from_image(uint k, Place place, SolidPose pose, Shape shape) {
    ImageLattice lattice = load_lattice(FIRST_SOLID_SOURCE + k);
    vec3 image = image_nearest_to(place, lattice, pose.coarse.xyz + pose.fine.xyz);
    return offset_from_shape(seen_by_image(place, lattice, image), pose, shape);
}

// A place in the frame of a solid's shape.
vec3 in_shape(Place place, Solid solid, Shape shape) {
    return unrotate(solid.rotation, offset_from_shape(place, pose_of(solid), shape));
}

// Steps through the solids whose boxes, or any images of them, are within reach of a point.
struct TreeWalk {
    uint at;
    uint end;
};

TreeWalk start_walk() { return TreeWalk(0u, node_after(RECORD_2(Node, solid_tree, 0u))); }

uint next_solid(inout TreeWalk walk, Place place, float reach) {
    vec3 point = place.coarse + place.fine;
    reach += POINT_ROUNDING * (abs(point.x) + abs(point.y) + abs(point.z));
    uint found = NO_SOURCE;
    while (walk.at < walk.end && found == NO_SOURCE) {
        Node node = RECORD_2(Node, solid_tree, walk.at);
        bool near = PERIODIC ? has_image_within(node.low.xyz, node.high.xyz, point, reach)
                             : node_is_within(node, point, reach);
        if (near && is_leaf(node)) found = item_of(node);
        walk.at = near ? walk.at + 1u : node_after(node);
    }
    return found;
}

// Steps through the sources that are near a particle. Listed or not, the solids come in the order of the tree.
struct NearSources {
    uint flags;
    uvec4 solids;
    TreeWalk walk;
};

NearSources near_sources(uint i, uint flags) {
    NearSources near = NearSources(flags, uvec4(0u), TreeWalk(0u, 0u));
    if (HAS_SOLIDS && flags >> SOLID_COUNT_SHIFT != 0u) near.solids = read_store(near_solids_address(i));
    if (HAS_SOLIDS && (flags & SEARCH_TREE) != 0u) near.walk = start_walk();
    return near;
}

bool has_more(NearSources near) { return (near.flags & ~SEARCH_TREE) != 0u || near.walk.at < near.walk.end; }

uint next_source(inout NearSources near, Place place, float reach) {
    if ((near.flags & SIDES_AND_TERRAIN) != 0u) {
        uint source = uint(findLSB(near.flags));
        near.flags &= near.flags - 1u;
        return source;
    }
    if (!HAS_SOLIDS) return NO_SOURCE;
    uint solid = NO_SOURCE;
    if (near.flags >> SOLID_COUNT_SHIFT != 0u) {
        near.flags -= 1u << SOLID_COUNT_SHIFT;
        uint k = near.flags >> SOLID_COUNT_SHIFT;
        uint two_solids = COMPONENT(near.solids, k >> 1);
        solid = (two_solids >> (SOLID_INDEX_BITS * (k & 1u))) & ((1u << SOLID_INDEX_BITS) - 1u);
    } else if (near.walk.at < near.walk.end) {
        solid = next_solid(near.walk, place, reach);
    }
    return solid == NO_SOURCE ? NO_SOURCE : FIRST_SOLID_SOURCE + solid;
}

// How far inside the low and the high sides a place lies.
vec3 inside_low_sides(Place place) { return offset_from(place, params.low_coarse, params.low_fine); }
vec3 inside_high_sides(Place place) { return -offset_from(place, params.high_coarse, params.high_fine); }

uint side_bits(bvec3 low, bvec3 high) {
    uvec3 bits = uvec3(low) * uvec3(1u, 4u, 16u) + uvec3(high) * uvec3(2u, 8u, 32u);
    return bits.x + bits.y + bits.z;
}

// The sides that a place is less than `margin` inside of.
uint sides_within(Place place, float margin) {
    return side_bits(lessThan(inside_low_sides(place), vec3(margin)), lessThan(inside_high_sides(place), vec3(margin)));
}

// The map's z is up, which in 2D is the world's y. The swap is its own inverse.
vec3 swap_map_axes(vec3 vector) { return PLANAR ? vector.xzy : vector; }

MapPoint on_map(Place place) {
    return map_point(swap_map_axes(place.coarse - params.map_coarse), swap_map_axes(place.fine - params.map_fine));
}

#endif
