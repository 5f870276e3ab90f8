// How a surface mirrors the sun and the sky, in a scene that sets `gloss`.

// At this gloss a surface looks as it does in other scenes: it has a soft highlight, and mirrors nothing.
const float USUAL_GLOSS = 0.3;
// The highlight's exponent is 2 to this power on a matte surface, and the power grows by this much up to a polished one.
const float MATTE_TIGHTNESS = 2.6, ADDED_TIGHTNESS = 8.0;
// What a polished surface mirrors when it is seen square on. It mirrors everything when it is seen edge on.
const float LEAST_REFLECTANCE = 0.1;

// A Blinn-Phong highlight, which gets smaller and brighter with the gloss. `usual` is its strength at the usual gloss.
float highlight_of(float gloss, vec3 normal, vec3 sight, float usual) {
    float cosine = max(dot(normal, normalize(lens.sun.xyz - sight)), 1e-6);
    float polish = gloss / USUAL_GLOSS;
    return usual * polish * polish * pow(cosine, exp2(MATTE_TIGHTNESS + ADDED_TIGHTNESS * gloss));
}

// Lays the mirror image of the sky and the ground over a lit colour, by Schlick's form of Fresnel's law.
vec3 mirroring(vec3 lit, float gloss, vec3 normal, vec3 sight, float open) {
    float polish = max(gloss - USUAL_GLOSS, 0.0) / (1.0 - USUAL_GLOSS);
    float grazing = clamp(1.0 + dot(normal, sight), 1e-6, 1.0);
    float reflectance = polish * mix(LEAST_REFLECTANCE, 1.0, pow(grazing, 5.0));
    vec3 direction = reflect(sight, normal);
    // A higher polish gives a sharper mirrored horizon.
    float blur = 1.03 - polish;
    float sky_share = smoothstep(-blur, blur, dot(direction, sky.up.xyz));
    return mix(lit, open * mix(0.5 * sky.bounce.rgb, sky_color(direction), sky_share), reflectance);
}
