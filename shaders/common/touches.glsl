// The places where a ball touches a surface.
//
// A touch is vec4(the unit normal from the surface to the ball's centre, the signed distance between them).
#ifndef TOUCHES_GLSL
#define TOUCHES_GLSL

#include "common/exact.glsl"

// Mesa 22.3 ends a shader's loops after 65,535 iterations in all. This is set when it has cut a search short.
bool search_was_cut = false;

// The touch of a surface point that lies at `-offset` from the centre.
vec4 touch_from(vec3 offset, vec3 fallback_normal) {
    float squared = dot3(offset, offset);
    float inverse = inverse_root(squared);
    return squared > TINY_SQUARE ? vec4(offset * inverse, squared * inverse) : vec4(fallback_normal, 0.0);
}

// From the nearest point of a segment to the origin.
vec3 offset_from_segment(vec3 a, vec3 b) {
    vec3 along = b - a;
    float share = clamp(-dot3(a, along) * reciprocal(max(dot3(along, along), TINY_SQUARE)), 0.0, 1.0);
    return -(a + along * share);
}

vec3 shorter(vec3 a, vec3 b) { return dot3(b, b) < dot3(a, a) ? b : a; }

// A two-sided triangle, whose corners are relative to the ball's centre.
struct Facet {
    vec3 a;
    vec3 b;
    vec3 c;
    vec3 unit_normal;
};

// The touch of a facet, which is exact within `reach`.
vec4 facet_touch(Facet facet, float reach) {
    vec3 a = facet.a;
    vec3 b = facet.b;
    vec3 c = facet.c;
    vec3 unit_normal = facet.unit_normal;
    float height = -dot3(a, unit_normal);
    vec3 insides = vec3(dot3(cross3(a, b - a), unit_normal), dot3(cross3(b, c - b), unit_normal),
                        dot3(cross3(c, a - c), unit_normal));
    bool over_face = all(greaterThanEqual(insides, vec3(0.0)));
    bool is_far = abs(height) >= reach;
    vec4 of_plane = vec4(mix(unit_normal, -unit_normal, bvec3(height < 0.0)), abs(height));
    if (over_face || is_far) return of_plane;
    vec3 offset = shorter(shorter(offset_from_segment(a, b), offset_from_segment(b, c)), offset_from_segment(c, a));
    return touch_from(offset, unit_normal);
}

#endif
