//! Where a rigid body is, how it moves, and how it flies when nothing touches it.

use glam::{DMat3, DQuat, DVec3};
use serde::{Deserialize, Serialize};

use super::inertia::{Inertia, turned};
use crate::geometry::{Pose, turn_between};
use crate::scene::{Body, Path};

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct RigidState {
    /// The centre of mass of a dynamic body, and the frame's origin of any other.
    pub center: DVec3,
    pub rotation: DQuat,
    pub velocity: DVec3,
    pub spin: DVec3,
}

/// What gravity, its own force and particles do to a dynamic body throughout a step, along its free axes.
#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize)]
pub struct Forcing {
    pub acceleration: DVec3,
    pub torque: DVec3,
}

/// A rigid move away from a pose. It is kept as a change, which stays precise far from the origin.
#[derive(Debug, Clone, Copy)]
pub struct Displacement {
    /// The body's centre before the move.
    pub center: DVec3,
    pub shift: DVec3,
    /// The rotation about that centre.
    pub turn: DMat3,
}

impl RigidState {
    /// A fixed body.
    pub fn fixed(body: &Body) -> Self {
        Self { center: body.start.position, rotation: body.start.rotation, ..Self::default() }
    }

    /// A dynamic body with its frame at a pose, and with the velocity of that frame's origin.
    pub fn placed(body: &Body, pose: Pose, velocity: DVec3, spin: DVec3) -> Self {
        let center = pose.to_world(body.center);
        let spin = body.axes.held_spin(spin);
        let velocity = body.axes.held_velocity(velocity + spin.cross(center - pose.position));
        Self { center, rotation: pose.rotation, velocity, spin }
    }

    /// On a path at a time, moving as the path does `offset` later. The offset's sign picks the side of a key.
    pub fn on_path(path: &Path, time: f64, offset: f64) -> Self {
        let Pose { position, rotation } = path.pose_at(time);
        let (velocity, spin) = path.velocity_at(time + offset);
        Self { center: position, rotation, velocity, spin }
    }

    pub fn is_moving(&self) -> bool {
        self.velocity != DVec3::ZERO || self.spin != DVec3::ZERO
    }

    /// Its velocity and its spin.
    pub fn twist(&self) -> [DVec3; 2] {
        [self.velocity, self.spin]
    }

    /// Its body's frame.
    pub fn pose(&self, body: &Body) -> Pose {
        Pose { position: self.center - self.rotation * body.center, rotation: self.rotation }
    }

    #[inline]
    pub fn velocity_at(&self, point: DVec3) -> DVec3 {
        self.velocity + self.spin.cross(point - self.center)
    }

    /// After flying freely, on a true parabola. The duration may be negative.
    pub fn flown(mut self, inertia: &Inertia, forcing: Forcing, duration: f64) -> Self {
        self.center += duration * (self.velocity + 0.5 * duration * forcing.acceleration);
        self.velocity += duration * forcing.acceleration;
        if self.spin != DVec3::ZERO || forcing.torque != DVec3::ZERO {
            (self.rotation, self.spin) = inertia.tumbled(self.rotation, self.spin, forcing.torque, duration);
        }
        self
    }

    /// After moving for a time with no force on it.
    pub fn drifted(mut self, inertia: &Inertia, duration: f64) -> Self {
        self.center += duration * self.velocity;
        if self.spin != DVec3::ZERO {
            (self.rotation, self.spin) = inertia.drifted(self.rotation, self.spin, duration);
        }
        self
    }

    /// Moves to another pose along its free axes, and keeps its momenta.
    pub fn relocate(&mut self, body: &Body, inertia: &Inertia, center: DVec3, rotation: DQuat) {
        self.center = DVec3::select(body.axes.moves(), center, self.center);
        let turns = body.axes.turns();
        if turns.all() {
            let momentum = inertia.momentum(self.rotation, self.spin);
            self.rotation = rotation;
            self.spin = inertia.inverse(rotation) * momentum;
        } else {
            self.rotation =
                turned(self.rotation, DVec3::select(turns, turn_between(self.rotation, rotation), DVec3::ZERO));
        }
    }
}

impl Displacement {
    pub const NONE: Self = Self { center: DVec3::ZERO, shift: DVec3::ZERO, turn: DMat3::IDENTITY };

    pub fn new(from: &RigidState, shift: DVec3, rotation: DQuat) -> Self {
        let turn = if rotation == from.rotation {
            DMat3::IDENTITY
        } else {
            DMat3::from_quat(rotation * from.rotation.conjugate())
        };
        Self { center: from.center, shift, turn }
    }

    pub fn between(from: &RigidState, to: &RigidState) -> Self {
        Self::new(from, to.center - from.center, to.rotation)
    }

    pub fn is_none(&self) -> bool {
        self.shift == DVec3::ZERO && self.turn == DMat3::IDENTITY
    }

    /// How far it takes the body's point that was at this place.
    #[inline]
    pub fn of_point(&self, point: DVec3) -> DVec3 {
        self.of_lever(point - self.center)
    }

    /// The same for a point that is given from the centre.
    #[inline]
    pub fn of_lever(&self, lever: DVec3) -> DVec3 {
        self.shift + (self.turn * lever - lever)
    }
}

/// A body's inverse mass along each world axis. It is 0 along one that is locked or driven.
pub fn inverse_mass(body: &Body) -> DVec3 {
    DVec3::select(body.axes.moves(), DVec3::splat(1.0 / body.mass), DVec3::ZERO)
}
