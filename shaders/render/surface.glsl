// What the geometry passes leave in each sample: a tint, a normal and, for data images, an id and a distance.
// A tint is the square root of linear RGB in 10 bits each, and a finish in the top two.

const uint BACKGROUND = 0u;
const uint MATTE = 1u;
const uint GLOSSY = 2u;
const uint UNLIT = 3u;

uint pack_thirds(vec3 value) {
    uvec3 bits = uvec3(ivec3(clamp(value, 0.0, 1.0) * 1023.0 + 0.5));
    return bits.x | bits.y << 10 | bits.z << 20;
}

vec3 unpack_thirds(uint word) {
    return vec3(ivec3(word, word >> 10, word >> 20) & 1023) * (1.0 / 1023.0);
}

uint finish_of(uint tint) {
    return tint >> 30;
}

// In a scene that sets `gloss`, a glossy tint gives up the two lowest bits of each channel to hold it.
const uint GLOSS_BITS = 0x00300c03u;

float gloss_of(uint tint) {
    return float((tint & 3u) | (tint >> 8 & 12u) | (tint >> 16 & 48u)) * (1.0 / 63.0);
}

uvec4 pack_surface(uint tint, vec3 normal, int id, float z) {
    return uvec4(tint, pack_thirds(0.5 * normal + 0.5), uint(id), floatBitsToUint(z));
}

// The two bits above a normal mark the terrain, for a map to be laid on it. They are 0 on anything else, and go from 1
// to 3 with the strength of the line that crosses the sample.
uint ground_mark(float line) {
    return uint(1.5 + 2.0 * line) << 30;
}

uint ground_mark_of(uvec2 surface) {
    return surface.y >> 30;
}

vec3 normal_of(uvec2 surface) {
    return 2.0 * unpack_thirds(surface.y) - 1.0;
}

// The sides of the terrain's block rise by less than this, though their normals are rounded, and stay bare.
const float MIN_GROUND_RISE = 0.01;
// How much darker a contour line is than the map or the image that it lies on.
const float CONTOUR_DARKNESS = 0.12;

bool is_ground(uvec2 surface, vec3 up) {
    return ground_mark_of(surface) != 0u && dot(normal_of(surface), up) >= MIN_GROUND_RISE;
}

vec3 with_contour(vec3 linear, uvec2 ground) {
    float shade = 1.0 - CONTOUR_DARKNESS * 0.5 * float(ground_mark_of(ground) - 1u);
    return linear * shade * shade;
}

vec3 linear_color(uint tint) {
    vec3 root = unpack_thirds(tint);
    return root * root;
}

vec3 to_srgb(vec3 linear) {
    vec3 curved = 1.055 * pow(max(linear, 1e-6), vec3(1.0 / 2.4)) - 0.055;
    return mix(12.92 * linear, curved, step(0.0031308, linear));
}
