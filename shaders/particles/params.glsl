// What every particle stage knows: the scene's constants, the moment, and the state of the pipeline.
#ifndef PARAMS_GLSL
#define PARAMS_GLSL

#extension GL_EXT_control_flow_attributes : require
#ifdef SOFTWARE
#extension GL_ARB_gpu_shader_int64 : require
#endif

#include "common/contact_law.glsl"
#include "common/tables.glsl"

const uint GROUP_SIZE = 128u;
layout(local_size_x = 128) in;

layout(constant_id = 4) const uint LEVELS = 1u;
layout(constant_id = 5) const bool MIXED_MATERIALS = false;
layout(constant_id = 6) const bool PERIODIC = false;
layout(constant_id = 7) const bool HAS_BOUNDARIES = false;
layout(constant_id = 8) const bool HAS_TERRAIN = false;
layout(constant_id = 9) const bool HAS_SOLIDS = false;
layout(constant_id = 10) const bool HAS_FIELDS = false;
// Measures the contacts and changes nothing.
layout(constant_id = 11) const bool CENSUS = false;

const uint MAX_LEVELS = 8u;

// One class of sizes, with a grid of its own.
struct Level {
    // Cells per tile, times 16.
    ivec3 sixteenths;
    float largest_radius;
    vec3 cells_per_metre;
    float unused;
};

struct Params {
    // Position, per axis: see space.glsl.
    vec3 unit;
    float dt;
    vec3 counts_per_velocity;
    float inverse_dt;
    vec3 coarse_stride;
    float half_skin;
    vec3 fine_stride;
    // The time until the next check of the lists, and the distance kept in hand for collisions until then.
    float lookahead;
    ivec3 period;
    float rebuild_distance;
    vec3 gravity;
    float allowed_speed_squared;
    // The low and high sides of the domain, and where the terrain's frame lies, as coarse and fine parts.
    vec3 low_coarse;
    uint walls;
    vec3 low_fine;
    uint open_sides;
    vec3 high_coarse;
    uint material_count;
    vec3 high_fine;
    uint terrain_material;
    vec3 map_coarse;
    float force_scale;
    vec3 map_fine;
    float mass_scale;

    // Addresses in the store: see store.glsl.
    uint capacity;
    uint near_solids;
    uint boundary_history;
    uint lists;
    uint histories;
    uint store_size;
    // Addresses in the grid: see grid.glsl.
    uint cell_count;
    uint cell_starts;
    uint run_sums;
    uint block_sums;
    uint near_list;
    uint new_places;

    uint body_count;
    uint field_count;
    float runaway_speed_squared;
    // Torques are summed as forces at this lever.
    float inverse_lever;
    // The contact between any two particles, unless materials are mixed.
    Pair particle_pair;
};

layout(binding = 0) uniform Constants {
    Params given_params;
    Level levels[MAX_LEVELS];
};

struct Moment {
    // Counts substeps from 1.
    uint clock;
    // The share of a substep for which forces act on velocities: a half at the start, where leapfrog begins.
    float kick;
    // The time since the start of the step.
    float elapsed;
    // Each stage gives these its own meaning.
    uint task;
    uint argument;
};

layout(push_constant) uniform Pushed { Moment given_moment; };

// Mesa 22.3 reads a uniform lane by lane inside a branch or loop, so these are copied before any.
Params params = given_params;
Moment moment = given_moment;

// Stages are dispatched indirectly, by these rows of `control.groups`, so that the device decides what runs.
const uint RUN_ONCE = 0u, RUN_PARTICLES = 1u, RUN_BODIES = 2u, RUN_NEAR = 3u;
const uint REBUILD_PARTICLES = 4u, REBUILD_RUNS = 5u, REFRESH_PARTICLES = 6u, LAUNCHES = 7u;

// Reasons to halt. The host mends the first three and replays from `halt_clock`.
const uint STORE_FULL = 1u, LISTS_STALE = 2u, BODY_STRAYED = 4u, BLOWN_UP = 8u, SEARCH_CUT = 16u;

layout(binding = 1) buffer Control {
    uvec4 groups[LAUNCHES];
    // The grid's steps per cell along y and z, and its offset, for each level.
    uvec4 strides[MAX_LEVELS];
    // The tiles that particles occupied at the last rebuild.
    ivec3 lowest_tile;
    // Slots in use, counting those of removed particles.
    uint count;
    ivec3 highest_tile;
    uint next_id;
    uint wants_rebuild;
    uint body_strayed;
    uint near_count;
    uint store_used;
    uint halt_reasons;
    uint halt_clock;
    uint blown_up_id;
    uint rebuilds;
    // When a particle first went too fast, and first overlapped deeply; else 0.
    uint fast_clock;
    uint deep_clock;
    uint contacts_listed;
    uint unused;
} control;

uint particle_count = control.count;

// Stops every later dispatch. The state stays as it was before the substep `clock`.
void halt(uint reason, uint clock) {
    atomicOr(control.halt_reasons, reason);
    control.halt_clock = clock;
    control.groups[RUN_ONCE].x = control.groups[RUN_PARTICLES].x = control.groups[RUN_BODIES].x = 0u;
    control.groups[RUN_NEAR].x = control.groups[REBUILD_PARTICLES].x = control.groups[REBUILD_RUNS].x = 0u;
    control.groups[REFRESH_PARTICLES].x = 0u;
}

// The same for a hot shader, since Mesa 22.3 pays for each store even when no lane makes it. After loops have been
// cut short, only `halt` works.
void halt_in_one_loop(uint reason, uint clock) {
    atomicOr(control.halt_reasons, reason);
    control.halt_clock = clock;
    [[dont_unroll]] for (uint launch = 0u; launch < LAUNCHES; launch++) control.groups[launch].x = 0u;
}

uint groups_for(uint threads) { return (threads + GROUP_SIZE - 1u) / GROUP_SIZE; }

TABLE(2, Pair, pairs)

Pair load_pair(uint a, uint b) { return RECORD_2(Pair, pairs, a * params.material_count + b); }

#endif
