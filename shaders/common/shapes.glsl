// Where a point is nearest to a shape, in the shape's own frame.
#ifndef SHAPES_GLSL
#define SHAPES_GLSL

#include "common/tables.glsl"
#include "common/touches.glsl"
#include "generated/solids.glsl"

struct Shape {
    // A capsule: radius, half height. A box: half sizes. A cylinder or tube: bottom radius, top radius, half height,
    // wall. A mesh: its first node, the node after its last, and 1 if it is closed.
    vec4 size;
    // The kind, and then the point in the solid's frame that a mesh's vertices are measured from.
    vec4 kind;
};

vec3 datum_of(Shape shape) { return shape.kind.yzw; }

bool is_mesh(Shape shape) { return HAS_MESHES && shape.kind.x == SHAPE_MESH; }

// A box of a bounding-volume tree that is stored depth first. The functions below name the last components.
struct Node {
    vec4 low;
    vec4 high;
};

// The node that follows this one's subtree.
uint node_after(Node node) { return index_in(node.low.w); }
bool is_leaf(Node node) { return node.high.w >= 0.0; }
uint item_of(Node leaf) { return index_in(leaf.high.w); }

// The three w components are the unit normal.
struct Triangle {
    vec4 a;
    vec4 b;
    vec4 c;
};

TABLE(SHAPES_BINDING, Shape, shapes)
TABLE(MESH_NODES_BINDING, Node, mesh_nodes)
TABLE(MESH_TRIANGLES_BINDING, Triangle, mesh_triangles)

Shape load_shape(uint index) { return RECORD_2(Shape, shapes, index); }
Node load_mesh_node(uint index) { return RECORD_2(Node, mesh_nodes, index); }
Triangle load_triangle(uint index) { return RECORD_3(Triangle, mesh_triangles, index); }
vec3 triangle_normal(Triangle triangle) { return vec3(triangle.a.w, triangle.b.w, triangle.c.w); }

bool node_is_within(Node node, vec3 point, float reach) {
    vec3 outside = max(max(node.low.xyz - point, point - node.high.xyz), 0.0);
    return dot3(outside, outside) <= reach * reach;
}

vec4 capsule_touch(vec4 size, vec3 point) {
    float radius = size.x;
    float half_height = size.y;
    vec3 from_axis = vec3(point.xy, point.z - clamp(point.z, -half_height, half_height));
    vec4 touch = touch_from(from_axis, vec3(1.0, 0.0, 0.0));
    return vec4(touch.xyz, touch.w - radius);
}

vec4 box_touch(vec4 size, vec3 point) {
    vec3 side = mix(vec3(1.0), vec3(-1.0), lessThan(point, vec3(0.0)));
    vec3 beyond = abs(point) - size.xyz;
    float most = max(beyond.x, max(beyond.y, beyond.z));
    vec3 face = side * (beyond.x == most ? vec3(1, 0, 0) : beyond.y == most ? vec3(0, 1, 0) : vec3(0, 0, 1));
    return most <= 0.0 ? vec4(face, most) : touch_from(side * max(beyond, 0.0), face);
}

// The touch of a trapezium in the x-z plane that spans `bottom` at -half_height and `top` at +half_height.
vec4 trapezium_touch(vec2 bottom, vec2 top, float half_height, vec3 point) {
    // The corners as seen from the point, anticlockwise from the bottom left.
    vec3 a = vec3(bottom.x, 0.0, -half_height) - point;
    vec3 b = vec3(bottom.y, 0.0, -half_height) - point;
    vec3 c = vec3(top.y, 0.0, half_height) - point;
    vec3 d = vec3(top.x, 0.0, half_height) - point;

    // A point inside is nearest to the side whose plane it is least far behind.
    vec3 right = touch_from(vec3(c.z - b.z, 0.0, b.x - c.x), vec3(1.0, 0.0, 0.0)).xyz;
    vec3 left = touch_from(vec3(a.z - d.z, 0.0, d.x - a.x), vec3(-1.0, 0.0, 0.0)).xyz;
    vec4 face = vec4(0.0, 0.0, point.z < 0.0 ? -1.0 : 1.0, abs(point.z) - half_height);
    if (-dot3(b, right) > face.w) face = vec4(right, -dot3(b, right));
    if (-dot3(a, left) > face.w) face = vec4(left, -dot3(a, left));
    if (face.w <= 0.0) return face;

    // A point outside is nearest to the nearer end or to one of the slanting sides.
    vec2 span = point.z < 0.0 ? bottom : top;
    vec3 from_end = vec3(point.x - clamp(point.x, span.x, span.y), 0.0, point.z < 0.0 ? -a.z : -c.z);
    vec3 from_side = shorter(offset_from_segment(b, c), offset_from_segment(a, d));
    return touch_from(shorter(from_end, from_side), face.xyz);
}

// A cylinder's or a tube's touch in the plane through its axis; with `side` -1, that of a tube's far wall.
vec4 lathed_touch(Shape shape, vec3 point, float side) {
    vec4 radial = side * touch_from(vec3(point.xy, 0.0), vec3(1.0, 0.0, 0.0));
    float bottom_radius = shape.size.x;
    float top_radius = shape.size.y;
    float half_height = shape.size.z;
    float wall = shape.size.w;
    bool hollow = shape.kind.x == SHAPE_TUBE;
    vec2 bottom = hollow ? vec2(bottom_radius, bottom_radius + wall) : vec2(-bottom_radius, bottom_radius);
    vec2 top = hollow ? vec2(top_radius, top_radius + wall) : vec2(-top_radius, top_radius);
    vec4 touch = trapezium_touch(bottom, top, half_height, vec3(radial.w, 0.0, point.z));
    return vec4(radial.xy * touch.x, touch.zw);
}

// The touch of any shape but a mesh. `side` is as for `lathed_touch`.
vec4 touch_of_side(Shape shape, vec3 point, float side) {
    float kind = shape.kind.x;
    vec4 touch = vec4(0.0, 0.0, 0.0, 1.0);
    if (HAS_CAPSULES && kind == SHAPE_CAPSULE) touch = capsule_touch(shape.size, point);
    if (HAS_BOXES && kind == SHAPE_BOX) touch = box_touch(shape.size, point);
    if (HAS_LATHED && (kind == SHAPE_CYLINDER || kind == SHAPE_TUBE)) touch = lathed_touch(shape, point, side);
    return touch;
}

// The nearest place on any shape but a mesh, as a touch. Its distance is 0 or less for a point inside.
vec4 nearest_touch(Shape shape, vec3 point) { return touch_of_side(shape, point, 1.0); }

// Whether a shape is a tube so narrow that a ball in it can touch the far wall too.
bool has_far_wall(Shape shape, float radius) {
    return HAS_LATHED && shape.kind.x == SHAPE_TUBE && min(shape.size.x, shape.size.y) < radius;
}

// Steps through a mesh's nodes, up to the one before `end`.
struct MeshWalk {
    uint at;
    uint end;
};

MeshWalk start_mesh_walk(Shape shape) { return MeshWalk(index_in(shape.size.x), index_in(shape.size.y)); }

bool has_more(MeshWalk walk) { return walk.at < walk.end; }

// A box is searched from a little farther off, so that rounding hides no touch. A list of triangles then gives the same
// touches as a walk.
const float BOX_REACH_MARGIN = 1.005;

// Finds the next triangle whose box is within `reach` of a point, if there is one.
bool find_triangle(inout MeshWalk walk, vec3 point, float reach, inout uint index) {
    bool is_found = false;
    while (has_more(walk) && !is_found) {
        Node node = load_mesh_node(walk.at);
        bool near = node_is_within(node, point, BOX_REACH_MARGIN * reach);
        is_found = near && is_leaf(node);
        index = item_of(node);
        walk.at = near ? walk.at + 1u : node_after(node);
        GO_ON_IF(has_more(walk) && !is_found);
    }
    return is_found;
}

Facet facet_of(uint index, vec3 point) {
    Triangle t = load_triangle(index);
    return Facet(t.a.xyz - point, t.b.xyz - point, t.c.xyz - point, triangle_normal(t));
}

// The side of an edge on which the z axis passes, as 1 or -1. An axis right on the edge counts as moved slightly along
// x, and less along y. The triangle across the edge gets exactly the opposite answer, so no ray slips between the two.
float side_of_edge(vec3 from, vec3 to) {
    float area = from.x * to.y - from.y * to.x;
    return sign(area != 0.0 ? area : from.y != to.y ? from.y - to.y : to.x - from.x);
}

// Whether a point is inside a closed mesh: it is if a ray along z leaves the mesh more often than it enters.
bool mesh_contains(Shape shape, vec3 point) {
    uint at = index_in(shape.size.x);
    uint end = index_in(shape.size.y);
    bool is_closed = shape.size.z != 0.0;
    if (!is_closed || !node_is_within(load_mesh_node(at), point, 0.0)) return false;
    float winding = 0.0;
    while (at < end) {
        Node node = load_mesh_node(at);
        bool met = all(greaterThanEqual(point.xy, node.low.xy)) && all(lessThanEqual(point, node.high.xyz));
        if (met && is_leaf(node)) {
            Triangle t = load_triangle(item_of(node));
            vec3 a = t.a.xyz - point;
            vec3 b = t.b.xyz - point;
            vec3 c = t.c.xyz - point;
            float side = side_of_edge(a, b);
            bool covers = side == side_of_edge(b, c) && side == side_of_edge(c, a);
            if (covers && side * dot3(a, triangle_normal(t)) > 0.0) winding += side;
        }
        at = met ? at + 1u : node_after(node);
    }
    search_was_cut = search_was_cut || at < end;
    return winding != 0.0;
}

// Whether a point is inside a shape or on its surface.
bool shape_contains(Shape shape, vec3 point) {
    if (is_mesh(shape)) return mesh_contains(shape, point);
    return nearest_touch(shape, point).w <= 0.0;
}

#endif
