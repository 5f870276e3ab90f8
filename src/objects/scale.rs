//! The tolerances that go with an object's size.

use serde::{Deserialize, Serialize};

use crate::geometry::{Pose, Shape};

/// Each tolerance as a share of the size, with its greatest value in m where it has one.
const TOUCH_SHARE: f64 = 1e-5;
const MAX_TOUCH: f64 = 1e-4;
const RELEASE_SHARE: f64 = 2e-3;
const MAX_RELEASE: f64 = 0.02;
const SLOP_SHARE: f64 = 5e-4;
/// A thin thing's slop is this share of its thickness, down to the least share of its size.
const THIN_SLOP_SHARE: f64 = 0.1;
const MIN_SLOP_SHARE: f64 = 1e-4;
/// A mesh's walls are taken to be this share of its least extent, and at least this share of its size.
const MESH_WALL_SHARE: f64 = 0.25;
const MIN_MESH_WALL_SHARE: f64 = 0.01;

/// The scale of an object, or of the smaller of a pair. Every tolerance follows from it, so that things of a
/// centimetre and of a hundred metres behave alike, in one scene too.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub struct Scale {
    /// The diagonal of its box.
    pub size: f64,
    pub thickness: f64,
}

impl Scale {
    /// That of the terrain and the walls.
    pub const BOUNDLESS: Self = Self { size: f64::INFINITY, thickness: f64::INFINITY };

    pub fn of(shape: &Shape) -> Self {
        let extent = shape.bounds(Pose::IDENTITY).size();
        let thickness = match *shape {
            Shape::Tube { wall, .. } => wall.min(extent.min_element()),
            Shape::Mesh(_) => (MESH_WALL_SHARE * extent.min_element()).max(MIN_MESH_WALL_SHARE * extent.length()),
            _ => extent.min_element(),
        };
        Self { size: extent.length(), thickness }
    }

    /// Things this near touch.
    pub fn touch(self) -> f64 {
        (TOUCH_SHARE * self.size).min(MAX_TOUCH)
    }

    /// The linear slop: a gap or an overlap that is too small to see.
    pub fn slop(self) -> f64 {
        (SLOP_SHARE * self.size).min(THIN_SLOP_SHARE * self.thickness).max(MIN_SLOP_SHARE * self.size)
    }

    /// A dynamic object has left another once it is this far away. A smaller hop is no event.
    pub fn release(self) -> f64 {
        (RELEASE_SHARE * self.size).min(MAX_RELEASE)
    }
}
