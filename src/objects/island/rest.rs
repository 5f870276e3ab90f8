//! Noticing that an island has come to rest.

use super::data::{Island, Joined, Member};
use crate::geometry::turn_between;
use crate::objects::contact::Manifold;
use crate::objects::dynamic::Stillness;
use crate::scene::Body;

/// A body is still while none of its points is further than this share of its size from where it was.
const STILL_SHARE: f64 = 2e-4;
/// It must also be slow, or a wheel that turns once in each step would count as still. Its speed may be this many times
/// the mean speed of a body that only just counts as still.
const PEAK_TO_MEAN: f64 = 30.0;
/// A joined body is still only below this share of its natural speed. A long pendulum or a soft spring lingers at the
/// end of its swing for far longer than the body takes to topple.
const JOINED_SHARE: f64 = 1e-6;

impl Island<'_> {
    /// Counts the step that has just been taken towards each member's stillness.
    pub(super) fn update_stillness(&mut self) {
        let dt = self.context.end - self.context.start;
        for member in &mut self.members {
            let Body { reach, is_joined, .. } = self.world.scene.bodies[member.body];
            let rigid = &member.state.rigid;
            let stillness = &mut member.state.stillness;
            let turn = turn_between(stillness.rotation, rigid.rotation).length();
            let speed = || rigid.velocity.length() + rigid.spin.length() * reach;
            let swings = is_joined && speed() > JOINED_SHARE * self.world.traits[member.body].natural_speed;
            let moved = rigid.center.distance(stillness.center) + turn * reach;
            if !swings && moved <= STILL_SHARE * 2.0 * reach {
                stillness.duration += dt
            } else {
                *stillness = Stillness::at(rigid)
            }
        }
    }

    /// Whether the island may sleep. It stays awake while a body on a path moves against it or pulls it, and while a
    /// motor or a belt tries to move it.
    pub fn is_at_rest(&self) -> bool {
        let is_moved = |slot: &usize| !self.is_member(*slot) && self.state_in(*slot).is_moving();
        let is_driven = |joined: &Joined| {
            is_moved(&joined.slots[0]) || self.motor_speed(joined, &self.joint_pose_now(joined)) != 0.0
        };
        let is_dragged = |manifold: &Manifold| {
            manifold.slots.iter().any(is_moved)
                || manifold.is_loaded() && manifold.belt(self.world, self.states_of(manifold)).is_some()
        };
        self.members.iter().all(|member| self.has_rested(member))
            && !self.joints.iter().any(is_driven)
            && !self.manifolds.iter().any(|manifold| !manifold.points.is_empty() && is_dragged(manifold))
    }

    /// A body has rested once it has been still for as long as it would take to topple. Without gravity nothing
    /// presses a slow body to a halt, so only one that does not move at all has.
    fn has_rested(&self, member: &Member) -> bool {
        let body = self.body_of(member);
        let state = &member.state;
        let size = 2.0 * body.reach;
        let gravity = self.world.scene.gravity.length();
        let toppling =
            if gravity > 0.0 { (size / gravity).sqrt() } else { self.world.traits[member.body].natural_time };
        let speed = state.rigid.velocity.length() + state.rigid.spin.length() * body.reach;
        !body.axes.is_driven()
            && !body.is_forced()
            && state.stillness.duration >= toppling
            && speed <= PEAK_TO_MEAN * STILL_SHARE * (size * gravity).sqrt()
    }
}
