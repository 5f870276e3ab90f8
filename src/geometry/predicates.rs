//! Which side a point is on, without rounding error.

use glam::{DVec2, DVec3};
use robust::{Coord, Coord3D};

/// Positive if `point` lies on the side from which the triangle runs counter-clockwise, and 0 exactly in its plane.
pub fn side_of_plane([a, b, c]: [DVec3; 3], point: DVec3) -> f64 {
    let coord = |v: DVec3| Coord3D { x: v.x, y: v.y, z: v.z };
    -robust::orient3d(coord(a), coord(b), coord(c), coord(point))
}

/// Positive if `point` lies left of the line from `a` to `b`, and 0 exactly on it.
pub fn side_of_line(a: DVec2, b: DVec2, point: DVec2) -> f64 {
    let coord = |v: DVec2| Coord { x: v.x, y: v.y };
    robust::orient2d(coord(a), coord(b), coord(point))
}
