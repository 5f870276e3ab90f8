// Everything but other particles that a particle can meet, and which of it is near.
#ifndef BOUNDARIES_GLSL
#define BOUNDARIES_GLSL

#include "common/shapes.glsl"
#include "common/terrain.glsl"
#include "particles/grid.glsl"
#include "particles/solids.glsl"

// Sources 0 to 5 are the low and high sides of x, y and z.
const uint TERRAIN_SOURCE = 6u, FIRST_SOLID_SOURCE = 7u, NO_SOURCE = 0xffffffffu;

// The last word of a particle's links has a bit for each side and for the terrain. Above them is either the number of
// solids in its list, or a bit that says that they did not fit and the tree must be searched at each substep.
const uint SIDES_AND_TERRAIN = 0x7fu, SEARCH_TREE = 0x80u, SOLID_COUNT_SHIFT = 8u, MAX_LISTED_SOLIDS = 8u;

// A particle remembers this many contacts with boundaries. Each record is a sliding spring and a key: the source
// plus 1 in the upper 17 bits, and the normal in the lower 15. Rolling springs follow in as many columns.
const uint BOUNDARY_HISTORIES = 4u;
uint boundary_history_address(uint i, uint column) { return params.boundary_history + column * params.capacity + i; }
bool remembers(uvec4 record, uint source) { return record.w >> 15 == source + 1u; }

TABLE(13, Solid, solids)
// Over the boxes that the solids sweep in this step. Its first node's `skip` is its length.
TABLE(15, Node, solid_tree)

Solid load_solid(uint k) { return RECORD_5(Solid, solids, k); }

// Steps through the solids whose boxes are within reach of a point.
struct TreeWalk {
    uint at;
    uint end;
};

TreeWalk start_walk() { return TreeWalk(0u, uint(RECORD_2(Node, solid_tree, 0u).low.w)); }

uint next_solid(inout TreeWalk walk, Place place, float reach) {
    vec3 point = place.coarse + place.fine;
    reach += 2e-7 * (abs(point.x) + abs(point.y) + abs(point.z));
    uint found = NO_SOURCE;
    while (walk.at < walk.end && found == NO_SOURCE) {
        Node node = RECORD_2(Node, solid_tree, walk.at);
        bool near = node_is_within(node, point, reach);
        if (near && node.high.w >= 0.0) found = uint(node.high.w);
        walk.at = near ? walk.at + 1u : uint(node.low.w);
    }
    return found;
}

// Steps through the sources that are near a particle.
struct NearSources {
    uint flags;
    uvec4 solids;
    TreeWalk walk;
};

NearSources near_sources(uint i, uint flags) {
    NearSources near = NearSources(flags, uvec4(0u), TreeWalk(0u, 0u));
    if (HAS_SOLIDS && flags >> SOLID_COUNT_SHIFT != 0u) near.solids = read_store(params.near_solids + i);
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
        solid = (COMPONENT(near.solids, k >> 1) >> (16u * (k & 1u))) & 0xffffu;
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

MapPoint on_map(Place place) {
    vec3 coarse = place.coarse - params.map_coarse, fine = place.fine - params.map_fine;
    return PLANAR ? map_point(coarse.xzy, fine.xzy) : map_point(coarse, fine);
}

#endif
