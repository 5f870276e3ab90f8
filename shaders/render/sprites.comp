// Turns a chunk of the particles' columns into sprites, one for each index.
#version 450
#include "sprite.glsl"
#include "surface.glsl"
#include "particle_tint.glsl"
#include "placing.glsl"

layout(local_size_x_id = 0) in;

layout(set = 0, binding = 5) writeonly buffer Sprites {
    Sprite sprites[];
};

void main() {
    uint index = gl_GlobalInvocationID.x;
    if (index >= chunk.count) return;
    Placed placed = placed_at(index);
    vec3 center = placed.center;
    float radius = placed.radius;
    uint id = placed.id;
    float drawn_radius = max(radius, placing.least_radius * mix(1.0, center.z, placing.perspective));

    // A sprite without a radius covers no sample.
    Sprite sprite = Sprite(0.0, 0.0, 1.0, 0.0, 0u, 0);
    if (placed.is_shown && center.z - drawn_radius > placing.near) {
        uvec4 look = look_at(index);
        uint group = group_of(look);
        vec3 values = uintBitsToFloat(look.yzw);
        uint tint = particle_tint(id ^ mark_of(look), group, radius, values.x, values.y, values.z);
        sprite = Sprite(center.x, center.y, center.z, drawn_radius, with_gloss(tint, group), int(id));
    }
    sprites[index] = sprite;
}
