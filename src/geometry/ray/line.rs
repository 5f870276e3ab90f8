//! A ray, and where it crosses a triangle.

use glam::{DVec2, DVec3};

use crate::geometry::Pose;
use crate::geometry::nearest::area_normal;

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Ray {
    pub origin: DVec3,
    /// Of length 1.
    pub direction: DVec3,
}

/// Where a ray passes through a surface.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Crossing {
    pub distance: f64,
    /// Of length 1.
    pub normal: DVec3,
}

impl Ray {
    pub fn at(self, distance: f64) -> DVec3 {
        self.origin + distance * self.direction
    }

    pub fn to_local(self, pose: Pose) -> Self {
        Self { origin: pose.to_local(self.origin), direction: pose.rotation.conjugate() * self.direction }
    }

    /// Gives the crossing of a triangle from either side, with the normal from which the triangle runs
    /// counter-clockwise.
    ///
    /// No ray slips between two triangles. Each corner is projected along the ray by itself, so neighbours agree about
    /// the corners that they share, and rounding can then turn the side of an edge into 0 but never into the other
    /// side. This is the method of Woop, Benthin and Wald.
    pub fn triangle_test(self) -> impl Fn([DVec3; 3]) -> Option<Crossing> + Copy {
        // A ray in the plane z = 0 gets z as one of these, so it finds the edges that lie in that plane exactly.
        let aside = if self.direction.z.abs() < 0.5 { DVec3::Z } else { DVec3::X };
        let right = self.direction.cross(aside).normalize();
        let up = right.cross(self.direction);
        move |triangle| {
            let offsets = triangle.map(|corner| corner - self.origin);
            let [a, b, c] = offsets.map(|offset| DVec2::new(offset.dot(right), offset.dot(up)));
            let weights = DVec3::new(b.perp_dot(c), c.perp_dot(a), a.perp_dot(b));
            let is_beside = weights.min_element() < 0.0 && weights.max_element() > 0.0;
            if is_beside || weights == DVec3::ZERO {
                return None;
            }
            let depths = DVec3::from(offsets.map(|offset| offset.dot(self.direction)));
            let distance = weights.dot(depths) / weights.element_sum();
            (distance >= 0.0).then(|| Crossing { distance, normal: area_normal(triangle).normalize() })
        }
    }
}

impl Crossing {
    /// With the normal on the side that `direction` points to.
    pub fn facing(self, direction: DVec3) -> Self {
        if self.normal.dot(direction) < 0.0 { self.reversed() } else { self }
    }

    pub fn reversed(self) -> Self {
        Self { normal: -self.normal, ..self }
    }
}
