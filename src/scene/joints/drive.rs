//! A joint's spring and its motor, as the scene file has them.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::joint::{Motor, Spring};
use crate::scene::fault::{Checked, between, not_negative};

/// Larger values would overflow in the solver, and stand for nothing that is real.
const MAX_VALUE: f64 = 1e30;
/// In m/s or rad/s.
const MAX_SPEED: f64 = 1e6;

/// Pulls a hinge or a slider towards a position.
#[derive(Debug, Clone, Copy, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct JointSpringSpec {
    /// The spring constant: in N m/rad for a hinge, and in N/m for a slider. Default 0.
    #[serde(default)]
    stiffness: f64,
    /// The damping coefficient: in N m s/rad for a hinge, and in N s/m for a slider. Default 0.
    #[serde(default)]
    damping: f64,
    /// The position at which the spring is slack: in degrees for a hinge, and in m for a slider. Default 0.
    #[serde(default)]
    rest: f64,
}

/// Holds a hinge or a slider at a speed, as far as its force allows.
#[derive(Debug, Clone, Copy, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct MotorSpec {
    /// The speed to hold: in rad/s for a hinge, and in m/s for a slider. At 0 the motor is a brake.
    speed: f64,
    /// The most that the motor can exert: in N m for a hinge, and in N for a slider.
    max_force: f64,
}

impl JointSpringSpec {
    /// `unit` converts a position in the file to radians or metres. None if the spring does nothing.
    pub(super) fn resolve(self, unit: f64) -> Checked<Option<Spring>> {
        let spring = Spring {
            stiffness: amount("stiffness", self.stiffness)?,
            damping: amount("damping", self.damping)?,
            rest: unit * between("rest", self.rest, -MAX_VALUE, MAX_VALUE)?,
        };
        Ok((spring.stiffness > 0.0 || spring.damping > 0.0).then_some(spring))
    }
}

impl MotorSpec {
    /// None if the motor does nothing.
    pub(super) fn resolve(self) -> Checked<Option<Motor>> {
        let speed = between("speed", self.speed, -MAX_SPEED, MAX_SPEED)?;
        let max_force = amount("max_force", self.max_force)?;
        Ok((max_force > 0.0).then_some(Motor { speed, max_force }))
    }
}

fn amount(key: &str, value: f64) -> Checked<f64> {
    between(key, not_negative(key, value)?, 0.0, MAX_VALUE)
}
