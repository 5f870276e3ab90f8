//! What is kept of a joint from one step to the next.

use glam::{DVec3, IVec3};
use serde::{Deserialize, Serialize};

use super::stance::{Duty, Stance, Wrench};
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
    /// The next solve starts from these: the motor's share of its greatest force, and the impulse at each limit.
    pub motor_share: f64,
    pub stops: [f64; 2],
    pub has_warned: bool,
}

impl JointRun {
    pub fn at_start(world: &World, joint: &Joint) -> Self {
        let image = world.periods.map_or(IVec3::ZERO, |periods| periods.image_nearest(DVec3::ZERO, joint.shift));
        Self { image, ..Self::default() }
    }

    /// From the physical state alone, in which its bodies have these states.
    pub fn resumed(world: &World, index: usize, state: &JointState, states: [&RigidState; 2]) -> Self {
        let load = Wrench { force: state.force, couple: state.torque };
        let mut run = Self { position: state.position, load, ..Self::default() };
        if let Some(periods) = &world.periods {
            let stance = run.stance(world, index, states);
            let slid = match world.joints.mounts[index].kind {
                JointKind::Slider => state.position * stance.wrench(Duty::Motor).force,
                _ => DVec3::ZERO,
            };
            run.image = periods.image_nearest(stance.separation, slid);
        }
        run
    }

    /// `index` is the joint's place in the scene.
    pub fn stance<'a>(&self, world: &'a World, index: usize, states: [&RigidState; 2]) -> Stance<'a> {
        Stance::new(&world.joints.mounts[index], states, world.image_shift(self.image), self.position)
    }
}
