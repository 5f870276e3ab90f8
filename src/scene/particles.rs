//! The `particles` section.

use glam::DVec3;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Object;
use super::fault::Checked;
use super::values::{Color, Context};
use crate::material::MaterialId;

#[derive(Debug, Clone, PartialEq)]
pub struct Group {
    pub name: String,
    pub material: MaterialId,
    pub paint: Option<Color>,
    pub fixed: bool,
    /// The particles that are there at step 0. Ids count up through these, group by group.
    pub placed: Vec<Seed>,
    pub emitter: Option<Emitter>,
    /// The smallest and the largest radius that the group can hold.
    pub radius_range: (f64, f64),
}

/// A particle as it enters the simulation.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Seed {
    pub position: DVec3,
    pub radius: f64,
    pub velocity: DVec3,
    pub spin: DVec3,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Emitter {}

impl Emitter {
    /// How many particles it should have emitted by this time.
    pub fn due_by(&self, time: f64) -> u64 {
        unimplemented!()
    }

    /// Whether its time window is open at any moment of the step that starts at `step`.
    pub fn is_open(&self, step: u64) -> bool {
        unimplemented!()
    }

    /// The most that [`Self::candidates`] returns.
    pub fn most_candidates(&self) -> usize {
        unimplemented!()
    }

    /// Places for new particles at the start of a step, in order of preference, which overlap neither each other nor
    /// anything fixed. There are more than fall due in a step, since particles that are already there take some.
    /// It depends on nothing but the scene and `step`.
    pub fn candidates(&self, step: u64) -> Vec<Seed> {
        unimplemented!()
    }
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct GroupSpec {}

pub fn resolve(specs: &[GroupSpec], context: &Context, objects: &[Object]) -> Checked<Vec<Group>> {
    unimplemented!()
}
