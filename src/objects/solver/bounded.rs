//! A joint's row in the interior-point method.
//!
//! Each of its bounds is a [`Press`]: the room that the impulse has left, and the speed by which the row then misses
//! its target. A row without bounds is only a stiff spring, which each step stretches anew. As in `cone`, a gap here is
//! a duality gap.

use super::body::SolverBody;
use super::cone::Press;
use super::joint_row::JointRow;

/// How the room at the lower and at the upper bound changes with the impulse.
const SIGNS: [f64; 2] = [1.0, -1.0];

/// A row's law, or a change of it.
#[derive(Debug, Clone, Copy)]
pub struct Bounded {
    pub impulse: f64,
    ends: [Option<Press>; 2],
    target: f64,
    compliance: f64,
    /// It is infinite if the impulse cannot change.
    least_compliance: f64,
}

/// A [`Bounded`] in one step: its impulse changes by `stiffness` × (`aim` − its new speed).
#[derive(Debug, Clone, Copy)]
pub struct BoundedSpring {
    pub stiffness: f64,
    aim: f64,
    gap: f64,
}

impl Bounded {
    /// A starting point well inside the row's bounds, with the gap of `press` at each.
    pub fn centred(row: &JointRow, bodies: &[SolverBody], press: Press) -> Self {
        let JointRow { bounds: [low, high], target, compliance, .. } = *row;
        let least_compliance = row.least_compliance(bodies);
        if low == high || least_compliance == 0.0 {
            let impulse = 0_f64.clamp(low, high);
            return Self { impulse, ends: [None; 2], target, compliance, least_compliance: f64::INFINITY };
        }
        let margin = press.impulse.min(0.5 * (high - low));
        let impulse = 0_f64.max(low + margin).min(high - margin);
        let end = |room: f64| room.is_finite().then(|| Press { impulse: room, speed: press.gap() / room });
        Self { impulse, ends: [end(impulse - low), end(high - impulse)], target, compliance, least_compliance }
    }

    pub fn gaps(&self) -> impl Iterator<Item = f64> {
        self.ends.iter().flatten().map(Press::gap)
    }

    pub fn spring(&self, gap: f64, compliance: f64) -> BoundedSpring {
        let mut softness = self.compliance + compliance.max(self.least_compliance);
        let mut aim = self.target - self.compliance * self.impulse;
        for (end, sign) in self.ends.iter().zip(SIGNS) {
            if let Some(press) = end {
                softness += press.speed / press.impulse;
                aim += sign * gap / press.impulse;
            }
        }
        BoundedSpring { stiffness: softness.recip(), aim, gap }
    }

    /// The change that goes with a new speed.
    pub fn change(&self, spring: &BoundedSpring, speed: f64) -> Self {
        let impulse = spring.stiffness * (spring.aim - speed);
        let of_end = |end: usize| {
            let press = self.ends[end]?;
            let room = SIGNS[end] * impulse;
            Some(Press { impulse: room, speed: (spring.gap - press.speed * room) / press.impulse - press.speed })
        };
        Self { impulse, ends: [of_end(0), of_end(1)], ..*self }
    }

    pub fn room_for(&self, change: &Self) -> f64 {
        let ends = self.ends.iter().flatten().zip(change.ends.iter().flatten());
        ends.map(|(own, change)| own.room_for(change)).fold(f64::INFINITY, f64::min)
    }

    pub fn advance(&mut self, share: f64, change: &Self) {
        self.impulse += share * change.impulse;
        for (own, change) in self.ends.iter_mut().flatten().zip(change.ends.iter().flatten()) {
            own.advance(share, change);
        }
    }
}
