// Turns a chunk of the particles' columns into sprites, one for each index. src/state/shown.rs describes the columns.
#version 450
#include "sprite.glsl"
#include "surface.glsl"
#include "particle_tint.glsl"

layout(local_size_x_id = 0) in;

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
    uint clearing_count;
    float near;
    // 1, or 0 for an orthographic view.
    float perspective;
    // Smaller particles are drawn at this radius: at a distance of 1 m in perspective, and everywhere otherwise.
    float least_radius;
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
layout(set = 0, binding = 5) writeonly buffer Sprites {
    Sprite sprites[];
};

// More than rounding can add to a distance from the cut, as a share of the terms that make up that distance.
const float CUT_ROUNDING = 2e-6;

// A centre that lies on the plane stays, so that rounding does not fray a layer of a lattice.
bool is_cut_away(vec3 offset, float radius) {
    vec4 terms = placing.cut * vec4(offset, 1);
    return dot(terms, vec4(1)) > CUT_ROUNDING * (radius + dot(abs(terms), vec4(1)));
}

bool is_cleared_away(vec3 offset, float radius) {
    for (uint box = 0u; box < placing.clearing_count; box++) {
        bool is_past_low = all(greaterThan(offset + radius, placing.clearing_lows[box].xyz));
        if (is_past_low && all(lessThan(offset - radius, placing.clearing_highs[box].xyz))) return true;
    }
    return false;
}

void main() {
    uint index = gl_GlobalInvocationID.x;
    if (index >= chunk.count) return;
    vec4 coarse = uintBitsToFloat(coarse_column[chunk.starts.x + index]);
    uvec4 fine = fine_column[chunk.starts.y + index];
    float radius = coarse.w;
    uint id = fine.w;

    // The large parts must cancel before the small ones are added.
    precise vec3 coarse_offset = coarse.xyz - placing.anchor_coarse.xyz;
    precise vec3 offset = coarse_offset + (uintBitsToFloat(fine.xyz) - placing.anchor_fine.xyz);
    vec3 center = (placing.view_from_anchor * vec4(offset, 1)).xyz;
    float drawn_radius = max(radius, placing.least_radius * mix(1.0, center.z, placing.perspective));

    // A sprite without a radius covers no sample.
    Sprite sprite = Sprite(0.0, 0.0, 1.0, 0.0, 0u, 0);
    bool is_hidden = is_cut_away(offset, radius) || is_cleared_away(offset, radius);
    if (radius > 0.0 && center.z - drawn_radius > placing.near && !is_hidden) {
        uvec4 look = look_column[chunk.starts.z + index];
        uint group = look.x & 255u;
        uint mark = look.x ^ group;
        vec3 values = uintBitsToFloat(look.yzw);
        uint tint = particle_tint(id ^ mark, group, radius, values.x, values.y, values.z);
        sprite = Sprite(center.x, center.y, center.z, drawn_radius, tint, int(id));
    }
    sprites[index] = sprite;
}
