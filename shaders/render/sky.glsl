// The light of a frame, and the sky that it comes from. Colours are in linear light.

layout(set = 0, binding = 3) uniform Sky {
    // To the shadow map's coordinates and depth.
    mat4 shadow_from_view;
    // To the coordinates of the terrain's image.
    mat4 image_from_view;
    // The world's up, in view space.
    vec4 up;
    // What a white surface gives back when it faces the sun, the sky and the ground.
    vec4 sunlight;
    vec4 skylight;
    vec4 bounce;
    // What is seen overhead and at the horizon.
    vec4 zenith;
    vec4 horizon;
    // One texel of the shadow map: in its coordinates, then in m.
    vec3 shadow_texel;
    // A weak light at the camera, so that forms still show in shadow.
    float fill;
    // How many times the haze halves a thing's own light in each metre.
    float haze;
    // How many texels of the terrain's image lie along a metre.
    float image_density;
} sky;

// The horizon's colour halves this many times on the way up to the zenith.
const float HORIZON_FALLOFF = 7.0;
// The brightness of the glow around the sun, relative to sunlight, and the power of the cosine that shapes it.
const float GLOW_STRENGTH = 0.3, GLOW_TIGHTNESS = 12.0;

// What is seen in a unit direction.
vec3 sky_color(vec3 direction) {
    float rise = max(dot(direction, sky.up.xyz), 0.0);
    float glow = GLOW_STRENGTH * pow(max(dot(direction, lens.sun.xyz), 1e-6), GLOW_TIGHTNESS);
    return min(mix(sky.zenith.rgb, sky.horizon.rgb, exp2(-HORIZON_FALLOFF * rise)) + glow * sky.sunlight.rgb, 1.0);
}
