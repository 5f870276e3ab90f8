//! The stages between a scene and its run: objects are placed, then particles, and then the substep is chosen.

mod abyss;
#[cfg(test)]
pub mod testing;
#[cfg(test)]
mod tests;

use std::ops::Deref;
use std::sync::Arc;

use crate::error::Result;
use crate::placement::{PlacedParticles, PlacedScene};
use crate::scene::Scene;
use crate::substeps::Stepping;

/// All that a run starts from. It reads as its [`PlacedScene`] too, and so as its [`Scene`].
#[derive(Debug)]
pub struct PreparedScene {
    pub placed: Arc<PlacedScene>,
    pub particles: PlacedParticles,
    pub stepping: Stepping,
    /// The height below which what has fallen off the terrain falls for ever, if there is one.
    pub abyss: Option<f64>,
    /// Those of every stage.
    pub warnings: Vec<String>,
}

impl PreparedScene {
    pub fn new(scene: Scene) -> Result<Self> {
        Self::of_placed(PlacedScene::new(scene)?)
    }

    pub fn of_placed(placed: PlacedScene) -> Result<Self> {
        let particles = PlacedParticles::new(&placed)?;
        let stepping = Stepping::choose(&placed, &particles)?;
        let warnings =
            [&placed.file_warnings[..], &particles.warnings, &stepping.warnings, &placed.setting_warnings].concat();
        let abyss = abyss::level(&placed, &particles);
        Ok(Self { placed: Arc::new(placed), particles, stepping, abyss, warnings })
    }
}

impl Deref for PreparedScene {
    type Target = PlacedScene;

    fn deref(&self) -> &PlacedScene {
        &self.placed
    }
}
