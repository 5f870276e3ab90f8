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

vec3 linear_color(uint tint) {
    vec3 root = unpack_thirds(tint);
    return root * root;
}

vec3 to_srgb(vec3 linear) {
    vec3 curved = 1.055 * pow(max(linear, 1e-6), vec3(1.0 / 2.4)) - 0.055;
    return mix(12.92 * linear, curved, step(0.0031308, linear));
}
