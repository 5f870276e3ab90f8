// Vector products that skip what is always zero in 2D. There a position, velocity or force has no z, and a spin or
// torque has only z. The compiler may not drop a product with zero by itself, since the arithmetic is exact.
#ifndef PLANE_GLSL
#define PLANE_GLSL

#include "common/exact.glsl"
#include "generated/particles.glsl"

vec3 in_plane(vec3 v) { return PLANAR ? vec3(v.xy, 0.0) : v; }
vec3 about_axis(vec3 spin) { return PLANAR ? vec3(0.0, 0.0, spin.z) : spin; }

float vector_dot(vec3 a, vec3 b) { return PLANAR ? a.x * b.x + a.y * b.y : dot3(a, b); }
float spin_dot(vec3 a, vec3 b) { return PLANAR ? a.z * b.z : dot3(a, b); }

vec3 spin_cross(vec3 spin, vec3 v) { return PLANAR ? vec3(-(spin.z * v.y), spin.z * v.x, 0.0) : cross3(spin, v); }
vec3 vector_cross(vec3 a, vec3 b) { return about_axis(cross3(a, b)); }

#endif
