//! One shape of the object tree.

use glam::DVec3;

use super::filter::Filters;
use crate::geometry::{Pose, Shape};
use crate::material::MaterialId;
use crate::scene::values::Color;
use crate::state::{BodyId, ObjectId};

/// One shape of the object tree.
#[derive(Debug, Clone, PartialEq)]
pub struct Object {
    pub name: String,
    pub shape: Shape,
    pub material: MaterialId,
    /// In its own frame. Only the part along its surface counts.
    pub surface_velocity: DVec3,
    pub paint: Option<Color>,
    pub role: Role,
    /// The object that it is a child of.
    pub parent: Option<ObjectId>,
    /// Which of the `copies` of an object it is part of, from 1.
    pub copy: Option<usize>,
    /// The body that carries it.
    pub body: BodyId,
    /// Its place in that body's frame.
    pub local: Pose,
    /// Its place in the world at step 0.
    pub start: Pose,
    /// Whether it is there at step 0.
    pub starts_present: bool,
    pub lifetime: Lifetime,
    /// False if its filters let particles through unnoticed.
    pub meets_particles: bool,
    pub detection: Detection,
    pub filters: Filters,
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

/// How a sensor decides that something is in it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Detection {
    Exact,
    /// The vertex test, at this level.
    Vertices(u32),
}

/// The steps after which an object is there: from `appears` up to but not including `vanishes`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Lifetime {
    pub appears: u64,
    pub vanishes: u64,
}

impl Lifetime {
    pub const ALWAYS: Self = Self { appears: 0, vanishes: u64::MAX };

    pub fn covers(self, step: u64) -> bool {
        (self.appears..self.vanishes).contains(&step)
    }
}
