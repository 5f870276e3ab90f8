// Takes triangles into view space.
#version 450
#include "lens.glsl"

layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;
layout(location = 2) in vec4 tint;
layout(location = 3) in vec2 ruling;
layout(location = 4) in float opacity;
layout(location = 5) in int id;

layout(location = 0) out vec3 view_position;
layout(location = 1) out vec3 view_normal;
layout(location = 2) out vec4 vertex_tint;
layout(location = 3) out vec2 vertex_ruling;
layout(location = 4) flat out float vertex_opacity;
layout(location = 5) flat out int vertex_id;

void main() {
    view_position = (lens.view_from_scene * vec4(position, 1)).xyz;
    view_normal = mat3(lens.view_from_scene) * normal;
    vertex_tint = tint;
    vertex_ruling = ruling;
    vertex_opacity = opacity;
    vertex_id = id;
    gl_Position = to_clip(view_position);
}
