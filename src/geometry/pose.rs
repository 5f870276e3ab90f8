//! A position and a rotation.

use std::ops::Mul;

use glam::{DQuat, DVec3};
use serde::{Deserialize, Serialize};

/// Takes points from a local frame to the frame around it.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct Pose {
    pub position: DVec3,
    pub rotation: DQuat,
}

impl Pose {
    pub const IDENTITY: Self = Self::at(DVec3::ZERO);

    pub const fn at(position: DVec3) -> Self {
        Self { position, rotation: DQuat::IDENTITY }
    }

    pub fn to_world(self, local_point: DVec3) -> DVec3 {
        self.position + self.rotation * local_point
    }

    pub fn to_local(self, world_point: DVec3) -> DVec3 {
        self.rotation.conjugate() * (world_point - self.position)
    }
}

impl Mul for Pose {
    type Output = Self;

    fn mul(self, inner: Self) -> Self {
        Self { position: self.to_world(inner.position), rotation: self.rotation * inner.rotation }
    }
}

/// The shortest turn from one rotation to another, as its axis in the outer frame times its angle.
pub fn turn_between(from: DQuat, to: DQuat) -> DVec3 {
    let turn = to * from.conjugate();
    let sine = turn.xyz().length();
    // A turn by θ has the vector part sin(θ/2) along its axis, and w = cos(θ/2). If w is negative, the shorter way is
    // about the opposite axis.
    if sine > 0.0 && from != to {
        let angle = 2.0 * libm::atan2(sine, turn.w.abs());
        turn.xyz() * (angle / sine).copysign(turn.w)
    } else {
        DVec3::ZERO
    }
}
