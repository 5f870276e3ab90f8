// Where a view sees the particles of one chunk. src/state/shown.rs describes the columns.

// As many as there can be slices.
const int MAX_CLEARINGS = 8;

layout(set = 0, binding = 0) uniform Placing {
    // The anchor is a point in the middle of the picture, so offsets from it are precise wherever they can be seen.
    mat4 view_from_anchor;
    // From the particles' origin to the anchor, as a sum.
    vec4 anchor_coarse;
    vec4 anchor_fine;
    // A plane, measured from the anchor. A particle whose centre lies on its positive side is hidden.
    vec4 cut;
    // The corners of boxes, measured from the anchor. A particle that reaches into one is hidden.
    vec4 clearing_lows[MAX_CLEARINGS];
    vec4 clearing_highs[MAX_CLEARINGS];
    // From the middle of the frame to its edges: at a distance of 1 m in perspective, and everywhere otherwise.
    vec2 half_frame;
    uint clearing_count;
    float near;
    // 1, or 0 for an orthographic view.
    float perspective;
    // Smaller particles are drawn at this radius: at a distance of 1 m in perspective, and everywhere otherwise.
    float least_radius;
    // Particles are drawn where their velocities take them in this time, in s.
    float delay;
} placing;

layout(set = 0, binding = 1) uniform Chunk {
    // Where the chunk starts in the binding of each column: coarse, fine and looks.
    uvec3 starts;
    uint count;
} chunk;

// The columns are read as words, since an id is no valid float.
layout(set = 0, binding = 2) readonly buffer CoarseColumn {
    uvec4 coarse_column[];
};
layout(set = 0, binding = 3) readonly buffer FineColumn {
    uvec4 fine_column[];
};
layout(set = 0, binding = 4) readonly buffer LookColumn {
    uvec4 look_column[];
};

// More than rounding can add to a distance from the cut, as a share of the terms that make up that distance.
const float CUT_ROUNDING = 2e-6;

// A centre that lies on the plane stays, so that rounding does not fray a layer of a lattice.
bool is_cut_away(vec3 offset, float radius) {
    vec4 terms = placing.cut * vec4(offset, 1);
    return dot(terms, vec4(1)) > CUT_ROUNDING * (radius + dot(abs(terms), vec4(1)));
}

bool is_cleared_away(vec3 offset, float radius) {
    // Mesa 22.3 compiles a shader again for every dispatch if a uniform alone gives the length of a loop. The bits of a
    // radius are a far greater number than the count, which the compiler cannot know.
    uint count = min(placing.clearing_count, floatBitsToUint(radius));
    for (uint box = 0u; box < count; box++) {
        bool is_past_low = all(greaterThan(offset + radius, placing.clearing_lows[box].xyz));
        if (is_past_low && all(lessThan(offset - radius, placing.clearing_highs[box].xyz))) return true;
    }
    return false;
}

struct Placed {
    // In view space.
    vec3 center;
    float radius;
    uint id;
    // False if there is no particle at this index, or if it is cut or cleared away.
    bool is_shown;
};

uvec4 look_at(uint index) {
    return look_column[chunk.starts.z + index];
}

uint group_of(uvec4 look) {
    return look.x & 255u;
}

uint mark_of(uvec4 look) {
    return look.x >> 25 << 25;
}

vec3 velocity_of(uvec4 look) {
    vec2 level = vec2(ivec2(look.x >> 8, look.x >> 16) & 255) - 127.0;
    float rise = max(127.0 - abs(level.x) - abs(level.y), 0.0);
    return uintBitsToFloat(look.y) * normalize(vec3(level, (look.x >> 24 & 1u) == 0u ? rise : -rise));
}

Placed placed_at(uint index) {
    vec4 coarse = uintBitsToFloat(coarse_column[chunk.starts.x + index]);
    uvec4 fine = fine_column[chunk.starts.y + index];
    float radius = coarse.w;

    // The large parts must cancel before the small ones are added.
    precise vec3 coarse_offset = coarse.xyz - placing.anchor_coarse.xyz;
    precise vec3 offset = coarse_offset + (uintBitsToFloat(fine.xyz) - placing.anchor_fine.xyz);
    bool is_hidden = is_cut_away(offset, radius) || is_cleared_away(offset, radius);
    bool is_shown = radius > 0.0 && !is_hidden;
    // A branch on the uniform alone would have the same effect as such a loop.
    bool is_delayed = placing.delay != 0.0;
    if (is_shown && is_delayed) offset += placing.delay * velocity_of(look_at(index));
    return Placed((placing.view_from_anchor * vec4(offset, 1)).xyz, radius, fine.w, is_shown);
}
