// How a pass sees the scene. In view space x points right, y down and z ahead; depth is 1 nearby and 0 far away.

layout(set = 0, binding = 0) uniform Lens {
    mat4 view_from_scene;
    // A plane in view space. What lies on its positive side is hidden.
    vec4 cut;
    // Towards the sun, in view space.
    vec4 sun;
    // Clip x and y per unit of view x and y.
    vec2 focal;
    // Clip z is depth.x + depth.y * z.
    vec2 depth;
    // Of the attachments, in samples.
    vec2 extent;
    // 1, or 0 for an orthographic view.
    float perspective;
    // Samples along one side of a pixel.
    float samples;
} lens;

// Reads one texel through a sampler that takes texel coordinates. vulkano would put no barrier before a texelFetch.
#define FETCH(image, texel) textureLod(image, vec2(texel) + 0.5, 0.0)

float clip_w(float z) {
    return mix(1.0, z, lens.perspective);
}

vec4 to_clip(vec3 point) {
    return vec4(point.xy * lens.focal, lens.depth.x + lens.depth.y * point.z, clip_w(point.z));
}

// The unit direction in which the camera sees a point.
vec3 sight_line(vec3 point) {
    return normalize(mix(vec3(0, 0, 1), point, lens.perspective));
}

// The width of one sample at a distance.
float sample_size(float z) {
    return 2.0 * clip_w(z) / (lens.focal.y * lens.extent.y);
}

// The point that a sample of the depth attachment holds.
vec3 to_view(ivec2 texel, float depth) {
    float z = (lens.depth.x - depth * (1.0 - lens.perspective)) / (max(depth, 1e-9) * lens.perspective - lens.depth.y);
    return vec3((vec2(texel) + 0.5 - 0.5 * lens.extent) * sample_size(z), z);
}

bool is_cut_away(vec3 point) {
    return dot(lens.cut, vec4(point, 1)) > 0.0;
}
