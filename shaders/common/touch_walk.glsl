// Steps through the touches of a ball on one shape, the terrain or a plane.
//
// All kinds share one loop. So its body is compiled once, and lanes that search different things run it together.
#ifndef TOUCH_WALK_GLSL
#define TOUCH_WALK_GLSL

#include "common/shapes.glsl"
#include "common/terrain_walk.glsl"
#include "common/triangle_list.glsl"

// Stands for no touch, being out of any reach.
const vec4 NO_TOUCH = vec4(0.0, 0.0, 0.0, 1e18);

struct TouchWalk {
    Shape shape;
    // In the shape's frame.
    vec3 point;
    // For a shape that is no mesh: 1 for its nearest touch, and 2 for the far wall of a tube before that.
    uint sides_left;
    // A mesh's triangles come from one of these two.
    MeshWalk mesh;
    TriangleList listed;
    // The triangle of the last touch.
    uint triangle;
    TerrainWalk terrain;
    // A touch that is known already.
    vec4 given;
};

TouchWalk walk_of_one(vec4 touch) {
    return TouchWalk(Shape(vec4(0.0), vec4(0.0)), vec3(0.0), 0u, MeshWalk(0u, 0u), NO_TRIANGLES, 0u,
                     NO_TERRAIN_WALK, touch);
}

TouchWalk walk_over_shape(Shape shape, vec3 point, float reach) {
    TouchWalk walk = walk_of_one(NO_TOUCH);
    walk.shape = shape;
    walk.point = point;
    if (is_mesh(shape)) walk.mesh = start_mesh_walk(shape);
    else walk.sides_left = has_far_wall(shape, reach) ? 2u : 1u;
    return walk;
}

TouchWalk walk_over_terrain(MapPoint point, float reach) {
    TouchWalk walk = walk_of_one(NO_TOUCH);
    walk.terrain = start_terrain_walk(point, reach);
    return walk;
}

bool has_more(TouchWalk walk) {
    bool has_triangles = has_more(walk.mesh) || has_more(walk.listed) || has_more(walk.terrain);
    return has_triangles || walk.sides_left != 0u || walk.given.w != NO_TOUCH.w;
}

// The touch may be out of reach. The two flags are constants, which spare a caller the code that it has no use for.
vec4 next_touch(inout TouchWalk walk, float reach, const bool may_be_shape, const bool may_be_terrain) {
    vec4 touch = walk.given;
    walk.given = NO_TOUCH;
    if (may_be_shape && (HAS_CAPSULES || HAS_BOXES || HAS_LATHED) && walk.sides_left != 0u) {
        touch = touch_of_side(walk.shape, walk.point, walk.sides_left == 2u ? -1.0 : 1.0);
        walk.sides_left--;
    }
    Facet facet = Facet(vec3(0.0), vec3(0.0), vec3(0.0), vec3(0.0));
    bool has_facet = false;
    bool may_be_mesh = may_be_shape && HAS_MESHES;
    if (may_be_mesh) {
        has_facet = has_more(walk.listed);
        if (has_facet) walk.triangle = take_triangle(walk.listed);
        if (has_more(walk.mesh)) has_facet = find_triangle(walk.mesh, walk.point, reach, walk.triangle);
        if (has_facet) facet = facet_of(walk.triangle, walk.point);
    }
    if (may_be_terrain && has_more(walk.terrain)) has_facet = next_facet(walk.terrain, reach, facet);
    if ((may_be_mesh || may_be_terrain) && has_facet) touch = facet_touch(facet, reach);
    return touch;
}

#endif
