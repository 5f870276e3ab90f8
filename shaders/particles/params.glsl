// What every particle shader knows: the scene's constants, and which dispatch this is.
#ifndef PARAMS_GLSL
#define PARAMS_GLSL

#extension GL_EXT_control_flow_attributes : require
#ifdef SOFTWARE
#extension GL_ARB_gpu_shader_int64 : require
#extension GL_KHR_shader_subgroup_basic : require
#endif

#include "common/tables.glsl"
#include "generated/particles.glsl"
#include "particles/contact_law.glsl"

// The shaders for the bodies and for the near particles define this. Lavapipe deals out whole workgroups to its threads, so
// large ones would leave it with a core idle.
#ifdef SMALL_WORKGROUPS
layout(local_size_x = SMALL_WORKGROUP_SIZE) in;
#else
layout(local_size_x = WORKGROUP_SIZE) in;
#endif

// A device need not allow more than 65,535 workgroups in a row, so a large dispatch has several rows.
uint workgroup_index() { return gl_WorkGroupID.y * ROW_WORKGROUPS + gl_WorkGroupID.x; }

uint index_in_workgroup() {
#ifdef SOFTWARE
    // Lavapipe fills its subgroups in order. It would find the usual index with a division in each lane.
    if (SKIPS_BRANCHES) return gl_SubgroupID * gl_SubgroupSize + gl_SubgroupInvocationID;
#endif
    return gl_LocalInvocationID.x;
}

uint thread_index() { return workgroup_index() * gl_WorkGroupSize.x + index_in_workgroup(); }

// One class of sizes, with a grid of its own.
struct Level {
    // Cells per tile, times 16.
    ivec3 sixteenths;
    float largest_radius;
    vec3 cells_per_metre;
    float unused;
};

// Each vector shares its 16 bytes with an unrelated number.
struct Params {
    // The metres in one count of a position: see space.glsl.
    vec3 unit;
    // The length of a substep.
    float dt;
    // The counts that 1 m/s covers in a substep.
    vec3 counts_per_velocity;
    float inverse_dt;
    // A sixteenth of a tile is the sum of the coarse and the fine stride.
    vec3 coarse_stride;
    float half_skin;
    vec3 fine_stride;
    // The time until the next check of the neighbour lists.
    float lookahead;
    // In tiles, or 0 along an axis that is not periodic.
    ivec3 period;
    // A particle that has gone this far from its anchor asks for a rebuild.
    float rebuild_distance;
    // In 1/m, or 0 along an axis that is not periodic.
    vec3 inverse_period;
    // A float this large has lost too many of the digits that a contact needs.
    float far_distance;
    vec3 gravity;
    float allowed_speed_squared;
    // The low and high sides of the domain, and the origin of the terrain's frame, as coarse and fine parts.
    vec3 low_coarse;
    // This and `open_sides` have a bit for each side: low x, high x, low y and so on.
    uint walls;
    vec3 low_fine;
    uint open_sides;
    vec3 high_coarse;
    uint material_count;
    vec3 high_fine;
    uint terrain_material;
    vec3 map_coarse;
    // This and `mass_scale` turn newtons and kilograms into the whole numbers of a solid's tally.
    float force_scale;
    vec3 map_fine;
    float mass_scale;

    // The particles that a column has room for.
    uint capacity;
    // The records in the store, with its pool.
    uint store_size;
    // The size of the grid's table, and addresses in its buffer: see grid.glsl.
    uint bucket_count;
    uint bucket_starts;
    uint run_sums;
    uint block_sums;

    uint body_count;
    // The records in each part of a state or of the store: see buffers.glsl.
    uint part_size;
    float runaway_speed_squared;
    // Torques are summed as forces at this lever.
    float inverse_lever;
    // The buckets in each section of the grid's table.
    uint section_buckets;
    // Times a radius, it is the square of the speed below which a particle feels less of the ground's roughness.
    float creep_acceleration;
    // No neck between adhering surfaces is longer than this.
    float neck;
    // No grain with this id or a higher one has a bond.
    uint bonded_ids;
    uint bond_count;
    // The same as `force_scale` and `mass_scale`, for the sums of the measures.
    float measured_force_scale;
    float measured_mass_scale;
    // An anchor is set as far ahead of its particle as that will go in this many substeps...
    float lead_substeps;
    // ...but no farther than one substep at this speed.
    float max_lead_speed;
    uint unused;
    // The contact between any two particles, unless materials are mixed.
    Pair particle_pair;
};

// No loop may run up to a count that comes from uniforms or push constants alone. Mesa 22.3 would put the count into the
// shader and unroll the loop anew for every dispatch, and it never frees those copies.
layout(binding = PARAMS_BINDING) uniform Uniforms {
    Params given_params;
    Level levels[MAX_LEVELS];
    uvec4 sections[SECTION_RECORDS];
    // The clock of the submission's first substep.
    uint first_clock;
};

struct PushConstants {
    // Counts substeps from 1. The host counts it from `first_clock`, so that it can submit its commands again.
    uint clock;
    // The share of a substep for which forces act on velocities. It is a half at the start, where leapfrog begins.
    float kick;
    // The time since the start of the step.
    float elapsed;
    uint flags;
    uint body_task;
    // Where this substep's waypoints start.
    uint first_waypoint;
    // The first of each particle's records that the sort is moving.
    uint first_staged;
    // A census lists the contacts of the particles whose id, divided by the number of parts, leaves this part.
    uint listed_part;
    uint listed_parts;
    // Always 0, which the compiler cannot know.
    uint zero;
};

layout(push_constant) uniform PushBlock { PushConstants given_pushed; };

PushConstants with_whole_clock(PushConstants constants) {
    constants.clock += first_clock;
    return constants;
}

// Mesa 22.3 reads a uniform lane by lane inside a branch or loop, so these are copied before any.
Params params = given_params;
PushConstants pushed = with_whole_clock(given_pushed);

bool has_flag(uint flag) { return (pushed.flags & flag) != 0u; }

// The section of the grid for all groups but the independent ones, each of which has its own.
const uint SHARED_SECTION = 0u;

uint section_of_group(uint group) {
    if (GRID_SECTIONS == 1u) return SHARED_SECTION;
    uvec4 sixteen = sections[group >> 4];
    return (COMPONENT(sixteen, group >> 2) >> (8u * (group & 3u))) & 0xffu;
}

// Whether the particles of two sections meet.
bool sections_meet(uint section, uint other) { return section == SHARED_SECTION || section != other; }

TABLE(PAIRS_BINDING, vec4, pairs)

Pair load_pair(uint material, uint other_material) {
    uint at = 3u * (material * params.material_count + other_material);
    return Pair(RECORD_1(pairs, at), RECORD_1(pairs, at + 1u), ADHESION ? RECORD_1(pairs, at + 2u) : vec4(0.0));
}

// How far apart the centres of two spheres, or a centre and a surface, may be while they touch.
float with_neck(float reach) { return ADHESION ? reach + params.neck : reach; }

#endif
