// Arithmetic that gives the same bits on every driver.
//
// Vulkan rounds only +, - and * correctly. Simulation shaders therefore use these functions in place of /, sqrt,
// inversesqrt, dot, cross, length, normalize, mix and matrices. The build forbids fusing, and a test finds the rest.
#ifndef EXACT_GLSL
#define EXACT_GLSL

// Ends a hot loop's body with the loop's own condition, or lavapipe would run it once more with no lane active.
// The test at the top must stay: after a loop whose only exit is at the bottom, as in do-while, Mesa 22.3 and
// SwiftShader give wrong values to the lanes that left early.
#define GO_ON_IF(condition) if (!(condition)) break

// Smaller values are treated as zero, so that no product goes subnormal: drivers differ in flushing those.
const float TINY = 1e-18;
// A squared length is kept above this before its root or its reciprocal is taken.
const float TINY_SQUARE = 1e-30;

float dot3(vec3 a, vec3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }

vec3 cross3(vec3 a, vec3 b) { return vec3(a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x); }

// 1 / sqrt(x) to 7e-4: a guess from the bits, and one Newton step whose constants spread the error evenly.
float guess_inverse_root(float x) {
    float y = uintBitsToFloat(0x5f1ffff9u - (floatBitsToUint(abs(x)) >> 1));
    return (0.703952253 * y) * (2.38924456 - (x * y) * y);
}

// 1 / sqrt(x) for x > 0, to about two units in the last place. Finite at 0, so that x * inverse_root(x) is 0 there.
// With e = 1 - x y², the answer is y (1 - e)^(-1/2) = y (1 + e/2 + 3e²/8 + ...).
float inverse_root(float x) {
    float y = guess_inverse_root(x);
    float error = 1.0 - (x * y) * y;
    return y + (y * error) * (0.5 + 0.375 * error);
}

// 1 / sqrt(x) to six digits, which is enough for a coefficient.
float rough_inverse_root(float x) {
    float y = guess_inverse_root(x);
    return (0.5 * y) * (3.0 - (x * y) * y);
}

// x^(-1/4) for x > 0: a guess from the bits, and one Newton step. Then with e = (1 - x y⁴) / 4, the answer is
// y (1 - 4e)^(-1/4) = y (1 + e + 5e²/2 + ...).
float inverse_fourth_root(float x) {
    float y = uintBitsToFloat(0x4f58cae5u - (floatBitsToUint(abs(x)) >> 2));
    float quarter_x = 0.25 * x;
    y = y * (1.25 - (quarter_x * (y * y)) * (y * y));
    float error = 0.25 - (quarter_x * (y * y)) * (y * y);
    return y + (y * error) * (1.0 + 2.5 * error);
}

// x^(-1/3) for x > 0: a guess from the bits, and three Newton steps y (4 - x y³) / 3.
float inverse_cube_root(float x) {
    float y = uintBitsToFloat(0x54a21d2au - floatBitsToUint(abs(x)) / 3u);
    float third_x = 0.33333334 * x;
    y = y * (1.3333334 - (third_x * y) * (y * y));
    y = y * (1.3333334 - (third_x * y) * (y * y));
    return y * (1.3333334 - (third_x * y) * (y * y));
}

float root(float x) { return x * inverse_root(x); }

// 1 / x for x > 0: a guess from the bits, and three Newton steps y (2 - x y).
float reciprocal(float x) {
    float y = uintBitsToFloat(0x7ef311c7u - floatBitsToUint(abs(x)));
    y = y * (2.0 - x * y);
    y = y * (2.0 - x * y);
    return y + y * (1.0 - x * y);
}

float length3(vec3 v) { return root(dot3(v, v)); }

// Rounds a number below 2^22 in size. Adding this constant leaves the integer in the low bits, which is several times
// faster than a conversion on lavapipe.
const float ROUNDER = 12582912.0;
int nearest_integer(float x) { return floatBitsToInt(x + ROUNDER) - floatBitsToInt(ROUNDER); }
ivec2 nearest_integer(vec2 v) { return floatBitsToInt(v + ROUNDER) - floatBitsToInt(ROUNDER); }
ivec3 nearest_integer(vec3 v) { return floatBitsToInt(v + ROUNDER) - floatBitsToInt(ROUNDER); }

vec3 flush(vec3 v) { return mix(v, vec3(0.0), lessThan(abs(v), vec3(TINY))); }

// Quaternions are (x, y, z, w).
const vec4 NO_ROTATION = vec4(0.0, 0.0, 0.0, 1.0);

vec3 rotate(vec4 q, vec3 v) {
    vec3 t = 2.0 * cross3(q.xyz, v);
    return v + q.w * t + cross3(q.xyz, t);
}

vec3 unrotate(vec4 q, vec3 v) { return rotate(vec4(-q.xyz, q.w), v); }

// The rotation `b`, and then `a`.
vec4 compose(vec4 a, vec4 b) {
    return vec4(a.w * b.xyz + b.w * a.xyz + cross3(a.xyz, b.xyz), a.w * b.w - dot3(a.xyz, b.xyz));
}

#endif
