//! What touches what.

use glam::DVec3;
use serde::{Deserialize, Serialize};

use super::ids::ObjectId;

/// How many contacts of each kind the particles have.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct ContactCounts {
    pub particle_particle: u64,
    pub particle_terrain: u64,
    pub particle_object: u64,
    pub particle_wall: u64,
    pub max_overlap: f64,
}

/// What a particle touches.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Partner {
    /// A particle with this id, which is higher than that of the first.
    Particle(u32),
    Party(Party),
}

/// One contact of a particle.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct ParticleContact {
    pub particle: u32,
    pub partner: Partner,
    pub point: DVec3,
    /// From the particle to its partner.
    pub normal: DVec3,
    pub overlap: f64,
    /// On the particle.
    pub force: DVec3,
}

/// Something that is not a particle and can be touched.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Party {
    Object(ObjectId),
    Terrain,
    Domain,
}

impl Party {
    pub fn object(self) -> Option<ObjectId> {
        if let Self::Object(object) = self { Some(object) } else { None }
    }
}

/// A point where an object touches another, the terrain or a wall.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct ObjectContact {
    pub a: Party,
    pub b: Party,
    pub point: DVec3,
    /// From `a` to `b`.
    pub normal: DVec3,
    pub depth: f64,
}
