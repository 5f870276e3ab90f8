// The distinct places where a ball touches any number of surfaces.
//
// A search finds a touch on every triangle and solid within reach. Most of those are no contact: the edge of the tile
// next to the one that a ball rests on is within reach, but does not stand out from the plane under the ball. This set
// keeps only the touches that stand out, so it depends on the shape of the surface and not on how that is cut up.
#ifndef TOUCH_SET_GLSL
#define TOUCH_SET_GLSL

#include "common/touches.glsl"

// A touch must stand out by this share of the radius, and by this share of the distance by which it is the farther.
const float MIN_PROMINENCE_PER_RADIUS = 1e-5;
const float MIN_PROMINENCE_PER_DISTANCE = 0.1;
// The squared difference of two normals that only rounding tells apart.
const float SAME_NORMAL = 1e-8;
// A search that overflows the set is repeated with this much merging, which is under a degree...
const float FIRST_MERGING = 1e-4;
// ...and then with this many times as much, which doubles the angle, until the touches fit.
const float MERGING_GROWTH = 4.0;

// A set of slots is a word with a bit for each.
const uint MAX_TOUCHES = 32u;
const uint ALL_SLOTS = 0xffffffffu;

struct KeptTouch {
    vec4 touch;
    // The shader's number for the surface that it is on.
    uint owner;
    // The summed weights of the touches that have been merged into it.
    float weight;
    // A kept touch may be the last of a run of touches that have hidden one another. These are the first touch of that
    // run, and its owner.
    vec4 run_start;
    uint run_owner;
};

// Two slots nearly always suffice, and those stay in registers. Lavapipe reaches into an array one lane at a time.
const uint QUICK_SLOTS = 2u;
KeptTouch first_kept;
KeptTouch second_kept;
KeptTouch later_kept[MAX_TOUCHES - QUICK_SLOTS];

KeptTouch kept_in(uint slot) {
    KeptTouch kept = first_kept;
    if (slot == 1u) kept = second_kept;
    if (slot >= QUICK_SLOTS) kept = later_kept[slot - QUICK_SLOTS];
    return kept;
}

void put_in(uint slot, KeptTouch kept) {
    if (slot == 0u) first_kept = kept;
    if (slot == 1u) second_kept = kept;
    if (slot >= QUICK_SLOTS) later_kept[slot - QUICK_SLOTS] = kept;
}

void replace_touch(inout KeptTouch kept, vec4 touch, uint owner) {
    kept.touch = touch;
    kept.owner = owner;
}

void replace_touch_in(uint slot, vec4 touch, uint owner) {
    if (slot == 0u) replace_touch(first_kept, touch, owner);
    if (slot == 1u) replace_touch(second_kept, touch, owner);
    if (slot >= QUICK_SLOTS) {
        later_kept[slot - QUICK_SLOTS].touch = touch;
        later_kept[slot - QUICK_SLOTS].owner = owner;
    }
}

// The slots that are in use.
uint touch_slots;

float ball_radius;
float nearest_distance;
// The most that rounding may have added to the distance of any touch so far.
float distance_rounding;
// Touches are merged if the dot product of their normals falls short of 1 by less than this.
float merging = 0.0;
bool has_overflowed;

void clear_touches(float radius) {
    touch_slots = 0u;
    first_kept = second_kept = KeptTouch(vec4(0.0), 0u, 0.0, vec4(0.0), 0u);
    ball_radius = radius;
    nearest_distance = radius;
    distance_rounding = 0.0;
    has_overflowed = false;
}

void merge_more_coarsely() { merging = max(MERGING_GROWTH * merging, FIRST_MERGING); }

// Clears the lowest bit of a set of slots, and returns its number.
uint take_slot(inout uint slots) {
    uint slot = uint(findLSB(slots)) & (MAX_TOUCHES - 1u);
    slots &= slots - 1u;
    return slot;
}

bool has_slot(uint slots, uint slot) { return (slots & (1u << slot)) != 0u; }

// How far the point of a touch stands out from the tangent plane of a nearer one, beyond the least that counts.
float prominence(float nearer, float farther, float cosine) {
    float least = MIN_PROMINENCE_PER_RADIUS * ball_radius + MIN_PROMINENCE_PER_DISTANCE * (farther - nearer) * cosine;
    return nearer - farther * cosine - least;
}

// Whether the farther of two touches does not stand out from the nearer.
bool are_flush(vec4 touch, vec4 other) {
    return prominence(min(touch.w, other.w), max(touch.w, other.w), dot3(touch.xyz, other.xyz)) <= 0.0;
}

// Whether a touch is farther than another, and stands out from it.
bool stands_out(vec4 touch, vec4 from) {
    float excess = prominence(from.w, touch.w, dot3(from.xyz, touch.xyz));
    return touch.w > from.w && excess > 0.0;
}

// The weighted mean of two touches.
vec4 blend_touches(vec4 first, vec4 second, float share_of_second) {
    vec4 mean = first + (second - first) * share_of_second;
    return vec4(touch_from(mean.xyz, first.xyz).xyz, mean.w);
}

// How a new touch relates to those in the set.
struct Comparison {
    bool is_hidden;
    // The slots whose touches the new one hides.
    uint hidden_slots;
    // The slot that it is to be merged into, or MAX_TOUCHES.
    uint merging_slot;
};

// Where two surfaces coincide, the higher owner has the touch.
Comparison compare_with_set(vec4 touch, uint owner) {
    Comparison found = Comparison(false, 0u, MAX_TOUCHES);
    float merging_cosine = 1.0 - merging;
    uint left = touch_slots;
    if (left == 0u) return found;
    while (left != 0u && !found.is_hidden) {
        uint slot = take_slot(left);
        KeptTouch kept = kept_in(slot);
        vec4 other = kept.touch;
        uint other_owner = kept.owner;
        float cosine = dot3(touch.xyz, other.xyz);
        vec4 difference = touch - other;
        bool coincides = owner != other_owner && abs(difference.w) <= distance_rounding
            && dot3(difference.xyz, difference.xyz) <= SAME_NORMAL;
        // Walls at a right angle or less are separate contacts however deep the ball is in them, unless they are one
        // sheet. To a centre that has reached a sheet, the sheet's own edges lie at right angles.
        bool may_hide = cosine > 0.0 || owner == other_owner;
        bool is_flush = may_hide && are_flush(touch, other);
        if (coincides || is_flush) {
            found.is_hidden = coincides ? owner < other_owner : touch.w >= other.w;
            found.hidden_slots |= 1u << slot;
        } else if (merging > 0.0 && cosine > merging_cosine) {
            found.merging_slot = slot;
            merging_cosine = cosine;
        }
        GO_ON_IF(left != 0u && !found.is_hidden);
    }
    return found;
}

// Adds a touch unless one in the set hides it, and drops those that it hides. `rounding` is the error that its distance
// may have.
void keep_touch(vec4 touch, uint owner, float rounding) {
    if (touch.w >= ball_radius || has_overflowed) return;
    distance_rounding = max(distance_rounding, rounding);
    Comparison found = compare_with_set(touch, owner);
    if (found.is_hidden) return;
    touch_slots &= ~found.hidden_slots;

    // Round a finely faceted cone each facet can hide the next, although the first stands well out from the last. The
    // start of such a run comes back, so that the ball does not lose the support of a whole side of the cone.
    vec4 run_start = touch;
    uint run_owner = owner;
    if (found.hidden_slots != 0u) {
        uint slot = take_slot(found.hidden_slots);
        KeptTouch hidden = kept_in(slot);
        vec4 start = hidden.run_start;
        uint start_owner = hidden.run_owner;
        if (stands_out(start, touch)) {
            replace_touch_in(slot, start, start_owner);
            touch_slots |= 1u << slot;
        } else {
            run_start = start;
            run_owner = start_owner;
        }
    }

    bool merges = found.merging_slot != MAX_TOUCHES;
    has_overflowed = !merges && touch_slots == ALL_SLOTS;
    if (has_overflowed) return;
    uint slot = merges ? found.merging_slot : uint(findLSB(~touch_slots));
    // A touch that has only just begun hardly moves the one that it is merged into.
    float weight = ball_radius - touch.w;
    if (merges) {
        KeptTouch kept = kept_in(slot);
        float total = kept.weight + weight;
        touch = blend_touches(kept.touch, touch, weight * reciprocal(total));
        weight = total;
        owner = kept.owner;
    }
    put_in(slot, KeptTouch(touch, owner, weight, run_start, run_owner));
    touch_slots |= 1u << slot;
    nearest_distance = min(nearest_distance, touch.w);
}

#endif
