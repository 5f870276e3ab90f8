// A translucent triangle, as premultiplied sRGB. It thickens where it is seen edge on, which shows its form.
#version 450
#include "lens.glsl"
#include "surface.glsl"

layout(constant_id = 0) const bool CUT = false;
layout(constant_id = 1) const bool FLAT = false;

layout(location = 0) in vec3 view_position;
layout(location = 1) in vec3 view_normal;
layout(location = 2) in vec4 vertex_tint;
layout(location = 4) flat in float vertex_opacity;

layout(location = 0) out vec4 color;

// How much more opaque glass becomes where it is seen edge on.
const float EDGE_THICKENING = 1.6;
// Its brightness when it faces away from the sun, and what facing the sun adds.
const float SHADE = 0.42, SUNLIGHT = 0.68;

void main() {
    if (CUT && is_cut_away(view_position)) discard;
    vec3 paint = vertex_tint.rgb * vertex_tint.rgb;
    float alpha = vertex_opacity;
    if (!FLAT) {
        vec3 normal = normalize(gl_FrontFacing ? view_normal : -view_normal);
        float grazing = 1.0 - abs(dot(normal, sight_line(view_position)));
        alpha += min(alpha, 1.0 - alpha) * grazing * grazing * EDGE_THICKENING;
        paint *= SHADE + SUNLIGHT * clamp(0.3 + 0.7 * dot(normal, lens.sun.xyz), 0.0, 1.0);
    }
    color = vec4(to_srgb(min(paint, 1.0)), 1) * min(alpha, 1.0);
}
