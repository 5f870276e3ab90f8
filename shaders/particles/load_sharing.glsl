// How contacts that point nearly the same way share one load.
//
// With a full spring each, two faces that are all but flush would be twice as stiff as one, and a cone would stiffen
// without limit with the number of its facets. So a load at one place of a ball is taken to flatten the ball around that
// place, which relieves the contacts there.
//
// Let g be a contact's strain, scaled so that its spring alone would hold the energy g² / 2, and let a be the part of it
// that the contact bears itself. With the coupling s of each two contacts, which is 1 for equal normals and falls to 0,
//
//     sum over j of s(k, j) a(j) = g(k), or else a(k) = 0.
//
// Those a give the greatest value of a·g - a·s a / 2, which is the energy of all the contacts together. Its slope is the
// sum of their usual forces, each times the share a / g. So the force is continuous and gives back the work done on it.
//
// The equations are solved by rounds of a(k) *= g(k) / sum, which keep every a positive and favour no contact. They are
// slow only between normals so alike that it hardly matters which of them has the load.
#ifndef LOAD_SHARING_GLSL
#define LOAD_SHARING_GLSL

#include "common/touch_set.glsl"
#include "generated/particles.glsl"

// Two contacts are coupled if the dot product of their normals is within this of 1, which is just under 30°...
const float MIN_COUPLING_RANGE = 0.13;
// ...or within this many times the difference of their overlaps in radii. That matters only beside a deep contact, and
// takes the load off a touch before the deep one hides it.
const float COUPLING_RANGE_PER_DEPTH = 2.0;
const uint SHARING_ROUNDS = 8u;
// A smaller share counts as none, so that no product goes subnormal.
const float MIN_SHARE = 1e-6;

// The touches that are coupled to another.
uint coupled_slots = 0u;
// The strain that each of them bears. A round reads one half of this, and writes the other.
float borne[2u * MAX_TOUCHES];

float inverse_ball_radius;
float inverse_deepest;

float coupling(vec4 touch, vec4 other) {
    float range = clamp(COUPLING_RANGE_PER_DEPTH * abs(touch.w - other.w) * inverse_ball_radius, MIN_COUPLING_RANGE, 1.0);
    float apart = (1.0 - dot3(touch.xyz, other.xyz)) * reciprocal(range);
    float closeness = max(1.0 - apart * apart, 0.0);
    return closeness * closeness;
}

// A touch's strain, relative to that of the deepest touch. A Hertz contact's energy goes as overlap^(5/2).
float strain_of(vec4 touch) {
    float overlap = (ball_radius - touch.w) * inverse_deepest;
    return HERTZ ? root(overlap) * overlap * inverse_fourth_root(overlap) : overlap;
}

// Finds the coupled touches, and guesses what each bears. The guess falls to 0 as a touch comes to be hidden by a nearer
// one, so that no force jumps when the touch leaves the set.
void guess_shares() {
    uint left = touch_slots;
    while (left != 0u) {
        uint slot = take_slot(left);
        vec4 touch = kept_in(slot).touch;
        float exposure = 1.0;
        uint others = touch_slots & ~(1u << slot);
        while (others != 0u) {
            vec4 other = kept_in(take_slot(others)).touch;
            bool is_coupled = coupling(touch, other) > 0.0;
            if (is_coupled) coupled_slots |= 1u << slot;
            if (is_coupled && other.w < touch.w) {
                float stands_out = max(prominence(other.w, touch.w, dot3(touch.xyz, other.xyz)), 0.0);
                exposure = min(exposure, stands_out * reciprocal(stands_out + (touch.w - other.w)));
            }
            GO_ON_IF(others != 0u);
        }
        if (has_slot(coupled_slots, slot)) borne[slot] = exposure < MIN_SHARE ? 0.0 : exposure * strain_of(touch);
        GO_ON_IF(left != 0u);
    }
}

// What a coupled touch bears after one more round. `from` is the start of the half of `borne` to read.
float improved_bearing(uint slot, uint from) {
    vec4 touch = kept_in(slot).touch;
    float own = borne[from + slot];
    float relief = 0.0;
    uint others = coupled_slots & ~(1u << slot);
    while (others != 0u) {
        uint other = take_slot(others);
        relief += coupling(touch, kept_in(other).touch) * borne[from + other];
        GO_ON_IF(others != 0u);
    }
    float share = own * reciprocal(max(own + relief, TINY));
    return share < MIN_SHARE ? 0.0 : share * strain_of(touch);
}

// Works out what `share_of` returns.
void share_load() {
    bool has_several = (touch_slots & (touch_slots - 1u)) != 0u;
    if (!has_several) return;
    inverse_ball_radius = reciprocal(ball_radius);
    inverse_deepest = reciprocal(max(ball_radius - nearest_distance, TINY));
    guess_shares();
    if (coupled_slots == 0u) return;

    // The number of rounds is even, so the last one writes the first half.
    uint rounds = 0u;
    uint left = coupled_slots;
    while (left != 0u) {
        uint slot = take_slot(left);
        uint from = (rounds & 1u) * MAX_TOUCHES;
        borne[(from ^ MAX_TOUCHES) + slot] = improved_bearing(slot, from);
        if (left == 0u && ++rounds < SHARING_ROUNDS) left = coupled_slots;
        GO_ON_IF(left != 0u);
    }
}

// The share of its full force that a touch exerts.
float share_of(uint slot) {
    if (!has_slot(coupled_slots, slot)) return 1.0;
    return borne[slot] * reciprocal(strain_of(kept_in(slot).touch));
}

#endif
