//! What lies over what in a 2D picture.

use crate::render::view::View;

/// The distance from one level to the next, as a share of the view's depth.
const LEVEL_SPACING: f64 = 1e-3;

/// A later one is drawn over an earlier one.
#[derive(Debug, Clone, Copy)]
pub enum DrawOrder {
    Slices,
    Terrain,
    Map,
    FixedObjects,
    MovingObjects,
    /// The bands of a measure on objects and walls.
    Surfaces,
    Outside,
}

impl DrawOrder {
    /// Particles are at level 0.
    pub fn z(self, view: &View) -> f64 {
        let level = match self {
            Self::Slices => -3.0,
            Self::Terrain => -2.0,
            Self::Map => -1.5,
            Self::FixedObjects => -1.0,
            Self::MovingObjects => 1.0,
            Self::Surfaces => 1.5,
            Self::Outside => 2.0,
        };
        level * LEVEL_SPACING * view.far
    }
}
