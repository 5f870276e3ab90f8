//! Objects that move as one, and what they amount to together.

use glam::{DMat3, DVec3};

use super::axes::Axes;
use super::mass;
use super::object::Object;
use crate::geometry::Pose;
use crate::material::Materials;
use crate::scene::fault::{Checked, Fault, positive};
use crate::scene::path::Path;
use crate::state::ObjectId;

/// Objects that move as one.
#[derive(Debug, Clone, PartialEq)]
pub struct Body {
    /// Its frame at step 0.
    pub start: Pose,
    pub motion: Motion,
    /// The highest speed of any of its points that its path, its starting motion or its joints imply, before any fall.
    pub top_speed: f64,
    /// Infinite unless it is dynamic.
    pub mass: f64,
    /// The centre of mass in its frame; the frame's origin unless it is dynamic.
    pub center: DVec3,
    /// About `center`, in its frame's axes; zero unless it is dynamic.
    pub inertia: DMat3,
    /// How far its objects reach from `center`.
    pub reach: f64,
    pub axes: Axes,
    /// The steady force and torque that the scene puts on a dynamic body, at its centre of mass and in world axes.
    pub force: DVec3,
    pub torque: DVec3,
    /// Whether it is dynamic, and a joint holds it.
    pub is_joined: bool,
    /// The first of its objects, whose frame is the body's.
    pub root: ObjectId,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Motion {
    Fixed,
    /// In world coordinates, whatever carries it.
    Path(Path),
    /// `velocity` is that of the frame's origin.
    Dynamic {
        velocity: DVec3,
        spin: DVec3,
    },
}

impl Motion {
    /// Its path, if it has one whose velocity or spin can change.
    pub fn unsteady_path(&self) -> Option<&Path> {
        match self {
            Self::Path(path) if !path.is_always_steady() => Some(path),
            _ => None,
        }
    }
}

/// How an object that has no `path` moves, wherever it starts.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum StartingMotion {
    Fixed,
    Steady { velocity: DVec3, spin: DVec3 },
    Dynamic { velocity: DVec3, spin: DVec3 },
}

impl StartingMotion {
    pub fn starting_at(self, pose: Pose) -> Motion {
        match self {
            Self::Fixed => Motion::Fixed,
            Self::Steady { velocity, spin } => Motion::Path(Path::still(pose).drifting(velocity, spin)),
            Self::Dynamic { velocity, spin } => Motion::Dynamic { velocity, spin },
        }
    }
}

impl Body {
    /// A body whose objects are still to come, of which `root` will be the first.
    pub(super) fn new(start: Pose, motion: Motion, root: ObjectId) -> Self {
        let start = match &motion {
            Motion::Path(path) => path.pose_at(0.0),
            Motion::Fixed | Motion::Dynamic { .. } => start,
        };
        Self {
            start,
            motion,
            top_speed: 0.0,
            mass: f64::INFINITY,
            center: DVec3::ZERO,
            inertia: DMat3::ZERO,
            reach: 0.0,
            axes: Axes::default(),
            force: DVec3::ZERO,
            torque: DVec3::ZERO,
            is_joined: false,
            root,
        }
    }

    pub fn is_dynamic(&self) -> bool {
        matches!(self.motion, Motion::Dynamic { .. })
    }

    /// Whether it has a force or a torque of its own.
    pub fn is_forced(&self) -> bool {
        self.force != DVec3::ZERO || self.torque != DVec3::ZERO
    }

    /// Gives a dynamic body the mass, centre and inertia of its parts, scaled to `given_mass` if there is one.
    pub(super) fn weigh(&mut self, parts: &[&Object], materials: &Materials, given_mass: Option<f64>) -> Checked<()> {
        debug_assert!(self.is_dynamic());
        let mass = mass::of_parts(parts, materials);
        if !(mass.total > 0.0 && mass.inertia.determinant().is_normal()) {
            return Err(Fault::at(
                "motion",
                "cannot be \"dynamic\": its mass is out of all range. Check its size and its material's `density`",
            ));
        }
        self.mass = positive("mass", given_mass.unwrap_or(mass.total))?;
        self.center = mass.center;
        self.inertia = mass.inertia * (self.mass / mass.total);
        Ok(())
    }

    /// Works out its reach and its top speed, once its centre and its axes are known.
    pub(super) fn measure(&mut self, parts: &[&Object]) {
        let reach_of = |part: &&Object| part.local.position.distance(self.center) + part.shape.bounding_radius();
        self.reach = parts.iter().map(reach_of).fold(0.0, f64::max);
        self.top_speed = match &self.motion {
            Motion::Fixed => 0.0,
            Motion::Path(path) => path.top_speed(self.reach),
            Motion::Dynamic { velocity, spin } => {
                self.axes.held_velocity(*velocity).length() + self.reach * self.axes.held_spin(*spin).length()
            }
        };
    }
}
