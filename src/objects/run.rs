//! The objects of one run.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::bodies::Bodies;
use super::log::Log;
use super::profile::Stopwatch;
use super::world::World;
use crate::query::vertex_test::VertexTest;
use crate::state::{BodyId, LightBodies, ObjectId, Stretch};

pub struct Objects {
    pub(super) world: Arc<World>,
    pub(super) run: Progress,
    /// For each step at whose end something appears or vanishes, those objects.
    pub(super) schedule: BTreeMap<u64, Vec<ObjectId>>,
    pub(super) vertex_test: VertexTest,
    /// Scratch space for finding islands, with an entry for each body.
    pub(super) leaders: Vec<BodyId>,
    pub(super) stopwatch: Stopwatch,
    pub(super) warnings: Vec<String>,
    /// The dynamic bodies' ways through the last step, if a measure follows them.
    pub(super) stretches: Vec<Stretch>,
    pub(super) light: LightBodies,
    /// Whether there has been a warning of a light body that could not follow its copy.
    pub(super) has_warned_of_lag: bool,
}

/// Everything that changes, and that an exact resume needs.
#[derive(Serialize, Deserialize)]
pub struct Progress {
    pub step: u64,
    pub bodies: Bodies,
    /// For each object.
    pub present: Vec<bool>,
    pub collected: Vec<bool>,
    /// The objects that have appeared since the last step. They may touch things that they have not moved into.
    pub arrived: Vec<ObjectId>,
    pub log: Log,
    /// The bodies that have been found below the terrain.
    pub strays: BTreeSet<BodyId>,
    /// Whether there has been a warning of a deep overlap.
    pub has_warned_of_overlap: bool,
}

impl Objects {
    /// Tells them which bodies are light, if the scene has particles.
    pub fn among(self, light: Option<LightBodies>) -> Self {
        Self { light: light.unwrap_or_default(), ..self }
    }

    /// The dynamic bodies' ways through the last step, in order of body and then of time.
    pub fn stretches(&self) -> &[Stretch] {
        &self.stretches
    }

    /// Warnings that have come up since the last call.
    pub fn take_warnings(&mut self) -> Vec<String> {
        std::mem::take(&mut self.warnings)
    }

    /// Times each phase of the step from now on.
    pub fn start_profile(&mut self) {
        self.stopwatch = Stopwatch::new(true);
    }

    /// The seconds in each phase that has run. Islands that run side by side each count their own time.
    pub fn profile(&self) -> impl Iterator<Item = (&'static str, f64)> {
        self.stopwatch.seconds()
    }
}
