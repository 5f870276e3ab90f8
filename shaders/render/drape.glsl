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

vec3 draped(vec3 paint, uvec2 surface, ivec2 texel, vec3 up) {
    if (!is_ground(surface, up)) return paint;
    vec2 place = (drape.cell_from_view * vec4(to_view(texel, FETCH(depths, texel).x), 1)).xy;
    uvec2 cell = uvec2(clamp(place, vec2(0), vec2(drape.counts - 1u)));
    // A float cannot hold every count of a very long map, so the cell may have been rounded past its end.
    cell = min(cell, drape.counts - 1u);
    uint tint = drape_tints[cell.y * drape.counts.x + cell.x];
    return tint == 0u ? paint : with_contour(linear_color(tint), surface);
}
