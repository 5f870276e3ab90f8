//! What a ray meets first among a scene's solids, its terrain and its walls.

mod caster;
mod ground;
#[cfg(test)]
mod tests;

pub use caster::{RayCaster, RayHit, checked_ray};
