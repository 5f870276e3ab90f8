// Whether a line segment, called a way here, goes through a shape, however thin that is. Both ends are in the shape's
// own frame.
#ifndef CROSSING_GLSL
#define CROSSING_GLSL

#include "common/shapes.glsl"

// One probe finds the middle of a plate. Only a way that grazes an edge needs more than a few.
const uint MAX_PROBES = 16u;
// Each probe takes at least this share off the way that is left to search.
const float MIN_PROBE_SHARE = 0.0625;
// Rounding must not make a way look too short for the two distances that it spans.
const float WAY_MARGIN = 1.1;

// A point outside a shape, with its nearest touch.
struct WayEnd {
    vec3 point;
    vec4 touch;
};

// For any shape but a mesh, and two ends that are outside it.
//
// A way through the shape starts towards it, ends away from it, and is at least as long as the two ends' distances.
// The distance along the way then has a lowest point, which is looked for where its tangents at the two ends meet.
// Only a probe that is inside counts, so rounding cannot count a particle that creeps along the surface.
bool crosses_shape(Shape shape, WayEnd from, WayEnd to) {
    bool is_inside = false;
    for (uint probes = 0u; probes < MAX_PROBES && !is_inside; probes++) {
        vec3 way = to.point - from.point;
        float closing = -dot3(from.touch.xyz, way);
        float opening = dot3(to.touch.xyz, way);
        float distances = from.touch.w + to.touch.w;
        if (closing < TINY || opening < TINY || distances * distances > WAY_MARGIN * dot3(way, way)) break;

        // At a share s of the way, the tangents are from.w - closing s and to.w - opening (1 - s).
        float share = (from.touch.w - to.touch.w + opening) * reciprocal(closing + opening);
        vec3 point = from.point + way * clamp(share, MIN_PROBE_SHARE, 1.0 - MIN_PROBE_SHARE);
        WayEnd probe = WayEnd(point, nearest_touch(shape, point));
        is_inside = probe.touch.w <= 0.0;
        if (dot3(probe.touch.xyz, way) < 0.0) from = probe;
        else to = probe;
    }
    return is_inside;
}

// Whether a line through the origin meets a triangle, edges included. The triangle across an edge gets exactly the
// opposite volume for it, so no line slips between the two.
bool line_meets_triangle(vec3 direction, vec3 a, vec3 b, vec3 c) {
    vec3 volumes = vec3(dot3(direction, cross3(a, b)), dot3(direction, cross3(b, c)), dot3(direction, cross3(c, a)));
    return all(greaterThanEqual(volumes, vec3(0.0))) || all(lessThanEqual(volumes, vec3(0.0)));
}

// For two ends that are outside a mesh. A way through a closed mesh goes both in and out, and a sheet has only one
// surface to cross.
bool crosses_mesh(Shape shape, vec3 from, vec3 to) {
    uint at = index_in(shape.size.x);
    uint end = index_in(shape.size.y);
    bool is_closed = shape.size.z != 0.0;
    vec3 low = min(from, to);
    vec3 high = max(from, to);
    bool goes_in = false;
    bool goes_out = false;
    while (at < end) {
        Node node = load_mesh_node(at);
        bool met = all(lessThanEqual(node.low.xyz, high)) && all(lessThanEqual(low, node.high.xyz));
        if (met && is_leaf(node)) {
            Triangle t = load_triangle(item_of(node));
            // A point is on the same side for the way that ends at it as for the one that starts there.
            bool starts_behind = dot3(t.a.xyz - from, triangle_normal(t)) > 0.0;
            bool ends_behind = dot3(t.a.xyz - to, triangle_normal(t)) > 0.0;
            bool meets = line_meets_triangle(to - from, t.a.xyz - from, t.b.xyz - from, t.c.xyz - from);
            goes_in = goes_in || (meets && !starts_behind && ends_behind);
            goes_out = goes_out || (meets && starts_behind && !ends_behind);
        }
        at = met ? at + 1u : node_after(node);
    }
    search_was_cut = search_was_cut || at < end;
    return is_closed ? goes_in && goes_out : goes_in || goes_out;
}

#endif
