// The colours of a map's cells, which take the place of the ground's own paint.

layout(set = 0, binding = 7) uniform Drape {
    // To x and y in cells, from the map's south-west corner.
    mat4 cell_from_view;
    uvec2 counts;
} drape;
// Row by row from the south. A cell that has no colour holds 0.
layout(set = 0, binding = 8) readonly buffer DrapeTints {
    uint drape_tints[];
};

// The sides of the terrain's block rise by less than this, though their normals are rounded, and stay bare.
const float MIN_GROUND_RISE = 0.01;
// How much darker a contour line is than its cell.
const float CONTOUR_DARKNESS = 0.12;

vec3 draped(vec3 paint, uvec2 surface, ivec2 texel, vec3 up) {
    uint mark = ground_mark_of(surface);
    if (mark == 0u || dot(normal_of(surface), up) < MIN_GROUND_RISE) return paint;
    vec2 place = (drape.cell_from_view * vec4(to_view(texel, FETCH(depths, texel).x), 1)).xy;
    uvec2 cell = uvec2(clamp(place, vec2(0), vec2(drape.counts - 1u)));
    // A float cannot hold every count of a very long map, so the cell may have been rounded past its end.
    cell = min(cell, drape.counts - 1u);
    uint tint = drape_tints[cell.y * drape.counts.x + cell.x];
    float shade = 1.0 - CONTOUR_DARKNESS * 0.5 * float(mark - 1u);
    return tint == 0u ? paint : linear_color(tint) * shade * shade;
}
