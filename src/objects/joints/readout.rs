//! The joints between two steps: what the rest of Scree sees of them, and what it is told.

use super::pose::JointPose;
use super::run::JointRun;
use crate::objects::rigid::RigidState;
use crate::objects::run::Objects;
use crate::state::JointState;

/// Only so many joints are named in warnings of their own.
const MAX_NAMED: usize = 5;

impl Objects {
    /// One entry for each of the scene's joints.
    pub fn joint_states(&self) -> Vec<JointState> {
        let state = |(index, run): (usize, &JointRun)| {
            let states = self.joined_states(index, self.arrival_offset());
            JointState {
                present: self.world.scene.joints[index].is_among(&self.run.present),
                position: run.position,
                speed: self.joint_pose_of(index, &states).speed(states.each_ref()),
                force: run.load.force,
                torque: run.load.couple,
            }
        };
        self.run.bodies.joints.iter().enumerate().map(state).collect()
    }

    /// The states of a joint's two bodies. One on a path moves as it does `offset` later.
    pub(in crate::objects) fn joined_states(&self, joint: usize, offset: f64) -> [RigidState; 2] {
        let bodies = self.world.joints.mounts[joint].bodies;
        bodies.map(|body| body.map_or(RigidState::default(), |body| self.rigid_now(body, offset)))
    }

    pub(in crate::objects) fn joint_pose_of(&self, joint: usize, states: &[RigidState; 2]) -> JointPose<'_> {
        self.run.bodies.joints[joint].pose(&self.world, joint, states.each_ref())
    }

    /// Takes up the joints from a checkpoint's physical state.
    pub(in crate::objects) fn resume_joints(&mut self, saved: &[JointState]) {
        for (index, state) in saved.iter().enumerate() {
            let states = self.joined_states(index, self.world.instant);
            self.run.bodies.joints[index] = JointRun::resumed(&self.world, index, state, states.each_ref());
        }
    }

    /// Warns once of each joint that has been pulled open.
    pub(in crate::objects) fn warn_of_strained_joints(&mut self) {
        let world = &self.world;
        let run = &mut self.run;
        let mut warned = run.bodies.joints.iter().filter(|joint| joint.has_warned).count();
        for (index, mount) in world.joints.mounts.iter().enumerate() {
            let joint = &mut run.bodies.joints[index];
            if !mount.is_strained_by(joint.error) || std::mem::replace(&mut joint.has_warned, true) {
                continue;
            }
            warned += 1;
            if warned <= MAX_NAMED {
                self.warnings.push(format!(
                    "at step {}, joint \"{}\" cannot be held, and gives way. Another joint, a path or a locked or driven \
                     axis asks for what it does not allow. Free one of them, or give a taut chain some slack",
                    run.step, world.scene.joints[index].name,
                ));
            } else if warned == MAX_NAMED + 1 {
                self.warnings.push("more joints cannot be held".to_owned());
            }
        }
    }
}
