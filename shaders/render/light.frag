// Lights each sample, averages a pixel's samples in linear light, and lays the glass over them.
#version 450
#include "lens.glsl"
#include "surface.glsl"
#include "occluder.glsl"
#include "sky.glsl"
#include "gloss.glsl"
#include "ground_image.glsl"
#ifdef DRAPED
#include "drape.glsl"
#endif

// Along one side of a pixel.
layout(constant_id = 0) const int SAMPLES = 2;
layout(constant_id = 1) const bool FLAT = false;
// Shadows and ambient occlusion.
layout(constant_id = 2) const bool SHADED = true;
layout(constant_id = 3) const bool GLASS = false;
layout(constant_id = 4) const bool TRANSPARENT = false;
// Whether the sky is drawn in place of the background.
layout(constant_id = 5) const bool SKY = false;
layout(constant_id = 6) const bool HAZE = false;
layout(constant_id = 7) const bool GLOSS = false;
layout(constant_id = 8) const bool IMAGE = false;

layout(set = 0, binding = 4) uniform sampler2DShadow shadows;
layout(set = 0, binding = 5) uniform sampler2D wide_occlusion;
layout(set = 0, binding = 6) uniform sampler2D glass;

layout(location = 0) out vec4 color;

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
float sunlit(vec3 surface_point, ivec2 within, vec3 normal) {
    vec3 point = surface_point + (NORMAL_BIAS * normal + lens.sun.xyz) * sky.shadow_texel.z;
    vec3 place = (sky.shadow_from_view * vec4(point, 1)).xyz;
    vec2 aside = (vec2(within) - 0.5 * float(SAMPLES - 1)) * sky.shadow_texel.xy;
    return textureLod(shadows, vec3(place.xy + aside, place.z), 0.0);
}

float usual_highlight(vec3 normal) {
    float gleam = max(dot(normal, normalize(lens.sun.xyz - vec3(0, 0, 1))), 0.0);
    for (int squaring = 0; squaring < GLEAM_SQUARINGS; squaring++) gleam *= gleam;
    return GLEAM_STRENGTH * gleam;
}

vec3 light(uvec2 surface, ivec2 texel, ivec2 within, float open) {
    vec3 paint = linear_color(surface.x);
    if (FLAT) return paint;
    vec3 point = to_view(texel, FETCH(depths, texel).x);
    vec3 sight = sight_line(point);
    if (IMAGE) paint = pictured(paint, surface, point);
#ifdef DRAPED
    paint = draped(paint, surface, texel, sky.up.xyz);
#endif
    vec3 normal = normal_of(surface);
    uint finish = finish_of(surface.x);
    float gloss = finish == GLOSSY ? gloss_of(surface.x) : 0.0;

    float sun = max(dot(normal, lens.sun.xyz), 0.0) * (SHADED ? sunlit(point, within, normal) : 1.0);
    vec3 ambient = mix(sky.bounce.rgb, sky.skylight.rgb, 0.5 + 0.5 * dot(normal, sky.up.xyz));
    ambient += sky.fill * max(-normal.z, 0.0);
    float highlight = finish == GLOSSY ? usual_highlight(normal) : 0.0;
    // The stored normal is too coarse for a tight highlight until it has unit length.
    if (GLOSS) highlight = highlight_of(gloss, normalize(normal), sight, GLEAM_STRENGTH);
    vec3 lit = paint * ambient * open + sky.sunlight.rgb * sun * mix(open, 1.0, UNOCCLUDED_SUN) * (paint + highlight);
    if (GLOSS) lit = mirroring(lit, gloss, normal, sight, open);
    lit = min(lit, 1.0);

    vec3 behind = SKY || HAZE ? sky_color(sight) : paint;
    if (HAZE) lit = mix(behind, lit, exp2(-sky.haze * max(dot(point, sight), 0.0)));
    if (SKY && finish == BACKGROUND) return behind;
    return finish == MATTE || finish == GLOSSY ? lit : paint;
}

void main() {
    ivec2 first = ivec2(gl_FragCoord.xy) * SAMPLES;
    float open = SHADED ? openness(first + SAMPLES / 2) : 1.0;
    // The samples of a transparent background count for nothing, so that its colour does not fringe the edges.
    vec3 sum = vec3(0);
    float opaque = 0.0, opacity = 0.0;
    vec4 cover = vec4(0);
    for (int index = 0; index < SAMPLES * SAMPLES; index++) {
        ivec2 within = ivec2(index % SAMPLES, index / SAMPLES);
        uvec2 surface = FETCH(surfaces, first + within).xy;
        float weight = TRANSPARENT && finish_of(surface.x) == BACKGROUND ? 0.0 : 1.0;
        vec4 pane = GLASS ? FETCH(glass, first + within) : vec4(0);
        sum += weight * light(surface, first + within, within, open);
        opaque += weight;
        opacity += max(weight, pane.a);
        cover += pane;
    }
    float share = 1.0 / float(SAMPLES * SAMPLES);
    if (TRANSPARENT) {
        vec3 premultiplied = to_srgb(sum / max(opaque, 1.0)) * (opacity - cover.a) + cover.rgb;
        color = vec4(premultiplied / max(opacity, 1e-6), opacity * share);
    } else {
        color = vec4(to_srgb(sum * share) * (1.0 - cover.a * share) + cover.rgb * share, 1);
    }
}
