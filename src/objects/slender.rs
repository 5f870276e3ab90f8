//! The free turning of a slender body, whose inertia about one axis is far less than about the others.
//!
//! An iteration for the spin at the middle of a step diverges there. But the energy is a sum of three parts,
//!
//! ```text
//! L² / 2 I₂  +  (1/I₁ − 1/I₂) L₁² / 2  +  (1/I₃ − 1/I₂) L₃² / 2
//! ```
//!
//! and under each alone the body turns steadily: about L, about its first axis, and about its third. Taking those
//! turns in a symmetric order is stable at any spin, and exact if two moments are equal (McLachlan, 1993).

use glam::{DMat3, DQuat, DVec3};

use crate::geometry::{principal_moments, trace};

/// A body is slender if its greatest moment may be this many times its least.
const SLENDER_RATIO: f64 = 12.0;

#[derive(Debug, Clone)]
pub struct PrincipalAxes {
    /// The axes of the least and of the greatest moment, in the body's frame, each with 1/I less that of the middle
    /// one.
    least: (DVec3, f64),
    greatest: (DVec3, f64),
    inverse_middle: f64,
}

impl PrincipalAxes {
    /// None unless the body is slender.
    pub fn of_slender(inertia: DMat3, inverse: DMat3) -> Option<Self> {
        // For a rod, the first trace is twice the greatest moment, and the second is about 1 over the least.
        if 0.5 * trace(inertia) * trace(inverse) < SLENDER_RATIO {
            return None;
        }
        let moments = principal_moments(inertia);
        let inverse_middle = moments[1].1.recip();
        let [least, _, greatest] = moments.map(|(axis, moment)| (axis, moment.recip() - inverse_middle));
        Some(Self { least, greatest, inverse_middle })
    }

    /// The body's rotation after a time with this angular momentum.
    pub fn turned(&self, mut rotation: DQuat, momentum: DVec3, duration: f64) -> DQuat {
        for ((axis, excess), share) in [(self.least, 0.5), (self.greatest, 1.0), (self.least, 0.5)] {
            let angle = share * duration * excess * momentum.dot(rotation * axis);
            rotation *= DQuat::from_scaled_axis(angle * axis);
        }
        (DQuat::from_scaled_axis(duration * self.inverse_middle * momentum) * rotation).normalize()
    }
}
