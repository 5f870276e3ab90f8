// Notes which boundaries each particle can reach before the next refresh, and lists the particles that have any.
#version 450

#include "generated/measures.glsl"
#include "particles/boundary_memory.glsl"
#include "particles/clumps.glsl"
#include "particles/launches.glsl"

// Rounding must not leave out a boundary that the particle can just reach.
const float REACH_MARGIN = 1.01;

bool remembers_terrain(uint i) {
    load_memories(i);
    return any(were_with(TERRAIN_SOURCE));
}

// A particle that crosses a periodic side before the next refresh then meets the images one period farther on.
ImageWalk images_in_reach(Place place, ImageLattice lattice, float reach) {
    return images_within(place, lattice, spread_of(lattice) + 1.0, reach);
}

// The first mesh that the particle can reach has its triangles listed, so that substeps need not search its tree.
uint listed_source = NO_SOURCE;
TriangleListWriter triangles = EMPTY_WRITER;

// The rough test of the triangles is enough for this.
bool may_reach_terrain(Place place, float reach) {
    ImageLattice lattice = load_lattice(TERRAIN_SOURCE);
    ImageWalk images = images_in_reach(place, lattice, reach);
    bool is_near = false;
    bool has_image = true;
    while (has_image && !is_near) {
        TerrainWalk walk = start_terrain_walk(on_map(seen_by_image(place, lattice, images.image)), reach);
        has_image = step_to_next_image(images);
        is_near = find_patch(walk, reach);
        search_was_cut = search_was_cut || (has_more(walk) && !is_near);
        GO_ON_IF(has_image && !is_near);
    }
    return is_near;
}

// Whether a ball of radius `reach` touches solid `k`.
bool can_reach(uint k, Place place, float reach) {
    uint source = FIRST_SOLID_SOURCE + k;
    Solid solid = load_solid(k);
    Shape shape = load_shape(k);
    reach += allowance_of(solid);
    // A sensor only has to see a particle leave, so it ignores one that is deep inside, unless it may be a barrier.
    bool ignores_inside = role_of(solid) == ROLE_SENSOR && !HAS_BARRIERS;
    // Whatever is in the box of a mesh may be inside it.
    if (is_mesh(shape) && role_of(solid) != ROLE_SOLID && !ignores_inside) return true;

    ImageLattice lattice = load_lattice(source);
    ImageWalk images = images_in_reach(place, lattice, reach);
    bool lists = HAS_SOLID_MESHES && is_mesh(shape) && role_of(solid) == ROLE_SOLID && listed_source == NO_SOURCE;
    bool is_near = false;
    bool is_done = false;
    bool has_image = true;
    while (has_image && !is_done) {
        Place seen = seen_by_image(place, lattice, images.image);
        has_image = step_to_next_image(images);
        // The nearest touch is enough, so a tube's far wall is left out.
        TouchWalk walk = walk_over_shape(shape, in_shape(seen, solid, shape), 0.0);
        while (has_more(walk) && !is_done) {
            float distance = next_touch(walk, reach, true, false).w;
            bool reaches = distance < reach && !(ignores_inside && distance <= -reach);
            if (lists && reaches) append_triangle(triangles, walk.triangle);
            is_near = is_near || reaches;
            is_done = is_near && (!lists || triangles.has_overflowed);
            GO_ON_IF(has_more(walk) && !is_done);
        }
        search_was_cut = search_was_cut || (has_more(walk) && !is_done);
        GO_ON_IF(has_image && !is_done);
    }
    if (lists && is_near) listed_source = source;
    return is_near;
}

// Fills the particle's column `near_solids`, and returns the near flags that describe it.
uint list_solids(uint i, Place place, float reach) {
    uvec4 listed = uvec4(0u);
    uint count = 0u;
    TreeWalk walk = start_walk();
    while (walk.at < walk.end && count <= MAX_LISTED_SOLIDS) {
        uint k = next_solid(walk, place, reach);
        if (k != NO_SOURCE && can_reach(k, place, reach)) {
            // The list is read from its end, so each solid goes in at the start.
            listed = (listed << SOLID_INDEX_BITS) | uvec4(k, listed.xyz >> SOLID_INDEX_BITS);
            count++;
        }
    }
    if (HAS_SOLID_MESHES && count > 0u) {
        save_near_mesh(i, NearMesh(triangles.list.late, triangles.has_overflowed ? NO_SOURCE : listed_source));
        write_store(near_triangles_address(i), triangles.list.early);
    }
    if (count > MAX_LISTED_SOLIDS) return SEARCH_TREE;
    if (count > 0u) write_store(near_solids_address(i), listed);
    return count << SOLID_COUNT_SHIFT;
}

bool has_new_anchors = control.is_rebuilding != 0u;

bool is_near_terrain(uint i, Place place, float reach, bool was_near) {
    // A refresh without a rebuild is only for the objects.
    if (!has_new_anchors) return was_near;
    // A particle that has sunk into the ground is pushed back, however far from the surface it is.
    return may_reach_terrain(place, reach) || (was_near && remembers_terrain(i));
}

uint find_near_flags(uint i, Place place, float reach, uint old_flags) {
    uint flags = sides_within(place, reach) & (params.walls | params.open_sides);
    if (HAS_TERRAIN && is_near_terrain(i, place, reach, (old_flags & TERRAIN_BIT) != 0u)) flags |= TERRAIN_BIT;
    if (HAS_SOLIDS) flags |= list_solids(i, place, reach);
    return flags;
}

// One wall gives at most one contact, for which the columns have room.
bool needs_memory_block(uint flags) {
    uint walls = flags & params.walls;
    return HAS_BOUNDARIES && (flags >= TERRAIN_BIT || (walls & (walls - 1u)) != 0u);
}

void add_to_near_list(uint i) {
    uint listed = atomicAdd(control.near_count, 1u);
    near_list[listed] = i;
    launch_thread(LAUNCH_NEAR, listed);
}

void main() {
    uint i = thread_index();
    if (i >= particle_count) return;
    Particle particle = load_particle(i);
    if (is_removed(particle.radius) || particle.inverse_mass == 0.0) return;
    Anchor anchor = load_anchor(i);
    Links links = load_links(i);
    Tile tile = load_tile(i);
    Place place = place_of(anchor.position, tile.index);
    float reach = with_neck(sensing_radius(particle)) + params.half_skin;
    // A branch on the uniform alone would make Mesa 22.3 compile this shader again for every dispatch.
    bool can_be_sensed = HAS_SENSORS || params.open_sides != 0u;
    bool leads_clump = HAS_CLUMPS && is_leader(i);
    if (can_be_sensed && leads_clump) {
        // Sensors and open sides go by the centre of the whole grain.
        reach += length3(offset_between(grain_of(i, particle).position, particle.position));
    }
    reach *= REACH_MARGIN;
    uint old_flags = links.near_flags;
    uint flags = find_near_flags(i, place, reach, old_flags);
    uint reasons = search_was_cut ? SEARCH_CUT : 0u;
    if (tile.memory_block == 0u && needs_memory_block(flags)) {
        tile.memory_block = take_block(MEMORY_BLOCK_SIZE);
        save_tile(i, tile);
        if (tile.memory_block == 0u) reasons |= STORE_FULL;
    }
    if (reasons != 0u) halt(reasons, pushed.clock);

    uint marked = (anchor.neighbours & ~NEAR_BOUNDARY) | (flags != 0u ? NEAR_BOUNDARY : 0u);
    if (marked != anchor.neighbours) save_anchor(i, Anchor(anchor.position, marked));
    links.near_flags = flags;
    if (flags != old_flags) save_links(i, links);
    if (flags != 0u) {
        add_to_near_list(i);
    } else if (HAS_BOUNDARIES && old_flags != 0u) {
        // The boundary stage will not run for this particle, so it is made to forget its last contacts here.
        load_memories(i);
        save_memories(i);
    }
}
