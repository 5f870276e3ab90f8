//! The spheres that stand for things when a camera is framed.

use glam::{BVec3, DVec3};

use crate::geometry::Bounds;

/// A sphere around something that should be in the picture.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct BoundingSphere {
    pub center: DVec3,
    pub radius: f64,
}

impl BoundingSphere {
    /// A single point.
    pub fn at(center: DVec3) -> Self {
        Self { center, radius: 0.0 }
    }

    /// The eight corners of a box, as points.
    pub fn corners(bounds: Bounds) -> impl Iterator<Item = Self> {
        (0..8_u8).map(move |corner| {
            let is_high = BVec3::new(corner & 1 > 0, corner & 2 > 0, corner & 4 > 0);
            Self::at(DVec3::select(is_high, bounds.max, bounds.min))
        })
    }

    /// The box around all the spheres.
    pub fn bounds(spheres: &[Self]) -> Bounds {
        let boxes = spheres.iter().map(|sphere| Bounds::around(sphere.center, DVec3::splat(sphere.radius)));
        boxes.fold(Bounds::EMPTY, Bounds::union)
    }
}
