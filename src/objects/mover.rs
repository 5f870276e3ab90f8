//! The state of one rigid body.

use glam::{DMat3, DQuat, DVec3};
use serde::{Deserialize, Serialize};

use crate::geometry::{Pose, turn_between};
use crate::scene::{Body, Motion, Path};
use crate::state::Push;

/// The most that a body in flight turns, in radians, before its spin is worked out anew.
const TURN_PER_SLICE: f64 = 0.1;

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Mover {
    /// Of mass, if it is dynamic.
    pub center: DVec3,
    pub rotation: DQuat,
    pub velocity: DVec3,
    pub spin: DVec3,
    pub is_dynamic: bool,
    /// False for a body that is fixed, asleep, absent, or at the end of its path.
    pub is_moving: bool,
    /// Whether it met nothing in the last substep.
    pub is_airborne: bool,
    /// From gravity and particles, along the free axes.
    pub acceleration: DVec3,
    /// From particles.
    pub torque: DVec3,
    /// Per world axis, and 0 along one that is held.
    pub inverse_mass: DVec3,
}

impl Mover {
    pub fn new(body: &Body, gravity: DVec3) -> Self {
        let mut mover = Self { rotation: body.start.rotation, center: body.start.position, ..Self::default() };
        if let Motion::Dynamic { velocity, spin } = body.motion {
            mover.is_dynamic = true;
            mover.is_airborne = true;
            mover.inverse_mass = DVec3::select(body.axes.moves(), DVec3::splat(1.0 / body.mass), DVec3::ZERO);
            mover.place(body, body.start, velocity, spin);
            mover.feel(body, gravity, None, 1.0);
        }
        mover
    }

    /// Puts a dynamic body's frame at a pose, with the velocity of that frame's origin.
    pub fn place(&mut self, body: &Body, pose: Pose, velocity: DVec3, spin: DVec3) {
        (self.center, self.rotation) = (pose.to_world(body.center), pose.rotation);
        self.spin = body.axes.held_spin(spin);
        self.velocity = body.axes.held_velocity(velocity + self.spin.cross(self.center - pose.position));
    }

    /// Puts it on its path, moving as it will just after.
    pub fn follow(&mut self, path: &Path, time: f64, instant: f64) {
        Pose { position: self.center, rotation: self.rotation } = path.pose_at(time);
        (self.velocity, self.spin) = path.velocity_at(time + instant);
        self.is_moving = self.velocity != DVec3::ZERO || self.spin != DVec3::ZERO;
    }

    /// Sets the forces that it feels throughout a step.
    pub fn feel(&mut self, body: &Body, gravity: DVec3, push: Option<&Push>, dt: f64) {
        let (impulse, angular_impulse) =
            push.map_or_else(Default::default, |push| (push.impulse, push.angular_impulse));
        self.acceleration = self.along_free_axes(gravity) + self.inverse_mass * impulse / dt;
        self.torque = DVec3::select(body.axes.turns(), angular_impulse / dt, DVec3::ZERO);
    }

    pub fn along_free_axes(&self, vector: DVec3) -> DVec3 {
        DVec3::select(self.inverse_mass.cmpgt(DVec3::ZERO), vector, DVec3::ZERO)
    }

    /// Its body's frame.
    pub fn pose(&self, body: &Body) -> Pose {
        Pose { position: self.center - self.rotation * body.center, rotation: self.rotation }
    }

    pub fn velocity_at(&self, point: DVec3) -> DVec3 {
        self.velocity + self.spin.cross(point - self.center)
    }

    /// Its acceleration, if nothing holds it up.
    pub fn free_fall(&self) -> DVec3 {
        if self.is_airborne && self.is_moving { self.acceleration } else { DVec3::ZERO }
    }

    /// In world axes, with nothing about a held one.
    pub fn inverse_inertia(&self, body: &Body) -> DMat3 {
        if !self.is_dynamic {
            return DMat3::ZERO;
        }
        let keep = DMat3::from_diagonal(DVec3::from(body.axes.turns()));
        let inertia = keep * world_inertia(body, self.rotation) * keep;
        keep * (inertia + (DMat3::IDENTITY - keep)).inverse() * keep
    }

    /// Flies freely, on a true parabola and keeping its angular momentum.
    pub fn fly(&mut self, body: &Body, duration: f64) {
        self.center += duration * (self.velocity + 0.5 * duration * self.acceleration);
        self.velocity += duration * self.acceleration;
        if self.spin == DVec3::ZERO && self.torque == DVec3::ZERO {
            return;
        }
        let turned = |rotation: DQuat, turn: DVec3| (DQuat::from_scaled_axis(turn) * rotation).normalize();
        if !body.axes.turns().all() {
            let gain = self.inverse_inertia(body) * self.torque * duration;
            self.rotation = turned(self.rotation, duration * (self.spin + 0.5 * gain));
            self.spin += gain;
            return;
        }
        let slices = (self.spin.length() * duration / TURN_PER_SLICE).ceil().clamp(1.0, 1000.0);
        let (slice, inverse) = (duration / slices, body.inertia.inverse());
        let spin_of = |rotation: DQuat, momentum: DVec3| rotation * (inverse * (rotation.conjugate() * momentum));
        let mut momentum = world_inertia(body, self.rotation) * self.spin;
        for _ in 0..slices as usize {
            // The implicit midpoint rule, whose energy does not drift.
            let halfway = momentum + 0.5 * slice * self.torque;
            let spin = (0..4).fold(self.spin, |spin, _| spin_of(turned(self.rotation, 0.5 * slice * spin), halfway));
            self.rotation = turned(self.rotation, slice * spin);
            momentum += slice * self.torque;
            self.spin = spin_of(self.rotation, momentum);
        }
    }

    /// Goes to where the particles last saw it, keeping its momenta.
    pub fn adopt(&mut self, body: &Body, push: &Push) {
        let momentum = world_inertia(body, self.rotation) * self.spin;
        self.go_to(body, push.center, push.rotation.normalize(), 0.0);
        if body.axes.turns().all() {
            self.spin = self.inverse_inertia(body) * momentum;
        }
    }

    /// Takes a pose along its free axes. Along the others it goes on as it is driven, for `duration`.
    pub fn go_to(&mut self, body: &Body, center: DVec3, rotation: DQuat, duration: f64) {
        self.center = DVec3::select(body.axes.moves(), center, self.center + duration * self.velocity);
        let turns = body.axes.turns();
        self.rotation = if turns.all() {
            rotation
        } else {
            let turn = DVec3::select(turns, turn_between(self.rotation, rotation), duration * self.spin);
            (DQuat::from_scaled_axis(turn) * self.rotation).normalize()
        };
    }

    /// Undoes whatever rounding has done to its locked and driven axes.
    pub fn hold_axes(&mut self, body: &Body) {
        (self.velocity, self.spin) = (body.axes.held_velocity(self.velocity), body.axes.held_spin(self.spin));
    }
}

pub fn world_inertia(body: &Body, rotation: DQuat) -> DMat3 {
    let axes = DMat3::from_quat(rotation);
    axes * body.inertia * axes.transpose()
}
