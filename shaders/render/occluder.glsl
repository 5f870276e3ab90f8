// Ambient occlusion from the depth attachment. It has no scale of its own, so it suits a grain and a valley alike.

layout(set = 0, binding = 1) uniform usampler2D surfaces;
layout(set = 0, binding = 2) uniform sampler2D depths;

// What rises above a point's plane by less than this sine hides nothing, so that rounding does not darken flat ground.
const float MIN_RISE = 0.1;

// How much of the sky the sample `step` away hides from a point, from 0 to 1.
float occlusion_by(ivec2 texel, vec3 point, vec3 normal, ivec2 step) {
    ivec2 other = clamp(texel + step, ivec2(0), ivec2(lens.extent) - 1);
    vec3 towards = to_view(other, FETCH(depths, other).x) - point;
    float inverse_length = inversesqrt(dot(towards, towards) + 1e-30);
    // Something far in front of the point only seems to be beside it.
    float nearness = length(vec2(step)) * sample_size(point.z) * inverse_length;
    return max(dot(towards, normal) * inverse_length - MIN_RISE, 0.0) * clamp(5.0 * nearness - 0.8, 0.0, 1.0);
}
