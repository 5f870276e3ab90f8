// Sums of floats whose result does not depend on the order of their terms. Each term is rounded to 22 bits of fraction,
// and added as two integers.
#ifndef EXACT_SUM_GLSL
#define EXACT_SUM_GLSL

#include "common/exact.glsl"

// Adding this to a fraction leaves the fraction in the low bits, as a count of FINE_UNIT (2^-22).
const float FINE_ROUNDER = 3.0;
const float FINE_UNIT = 1.0 / 4194304.0;

// Each term brings its rounders' bits along, and `without_rounders` takes them all off at once.
struct ExactSum {
    ivec3 whole;
    ivec3 fine;
};

const ExactSum EMPTY_SUM = ExactSum(ivec3(0), ivec3(0));

// An amount must be below 2^22 in size.
void add_exactly(inout ExactSum sum, vec3 amount) {
    vec3 shifted = amount + ROUNDER;
    vec3 fraction = amount - (shifted - ROUNDER);
    sum.whole += floatBitsToInt(shifted);
    sum.fine += floatBitsToInt(fraction + FINE_ROUNDER);
}

ExactSum without_rounders(ExactSum sum, int terms) {
    return ExactSum(sum.whole - terms * floatBitsToInt(ROUNDER), sum.fine - terms * floatBitsToInt(FINE_ROUNDER));
}

vec3 total_of(ExactSum sum, int terms) {
    ExactSum plain = without_rounders(sum, terms);
    return vec3(plain.whole) + vec3(plain.fine) * FINE_UNIT;
}

#endif
