//! A joint while its two bodies are in given states.

use std::f64::consts::TAU;

use glam::{DQuat, DVec3};
use serde::{Deserialize, Serialize};

use super::mount::{Freedom, Mount, directions_about};
use crate::geometry::turn_between;
use crate::objects::rigid::RigidState;
use crate::objects::solver::JointRow;
use crate::scene::JointKind;

/// What one of a joint's rows is for. All but the first kind lie along the freedom that the joint leaves.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Duty {
    /// One of the freedoms that it takes away, by its number.
    Hold(usize),
    /// The lower limit is 0, and the upper one 1.
    Limit(usize),
    Motor,
    Spring,
}

/// A force on `a` at its anchor, and a couple. The opposite acts on `b`.
#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize)]
pub struct Wrench {
    pub force: DVec3,
    pub couple: DVec3,
}

pub struct JointPose<'a> {
    mount: &'a Mount,
    /// From each body's centre to the anchor of `a`. Both are pushed at that one place, which keeps angular momentum.
    pub levers: [DVec3; 2],
    /// From the anchor of `b` to that of `a`.
    pub separation: DVec3,
    /// How `b` has turned since step 0.
    frame: DQuat,
    /// The turn of `a` against `b` that the joint should not allow, as `b` lay at step 0.
    misalignment: DVec3,
    /// In radians or in m.
    pub position: f64,
}

impl<'a> JointPose<'a> {
    /// `shift` takes `a` to its periodic image beside `b`. A hinge takes the angle that is nearest to `near`.
    pub fn new(mount: &'a Mount, states: [&RigidState; 2], shift: DVec3, near: f64) -> Self {
        let turns = [0, 1].map(|side| states[side].rotation * mount.unturns[side]);
        let lever = turns[1] * mount.levers[1];
        let from_b = states[1].center + shift - states[0].center + lever;
        let separation = from_b - turns[0] * mount.levers[0];
        let frame = turns[0];
        let axis = mount.axis;
        let relative = frame.conjugate() * turns[1];
        let whole_turn = || turn_between(DQuat::IDENTITY, relative);
        let (misalignment, position) = match mount.kind {
            JointKind::Hinge => {
                let angle = 2.0 * libm::atan2(relative.xyz().dot(axis), relative.w);
                (axis.cross(relative * axis), angle + TAU * ((near - angle) / TAU).round())
            }
            JointKind::Slider => (whole_turn(), separation.dot(frame * axis)),
            JointKind::Ball => (DVec3::ZERO, whole_turn().length()),
            JointKind::Fixed => (whole_turn(), 0.0),
            JointKind::Rope => (DVec3::ZERO, separation.length() - mount.distance),
        };
        Self { mount, levers: [from_b, lever], separation, frame, misalignment, position }
    }

    pub fn holds(&self) -> impl Iterator<Item = Duty> + use<> {
        (0..self.mount.held.len()).map(Duty::Hold)
    }

    /// A direction across its axis, and that axis.
    pub fn directions(&self) -> [DVec3; 2] {
        let [across, _, axis] = directions_about(self.mount.axis);
        [self.frame * across, self.frame * axis]
    }

    /// The force and the couple that a unit of a row's impulse stands for.
    pub fn wrench(&self, duty: Duty) -> Wrench {
        let along = |force: DVec3| Wrench { force, couple: DVec3::ZERO };
        let about = |axis: DVec3| Wrench { force: DVec3::ZERO, couple: self.mount.assembly.span * axis };
        match (duty, self.mount.kind) {
            (Duty::Hold(number), _) => match self.mount.held[number] {
                Freedom::Shift(direction) => along(self.frame * direction),
                Freedom::Turn(direction) => about(self.frame * direction),
            },
            (_, JointKind::Hinge) => about(self.frame * self.mount.axis),
            (_, JointKind::Slider) => along(self.frame * self.mount.axis),
            (_, JointKind::Rope) => along(self.separation.normalize_or_zero()),
            (_, JointKind::Ball | JointKind::Fixed) => Wrench::default(),
        }
    }

    /// The length whose rate of change is a row's speed.
    pub fn reading(&self, duty: Duty) -> f64 {
        let Duty::Hold(number) = duty else { return self.mount.arm() * self.position };
        match self.mount.held[number] {
            Freedom::Shift(direction) => self.separation.dot(self.frame * direction),
            Freedom::Turn(direction) => self.mount.assembly.span * self.misalignment.dot(direction),
        }
    }

    /// A row that holds its reading still between two of the solver's bodies. That of a limit only pushes.
    pub fn row(&self, duty: Duty, bodies: [usize; 2]) -> JointRow {
        let Wrench { force, couple } = self.wrench(duty);
        JointRow {
            bodies,
            direction: force,
            moments: self.levers.map(|lever| lever.cross(force) + couple),
            target: 0.0,
            compliance: 0.0,
            bounds: match duty {
                Duty::Limit(0) => [0.0, f64::INFINITY],
                Duty::Limit(_) => [f64::NEG_INFINITY, 0.0],
                _ => JointRow::UNBOUNDED,
            },
            impulse: 0.0,
        }
    }

    /// How far it may still go to each limit, in m. An angle counts as that many times the joint's size.
    pub fn room(&self, [low, high]: [f64; 2]) -> [f64; 2] {
        let unit = if self.mount.kind.turns() { self.mount.size } else { 1.0 };
        [unit * (self.position - low), unit * (high - self.position)]
    }

    /// How far it is open or past a limit, in the same measure.
    pub fn error(&self, limits: [f64; 2]) -> f64 {
        let opening = match self.mount.kind {
            JointKind::Rope => DVec3::ZERO,
            JointKind::Slider => self.separation.reject_from_normalized(self.frame * self.mount.axis),
            _ => self.separation,
        };
        let [below, above] = self.room(limits);
        opening.length().max(self.mount.size * self.misalignment.length()).max(-below).max(-above)
    }

    /// The rate at which its position changes. For a ball joint, it is the size of the relative spin.
    pub fn speed(&self, states: [&RigidState; 2]) -> f64 {
        match self.mount.kind {
            JointKind::Ball => states[1].spin.distance(states[0].spin),
            _ => self.row(Duty::Motor, [0, 1]).speed_between(states.map(RigidState::twist)) / self.mount.arm(),
        }
    }

    /// The velocity of the anchor of `a`, against the point of `b` that is there.
    pub fn relative_velocity(&self, states: [&RigidState; 2]) -> DVec3 {
        let [of_b, of_a] = [0, 1].map(|side| states[side].velocity + states[side].spin.cross(self.levers[side]));
        of_a - of_b
    }
}

impl Wrench {
    /// How many times it holds a wrench that is only a force or only a couple.
    pub fn in_units_of(self, unit: Self) -> f64 {
        let size = unit.force.length_squared() + unit.couple.length_squared();
        if size > 0.0 { (self.force.dot(unit.force) + self.couple.dot(unit.couple)) / size } else { 0.0 }
    }

    pub fn add(&mut self, other: Self, factor: f64) {
        self.force += factor * other.force;
        self.couple += factor * other.couple;
    }
}
