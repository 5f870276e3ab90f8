//! Tapered cylinders about the z axis.

use glam::{DVec2, DVec3};

use super::nearest::{self, Offset};

/// A tapered cylinder, or the bore of a tube.
#[derive(Debug, Clone, Copy)]
pub struct Frustum {
    pub radius_bottom: f64,
    pub radius_top: f64,
    pub height: f64,
}

impl Frustum {
    pub fn widened(self, by: f64) -> Self {
        Self { radius_bottom: self.radius_bottom + by, radius_top: self.radius_top + by, ..self }
    }

    /// The radius and z of the bottom and the top rim.
    pub fn rims(self) -> [DVec2; 2] {
        [DVec2::new(self.radius_bottom, -0.5 * self.height), DVec2::new(self.radius_top, 0.5 * self.height)]
    }

    pub fn support(self, direction: DVec3) -> DVec3 {
        let outward = direction.truncate().normalize_or(DVec2::X);
        let [bottom, top] = self.rims().map(|rim| (rim.x * outward).extend(rim.y));
        if (top - bottom).dot(direction) > 0.0 { top } else { bottom }
    }

    pub fn offset(self, point: DVec3) -> Offset {
        let [bottom, top] = self.rims();
        // The outline reaches across the axis, so that the axis is not taken for a surface.
        let mirror = DVec2::new(-1.0, 1.0);
        nearest::from_revolved([bottom * mirror, bottom, top, top * mirror], point)
    }

    /// From the tube that has this bore.
    pub fn offset_from_wall(self, wall: f64, point: DVec3) -> Offset {
        let [inner_bottom, inner_top] = self.rims();
        let [bottom, top] = self.widened(wall).rims();
        nearest::from_revolved([inner_bottom, bottom, top, inner_top], point)
    }
}
