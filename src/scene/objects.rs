//! The `objects` section.

use glam::DVec3;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Path;
use super::fault::Checked;
use super::values::{Color, Context};
use crate::geometry::{Pose, Shape};
use crate::material::MaterialId;

/// One shape of the object tree.
#[derive(Debug, Clone, PartialEq)]
pub struct Object {
    pub name: String,
    pub shape: Shape,
    pub material: MaterialId,
    pub paint: Option<Color>,
    pub role: Role,
    /// The body that carries it.
    pub body: usize,
    /// Its place in that body's frame.
    pub local: Pose,
    /// Its place in the world at step 0.
    pub start: Pose,
    /// Whether it is there at step 0.
    pub starts_present: bool,
    /// False if its filters let particles through unnoticed.
    pub meets_particles: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Solid,
    /// Detects objects, and counts particles.
    Sensor,
    /// A sensor that is removed at its first touch by an object. Particles ignore it.
    Collectable,
    /// A sensor that removes the particles whose centres enter it.
    Sink,
}

/// Objects that move as one.
#[derive(Debug, Clone, PartialEq)]
pub struct Body {
    /// Its frame at step 0.
    pub start: Pose,
    pub motion: Motion,
    /// The highest speed of any of its points that its path or its starting motion implies, before any fall.
    pub top_speed: f64,
    /// Infinite unless it is dynamic.
    pub mass: f64,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Motion {
    Fixed,
    Path(Path),
    Dynamic { velocity: DVec3, spin: DVec3 },
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct ObjectSpec {}

pub fn resolve(specs: &[ObjectSpec], context: &Context) -> Checked<(Vec<Object>, Vec<Body>)> {
    unimplemented!()
}
