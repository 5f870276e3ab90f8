//! Giving a place to all that a scene only describes.
//!
//! Objects come first, as a [`PlacedScene`], since particles keep clear of them. Particles follow, as
//! [`PlacedParticles`], and only for a command that needs them.

mod objects;
mod particles;

pub use objects::PlacedScene;
pub use particles::{Emitter, PlacedParticles, make_bonds};
