// Follows each particle over the maps, straight from where they last saw it. It runs once in a few substeps.
//
// A cell has four words: its passes, and the greatest energy, squared speed and height, whose bits sort as they do. The
// four words before the first cell have the same peaks for the whole map.
#version 450

#include "particles/boundaries.glsl"
#include "particles/clumps.glsl"
#include "particles/measures.glsl"

// No particle crosses more cells between two looks, unless it is falling past the map.
const uint MAX_CELLS_CROSSED = 1024u;

uvec3 peaks;

void raise_peaks(uint at) {
    atomicMax(measured[at + 1u], peaks.x);
    atomicMax(measured[at + 2u], peaks.y);
    atomicMax(measured[at + 3u], peaks.z);
}

// What is read may be out of date, which only costs needless atomics.
bool exceeds(uint at) { return any(greaterThan(peaks, read_four_measured(at).yzw)); }

void visit(Lattice map, vec2 cell, bool enters) {
    if (!has_cell(map, vec3(cell, 0.0))) return;
    uint at = map.sums + 4u * index_of_cell(map, vec3(cell, 0.0));
    if (enters) atomicAdd(measured[at], 1u);
    if (!exceeds(at)) return;
    raise_peaks(at);
    if (exceeds(map.sums - 4u)) raise_peaks(map.sums - 4u);
}

void follow(Lattice map, vec3 from_point, vec3 to_point, bool is_new, bool has_jumped) {
    vec2 from = place_in(map, Place(from_point, vec3(0.0))).xy;
    vec2 to = place_in(map, Place(to_point, vec3(0.0))).xy;
    vec2 last = floor(to);
    vec2 cell = is_new || has_jumped ? last : floor(from);
    vec2 way = abs(to - from);
    bool enters = is_new || cell != floor(from);
    bool has_arrived = false;
    [[dont_unroll]] for (uint crossed = 0u; crossed <= MAX_CELLS_CROSSED && !has_arrived; crossed++) {
        visit(map, cell, enters);
        has_arrived = cell == last;
        // The way leaves by the side that it reaches first.
        vec2 heading = sign(last - cell);
        vec2 to_sides = abs(cell + max(heading, 0.0) - from);
        bool goes_along_x = heading.y == 0.0 || heading.x != 0.0 && to_sides.x * way.y <= to_sides.y * way.x;
        cell += goes_along_x ? vec2(heading.x, 0.0) : vec2(0.0, heading.y);
        enters = true;
        GO_ON_IF(!has_arrived);
    }
}

void main() {
    uint i = thread_index();
    if (i >= particle_count || is_after_halt()) return;
    Particle particle = load_particle(i);
    if (!can_move(particle) || !is_leader(i)) return;
    particle = grain_of(i, particle);
    Place place = locate(i, particle.position);
    vec3 point = place.coarse + place.fine;
    Journey journey = load_journey(i);
    bool is_new = (journey.marks & HAS_STARTED) == 0u;
    if (is_new) save_journey(i, Journey(point, journey.marks | HAS_STARTED));
    vec3 seen = load_trail(i).end;
    save_trail(i, Trail(point));

    vec4 plane;
    bool has_ground = ground_plane(on_map(place), plane);
    float height = has_ground && plane.w > TINY ? plane.w * reciprocal(plane.z) : 0.0;
    float speed_squared = dot3(particle.velocity, particle.velocity);
    vec3 rim_velocity = flush(spin_of_same_energy(i, particle.spin) * particle.radius);
    // ½ m v² + ½ I ω², with I = ⅖ m r².
    float energy = reciprocal(particle.inverse_mass) * (0.5 * speed_squared + 0.2 * dot3(rim_velocity, rim_velocity));
    peaks = floatBitsToUint(flush(vec3(energy, speed_squared, height)));
    bool has_jumped = PERIODIC && nearest_image(point - seen) != point - seen;
    if (has_jumped && !is_new) {
        // The start jumps too, so that the run-out stays the way that the particle has come.
        save_journey(i, Journey(journey.start + ((point - seen) - nearest_image(point - seen)), journey.marks));
    }
    [[dont_unroll]] for (uint number = 0u; number < MAPS; number++) {
        Lattice map = load_lattice_of_measure(GRIDS + BULKS + HEAPS + number);
        if (is_open(map.measure)) follow(map, seen, point, is_new, has_jumped);
    }
}
