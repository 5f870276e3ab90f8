//! Plain data that passes between the layers. Everything is in world coordinates and SI units; in 2D, z is 0.

mod bonds;
mod contacts;
mod coupling;
mod events;
mod group_id;
mod ids;
mod joints;
mod measures;
mod particles;
mod shown;
mod sums;

use glam::DVec3;

pub use bonds::{BeamSprings, Bond, BondLoad, BondState, BondTally, Fate};
pub use contacts::{ContactCounts, ObjectContact, ParticleContact, Partner, Party};
pub use coupling::{
    BodyCopy, BodyMotion, Guard, JointCopy, LightBodies, Link, LinkedJoint, LinkedSet, Meeting, MovedSet, Push, Pushes,
    Support,
};
pub use events::{Event, EventKind};
pub use group_id::GroupId;
pub use ids::{BodyId, ObjectId};
pub use joints::JointState;
pub use measures::{
    Arrival, CellMeans, Facet, Figure, Figures, Findings, Passing, Peaks, Rasters, Rock, RockMotion, Stretch, WornPart,
};
pub use particles::{Particle, ParticleColumns};
pub use shown::ShownParticles;
#[cfg(test)]
pub use shown::{ShownCoarse, ShownFine, ShownLook};
pub use sums::{GroupSums, ParticleSums};

use crate::error::Result;
use crate::geometry::Pose;

/// The particle solver's own state, as bytes that are made or read only as they are needed.
pub type Pieces<'a> = Box<dyn Iterator<Item = Result<Vec<u8>>> + 'a>;

/// How much of the particles a state is to hold.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Detail {
    /// The particles stay on the device.
    Sums,
    EveryParticle,
}

/// The physical state after a step.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct State {
    pub step: u64,
    pub time: f64,
    /// One entry for each of the scene's objects, in its order.
    pub objects: Vec<ObjectState>,
    /// One entry for each of the scene's joints, in its order.
    pub joints: Vec<JointState>,
    /// The changes that have been made, in that order.
    pub changes: Vec<MadeChange>,
    /// The particles that are present, by ascending id. It is empty unless [`Detail::EveryParticle`] was asked for.
    pub particles: ParticleColumns,
    pub sums: ParticleSums,
    pub bonds: BondState,
    /// One entry for each of the scene's particle groups.
    pub groups: Vec<GroupTally>,
    /// One entry for each sensor, sink or other object that counts particles, by ascending object index.
    pub sensors: Vec<SensorTally>,
    pub contacts: ContactCounts,
    /// One entry for each of the scene's measures.
    pub measures: Vec<Figures>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct ObjectState {
    /// False before the object appears, and once it has vanished or been collected.
    pub present: bool,
    pub pose: Pose,
    /// Of the point at the object's position.
    pub velocity: DVec3,
    pub spin: DVec3,
    /// The mean over the last step.
    pub particle_force: DVec3,
    /// The mean over the last step, about the object's position.
    pub particle_torque: DVec3,
}

/// How many particles a group has gained and lost since the start.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct GroupTally {
    pub emitted: u64,
    pub removed: u64,
}

/// The particles whose centres are in a sensor now, and those that have been through it.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct SensorTally {
    pub object: ObjectId,
    pub inside: u64,
    pub inside_mass: f64,
    /// Entered and left again, or swallowed by a sink, since the start.
    pub passed: u64,
    pub passed_mass: f64,
}

/// One of the scene's changes, by its place in their list, and the step at whose end it was made.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct MadeChange {
    pub index: usize,
    pub step: u64,
}
