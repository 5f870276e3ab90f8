//! The joints of an island that has followed the device's copies.

use super::data::Island;
use super::joints::JointRows;
use crate::objects::joints::{Duty, Wrench};
use crate::objects::solver::{Effort, JointRow, Problem, solve};
use crate::state::JointCopy;

impl Island<'_> {
    /// Takes the joints' positions and loads from their copies, once the members have been moved. The copies are in the
    /// order of the scene's joints.
    pub(super) fn follow_joints(&mut self, copies: &[JointCopy]) {
        if self.joints.is_empty() {
            return;
        }
        let copy_of = |index: usize| copies[copies.partition_point(|copy| copy.index < index)];
        let mut impulses = Vec::new();
        for joined in &mut self.joints {
            let JointCopy { travel, impulse, angular_impulse, .. } = copy_of(joined.index);
            joined.run.position += travel;
            joined.run.stops = [0.0; 2];
            impulses.push(Wrench { force: impulse, couple: angular_impulse });
        }
        self.mend_joints();
        self.share_joint_loads(&impulses);
    }

    /// Finds the least loads that do to the members what these impulses did.
    ///
    /// The device's rounding lets the joints of a closed loop strain against each other. That moves nothing, so it
    /// would be handed on from step to step, and grow.
    fn share_joint_loads(&mut self, impulses: &[Wrench]) {
        let mut problem = Problem { bodies: self.bodies_at_rest(), ..Problem::default() };
        let mut joint_sources = Vec::new();
        let mut to = JointRows { rows: &mut problem.joint_rows, joint_sources: &mut joint_sources };
        let mut speed: f64 = 0.0;
        for (index, (joined, given)) in self.joints.iter().zip(impulses).enumerate() {
            let pose = self.joint_pose_now(joined);
            for duty in pose.holds().chain([Duty::Motor]) {
                let row = pose.row(duty, joined.slots);
                let impulse = given.in_units_of(pose.wrench(duty));
                row.push(&mut problem.bodies, -impulse);
                speed = speed.max(impulse.abs() * row.mobility(&problem.bodies));
                // What has acted along the joint's own freedom is known, and has no share to find.
                let bounds = if duty == Duty::Motor { [impulse; 2] } else { JointRow::UNBOUNDED };
                to.add(index, &pose, duty, JointRow { bounds, ..row });
            }
        }
        solve(&mut problem, Effort { speed, care: self.default_care() });
        self.add_joint_loads(&problem, &joint_sources);
    }
}
