//! The `joints` section.

mod alignment;
mod among_particles;
mod assemblies;
mod drive;
mod joint;
mod spec;
#[cfg(test)]
mod tests;

pub use among_particles::check_among_particles;
pub use assemblies::assembly_leaders;
pub use joint::{Joint, JointKind};
pub use spec::JointSpec;

use std::collections::BTreeSet;

use super::context::Context;
use super::fault::{Checked, Fault, Within};
use super::objects::{ObjectList, Scatter};
use spec::Joinable;

const MAX_JOINTS: usize = 100_000;

/// Checks the joints, and notes in their bodies that they are joined and how fast the joints may move them.
pub fn resolve(
    specs: &[JointSpec],
    listed: &mut ObjectList,
    scatters: &[Scatter],
    context: &Context,
) -> Checked<Vec<Joint>> {
    if specs.is_empty() {
        return Ok(Vec::new());
    }
    if specs.len() > MAX_JOINTS {
        return Err(Fault::new(format!("has {} joints, but the limit is {MAX_JOINTS}", specs.len())));
    }
    let joinable = Joinable::new(listed, scatters);
    let mut names = BTreeSet::new();
    let mut joints = Vec::new();
    for (index, spec) in specs.iter().enumerate() {
        let joint = spec.resolve(&joinable, context).within(index)?;
        if !names.insert(joint.name.clone()) {
            let message = format!("\"{}\" is already the name of another joint. Names must be unique", joint.name);
            return Err(Fault::at("name", message)).within(index);
        }
        joints.push(joint);
    }
    alignment::align(&mut joints, listed);
    for joint in &joints {
        joint.mark_bodies(listed);
    }
    Ok(joints)
}

/// Gives each joint the spring and the motor that its spec now has.
pub fn amend(specs: &[JointSpec], joints: &mut [Joint], listed: &mut ObjectList) -> Checked<()> {
    for (index, (spec, joint)) in specs.iter().zip(joints).enumerate() {
        spec.set_drives(joint).within(index)?;
        joint.mark_bodies(listed);
    }
    Ok(())
}
