//! Putting joints that are meant to be in line exactly in line.
//!
//! A door has two hinges and a drawer two rails. Their numbers are rounded, and rigid joints that are even a micrometre
//! out of line bind with enormous forces.

use std::collections::BTreeMap;

use glam::DVec3;

use super::joint::{Joint, JointKind};
use crate::scene::objects::{Motion, ObjectList};
use crate::state::{BodyId, ObjectId};

/// Joints are meant to be in line if they are within this angle of that, in radians.
const MAX_SKEW: f64 = 0.01;

/// Aligns each joint with the first hinge or slider between the same two bodies, if it nearly is.
pub fn align(joints: &mut [Joint], list: &ObjectList) {
    let mut by_bodies: BTreeMap<[Option<BodyId>; 2], Vec<usize>> = BTreeMap::new();
    for (index, joint) in joints.iter().enumerate() {
        // All that is fixed counts as the world.
        let moving = |object: ObjectId| {
            Some(list.objects[object].body).filter(|&body| list.bodies[body].motion != Motion::Fixed)
        };
        let mut bodies = [moving(joint.a), joint.b.and_then(moving)];
        bodies.sort_unstable();
        by_bodies.entry(bodies).or_default().push(index);
    }
    for indices in by_bodies.values() {
        let has_axis = |index: &&usize| matches!(joints[**index].kind, JointKind::Hinge | JointKind::Slider);
        let Some(&first) = indices.iter().find(has_axis) else { continue };
        let Joint { kind, anchor, axis, a, .. } = joints[first];
        let reach = list.bodies[list.objects[a].body].reach;
        for &index in indices.iter().filter(|&&index| index != first) {
            let joint = &mut joints[index];
            let is_parallel = joint.kind == kind && joint.axis.cross(axis).length() < MAX_SKEW;
            if is_parallel {
                joint.axis = joint.axis.dot(axis).signum() * axis;
            }
            if kind == JointKind::Hinge && (is_parallel || joint.kind == JointKind::Ball) {
                move_onto_line(joint, anchor, axis, reach);
            }
        }
    }
}

/// Moves a joint's anchor onto a line if it is within `MAX_SKEW` of it, as seen from the line's `point`. An anchor
/// close to that point is allowed the same offset as one that lies the body's `reach` along the line.
fn move_onto_line(joint: &mut Joint, point: DVec3, direction: DVec3, reach: f64) {
    let along = (joint.anchor - point).dot(direction);
    let on_line = point + along * direction;
    if joint.anchor.distance(on_line) < MAX_SKEW * along.abs().max(reach) {
        joint.anchor = on_line;
        joint.anchor_b = on_line + joint.shift;
    }
}
