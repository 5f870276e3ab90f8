//! What is kept of a joint from one step to the next.

use glam::{DVec3, IVec3};
use serde::{Deserialize, Serialize};

use super::pose::{Duty, JointPose, Wrench};
use crate::objects::rigid::RigidState;
use crate::objects::world::World;
use crate::scene::{Joint, JointKind};
use crate::state::JointState;

#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize)]
pub struct JointRun {
    /// In radians or in m. It tells how often a hinge has gone round.
    pub position: f64,
    /// The periodic image of `a` that lies beside `b`.
    pub image: IVec3,
    /// How far it is open or past a limit, in m.
    pub error: f64,
    /// The mean over the last step. Within a step, it is the impulse so far over `dt`.
    pub load: Wrench,
    /// The size of its force in the last solve, which bears on the length of the next substep.
    pub force: f64,
    /// The share of its greatest force that the motor gave in the last solve. It warm-starts the next one.
    pub motor_share: f64,
    /// The same for the impulse at each limit.
    pub stops: [f64; 2],
    pub has_warned: bool,
}

impl JointRun {
    pub fn at_start(world: &World, joint: &Joint) -> Self {
        let image = world.periods.map_or(IVec3::ZERO, |periods| periods.image_nearest(DVec3::ZERO, joint.shift));
        Self { image, ..Self::default() }
    }

    /// Goes on from a checkpoint's physical state alone, in which the joint's bodies have these states.
    pub fn resumed(world: &World, index: usize, state: &JointState, states: [&RigidState; 2]) -> Self {
        let load = Wrench { force: state.force, couple: state.torque };
        let mut run = Self { position: state.position, load, ..Self::default() };
        if let Some(periods) = &world.periods {
            let pose = run.pose(world, index, states);
            let slid = match world.joints.mounts[index].kind {
                JointKind::Slider => state.position * pose.wrench(Duty::Motor).force,
                _ => DVec3::ZERO,
            };
            run.image = periods.image_nearest(pose.separation, slid);
        }
        run
    }

    /// `index` is the joint's place in the scene.
    pub fn pose<'a>(&self, world: &'a World, index: usize, states: [&RigidState; 2]) -> JointPose<'a> {
        JointPose::new(&world.joints.mounts[index], states, world.image_shift(self.image), self.position)
    }
}
