// A particle in the shadow map. The disc through its centre casts the sphere's shadow, and none on its lit half.
#version 450

layout(location = 0) in vec3 offset;

void main() {
    if (dot(offset.xy, offset.xy) > 1.0) discard;
}
