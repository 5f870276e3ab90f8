//! Where a rigid body is, how it moves, and how it flies when nothing touches it.

use glam::{DMat3, DQuat, DVec3};
use serde::{Deserialize, Serialize};

use super::slender::PrincipalAxes;
use crate::geometry::{Pose, turn_between};
use crate::scene::{Body, Path};

/// The most that a body in flight turns, in radians, before its spin is worked out anew.
const TURN_PER_SLICE: f64 = 0.1;
const MAX_SLICES: f64 = 1000.0;
const MIDPOINT_ITERATIONS: usize = 4;

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct RigidState {
    /// The centre of mass of a dynamic body, and the frame's origin of any other.
    pub center: DVec3,
    pub rotation: DQuat,
    pub velocity: DVec3,
    pub spin: DVec3,
}

/// What gravity and particles do to a dynamic body throughout a step, along its free axes.
#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize)]
pub struct Forcing {
    pub acceleration: DVec3,
    pub torque: DVec3,
}

/// A rigid move away from a pose. It is kept as a change, which stays precise far from the origin.
#[derive(Debug, Clone, Copy)]
pub struct Displacement {
    /// Before the move.
    pub center: DVec3,
    pub shift: DVec3,
    /// About the centre.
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

    /// Of a dynamic body.
    pub fn kinetic_energy(&self, body: &Body) -> f64 {
        let local_spin = self.rotation.conjugate() * self.spin;
        0.5 * (body.mass * self.velocity.length_squared() + local_spin.dot(body.inertia * local_spin))
    }

    pub fn is_moving(&self) -> bool {
        self.velocity != DVec3::ZERO || self.spin != DVec3::ZERO
    }

    /// Its body's frame.
    pub fn pose(&self, body: &Body) -> Pose {
        Pose { position: self.center - self.rotation * body.center, rotation: self.rotation }
    }

    pub fn velocity_at(&self, point: DVec3) -> DVec3 {
        self.velocity + self.spin.cross(point - self.center)
    }

    /// After flying freely, on a true parabola. The duration may be negative.
    pub fn flown(mut self, body: &Body, forcing: Forcing, duration: f64) -> Self {
        self.center += duration * (self.velocity + 0.5 * duration * forcing.acceleration);
        self.velocity += duration * forcing.acceleration;
        if self.spin != DVec3::ZERO || forcing.torque != DVec3::ZERO {
            self.tumble(body, forcing.torque, duration);
        }
        self
    }

    /// Turns under a steady torque. The angular momentum is the state, and the spin follows from it, so a body that
    /// feels no torque keeps its angular momentum exactly.
    fn tumble(&mut self, body: &Body, torque: DVec3, duration: f64) {
        let turns = body.axes.turns();
        let held_spin = DVec3::select(turns, DVec3::ZERO, self.spin);
        let free_axes = turns.bitmask().count_ones();
        if free_axes == 0 || (free_axes == 1 && held_spin == DVec3::ZERO) {
            // The axis cannot move, so the inertia about it never changes.
            let gain = inverse_inertia(body, self.rotation) * torque * duration;
            self.rotation = turned(self.rotation, duration * (self.spin + 0.5 * gain));
            self.spin += gain;
            return;
        }
        let local_inverse = body.inertia.inverse();
        let spin_of = |rotation: DQuat, momentum: DVec3| match turns.all() {
            true => rotation * (local_inverse * (rotation.conjugate() * momentum)),
            // Whatever holds an axis gives torque about that axis alone, so the other parts of the momentum are kept.
            false => {
                held_spin + inverse_inertia(body, rotation) * (momentum - world_inertia(body, rotation) * held_spin)
            }
        };
        let slices = (self.spin.length() * duration.abs() / TURN_PER_SLICE).ceil().clamp(1.0, MAX_SLICES);
        let slice = duration / slices;
        let mut momentum = world_inertia(body, self.rotation) * self.spin;
        let slender = if turns.all() { PrincipalAxes::of_slender(body.inertia, local_inverse) } else { None };
        for _ in 0..slices as usize {
            let halfway = momentum + 0.5 * slice * torque;
            self.rotation = slender.as_ref().map_or_else(
                || {
                    // The implicit midpoint rule is symmetric in time, so its energy does not drift.
                    let improved = |spin: DVec3, _| spin_of(turned(self.rotation, 0.5 * slice * spin), halfway);
                    turned(self.rotation, slice * (0..MIDPOINT_ITERATIONS).fold(self.spin, improved))
                },
                |axes| axes.turned(self.rotation, halfway, slice),
            );
            momentum += slice * torque;
            self.spin = spin_of(self.rotation, momentum);
        }
    }

    /// Moves to another pose along its free axes, and keeps its momenta.
    pub fn relocate(&mut self, body: &Body, center: DVec3, rotation: DQuat) {
        self.center = DVec3::select(body.axes.moves(), center, self.center);
        let turns = body.axes.turns();
        if turns.all() {
            let momentum = world_inertia(body, self.rotation) * self.spin;
            self.rotation = rotation;
            self.spin = inverse_inertia(body, rotation) * momentum;
        } else {
            self.rotation =
                turned(self.rotation, DVec3::select(turns, turn_between(self.rotation, rotation), DVec3::ZERO));
        }
    }
}

impl Displacement {
    pub const NONE: Self = Self { center: DVec3::ZERO, shift: DVec3::ZERO, turn: DMat3::IDENTITY };

    pub fn new(from: &RigidState, shift: DVec3, rotation: DQuat) -> Self {
        let turn = match rotation == from.rotation {
            true => DMat3::IDENTITY,
            false => DMat3::from_quat((rotation * from.rotation.conjugate()).normalize()),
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
    pub fn of_point(&self, point: DVec3) -> DVec3 {
        let lever = point - self.center;
        self.shift + (self.turn * lever - lever)
    }
}

/// After a turn about a world axis, given as that axis times the angle.
pub fn turned(rotation: DQuat, turn: DVec3) -> DQuat {
    (DQuat::from_scaled_axis(turn) * rotation).normalize()
}

/// For each world axis. It is 0 along one that is held.
pub fn inverse_mass(body: &Body) -> DVec3 {
    DVec3::select(body.axes.moves(), DVec3::splat(1.0 / body.mass), DVec3::ZERO)
}

fn world_inertia(body: &Body, rotation: DQuat) -> DMat3 {
    let axes = DMat3::from_quat(rotation);
    axes * body.inertia * axes.transpose()
}

/// In world axes. The held axes are struck from the tensor before it is inverted, which leaves the free ones their
/// true inertia. Striking them from the inverse would not.
pub fn inverse_inertia(body: &Body, rotation: DQuat) -> DMat3 {
    let inertia = world_inertia(body, rotation);
    if body.axes.turns().all() {
        return inertia.inverse();
    }
    let keep = DMat3::from_diagonal(DVec3::from(body.axes.turns()));
    keep * (keep * inertia * keep + (DMat3::IDENTITY - keep)).inverse() * keep
}
