// After a census, notes where each particle lies: in the columns of the heaps, and on the maps.
#version 450

#include "particles/boundaries.glsl"
#include "particles/clumps.glsl"
#include "particles/measures.glsl"

// In units of g r, the square of the speed of a fall through one radius. A faster particle is on its way to a heap.
const float SETTLED_SPEED_SQUARED = 2.0;

// A word that sorts as a float does. No height gives 0, which stands for none.
uint sortable(float height) {
    uint bits = floatBitsToUint(height == 0.0 ? 0.0 : height);
    return height < 0.0 ? ~bits : bits | 0x80000000u;
}

// A heap's lattice wraps round, so the heap may lie anywhere. Each column has a sortable word for its top, and an
// inverted one for its bottom.
void add_to_heap(Lattice lattice, Place place, float radius) {
    ivec2 counts = nearest_integer(lattice.counts.xy);
    uvec2 whole_turns = uvec2(counts) * (uint(FARTHEST_CELL) / uvec2(counts) + 1u);
    uvec2 cell = (uvec2(nearest_integer(floor(place_in(lattice, place).xy))) + whole_turns) % uvec2(counts);
    uint at = lattice.sums + lattice.cell_words * (cell.x + uint(counts.x) * cell.y);
    float height = swap_map_axes(offset_from(place, lattice.corner.coarse, lattice.corner.fine)).z;
    atomicMax(measured[at], sortable(height + radius));
    atomicMax(measured[at + 1u], ~sortable(height - radius));
}

void add_runout(uint i, Place place) {
    Journey journey = load_journey(i);
    vec3 way = (journey.marks & HAS_STARTED) != 0u ? (place.coarse + place.fine) - journey.start : vec3(0.0);
    vec2 level = swap_map_axes(flush(way * load_scales().per_runout)).xy;
    float square = level.x * level.x + level.y * level.y;
    uint at = read_four_measured(LISTS_HEADER).w;
    add_measured(at, vec3(1.0, root(square) * RUNOUT_UNITS, square * RUNOUT_UNITS));
    atomicMax(measured[at + 6u], floatBitsToUint(square));
}

// Each cell has a count and a volume.
void add_deposit(uint i, Lattice lattice, Place place, float radius) {
    vec3 cell = floor(place_in(lattice, place));
    if (!has_cell(lattice, cell)) return;
    float volume = volume_of(i, radius * load_scales().per_length) * SAMPLE_UNITS;
    add_measured(lattice.further + 4u * index_of_cell(lattice, cell), vec3(1.0, volume, 0.0));
}

void main() {
    uint i = thread_index();
    if (i >= particle_count) return;
    Particle particle = load_particle(i);
    if (!can_move(particle)) return;
    Place place = locate(i, particle.position);

    // A heap may ride on a belt, so only the speed along gravity counts.
    float pull = length3(params.gravity);
    float falling = pull == 0.0 ? 0.0 : dot3(load_census_motion(i).velocity, params.gravity) * reciprocal(pull);
    bool has_settled = falling * falling <= SETTLED_SPEED_SQUARED * pull * particle.radius;
    [[dont_unroll]] for (uint heap = 0u; heap < HEAPS; heap++) {
        Lattice lattice = load_lattice_of_measure(GRIDS + BULKS + heap);
        if (has_settled && read_measured(lattice.further + load_links(i).group) != 0u) add_to_heap(lattice, place, particle.radius);
    }

    // A heap has the shape of its spheres, but the maps count whole grains.
    if (MAPS == 0u || !is_leader(i)) return;
    particle = grain_of(i, particle);
    if (HAS_CLUMPS) place = locate(i, particle.position);
    vec4 plane;
    if (!ground_plane(on_map(place), plane)) return;
    add_runout(i, place);
    if (!has_flag(MEASURE_DEPOSITS)) return;
    [[dont_unroll]] for (uint map = 0u; map < MAPS; map++) {
        add_deposit(i, load_lattice_of_measure(GRIDS + BULKS + HEAPS + map), place, particle.radius);
    }
}
