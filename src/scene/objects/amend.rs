//! The values of listed objects that a change can set.

use super::list::ObjectList;
use super::spec::ObjectSpec;
use crate::scene::context::Context;
use crate::scene::fault::{Checked, Within};
use crate::state::ObjectId;

/// Gives each object the force, the torque and the surface velocity that its spec now has.
pub fn amend(specs: &[ObjectSpec], list: &mut ObjectList, context: &Context) -> Checked<()> {
    amend_from(&mut 0, specs, list, context)
}

/// The list has each object before its children. `next` is the place of the first of `specs`, and moves past them.
fn amend_from(next: &mut usize, specs: &[ObjectSpec], list: &mut ObjectList, context: &Context) -> Checked<()> {
    for (index, spec) in specs.iter().enumerate() {
        loop {
            amend_one(ObjectId::new(*next), spec, list, context).within(index)?;
            *next += 1;
            amend_from(next, &spec.children, list, context).within("children").within(index)?;
            // One spec stands for all of its copies. A copy with the number 1 belongs to the next spec.
            let has_next_copy =
                spec.copies.is_some() && list.objects.get(*next).is_some_and(|object| object.copy > Some(1));
            if !has_next_copy {
                break;
            }
        }
    }
    Ok(())
}

fn amend_one(index: ObjectId, spec: &ObjectSpec, list: &mut ObjectList, context: &Context) -> Checked<()> {
    let object = &mut list.objects[index];
    spec.check_motion_keys(object.parent.is_some())?;
    object.surface_velocity = spec.surface_velocity(object.role, context)?;
    let body = &mut list.bodies[object.body];
    if body.root == index {
        body.force = context.vector("force", spec.force.as_ref())?;
        body.torque = context.turn("torque", spec.torque)?;
    }
    Ok(())
}
