// The colour of a particle: its group's paint with a speckle, or a shade of the colour scale.
#include "id_hash.glsl"

// What picks a shade. `ShadeBy` in src/render/device/palette.rs has the same numbers.
const int NOTHING = 0, SPEED = 1, LOAD = 2, SIZE = 3, LAYER = 4, BONDS = 5;
layout(constant_id = 1) const int MEASURE = 0;
// Whether shades go by the square root of a value's share.
layout(constant_id = 2) const bool ROOTED = false;
// How many bits of the table of layers each placed particle has.
layout(constant_id = 3) const uint LAYER_BITS = 4u;

struct GroupPaint {
    float red, green, blue;
    // How much brightness varies from particle to particle.
    float speckle;
    // 1 if the group keeps its paint whatever the measure.
    uint is_fixed;
    // The bits of a tint that hold the gloss, which are none unless the scene sets it, and their values.
    uint gloss_mask, gloss;
};

layout(set = 0, binding = 6) uniform Scale {
    // A value's share of the scale is share_at_low + (value − low) × share_per_unit.
    float low;
    float share_at_low;
    float share_per_unit;
    uint shade_count;
    // Placed particles have the ids below this, and emitted ones follow.
    uint placed_count;
    // How many particles the run is due to emit, and at least 1.
    float emitted_count;
} scale;

layout(set = 0, binding = 7) readonly buffer GroupPaints {
    GroupPaint group_paints[];
};
// Packed tints.
layout(set = 0, binding = 8) readonly buffer Shades {
    uint shades[];
};
// The shade of each placed particle, by id.
layout(set = 0, binding = 9) readonly buffer Layers {
    uint layers[];
};

// The share of particles that the speckle darkens.
const float DARKENED_SHARE = 0.6;

uint speckled(GroupPaint paint, uint id) {
    float noise = float(id_hash(id) & 255u) / 255.0;
    float brightness = 1.0 + paint.speckle * (noise - DARKENED_SHARE);
    return pack_thirds(brightness * vec3(paint.red, paint.green, paint.blue)) | GLOSSY << 30;
}

uint shade_of(float value) {
    float share = clamp(scale.share_at_low + (value - scale.low) * scale.share_per_unit, 0.0, 1.0);
    return uint((ROOTED ? sqrt(share) : share) * float(scale.shade_count));
}

uint layer_of(uint id) {
    if (id < scale.placed_count) {
        uint per_word = 32u / LAYER_BITS;
        return layers[id / per_word] >> (id % per_word * LAYER_BITS) & ((1u << LAYER_BITS) - 1u);
    }
    // What is poured later lies higher. The half keeps an inexact division from lowering the first of a layer.
    return uint((float(id - scale.placed_count) * float(scale.shade_count) + 0.5) / scale.emitted_count);
}

// `of_grain` is as in src/state/shown.rs. What the bonds give is 1 more than its value, and 0 for a grain that has
// none.
uint particle_tint(uint id, uint group, float radius, float speed, float load, float of_grain) {
    GroupPaint paint = group_paints[group];
    if (MEASURE == NOTHING || paint.is_fixed != 0u || (MEASURE == BONDS && of_grain == 0.0)) return speckled(paint, id);
    float size = of_grain > 0.0 ? of_grain : radius;
    float value = MEASURE == SPEED ? speed : MEASURE == LOAD ? load : MEASURE == BONDS ? of_grain - 1.0 : size;
    uint shade = MEASURE == LAYER ? layer_of(id) : shade_of(value);
    return shades[min(shade, scale.shade_count - 1u)];
}

uint with_gloss(uint tint, uint group) {
    return (tint & ~group_paints[group].gloss_mask) | group_paints[group].gloss;
}
