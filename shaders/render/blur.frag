// Averages occlusion over 4×4 texels, leaving out those on another surface.
#version 450
#include "lens.glsl"

layout(constant_id = 0) const int STRIDE = 4;

layout(set = 0, binding = 1) uniform sampler2D rough;

layout(location = 0) out float occlusion;

// Two texels lie on one surface if their distances differ by at most this many times a texel's width.
const float SAME_SURFACE = 12.0;

void main() {
    ivec2 cell = ivec2(gl_FragCoord.xy);
    float z = FETCH(rough, cell).y;
    float tolerance = SAME_SURFACE * float(STRIDE) * sample_size(z);
    vec2 sum = vec2(0);
    for (int tap = 0; tap < 16; tap++) {
        vec2 other = FETCH(rough, cell + ivec2(tap & 3, tap >> 2) - 2).xy;
        sum += vec2(other.x, 1) * step(abs(other.y - z), tolerance);
    }
    occlusion = sum.x / max(sum.y, 1.0);
}
