//! An island's joints, and the rows that they give a solve.

use glam::DVec3;

use super::data::{Island, Joined};
use crate::objects::joints::{Duty, JointPose, JointRun, Mount, Wrench};
use crate::objects::rigid::RigidState;
use crate::objects::solver::{JointRow, Problem};
use crate::scene::Joint;
use crate::state::Party;

/// A joint that cannot be held gets this compliance, divided by the mass of its assembly. A linkage that is pulled
/// straight would otherwise fling its links sideways at any speed.
const STRAINED_COMPLIANCE: f64 = 1e-2;

/// What one of a problem's joint rows stands for.
#[derive(Clone, Copy)]
pub struct JointRowSource {
    /// An index into the island's joints.
    pub joint: usize,
    pub duty: Duty,
    pub wrench: Wrench,
}

/// The rows of joints that are being put into a problem, each with what it stands for.
pub struct JointRows<'p> {
    pub rows: &'p mut Vec<JointRow>,
    pub joint_sources: &'p mut Vec<JointRowSource>,
}

/// The rows for a joint's motor and for its spring, where it has those.
pub fn drives_of(joint: &Joint) -> [Option<Duty>; 2] {
    [joint.motor.map(|_| Duty::Motor), joint.spring.map(|_| Duty::Spring)]
}

impl<'a> Island<'a> {
    /// Takes in the joints that hold its members. `runs` has an entry for each of the scene's joints.
    pub(super) fn add_joints(&mut self, runs: &[JointRun]) {
        let world = self.world;
        let present = self.context.present;
        for slot in 0..self.members.len() {
            let body = self.members[slot].body;
            for &index in world.joints.on(body) {
                let joint = &world.scene.joints[index];
                if world.scene.objects[joint.a].body == body && joint.is_among(present) {
                    let slots = [self.slot_for(joint.b.map_or(Party::Domain, Party::Object)), slot];
                    self.joints.push(Joined { index, slots, run: runs[index], spring_impulse: 0.0, spring_speed: 0.0 });
                }
            }
        }
        self.followers = self.members.iter().filter(|member| world.joints.is_follower(member.body)).count();
    }

    /// Readies the joints for a step. One that has only now begun to hold may be open.
    pub(super) fn start_joints(&mut self) {
        self.joints.iter_mut().for_each(|joined| joined.run.load = Wrench::default());
        self.measure_joints();
    }

    /// A joint as the scene gives it, and how it sits on its bodies.
    pub(super) fn described(&self, joined: &Joined) -> (&'a Joint, &'a Mount) {
        (&self.world.scene.joints[joined.index], &self.world.joints.mounts[joined.index])
    }

    pub(super) fn joined_states(&self, joined: &Joined) -> [&RigidState; 2] {
        joined.slots.map(|slot| self.state_in(slot))
    }

    pub(super) fn joint_pose_in(&self, joined: &Joined, states: [&RigidState; 2]) -> JointPose<'a> {
        joined.run.pose(self.world, joined.index, states)
    }

    pub(super) fn joint_pose_now(&self, joined: &Joined) -> JointPose<'a> {
        self.joint_pose_in(joined, self.joined_states(joined))
    }

    /// A row that holds its reading still while the bodies are in these states. `bodies` are those of the problem.
    ///
    /// To the solver, a body that is no member stands still. Its motion goes into the target.
    pub(super) fn joint_row(
        &self,
        joined: &Joined,
        pose: &JointPose,
        duty: Duty,
        bodies: [usize; 2],
        states: [&RigidState; 2],
    ) -> JointRow {
        let mut row = pose.row(duty, bodies);
        if !self.is_member(joined.slots[0]) {
            row.target = -row.speed_between([states[0].twist(), [DVec3::ZERO; 2]]);
        }
        let (_, mount) = self.described(joined);
        if mount.is_strained_by(joined.run.error) && matches!(duty, Duty::Hold(_) | Duty::Limit(_)) {
            row.compliance = STRAINED_COMPLIANCE / mount.assembly.mass;
        }
        row
    }

    /// The limits that a joint is at, or has been stopped by.
    pub(super) fn closed_limits(&self, joined: &Joined, pose: &JointPose) -> impl Iterator<Item = Duty> + use<> {
        let (joint, mount) = self.described(joined);
        let room = pose.room(joint.limits);
        let stops = joined.run.stops;
        let tolerance = mount.tolerance();
        (0..2).filter(move |&end| room[end] <= tolerance || stops[end] != 0.0).map(Duty::Limit)
    }

    /// Adds the rows that hold a joint against a sudden push. Motors and springs have no time to act in that.
    pub(super) fn add_rigid_rows(
        &self,
        to: &mut JointRows,
        joint: usize,
        bodies: [usize; 2],
        states: [&RigidState; 2],
    ) {
        let joined = &self.joints[joint];
        let pose = self.joint_pose_in(joined, states);
        for duty in pose.holds().chain(self.closed_limits(joined, &pose)) {
            to.add(joint, &pose, duty, self.joint_row(joined, &pose, duty, bodies, states));
        }
    }

    /// Counts the impulses of a solved problem towards the joints' loads.
    pub(super) fn add_joint_loads(&mut self, problem: &Problem, joint_sources: &[JointRowSource]) {
        for (row, source) in problem.joint_rows.iter().zip(joint_sources) {
            self.joints[source.joint].run.load.add(source.wrench, row.impulse / self.world.scene.dt);
        }
    }

    /// Counts impulses that have acted for a `time` towards the loads, and keeps them to warm-start the next solve.
    pub(super) fn keep_joint_forces(&mut self, problem: &Problem, joint_sources: &[JointRowSource], time: f64) {
        self.add_joint_loads(problem, joint_sources);
        let forces = self.joint_forces(problem, joint_sources, time);
        for (joined, force) in self.joints.iter_mut().zip(forces) {
            joined.run.force = force;
            joined.run.stops = [0.0; 2];
        }
        for (row, source) in problem.joint_rows.iter().zip(joint_sources) {
            let joined = &mut self.joints[source.joint];
            match source.duty {
                Duty::Hold(_) => {}
                Duty::Limit(end) => joined.run.stops[end] = row.impulse,
                Duty::Motor => joined.run.motor_share = row.impulse / row.bounds[1].max(f64::MIN_POSITIVE),
                Duty::Spring => joined.spring_impulse = row.impulse,
            }
        }
    }

    /// The size of each joint's force in a solved problem, whose impulses have acted for a time.
    pub(super) fn joint_forces(&self, problem: &Problem, joint_sources: &[JointRowSource], time: f64) -> Vec<f64> {
        let mut impulses = vec![DVec3::ZERO; self.joints.len()];
        for (row, source) in problem.joint_rows.iter().zip(joint_sources) {
            impulses[source.joint] += row.impulse * row.direction;
        }
        impulses.into_iter().map(|impulse| impulse.length() / time).collect()
    }

    /// Brings each joint's position and error up to date with its bodies.
    pub(super) fn measure_joints(&mut self) {
        for joint in 0..self.joints.len() {
            let joined = &self.joints[joint];
            let pose = self.joint_pose_now(joined);
            let error = pose.error(self.described(joined).0.limits);
            let run = &mut self.joints[joint].run;
            run.position = pose.position;
            run.error = error;
        }
    }
}

impl JointRows<'_> {
    pub fn add(&mut self, joint: usize, pose: &JointPose, duty: Duty, row: JointRow) {
        self.rows.push(row);
        self.joint_sources.push(JointRowSource { joint, duty, wrench: pose.wrench(duty) });
    }
}

impl Joined {
    /// Warm-starts a row from the last solve. A motor's row also gets its bounds, for an impulse up to `most`.
    pub(super) fn warm_start(&self, row: &mut JointRow, duty: Duty, most: f64) {
        match duty {
            Duty::Limit(end) => row.impulse = self.run.stops[end],
            Duty::Motor => {
                row.bounds = [-most, most];
                row.impulse = self.run.motor_share * most;
            }
            Duty::Hold(_) | Duty::Spring => {}
        }
    }
}
