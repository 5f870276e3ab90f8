//! What is kept of a dynamic body from one step to the next.

use glam::{DQuat, DVec3};
use serde::{Deserialize, Serialize};

use super::rigid::{Forcing, RigidState, inverse_mass};
use crate::scene::Body;
use crate::state::Push;

#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize)]
pub struct DynamicState {
    pub rigid: RigidState,
    pub forcing: Forcing,
    /// Whether no contact and no joint acted on it in the last substep.
    pub is_airborne: bool,
    /// Whether it may touch things that it has not moved into, as at the start and when something appears beside it.
    pub has_new_neighbours: bool,
    pub stillness: Stillness,
}

/// How long a body has stayed close to one pose.
#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize)]
pub struct Stillness {
    pub center: DVec3,
    pub rotation: DQuat,
    pub duration: f64,
}

impl DynamicState {
    pub fn new(body: &Body, rigid: RigidState, gravity: DVec3) -> Self {
        Self {
            rigid,
            forcing: steady_forcing(body, gravity),
            is_airborne: true,
            has_new_neighbours: true,
            stillness: Stillness::at(&rigid),
        }
    }

    /// Sets its forcing for a step: the steady part, and the particles' impulses spread evenly over the step.
    pub fn set_forcing(&mut self, body: &Body, gravity: DVec3, push: Option<&Push>, dt: f64) {
        self.forcing = steady_forcing(body, gravity);
        if let Some(push) = push {
            self.forcing.acceleration += inverse_mass(body) * push.impulse / dt;
            let torque = DVec3::select(body.axes.turns(), push.angular_impulse / dt, DVec3::ZERO);
            self.forcing.torque = if body.is_forced() { self.forcing.torque + torque } else { torque };
        }
    }

    /// Has its contacts found anew, and starts its wait for sleep again.
    pub fn disturb(&mut self) {
        self.has_new_neighbours = true;
        self.stillness.duration = 0.0;
    }

    /// Whether its forcing is, to the last bit, what it would be without a push.
    pub fn is_unpushed(&self, body: &Body, gravity: DVec3) -> bool {
        let bits = |forcing: Forcing| [forcing.acceleration, forcing.torque].map(|v| v.to_array().map(f64::to_bits));
        bits(self.forcing) == bits(steady_forcing(body, gravity))
    }

    /// What it is expected to do next: fall if nothing holds it, and otherwise go on as it does.
    pub fn expected_forcing(&self) -> Forcing {
        if self.is_airborne { self.forcing } else { Forcing::default() }
    }
}

impl Stillness {
    pub fn at(rigid: &RigidState) -> Self {
        Self { center: rigid.center, rotation: rigid.rotation, duration: 0.0 }
    }
}

/// Gravity, with the body's own force and torque.
pub fn steady_forcing(body: &Body, gravity: DVec3) -> Forcing {
    let mut forcing = gravity_on(body, gravity);
    if body.is_forced() {
        forcing.acceleration += inverse_mass(body) * body.force;
        forcing.torque = DVec3::select(body.axes.turns(), body.torque, DVec3::ZERO);
    }
    forcing
}

pub fn gravity_on(body: &Body, gravity: DVec3) -> Forcing {
    Forcing { acceleration: DVec3::select(body.axes.moves(), gravity, DVec3::ZERO), torque: DVec3::ZERO }
}
