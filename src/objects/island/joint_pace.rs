//! How long a substep an island's joints allow.
//!
//! A joint's rows keep their directions through a substep, while its force turns with the bodies. So a taut chain is a
//! string that swings sideways, the faster the lighter its links are, and the substep has to follow that swing.

use glam::DVec3;

use super::data::{Island, Joined};
use crate::geometry::{leader, trace};
use crate::objects::rigid::RigidState;
use crate::objects::solver::SolverBody;
use crate::scene::JointKind;

/// The most that a joined body or a rope turns in a substep, in radians.
const GOOD_TURN: f64 = 0.05;
/// The most of its cycle that the fastest sideways swing goes through in a substep, in radians. At 2 it is unstable.
const GOOD_SWING: f64 = 0.7;
/// The same for a spring. Its period is then 0.1% too long.
const GOOD_SPRING_SWING: f64 = 0.1;
/// A spring shortens the longest substep to no less than this share of it.
const SHORTEST_SPRING_SHARE: f64 = 1.0 / 64.0;
/// A spring that would swing through this many radians even in so short a substep does not shorten it at all. It is
/// stable at any length, and too fast to follow.
const RIGID_SPRING_SWING: f64 = 2.0;
/// Joints shorten the longest substep to no less than this share of it.
const SHORTEST_SHARE: f64 = 1.0 / 2048.0;
/// A substep is taken again if its own speeds and loads ask for one that is this many times shorter.
const MAX_OVERRUN: f64 = 2.0;
/// So is one in which joints take a body this share of its thickness off the way for which its contacts were found.
const MAX_SWERVE_SHARE: f64 = 0.25;

impl Island<'_> {
    /// The longest substep that the joints allow, going by the present speeds and the last loads. It is infinite if
    /// there are no joints.
    pub(super) fn substep_for_joints(&self) -> f64 {
        if self.joints.is_empty() {
            return f64::INFINITY;
        }
        let forces: Vec<f64> = self.joints.iter().map(|joined| joined.run.force).collect();
        let by_motion = self.substep_at(|slot| *self.state_in(slot), &forces);
        let shortest = SHORTEST_SPRING_SHARE * self.longest_substep;
        let rate = |joined: &Joined| {
            let (joint, mount) = self.described(joined);
            joint.spring.map_or(0.0, |spring| (spring.stiffness * mount.mobility).sqrt())
        };
        let rates = self.joints.iter().map(rate).filter(|rate| rate * shortest < RIGID_SPRING_SWING);
        let by_springs = (GOOD_SPRING_SWING / rates.fold(0.0, f64::max)).max(shortest);
        by_motion.min(by_springs).max(SHORTEST_SHARE * self.longest_substep)
    }

    /// Whether half of a substep of this length would still be allowed.
    pub(super) fn may_halve(&self, duration: f64) -> bool {
        !self.joints.is_empty() && 0.5 * duration >= SHORTEST_SHARE * self.longest_substep
    }

    /// Whether a substep is too long for what its first solve has found. The members were expected to move as `kicked`.
    pub(super) fn overruns(&self, duration: f64, kicked: &[SolverBody], solved: &[SolverBody], forces: &[f64]) -> bool {
        let state_of = |slot: usize| {
            if self.is_member(slot) {
                RigidState { velocity: solved[slot].velocity, spin: solved[slot].spin, ..*self.state_in(slot) }
            } else {
                *self.state_in(slot)
            }
        };
        let swerves = |&slot: &usize| {
            let Some(member) = self.members.get(slot) else { return false };
            let thickness = self.world.scales[self.body_of(member).root].thickness;
            duration * solved[slot].velocity.distance(kicked[slot].velocity) > MAX_SWERVE_SHARE * thickness
        };
        duration > MAX_OVERRUN * self.substep_at(state_of, forces)
            || self.joints.iter().any(|joined| joined.slots.iter().any(swerves))
    }

    /// The longest substep for the bodies in these states, with a force of the given size in each joint.
    fn substep_at(&self, state_of: impl Fn(usize) -> RigidState, forces: &[f64]) -> f64 {
        let ballasts = self.ballasts();
        let mut turn_rate: f64 = 0.0;
        // For each ballast, the square of the rate at which the joints' forces could swing it.
        let mut swings = vec![0.0; self.slot_count()];
        for (joined, force) in self.joints.iter().zip(forces) {
            let states = joined.slots.map(&state_of);
            let mut pose = self.joint_pose_in(joined, states.each_ref());
            turn_rate = states.iter().map(|state| state.spin.length()).fold(turn_rate, f64::max);
            let (joint, mount) = self.described(joined);
            let mut rope_length = f64::INFINITY;
            if mount.kind == JointKind::Rope {
                rope_length = pose.separation.length() + (joint.limits[1] - pose.position).max(0.0);
                turn_rate = turn_rate.max(pose.relative_velocity(states.each_ref()).length() / rope_length);
                pose.levers[0] -= pose.separation;
            }
            for (slot, lever) in joined.slots.into_iter().zip(pose.levers) {
                let ballast = ballasts[slot];
                let turning = turning_mobility(&self.solver_body(ballast, self.state_in(ballast)), lever);
                let moving = self.members.get(slot).map_or(0.0, |member| self.body_of(member).mass.recip());
                let arm = lever.length();
                swings[ballast] += force * (arm * turning + (moving + arm * arm * turning) / rope_length);
            }
        }
        (GOOD_TURN / turn_rate).min(GOOD_SWING / swings.into_iter().fold(0.0, f64::max).sqrt())
    }

    /// For each slot, its ballast. Sliders and fixed joints make bodies turn together, and the ballast is the one among
    /// them that is hardest to turn.
    fn ballasts(&self) -> Vec<usize> {
        let inertia =
            |slot: usize| self.members.get(slot).map_or(f64::INFINITY, |member| trace(self.body_of(member).inertia));
        let mut ballasts: Vec<usize> = (0..self.slot_count()).collect();
        for joined in &self.joints {
            if matches!(self.described(joined).1.kind, JointKind::Slider | JointKind::Fixed) {
                let [first, second] = joined.slots.map(|slot| leader(&mut ballasts, slot));
                if inertia(first) >= inertia(second) { ballasts[second] = first } else { ballasts[first] = second }
            }
        }
        (0..ballasts.len()).map(|slot| leader(&mut ballasts, slot)).collect()
    }
}

/// The sum of a body's inverse inertias about two axes across a lever.
fn turning_mobility(body: &SolverBody, lever: DVec3) -> f64 {
    let inverse = body.inverse_inertia;
    let along = lever.normalize_or_zero();
    (trace(inverse) - along.dot(inverse * along)).max(0.0)
}
