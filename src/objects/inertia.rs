//! How a rigid body turns when nothing touches it.
//!
//! Baselines of the first release hold free flight to the last bit, so its arithmetic stays as it is. The short cuts
//! here are for bodies in contact.

use glam::{BVec3, DMat3, DQuat, DVec3};

use super::slender::PrincipalAxes;
use crate::scene::Body;

/// The most that a body in flight turns, in radians, before its spin is worked out anew.
const TURN_PER_SLICE: f64 = 0.1;
/// No flight is cut into more slices than this, however fast the body spins.
const MAX_SLICES: f64 = 1000.0;
/// The fixed-point iterations that find the spin in the middle of a slice.
const MIDPOINT_ITERATIONS: usize = 4;
/// Moments that differ by less than this share are the same.
const SAME_MOMENT: f64 = 1e-12;
/// Up to this turn, in radians, five terms of the sine's and the cosine's series are exact to the last bit.
const SMALL_TURN: f64 = 0.2;

/// A dynamic body's inertia, with all that follows from it and from the body's locks.
#[derive(Debug, Clone)]
pub struct Inertia {
    /// The tensor and its inverse are in the body's frame.
    tensor: DMat3,
    inverse: DMat3,
    /// The world axes about which it is free.
    turns: BVec3,
    /// Whether it is free and has one moment about every axis, so that its spin keeps its direction.
    is_isotropic: bool,
    slender: Option<Box<PrincipalAxes>>,
}

impl Inertia {
    /// It is all zero for a body that is not dynamic.
    pub fn of(body: &Body) -> Self {
        let tensor = body.inertia;
        let turns = body.axes.turns();
        let moment = body.inertia.x_axis.x;
        let inverse = if body.is_dynamic() { tensor.inverse() } else { DMat3::ZERO };
        let has_one_moment = tensor.abs_diff_eq(DMat3::from_diagonal(DVec3::splat(moment)), SAME_MOMENT * moment);
        let slender = if turns.all() { PrincipalAxes::of_slender(tensor, inverse).map(Box::new) } else { None };
        Self { tensor, inverse, turns, is_isotropic: has_one_moment && turns.all(), slender }
    }

    /// The angular momentum that goes with a spin.
    pub fn momentum(&self, rotation: DQuat, spin: DVec3) -> DVec3 {
        self.in_world(rotation) * spin
    }

    fn in_world(&self, rotation: DQuat) -> DMat3 {
        let axes = DMat3::from_quat(rotation);
        axes * self.tensor * axes.transpose()
    }

    /// The inverse tensor in world axes. The held axes are struck from the tensor before it is inverted, which leaves
    /// the free ones their true inertia. Striking them from the inverse would not.
    pub fn inverse(&self, rotation: DQuat) -> DMat3 {
        let inertia = self.in_world(rotation);
        if self.turns.all() {
            return inertia.inverse();
        }
        let keep = DMat3::from_diagonal(DVec3::from(self.turns));
        keep * (keep * inertia * keep + (DMat3::IDENTITY - keep)).inverse() * keep
    }

    /// The same to within rounding, for a body in contact.
    pub fn quick_inverse(&self, rotation: DQuat) -> DMat3 {
        if self.is_isotropic { self.inverse } else { self.inverse(rotation) }
    }

    /// As [`Self::tumbled`] without a torque, for a body in contact.
    pub fn drifted(&self, rotation: DQuat, spin: DVec3, duration: f64) -> (DQuat, DVec3) {
        if self.is_isotropic {
            (quickly_turned(rotation, duration * spin), spin)
        } else {
            self.tumbled(rotation, spin, DVec3::ZERO, duration)
        }
    }

    /// The rotation and the spin after a time under a steady torque. The angular momentum is the state, and the spin
    /// follows from it, so a body that feels no torque keeps its angular momentum exactly.
    pub fn tumbled(&self, mut rotation: DQuat, mut spin: DVec3, torque: DVec3, duration: f64) -> (DQuat, DVec3) {
        let held_spin = DVec3::select(self.turns, DVec3::ZERO, spin);
        let free_axes = self.turns.bitmask().count_ones();
        if free_axes == 0 || (free_axes == 1 && held_spin == DVec3::ZERO) {
            // The axis cannot move, so the inertia about it never changes.
            let gain = self.inverse(rotation) * torque * duration;
            return (turned(rotation, duration * (spin + 0.5 * gain)), spin + gain);
        }
        let spin_of = |rotation: DQuat, momentum: DVec3| match self.turns.all() {
            true => rotation * (self.inverse * (rotation.conjugate() * momentum)),
            // Whatever holds an axis gives torque about that axis alone, so the other parts of the momentum are kept.
            false => held_spin + self.inverse(rotation) * (momentum - self.momentum(rotation, held_spin)),
        };
        let slices = (spin.length() * duration.abs() / TURN_PER_SLICE).ceil().clamp(1.0, MAX_SLICES);
        let slice = duration / slices;
        let mut momentum = self.momentum(rotation, spin);
        for _ in 0..slices as usize {
            let halfway = momentum + 0.5 * slice * torque;
            rotation = match &self.slender {
                Some(axes) => axes.turned(rotation, halfway, slice),
                None => {
                    // The implicit midpoint rule is symmetric in time, so its energy does not drift.
                    let improved = |spin: DVec3, _| spin_of(turned(rotation, 0.5 * slice * spin), halfway);
                    turned(rotation, slice * (0..MIDPOINT_ITERATIONS).fold(spin, improved))
                }
            };
            momentum += slice * torque;
            spin = spin_of(rotation, momentum);
        }
        (rotation, spin)
    }
}

/// A rotation after a turn about a world axis, given as that axis times the angle.
pub fn turned(rotation: DQuat, turn: DVec3) -> DQuat {
    (DQuat::from_scaled_axis(turn) * rotation).normalize()
}

/// The same to within rounding.
fn quickly_turned(rotation: DQuat, turn: DVec3) -> DQuat {
    let squared = turn.length_squared();
    if squared > SMALL_TURN * SMALL_TURN {
        return turned(rotation, turn);
    }
    // Nearly every turn is small, and the series spare it a root, a division and two calls.
    let x = 0.25 * squared;
    let sine_over_angle = 1.0 - x * (1.0 / 6.0 - x * (1.0 / 120.0 - x * (1.0 / 5040.0 - x * (1.0 / 362_880.0))));
    let cosine = 1.0 - x * (0.5 - x * (1.0 / 24.0 - x * (1.0 / 720.0 - x * (1.0 / 40_320.0))));
    let result = DQuat::from_vec4((0.5 * sine_over_angle * turn).extend(cosine)) * rotation;
    // One of Newton's steps keeps its length at 1.
    result * (1.5 - 0.5 * result.length_squared())
}

#[cfg(test)]
mod tests {
    use glam::{DQuat, DVec3};

    use super::{quickly_turned, turned};

    #[test]
    fn the_series_for_small_turns_agree_with_the_sine_and_the_cosine() {
        let rotation = DQuat::from_scaled_axis(DVec3::new(0.3, -1.1, 2.0));
        for angle in [0.0, 1e-9, 0.01, 0.1999, 0.2001, 3.0] {
            let turn = angle * DVec3::new(2.0, 3.0, -6.0) / 7.0;
            assert!(quickly_turned(rotation, turn).abs_diff_eq(turned(rotation, turn), 1e-15), "{angle}");
        }
    }
}
