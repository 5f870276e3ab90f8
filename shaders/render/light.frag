// Lights each sample, averages a pixel's samples in linear light, and lays the glass over them.
#version 450
#include "lens.glsl"
#include "surface.glsl"
#include "occluder.glsl"
#ifdef DRAPED
#include "drape.glsl"
#endif

// Along one side of a pixel.
layout(constant_id = 0) const int SAMPLES = 2;
layout(constant_id = 1) const bool FLAT = false;
// Shadows and ambient occlusion.
layout(constant_id = 2) const bool SHADED = true;
layout(constant_id = 3) const bool GLASS = false;

layout(set = 0, binding = 3) uniform Sky {
    // To the shadow map's coordinates and depth.
    mat4 shadow_from_view;
    // The world's up, in view space.
    vec4 up;
    // One texel of the shadow map: in its coordinates, then in m.
    vec3 shadow_texel;
} sky;
layout(set = 0, binding = 4) uniform sampler2DShadow shadows;
layout(set = 0, binding = 5) uniform sampler2D wide_occlusion;
layout(set = 0, binding = 6) uniform sampler2D glass;

layout(location = 0) out vec4 color;

const vec3 SUN = vec3(0.78, 0.73, 0.65);
const vec3 SKY = vec3(0.47, 0.50, 0.57);
const vec3 BOUNCE = vec3(0.32, 0.29, 0.25);
// A weak light at the camera, so that forms still show in shadow.
const float FILL = 0.16;
// How strongly crevices and wide occlusion darken a pixel, and the least light that each leaves.
const float CREVICE_STRENGTH = 0.3, MIN_CREVICE_LIGHT = 0.3;
const float WIDE_STRENGTH = 2.1, MIN_WIDE_LIGHT = 0.25;
// The share of sunlight that occlusion leaves alone.
const float UNOCCLUDED_SUN = 0.65;
// A point is lifted along its normal by this many texels of the shadow map, so that it does not shadow itself.
const float NORMAL_BIAS = 1.6;
// The Blinn-Phong highlight of a glossy surface. Five squarings raise its cosine to the power of 32.
const float GLEAM_STRENGTH = 0.16;
const int GLEAM_SQUARINGS = 5;

// The share of ambient light that reaches a pixel: wide occlusion, and that of the crevices between grains.
float openness(ivec2 texel) {
    vec3 point = to_view(texel, FETCH(depths, texel).x);
    vec3 normal = normal_of(FETCH(surfaces, texel).xy);
    int reach = SAMPLES * 2 - 1;
    ivec2 a = ivec2(reach, 1), b = ivec2(-1, reach);
    float near = occlusion_by(texel, point, normal, a) + occlusion_by(texel, point, normal, -a)
        + occlusion_by(texel, point, normal, b) + occlusion_by(texel, point, normal, -b);
    float wide = textureLod(wide_occlusion, (gl_FragCoord.xy + 0.5) * float(SAMPLES) / lens.extent, 0.0).x;
    return max(1.0 - CREVICE_STRENGTH * near, MIN_CREVICE_LIGHT) * max(1.0 - WIDE_STRENGTH * wide, MIN_WIDE_LIGHT);
}

// Each of a pixel's samples looks a little aside in the shadow map, which softens the edge.
float sunlit(ivec2 texel, ivec2 within, vec3 normal) {
    vec3 point = to_view(texel, FETCH(depths, texel).x) + (NORMAL_BIAS * normal + lens.sun.xyz) * sky.shadow_texel.z;
    vec3 place = (sky.shadow_from_view * vec4(point, 1)).xyz;
    vec2 aside = (vec2(within) - 0.5 * float(SAMPLES - 1)) * sky.shadow_texel.xy;
    return textureLod(shadows, vec3(place.xy + aside, place.z), 0.0);
}

vec3 light(ivec2 texel, ivec2 within, float open) {
    uvec2 surface = FETCH(surfaces, texel).xy;
    vec3 paint = linear_color(surface.x);
    if (FLAT) return paint;
#ifdef DRAPED
    paint = draped(paint, surface, texel, sky.up.xyz);
#endif
    vec3 normal = normal_of(surface);
    uint finish = finish_of(surface.x);
    float sun = max(dot(normal, lens.sun.xyz), 0.0) * (SHADED ? sunlit(texel, within, normal) : 1.0);
    vec3 ambient = mix(BOUNCE, SKY, 0.5 + 0.5 * dot(normal, sky.up.xyz)) + FILL * max(-normal.z, 0.0);
    float gleam = max(dot(normal, normalize(lens.sun.xyz - vec3(0, 0, 1))), 0.0);
    for (int squaring = 0; squaring < GLEAM_SQUARINGS; squaring++) gleam *= gleam;
    float highlight = finish == GLOSSY ? GLEAM_STRENGTH * gleam : 0.0;
    vec3 lit = paint * ambient * open + SUN * sun * mix(open, 1.0, UNOCCLUDED_SUN) * (paint + highlight);
    return finish == MATTE || finish == GLOSSY ? min(lit, 1.0) : paint;
}

void main() {
    ivec2 first = ivec2(gl_FragCoord.xy) * SAMPLES;
    float open = SHADED ? openness(first + SAMPLES / 2) : 1.0;
    vec3 sum = vec3(0);
    vec4 cover = vec4(0);
    for (int index = 0; index < SAMPLES * SAMPLES; index++) {
        ivec2 within = ivec2(index % SAMPLES, index / SAMPLES);
        sum += light(first + within, within, open);
        if (GLASS) cover += FETCH(glass, first + within);
    }
    float share = 1.0 / float(SAMPLES * SAMPLES);
    color = vec4(to_srgb(sum * share) * (1.0 - cover.a * share) + cover.rgb * share, 1);
}
