// Wide ambient occlusion, on a coarse grid. Its pattern repeats every 4×4 texels, which the blur averages out.
#version 450
#include "lens.glsl"
#include "surface.glsl"
#include "occluder.glsl"

// Samples along one side of a texel of this pass.
layout(constant_id = 0) const int STRIDE = 4;
layout(constant_id = 1) const int TAPS = 8;

layout(location = 0) out vec2 occlusion_and_z;

// The taps lie on a spiral between these distances, which are shares of the frame's height.
const float NEAREST = 0.006, FURTHEST = 0.075;
// A turn by the golden angle, 137.5°, which spreads any number of taps evenly.
const mat2 GOLDEN_TURN = mat2(-0.7373689, 0.6754903, -0.6754903, -0.7373689);

void main() {
    ivec2 cell = ivec2(gl_FragCoord.xy);
    ivec2 texel = min(cell * STRIDE + STRIDE / 2, ivec2(lens.extent) - 1);
    vec3 point = to_view(texel, FETCH(depths, texel).x);
    vec3 normal = normal_of(FETCH(surfaces, texel).xy);
    int turn = (cell.x & 3) + 4 * (cell.y & 3);
    float growth = pow(FURTHEST / NEAREST, 1.0 / float(TAPS));
    float angle = float(turn) * (6.2831853 / 16.0);
    float reach = max(NEAREST * lens.extent.y, 2.0) * pow(growth, float(turn * 7 & 15) / 16.0);
    vec2 step = vec2(cos(angle), sin(angle)) * reach;
    float sum = 0.0;
    for (int tap = 0; tap < TAPS; tap++) {
        sum += occlusion_by(texel, point, normal, ivec2(step));
        step = GOLDEN_TURN * step * growth;
    }
    occlusion_and_z = vec2(sum / float(TAPS), point.z);
}
