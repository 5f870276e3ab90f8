// A triangle in the shadow map.
#version 450
#include "lens.glsl"

layout(constant_id = 0) const bool CUT = false;

layout(location = 0) in vec3 view_position;

void main() {
    if (CUT && is_cut_away(view_position)) discard;
}
