// The surface of an opaque triangle, with faint lines where its ruling is a whole number.
#version 450
#include "lens.glsl"
#include "surface.glsl"

layout(constant_id = 0) const bool CUT = false;
layout(constant_id = 1) const bool GLOSS = false;

layout(location = 0) in vec3 view_position;
layout(location = 1) in vec3 view_normal;
layout(location = 2) in vec4 vertex_tint;
layout(location = 3) in vec2 vertex_ruling;
layout(location = 5) flat in int vertex_id;

layout(location = 0) out uvec4 surface;

// How much darker a line is than its surface.
const float LINE_DARKNESS = 0.085;
// As src/render/ids.rs has it.
const int TERRAIN_ID = -2;

void main() {
    vec2 per_pixel = max(fwidth(vertex_ruling) * lens.samples, 1e-6);
    if (CUT && is_cut_away(view_position)) discard;
    vec2 pixels_away = abs(vertex_ruling - floor(vertex_ruling + 0.5)) / per_pixel;
    // Lines fade out before they crowd.
    vec2 line = clamp(1.1 - pixels_away, 0.0, 1.0) * clamp(1.2 - 6.0 * per_pixel, 0.0, 1.0);
    vec3 color = vertex_tint.rgb * (1.0 - LINE_DARKNESS * max(line.x, line.y));
    uint tint = pack_thirds(color) | uint(vertex_tint.a * 3.0 + 0.5) << 30;
    if (GLOSS && finish_of(tint) == GLOSSY) tint = (tint & ~GLOSS_BITS) | (pack_thirds(vertex_tint.rgb) & GLOSS_BITS);
    vec3 normal = normalize(gl_FrontFacing ? view_normal : -view_normal);
    surface = pack_surface(tint, normal, vertex_id, view_position.z);
    surface.y |= vertex_id == TERRAIN_ID ? ground_mark(max(line.x, line.y)) : 0u;
}
