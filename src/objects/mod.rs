//! Rigid objects against each other, the terrain and the walls. Only this module names Rapier.

pub mod proximity;
pub mod vertex_test;

use std::sync::Arc;

use crate::error::Result;
use crate::gpu::Gpu;
use crate::scene::Scene;
use crate::state::{BodyMotion, Event, ObjectContact, ObjectState, Push, State};

pub struct Objects {}

impl Objects {
    pub fn new(scene: &Arc<Scene>, gpu: &Gpu) -> Result<Self> {
        Ok(Self {})
    }

    /// Goes on from a checkpoint: exactly if `exact` holds what [`Self::save`] gave, else from the physical state and
    /// the events so far.
    pub fn resume(
        scene: &Arc<Scene>,
        gpu: &Gpu,
        state: &State,
        events: &[Event],
        exact: Option<&[u8]>,
    ) -> Result<Self> {
        unimplemented!()
    }

    /// Everything that an exact resume needs, in a form that only this solver revision reads.
    pub fn save(&self) -> Result<Vec<u8>> {
        Ok(Vec::new())
    }

    /// One entry for each of the scene's bodies.
    pub fn motions(&self) -> Vec<BodyMotion> {
        Vec::new()
    }

    /// Takes one step, and returns its events in order.
    pub fn step(&mut self, pushes: &[Push]) -> Result<Vec<Event>> {
        Ok(Vec::new())
    }

    /// One entry for each of the scene's objects, without the loads from particles.
    pub fn states(&self) -> Vec<ObjectState> {
        Vec::new()
    }

    /// Where objects touch now.
    pub fn contacts(&self) -> Vec<ObjectContact> {
        Vec::new()
    }
}
