// The adhesive contact of Johnson, Kendall and Roberts (1971).
//
// With the work of adhesion w, a contact of radius a has the overlap a² / R - √(2 π w a / E). Two surfaces that have
// touched hold on through a neck while that overlap is negative, down to the least value that it can have.
//
// Let s be the root of a, and c its value when the neck snaps. Then R overlap = s⁴ - 4 c³ s. With s = c + u, that is
//
//     R overlap + 3 c⁴ = u² (6 c² + 4 c u + u²).
#ifndef ADHESION_GLSL
#define ADHESION_GLSL

#include "common/exact.glsl"

// The left side of that equation is kept above this, so that no power of s goes subnormal.
const float MIN_SLACK = 1e-20;

struct Adhered {
    // The root of the contact's radius.
    float root_width;
    // The elastic force over 2 E.
    float force;
    // False once the neck has snapped.
    bool holds;
};

// `snapping` is c over the cube root of R.
Adhered adhere(float snapping, float radius, float overlap) {
    float inverse_cube = inverse_cube_root(radius);
    float c = snapping * (radius * inverse_cube * inverse_cube);
    float c2 = c * c;
    float exact_slack = radius * overlap + 3.0 * c2 * c2;
    float slack = max(exact_slack, MIN_SLACK);

    // Without its middle term the equation is a quadratic, whose root is at most 22% too large. Newton's method follows.
    float u = root(slack * reciprocal(root(9.0 * c2 * c2 + slack) + 3.0 * c2));
    [[unroll]] for (uint turn = 0u; turn < 3u; turn++) {
        float slope = u * (12.0 * c2 + u * (12.0 * c + 4.0 * u));
        u = (u * u * (6.0 * c2 + u * (8.0 * c + 3.0 * u)) + slack) * reciprocal(slope);
    }
    float s = c + u;
    float s3 = s * s * s;
    float force = (s3 * (inverse_cube * inverse_cube * inverse_cube)) * (0.6666667 * s3 - 4.0 * c2 * c);
    return Adhered(s, force, exact_slack > 0.0);
}

#endif
