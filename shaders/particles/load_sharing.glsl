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

const uint FIRST_TWO_SLOTS = 3u;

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

// The first guess of a touch's share, beside one that it is coupled to. It falls to 0 as the touch comes to be hidden by
// a nearer one, so that no force jumps when the touch leaves the set.
float exposure_beside(vec4 touch, vec4 other) {
    float excess = max(prominence(other.w, touch.w, dot3(touch.xyz, other.xyz)), 0.0);
    return other.w < touch.w ? min(1.0, excess * reciprocal(excess + (touch.w - other.w))) : 1.0;
}

float bearing_of(float share, float strain) { return mix(share * strain, 0.0, share < MIN_SHARE); }

// What a touch bears after one more round, if the others relieve it by so much.
float relieved(float own, float relief, float strain) {
    return bearing_of(own * reciprocal(max(own + relief, TINY)), strain);
}

// Finds the coupled touches, and guesses what each bears.
void guess_shares() {
    uint left = touch_slots;
    while (left != 0u) {
        uint slot = take_slot(left);
        vec4 touch = kept_in(slot).touch;
        float exposure = 1.0;
        uint others = touch_slots & ~(1u << slot);
        while (others != 0u) {
            vec4 other = kept_in(take_slot(others)).touch;
            if (coupling(touch, other) > 0.0) {
                coupled_slots |= 1u << slot;
                exposure = min(exposure, exposure_beside(touch, other));
            }
            GO_ON_IF(others != 0u);
        }
        if (has_slot(coupled_slots, slot)) borne[slot] = bearing_of(exposure, strain_of(touch));
        GO_ON_IF(left != 0u);
    }
}

// What a coupled touch bears after one more round. `from` is the start of the half of `borne` to read.
float improved_bearing(uint slot, uint from) {
    vec4 touch = kept_in(slot).touch;
    float relief = 0.0;
    uint others = coupled_slots & ~(1u << slot);
    while (others != 0u) {
        uint other = take_slot(others);
        relief += coupling(touch, kept_in(other).touch) * borne[from + other];
        GO_ON_IF(others != 0u);
    }
    return relieved(borne[from + slot], relief, strain_of(touch));
}

// The same rounds for just the first two slots, which is the usual crease. Here nothing is worked out twice.
void share_between_two() {
    vec4 first = first_kept.touch;
    vec4 second = second_kept.touch;
    float tie = coupling(first, second);
    if (!(tie > 0.0)) return;
    vec2 strains = vec2(strain_of(first), strain_of(second));
    vec2 both = vec2(bearing_of(exposure_beside(first, second), strains.x),
                     bearing_of(exposure_beside(second, first), strains.y));
    [[dont_unroll]] for (uint rounds = 0u; rounds < SHARING_ROUNDS; rounds++) {
        both = vec2(relieved(both.x, tie * both.y, strains.x), relieved(both.y, tie * both.x, strains.y));
    }
    borne[0] = both.x;
    borne[1] = both.y;
    coupled_slots = FIRST_TWO_SLOTS;
}

// Works out what `share_of` returns.
void share_load() {
    bool has_several = (touch_slots & (touch_slots - 1u)) != 0u;
    if (!has_several) return;
    inverse_ball_radius = reciprocal(ball_radius);
    inverse_deepest = reciprocal(max(ball_radius - nearest_distance, TINY));
    if (touch_slots == FIRST_TWO_SLOTS) {
        share_between_two();
        return;
    }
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
