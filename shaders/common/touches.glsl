// The places where a ball touches one solid. A convex solid gives one; a groove gives one for each side.
#ifndef TOUCHES_GLSL
#define TOUCHES_GLSL

#include "common/exact.glsl"

// A touch is vec4(the unit normal from the surface to the ball's centre, the signed distance between them).
// These are the nearest four, nearest first once sorted. A place with a distance of `touch_reach` or more is empty.
const uint MAX_TOUCHES = 4u;
vec4 touches[MAX_TOUCHES];
float touch_reach;

// Mesa 22.3 ends a shader's loops after 65,535 turns in all. This is set when it has cut a search short.
bool search_was_cut = false;

void clear_touches(float reach) {
    touch_reach = reach;
    touches[0] = touches[1] = touches[2] = touches[3] = vec4(0.0, 0.0, 0.0, reach);
}

// How far the point of `other` stands out from the tangent plane of `nearer`.
float prominence(vec4 nearer, vec4 other) { return nearer.w - other.w * dot3(nearer.xyz, other.xyz); }

// A second touch must stand out by these shares of the nearer one's overlap and of the reach, taken together.
const float MIN_PROMINENCE_PER_OVERLAP = 0.05;
const float MIN_PROMINENCE_PER_REACH = 1e-5;

// The edge of a triangle next to the one that a ball rests on is within reach too, but is no second contact.
bool hides(vec4 nearer, vec4 other) {
    float overlap = touch_reach - nearer.w;
    float min_prominence = MIN_PROMINENCE_PER_OVERLAP * overlap + MIN_PROMINENCE_PER_REACH * touch_reach;
    return nearer.w <= other.w && prominence(nearer, other) <= min_prominence;
}

void order_touches(inout vec4 first, inout vec4 second) {
    vec4 nearer = second.w < first.w ? second : first;
    second = second.w < first.w ? first : second;
    first = nearer;
}

// Drops the touches that a new one hides, and puts it in place of the farthest, unless it is hidden itself.
void add_touch(vec4 touch) {
    if (touch.w >= touch_reach || hides(touches[0], touch) || hides(touches[1], touch) || hides(touches[2], touch)
        || hides(touches[3], touch)) {
        return;
    }
    if (hides(touch, touches[0])) touches[0].w = touch_reach;
    if (hides(touch, touches[1])) touches[1].w = touch_reach;
    if (hides(touch, touches[2])) touches[2].w = touch_reach;
    if (hides(touch, touches[3])) touches[3].w = touch_reach;
    float farthest = max(max(touches[0].w, touches[1].w), max(touches[2].w, touches[3].w));
    if (touch.w >= farthest) return;
    if (touches[0].w == farthest) touches[0] = touch;
    else if (touches[1].w == farthest) touches[1] = touch;
    else if (touches[2].w == farthest) touches[2] = touch;
    else touches[3] = touch;
}

void sort_touches() {
    order_touches(touches[0], touches[1]);
    order_touches(touches[2], touches[3]);
    order_touches(touches[0], touches[2]);
    order_touches(touches[1], touches[3]);
    order_touches(touches[1], touches[2]);
}

// Removes the nearest touch and returns it.
vec4 take_touch() {
    vec4 touch = touches[0];
    touches[0] = touches[1];
    touches[1] = touches[2];
    touches[2] = touches[3];
    touches[3].w = touch_reach;
    return touch;
}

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

// The touch of a two-sided triangle whose corners are relative to the ball's centre.
vec4 triangle_touch(vec3 a, vec3 b, vec3 c, vec3 unit_normal) {
    float height = -dot3(a, unit_normal);
    bool over_face = dot3(cross3(a, b - a), unit_normal) >= 0.0 && dot3(cross3(b, c - b), unit_normal) >= 0.0
        && dot3(cross3(c, a - c), unit_normal) >= 0.0;
    if (over_face || abs(height) >= touch_reach) return vec4(height < 0.0 ? -unit_normal : unit_normal, abs(height));
    vec3 offset = shorter(shorter(offset_from_segment(a, b), offset_from_segment(b, c)), offset_from_segment(c, a));
    return touch_from(offset, unit_normal);
}

#endif
