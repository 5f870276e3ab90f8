//! Whether a point lies inside a mesh, without rounding error.

use glam::DVec3;

use super::surface::Mesh;
use crate::geometry::Bounds;
use crate::geometry::predicates::{side_of_line, side_of_plane};

impl Mesh {
    pub(in crate::geometry) fn contains(&self, point: DVec3) -> bool {
        self.closed && self.bounds().overlaps(Bounds::of_points([point])) && self.winding(point, |_| true) != 0
    }

    /// How often the chosen triangles wrap around a point: the signed count of those straight above it.
    pub(super) fn winding(&self, point: DVec3, chosen: impl Fn(usize) -> bool) -> i32 {
        let ray = Bounds { min: point, max: point.with_z(f64::INFINITY) };
        self.overlapping(ray).filter(|&index| chosen(index)).map(|index| crossing(self.triangle(index), point)).sum()
    }
}

/// 1 or -1 if a ray straight up from `point` leaves or enters by this triangle, else 0. A ray that meets an edge counts as
/// moved a hair along x and less along y, so exactly one of the triangles that share the edge gets it.
fn crossing(triangle: [DVec3; 3], point: DVec3) -> i32 {
    let sign = |value: f64| i32::from(value > 0.0) - i32::from(value < 0.0);
    let [first, second, third] = [0, 1, 2].map(|edge| {
        let from = triangle[edge].truncate();
        let to = triangle[(edge + 1) % 3].truncate();
        // The side, and then how it changes as the point moves along x and along y.
        let sides = [side_of_line(from, to, point.truncate()), from.y - to.y, to.x - from.x];
        sides.into_iter().find(|&side| side != 0.0).map_or(0, sign)
    });
    let is_in_outline = first == second && second == third;
    // `first` is 1 if the triangle faces up, and then a point below it is behind it.
    if is_in_outline && sign(side_of_plane(triangle, point)) == -first { first } else { 0 }
}
