// The terrain's image, which takes the place of the ground's own paint.

// In linear light, premultiplied by its alpha.
layout(set = 0, binding = 9) uniform sampler2D ground_image;

// The image reaches past its edges by this share of its size, so that rounding leaves no seam at the terrain's border.
const float IMAGE_MARGIN = 1e-3;
// Ground that is seen more nearly edge on than this cosine is blurred no further.
const float MIN_FACING = 0.02;

vec3 pictured(vec3 paint, uvec2 surface, vec3 point) {
    vec2 place = (sky.image_from_view * vec4(point, 1)).xy;
    bool is_inside = all(lessThan(abs(place - 0.5), vec2(0.5 + IMAGE_MARGIN)));
    if (!is_inside || !is_ground(surface, sky.up.xyz)) return paint;
    // The more slanted the ground is, the longer is the patch that a sample covers. The level suits a square of that
    // area.
    float facing = max(abs(dot(normal_of(surface), sight_line(point))), MIN_FACING);
    float level = log2(sample_size(point.z) * sky.image_density * inversesqrt(facing));
    vec4 color = textureLod(ground_image, place, level);
    return with_contour(color.rgb, surface) + (1.0 - color.a) * paint;
}
