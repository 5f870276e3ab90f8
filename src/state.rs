//! Plain data that passes between the layers. Everything is in world coordinates and SI units; in 2D, z is 0.

use glam::{DMat3, DQuat, DVec3};
use serde::{Deserialize, Serialize};

use crate::geometry::Pose;

/// The whole physical state after a step.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct State {
    pub step: u64,
    pub time: f64,
    /// One entry for each of the scene's objects, in its order.
    pub objects: Vec<ObjectState>,
    /// The particles that are present, by ascending id.
    pub particles: Vec<Particle>,
    /// One entry for each of the scene's particle groups.
    pub groups: Vec<GroupTally>,
    /// One entry for each sensor, sink or other object that counts particles, by ascending object index.
    pub sensors: Vec<SensorTally>,
    pub contacts: ContactCounts,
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

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Particle {
    pub id: u32,
    /// An index into the scene's groups.
    pub group: u32,
    pub position: DVec3,
    pub radius: f64,
    pub velocity: DVec3,
    pub spin: DVec3,
    /// The sum of the sizes of the normal forces on it.
    pub load: f64,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct GroupTally {
    pub emitted: u64,
    pub removed: u64,
}

/// The particles whose centres are in a sensor now, and those that have been through it.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct SensorTally {
    /// An index into the scene's objects.
    pub object: usize,
    pub inside: u64,
    pub inside_mass: f64,
    /// Entered and left again, or swallowed by a sink, since the start.
    pub passed: u64,
    pub passed_mass: f64,
}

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
    /// An index into the scene's objects.
    Object(usize),
    Terrain,
    Domain,
}

impl Party {
    pub fn object(self) -> Option<usize> {
        if let Self::Object(object) = self { Some(object) } else { None }
    }
}

/// What happened between two things.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum EventKind {
    /// Two solids came to touch.
    Begin,
    /// They parted.
    End,
    /// Something came into a sensor.
    Enter,
    /// It left.
    Exit,
    /// Something touched a collectable, which is now gone.
    Collect,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Event {
    pub step: u64,
    pub time: f64,
    pub kind: EventKind,
    /// The sensor if one of the two is, otherwise the first by name.
    pub a: String,
    pub b: String,
    pub point: DVec3,
    /// From `a` to `b`.
    pub normal: DVec3,
    pub depth: f64,
    /// The closing speed along the normal.
    pub speed: f64,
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

/// How a rigid body stands at the start of the coming step, and how it will move if no particle pushes it.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct BodyMotion {
    /// The body's own frame, in which its objects are placed.
    pub pose: Pose,
    /// The point that it turns about and that `velocity` belongs to: the centre of mass of a dynamic body.
    pub center: DVec3,
    /// For a body on a path, the constant velocity and spin that reach the path's pose at the end of the step.
    pub velocity: DVec3,
    pub spin: DVec3,
    /// Gravity, along the axes that are free.
    pub acceleration: DVec3,
    /// Per world axis; 0 along a locked or driven one, and for a body that is not dynamic.
    pub inverse_mass: DVec3,
    /// In world axes, with nothing about a locked or driven one.
    pub inverse_inertia: DMat3,
    /// Where a dynamic body rests on other solids.
    pub supports: Vec<Support>,
}

/// A point at which another solid keeps a body from moving against `normal`.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Support {
    pub point: DVec3,
    /// Towards the supported body.
    pub normal: DVec3,
    /// Of the other solid at that point.
    pub velocity: DVec3,
    /// How far the body may still move before it touches; 0 when it does.
    pub gap: f64,
    pub friction: f64,
}

/// What particles did to a dynamic body during one step.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Push {
    /// An index into the scene's bodies.
    pub body: usize,
    pub impulse: DVec3,
    /// About the centre of mass.
    pub angular_impulse: DVec3,
    /// Where the particles last saw its centre of mass. It is the better answer if no other solid got in the way.
    pub center: DVec3,
    pub rotation: DQuat,
}
