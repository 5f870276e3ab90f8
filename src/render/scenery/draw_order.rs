//! What lies over what in a 2D picture.

use crate::render::view::View;

/// The distance from one level to the next, as a share of the view's depth.
const LEVEL_SPACING: f64 = 1e-3;

/// A higher level is drawn over a lower one. Particles are at level 0.
#[derive(Debug, Clone, Copy)]
pub enum DrawOrder {
    Terrain = -2,
    FixedObjects = -1,
    MovingObjects = 1,
    Outside = 2,
}

impl DrawOrder {
    pub fn z(self, view: &View) -> f64 {
        f64::from(self as i32) * LEVEL_SPACING * view.far
    }
}
