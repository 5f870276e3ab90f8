//! The tolerances that go with an object's size.

use crate::geometry::{Pose, Shape};

/// The scale of an object, or of the smaller of a pair. Every tolerance follows from it, so that things of a
/// centimetre and of a hundred metres behave alike, in one scene too.
#[derive(Debug, Clone, Copy)]
pub struct Gauge {
    /// The diagonal of its box.
    pub size: f64,
    pub thickness: f64,
}

impl Gauge {
    /// That of the terrain and the walls.
    pub const BOUNDLESS: Self = Self { size: f64::INFINITY, thickness: f64::INFINITY };

    pub fn of(shape: &Shape) -> Self {
        let extent = shape.bounds(Pose::IDENTITY).size();
        let thickness = match *shape {
            Shape::Tube { wall, .. } => wall.min(extent.min_element()),
            Shape::Mesh(_) => (0.25 * extent.min_element()).max(0.01 * extent.length()),
            _ => extent.min_element(),
        };
        Self { size: extent.length(), thickness }
    }

    /// Things this near touch.
    pub fn touch(self) -> f64 {
        (1e-5 * self.size).min(1e-4)
    }

    /// An overlap that is too small to see.
    pub fn skin(self) -> f64 {
        (5e-4 * self.size).min(0.1 * self.thickness).max(1e-4 * self.size)
    }

    /// A dynamic object has left another once it is this far away. A smaller hop is no event.
    pub fn release(self) -> f64 {
        (2e-3 * self.size).min(0.02)
    }
}
