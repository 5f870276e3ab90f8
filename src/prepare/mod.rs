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
use crate::scene::{Fault, Scene, Within};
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
        check_measured(&placed, &particles)?;
        let stepping = Stepping::choose(&placed, &particles)?;
        let warnings =
            [&placed.file_warnings[..], &particles.warnings, &stepping.warnings, &placed.setting_warnings].concat();
        let abyss = abyss::level(&placed, &particles);
        Ok(Self { placed: Arc::new(placed), particles, stepping, abyss, warnings })
    }
}

/// Refuses a measure of particles in a scene whose groups have all turned out empty.
fn check_measured(scene: &PlacedScene, particles: &PlacedParticles) -> Result<()> {
    let is_empty = particles.columns.len() == 0 && particles.emitters.is_empty();
    match scene.measures.iter().position(|measure| is_empty && !measure.follows_rocks()) {
        Some(index) => {
            Err(Fault::at(index, "measures particles, but the scene's groups have none. Add some, or remove it"))
                .within("measures")
                .map_err(|fault| scene.explain(&fault))
        }
        None => Ok(()),
    }
}

impl Deref for PreparedScene {
    type Target = PlacedScene;

    fn deref(&self) -> &PlacedScene {
        &self.placed
    }
}
