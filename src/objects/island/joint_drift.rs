//! The joints in the first half of RATTLE.
//!
//! Each row has a goal: its reading at the end of the substep. It is aimed at that as a contact is, and aimed again
//! from each answer until nothing changes.
//!
//! A spring pulls with the mean of its forces at the two ends of the substep, in both halves. That keeps its energy
//! exactly, however stiff it is.

use glam::DVec3;

use super::aim::Trial;
use super::data::{Island, Joined};
use super::flights::Waypoint;
use super::joints::{JointRowSource, JointRows, drives_of};
use crate::objects::joints::{Duty, JointPose};
use crate::objects::solver::{JointRow, Problem};

/// The aim has converged once no target changes by more than this share of the island's natural speed.
const CONVERGED_SHARE: f64 = 1e-6;
/// A joint's error is closed at no more than this share of that speed. A linkage that is pulled straight can only close
/// one by flinging its links sideways. A larger error is mended by moving the bodies.
const CLOSING_SHARE: f64 = 1e-5;
/// The share of a length that may be rounding.
const ROUNDING: f64 = 16.0 * f64::EPSILON;

/// A source and a goal for every joint row of the problem.
#[derive(Default)]
pub struct JointAims {
    pub joint_sources: Vec<JointRowSource>,
    goals: Vec<f64>,
}

impl Island<'_> {
    /// Adds the joints' rows, without their targets.
    pub(super) fn add_joint_rows_over_substep(
        &self,
        problem: &mut Problem,
        starts: &[Waypoint],
        duration: f64,
    ) -> JointAims {
        let mut aims = JointAims::default();
        let mut to = JointRows { rows: &mut problem.joint_rows, joint_sources: &mut aims.joint_sources };
        for (index, joined) in self.joints.iter().enumerate() {
            let (joint, _) = self.described(joined);
            let states = joined.slots.map(|slot| starts.get(slot).map_or(self.state_in(slot), |start| &start.state));
            // After an impact, the members set off from other places than they are in.
            let now = self.joint_pose_now(joined);
            let start = self.joint_pose_in(joined, states);
            let limits = (0..2).filter(|&end| joint.limits[end].is_finite()).map(Duty::Limit);
            for duty in start.holds().chain(limits).chain(drives_of(joint).into_iter().flatten()) {
                let mut row = self.joint_row(joined, &start, duty, joined.slots, states);
                aims.goals.push(self.set_goal(joined, [&now, &start], duty, &mut row, duration));
                to.add(index, &start, duty, row);
            }
        }
        aims
    }

    /// Gives a row its law, and returns its goal. `now` is the joint's true pose, and its bodies set off from `start`.
    fn set_goal(
        &self,
        joined: &Joined,
        [now, start]: [&JointPose; 2],
        duty: Duty,
        row: &mut JointRow,
        duration: f64,
    ) -> f64 {
        let (joint, mount) = self.described(joined);
        let arm = mount.arm();
        let time = 0.5 * duration;
        joined.warm_start(row, duty, joint.motor.map_or(0.0, |motor| motor.max_force * time / arm));
        let closing = CLOSING_SHARE * self.natural_speed * duration;
        // This is the part of an error that the substep does not close.
        let kept = |error: f64| error - error.clamp(-closing, closing);
        let [low, high] = joint.limits;
        match (duty, joint.motor, joint.spring) {
            (Duty::Limit(0), ..) => arm * low + kept(arm * (now.position - low).min(0.0)),
            (Duty::Limit(_), ..) => arm * high + kept(arm * (now.position - high).max(0.0)),
            // A motor that stops at the limit gives the same motion as one that pushes on, and does not fight that row.
            (Duty::Motor, Some(motor), _) => {
                arm * (start.position + duration * motor.speed).clamp(low.min(now.position), high.max(now.position))
            }
            (Duty::Spring, _, Some(spring)) => {
                let resistance = spring.stiffness * time + spring.damping;
                row.compliance = (arm * arm / (time * resistance)).min(f64::MAX);
                let slack_speed = spring.stiffness * (spring.rest - now.position) / resistance;
                arm * (now.position + duration * slack_speed)
            }
            _ => kept(now.reading(duty)),
        }
    }

    /// Linearises the rows about the trials. Returns whether their targets have converged.
    pub(super) fn aim_joint_rows(
        &self,
        problem: &mut Problem,
        aims: &JointAims,
        trials: &[Trial],
        duration: f64,
    ) -> bool {
        let mut has_converged = true;
        let mut rows = problem.joint_rows.iter_mut().zip(&aims.goals);
        for joint_sources in aims.joint_sources.chunk_by(|a, b| a.joint == b.joint) {
            let joined = &self.joints[joint_sources[0].joint];
            let ends = joined.slots.map(|slot| &trials[slot].end.state);
            let last = self.joint_pose_in(joined, ends);
            let twists = joined.slots.map(|slot| {
                if self.is_member(slot) { [trials[slot].velocity, trials[slot].spin] } else { [DVec3::ZERO; 2] }
            });
            let lengths = ends[1].center.length() + self.described(joined).1.assembly.span;
            for (source, (row, goal)) in joint_sources.iter().zip(&mut rows) {
                let target = row.speed_between(twists) + (goal - last.reading(source.duty)) / duration;
                let noise = ROUNDING * (lengths + goal.abs()) / duration;
                has_converged &= (target - row.target).abs() <= CONVERGED_SHARE * self.natural_speed + noise;
                row.target = target;
            }
        }
        has_converged
    }

    /// Leaves the rows that hold with nothing that could do work. The joints then open by what their curves amount to.
    pub(super) fn straighten_joint_rows(&self, problem: &mut Problem, aims: &JointAims) {
        for (row, source) in problem.joint_rows.iter_mut().zip(&aims.joint_sources) {
            let joined = &self.joints[source.joint];
            let pose = self.joint_pose_now(joined);
            let states = self.joined_states(joined);
            let straight = self.joint_row(joined, &pose, source.duty, joined.slots, states).target;
            row.target = match source.duty {
                Duty::Hold(_) => straight,
                Duty::Limit(0) => row.target.min(straight),
                Duty::Limit(_) => row.target.max(straight),
                Duty::Motor | Duty::Spring => row.target,
            };
        }
    }

    /// Takes in the solved problem, once the members have drifted.
    pub(super) fn keep_joints_over_substep(&mut self, problem: &Problem, aims: &JointAims, duration: f64) {
        self.keep_joint_forces(problem, &aims.joint_sources, 0.5 * duration);
        for joint in 0..self.joints.len() {
            let joined = &self.joints[joint];
            let travel = self.joint_pose_now(joined).position - joined.run.position;
            self.joints[joint].spring_speed = self.described(joined).1.arm() * travel / duration;
        }
        self.measure_joints();
    }
}
