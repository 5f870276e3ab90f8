//! The joints that hold the bodies of a linked set.

use std::collections::BTreeSet;

use crate::objects::run::Objects;
use crate::state::{BodyId, LinkedJoint};

impl Objects {
    /// A dynamic body and all that the joints which now hold connect it with, and those joints. Both are in order.
    pub(super) fn assembly_of(&self, body: BodyId) -> (BTreeSet<BodyId>, BTreeSet<usize>) {
        let scene = &self.world.scene;
        let joints = &self.world.joints;
        let mut bodies = BTreeSet::from([body]);
        let mut holding = BTreeSet::new();
        let mut waiting = vec![body];
        while let Some(body) = waiting.pop() {
            for &joint in joints.on(body).iter().filter(|&&joint| scene.joints[joint].is_among(&self.run.present)) {
                holding.insert(joint);
                let ends = joints.mounts[joint].bodies.into_iter().flatten();
                waiting.extend(ends.filter(|&end| scene.bodies[end].is_dynamic() && bodies.insert(end)));
            }
        }
        (bodies, holding)
    }

    pub(super) fn linked_joint(&self, index: usize) -> LinkedJoint {
        let states = self.joined_states(index, self.world.instant);
        let pose = self.joint_pose_of(index, &states);
        let load = self.run.bodies.joints[index].load;
        let [carrier, body] = self.world.joints.mounts[index].bodies;
        let [across, axis] = pose.directions();
        LinkedJoint {
            index,
            body: body.expect("a joint's `a` is dynamic"),
            carrier,
            is_mutual: carrier.is_some_and(|body| self.world.scene.bodies[body].is_dynamic()),
            lever: pose.levers[1],
            carrier_lever: pose.levers[0],
            separation: pose.separation,
            axis,
            across,
            position: pose.position,
            force: load.force,
            couple: load.couple,
        }
    }
}
