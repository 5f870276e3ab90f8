// The buffer of the measures: what they ask for, and their sums. src/particles/measures/ lays it out.
//
// It starts with three headers and the measures' open flags. Then come the lattices, each of which cuts space into the
// cells of one measure. A source's gauges, and all the sums, lie where the headers and the lattices say.
// Every sum is an integer, so its terms may come in any order. Addresses count words.
#ifndef MEASURES_GLSL
#define MEASURES_GLSL

#include "generated/measures.glsl"
#include "particles/solids.glsl"

WORD_BUFFER(MEASURES_BINDING, measured)

// A place that is more than this many cells away is clamped to this distance, where `nearest_integer` is exact.
const float FARTHEST_CELL = 2e6;

vec4 read_floats(uint at) { return uintBitsToFloat(read_four_measured(at)); }

struct Scales {
    // One over a speed and a length that are typical of the scene.
    float per_speed;
    float per_length;
    // The counts in a watt over those in a newton.
    float power;
    // One over the terrain's diagonal.
    float per_runout;
};

Scales load_scales() {
    vec4 four = read_floats(SCALES_HEADER);
    return Scales(four.x, four.y, four.z, four.w);
}

bool is_open(uint measure) { return read_measured(OPEN_FLAGS + measure) != 0u; }

// Adds to a 64-bit sum, whose low word comes first.
void add_measured(uint at, float amount) {
    uvec2 words = wide_integer(amount);
    if (words.x != 0u) words.y += uint(atomicAdd(measured[at], words.x) + words.x < words.x);
    if (words.y != 0u) atomicAdd(measured[at + 1u], words.y);
}

// Adds to three such sums.
void add_measured(uint at, vec3 amounts) {
    [[dont_unroll]] for (uint axis = 0u; axis < 3u; axis++) {
        add_measured(at + 2u * axis, axis == 0u ? amounts.x : axis == 1u ? amounts.y : amounts.z);
        GO_ON_IF(axis < 2u);
    }
}

struct Lattice {
    uint measure;
    // The address of the first cell, and the words in each.
    uint sums;
    uint cell_words;
    // For a heap, the address of a word for each group. For a map, that of its deposits.
    uint further;
    Place corner;
    // 0 along an axis that is not cut.
    vec3 cells_per_metre;
    vec3 counts;
};

Lattice load_lattice_of_measure(uint number) {
    uint at = LATTICES_START + LATTICE_WORDS * number;
    uvec4 head = read_four_measured(at);
    Place corner = Place(read_floats(at + 4u).xyz, read_floats(at + 8u).xyz);
    return Lattice(head.x, head.y, head.z, head.w, corner, read_floats(at + 12u).xyz, read_floats(at + 16u).xyz);
}

// In cells from the corner.
vec3 place_in(Lattice lattice, Place place) {
    vec3 offset = offset_from(place, lattice.corner.coarse, lattice.corner.fine);
    return clamp(flush(offset) * lattice.cells_per_metre, -FARTHEST_CELL, FARTHEST_CELL);
}

// `cell` has whole numbers.
bool has_cell(Lattice lattice, vec3 cell) { return all(greaterThanEqual(cell, vec3(0.0))) && all(lessThan(cell, lattice.counts)); }

uint index_of_cell(Lattice lattice, vec3 cell) {
    ivec3 whole = nearest_integer(cell);
    ivec2 counts = nearest_integer(lattice.counts.xy);
    return uint(whole.x + counts.x * (whole.y + counts.y * whole.z));
}

// A census takes a snapshot for the bulk measures, and some substeps take one for the grids.
bool takes_snapshot() { return BULKS > 0u && has_flag(CENSUS) || GRIDS > 0u && has_flag(MEASURE_GRIDS); }

// The address of the sums of the cell that a snapshot counts a place in, or 0.
uint snapshot_cell(uint number, Place place) {
    if ((number < GRIDS) == has_flag(CENSUS)) return 0u;
    Lattice lattice = load_lattice_of_measure(number);
    vec3 cell = floor(place_in(lattice, place));
    return has_cell(lattice, cell) && is_open(lattice.measure) ? lattice.sums + lattice.cell_words * index_of_cell(lattice, cell) : 0u;
}

// The counts in a newton metre of a virial.
float virial_scale() { return params.measured_force_scale * WEAR_SHARE * load_scales().per_length; }

// A source's entry: the addresses of its first gauge and of the end of its last, and a bit for each barrier that it is in.
uvec4 entry_of(uint source) { return read_four_measured(read_four_measured(LOADS_HEADER).w + 4u * source); }

#endif
