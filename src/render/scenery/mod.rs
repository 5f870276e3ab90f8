//! Everything but particles, as triangles.

mod batch;
mod objects;
mod section;
mod stage;
mod terrain;

pub use batch::{Batch, Vertex};
pub use objects::{Figure, Models};
pub use stage::{Stage, outlines_domain};
pub use terrain::{Ground, terrain_base};

/// What an id image holds where there is no particle. Object `n` is `FIRST_OBJECT_ID - n`.
pub const BACKGROUND_ID: i32 = -1;
pub const TERRAIN_ID: i32 = -2;
pub const DOMAIN_ID: i32 = -3;
pub const FIRST_OBJECT_ID: i32 = -4;

/// What lies over what in 2D, as a share of the view's depth. Particles are at 0.
#[derive(Debug, Clone, Copy)]
enum Level {
    Terrain = -2,
    FixedObjects = -1,
    MovingObjects = 1,
    Outside = 2,
}

impl Level {
    fn z(self, view: &super::view::View) -> f64 {
        f64::from(self as i32) * 1e-3 * view.far
    }
}
