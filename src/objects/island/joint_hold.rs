//! The joints in the second half of RATTLE, and mending those that have come open.

use glam::DVec3;

use super::data::{Island, Joined};
use super::joints::{JointRowSource, JointRows, drives_of};
use crate::objects::inertia::turned;
use crate::objects::joints::{Duty, JointPose};
use crate::objects::rigid::RigidState;
use crate::objects::solver::{Effort, JointRow, Problem, solve};

/// The most of Newton's steps that one mending takes.
const MENDING_STEPS: usize = 6;
/// The most that each of those may turn a body, in radians.
const MAX_MENDING_TURN: f64 = 0.3;
/// A step that leaves more than this share of the squared errors shows that the joints contradict each other.
const USELESS_SHARE: f64 = 0.99;

impl Island<'_> {
    /// Adds the rows that hold the joints' speeds at the end of a substep. Motors and springs act for `time`, if any.
    pub(super) fn add_joint_rows_at_end(&self, problem: &mut Problem, time: Option<f64>) -> Vec<JointRowSource> {
        let mut joint_sources = Vec::new();
        let mut to = JointRows { rows: &mut problem.joint_rows, joint_sources: &mut joint_sources };
        for (index, joined) in self.joints.iter().enumerate() {
            let (joint, _) = self.described(joined);
            let states = self.joined_states(joined);
            let pose = self.joint_pose_now(joined);
            let drives = if time.is_some() { drives_of(joint) } else { [None; 2] };
            for duty in pose.holds().chain(self.closed_limits(joined, &pose)).chain(drives.into_iter().flatten()) {
                let mut row = self.joint_row(joined, &pose, duty, joined.slots, states);
                self.set_law_at_end(joined, &pose, duty, &mut row, time.unwrap_or(0.0));
                to.add(index, &pose, duty, row);
            }
        }
        joint_sources
    }

    fn set_law_at_end(&self, joined: &Joined, pose: &JointPose, duty: Duty, row: &mut JointRow, time: f64) {
        let (joint, mount) = self.described(joined);
        let arm = mount.arm();
        joined.warm_start(row, duty, joint.motor.map_or(0.0, |motor| motor.max_force * time / arm));
        match (duty, joint.spring) {
            (Duty::Motor, _) => row.target += arm * self.motor_speed(joined, pose),
            (Duty::Spring, Some(spring)) => {
                // The impulse is that of the first half. But a damper that is strong enough to stop the joint within
                // the substep goes by the speed at the end instead of the mean, or that speed would swing to and fro.
                let impulse = joined.spring_impulse;
                let strength = time * spring.damping * mount.mobility;
                let compliance = arm * arm * (1.0 + strength) / (time * spring.damping * strength);
                if (compliance * impulse).is_finite() {
                    row.compliance = compliance;
                    row.target += joined.spring_speed + compliance * impulse;
                } else {
                    row.bounds = [impulse; 2];
                }
            }
            _ => {}
        }
    }

    /// The speed that a joint's motor holds. It is 0 if there is none, or if it has come to a limit.
    pub(super) fn motor_speed(&self, joined: &Joined, pose: &JointPose) -> f64 {
        let speed = self.described(joined).0.motor.map_or(0.0, |motor| motor.speed);
        let ahead = Duty::Limit(usize::from(speed > 0.0));
        if self.closed_limits(joined, pose).any(|limit| limit == ahead) { 0.0 } else { speed }
    }

    /// Adds the rows of a move that `closes` every joint, or else opens none further. To the solver, a displacement is
    /// as good as a velocity.
    pub(super) fn add_joint_rows_for_moves(&self, problem: &mut Problem, closes: bool) {
        for joined in &self.joints {
            let (joint, mount) = self.described(joined);
            let pose = self.joint_pose_now(joined);
            let holds = pose.holds().map(|duty| (duty, 0.0));
            let limits = (0..2).map(|end| (Duty::Limit(end), mount.arm() * joint.limits[end]));
            for (duty, goal) in holds.chain(limits).filter(|(_, goal)| goal.is_finite()) {
                let way = goal - pose.reading(duty);
                let target = match duty {
                    _ if closes => way,
                    Duty::Limit(0) => way.min(0.0),
                    Duty::Limit(_) => way.max(0.0),
                    _ => 0.0,
                };
                problem.joint_rows.push(JointRow { target, ..pose.row(duty, joined.slots) });
            }
        }
    }

    /// Closes the joints that are open by moving their bodies, without giving them any speed.
    pub(super) fn mend_joints(&mut self) {
        for _ in 0..MENDING_STEPS {
            self.measure_joints();
            let open = self.joints.iter().filter(|joined| joined.run.error > self.described(joined).1.tolerance());
            let Some(size) = open.map(|joined| self.described(joined).1.size).reduce(f64::min) else { return };
            let mut problem = Problem { bodies: self.bodies_at_rest(), ..Problem::default() };
            self.add_joint_rows_for_moves(&mut problem, true);
            solve(&mut problem, Effort { speed: size, care: self.default_care() });
            let solved = &problem.bodies[..self.members.len()];
            let greatest_turn = solved.iter().map(|body| body.spin.length()).fold(0.0, f64::max);
            let share = (MAX_MENDING_TURN / greatest_turn).min(1.0);
            let moves: Vec<[DVec3; 2]> = solved.iter().map(|body| [share * body.velocity, share * body.spin]).collect();
            if self.squared_errors_after(&moves) > USELESS_SHARE * self.squared_errors_after(&[]) {
                return;
            }
            self.move_apart(&moves);
        }
        self.measure_joints();
    }

    fn squared_errors_after(&self, moves: &[[DVec3; 2]]) -> f64 {
        let moved = |slot: usize| {
            let state = *self.state_in(slot);
            let [shift, turn] = moves.get(slot).copied().unwrap_or_default();
            RigidState { center: state.center + shift, rotation: turned(state.rotation, turn), ..state }
        };
        let error = |joined: &Joined| {
            self.joint_pose_in(joined, joined.slots.map(moved).each_ref()).error(self.described(joined).0.limits)
        };
        self.joints.iter().map(|joined| error(joined).powi(2)).sum()
    }
}
