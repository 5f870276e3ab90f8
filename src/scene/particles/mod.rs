//! The `particles` section: groups, and where their particles come from.

mod allowance;
mod emitter;
mod given;
mod group;
mod region;
mod sizes;
mod spec;

pub use allowance::{Allowance, MAX_PARTICLES};
pub use emitter::EmitterSettings;
pub use given::GivenParticles;
pub use group::{Amount, FillSettings, Group, Launch, Source};
pub use region::{Outline, Region};
pub use sizes::{Sizes, padded};
pub use spec::GroupSpec;

use super::context::Context;
use super::domain::Domain;
use super::fault::{Checked, Fault, Within};
use super::values::AXIS_NAMES;

const MAX_GROUPS: usize = 255;

pub fn resolve(specs: &[GroupSpec], context: &Context) -> Checked<Vec<Group>> {
    if specs.len() > MAX_GROUPS {
        return Err(Fault::new(format!("has {} groups, but the limit is {MAX_GROUPS}", specs.len())));
    }
    let mut groups: Vec<Group> = Vec::new();
    let mut allowance = Allowance::FULL;
    for (index, spec) in specs.iter().enumerate() {
        let group = spec.resolve(context, &mut allowance).within(index)?;
        if groups.iter().any(|earlier| earlier.name == group.name) {
            return Err(Fault::at("name", format!("\"{}\" is taken by an earlier group", group.name))).within(index);
        }
        groups.push(group);
    }
    if let Some(domain) = context.domain {
        for index in 0..groups.len() {
            check_periods(&groups, index, domain).within(index)?;
        }
    }
    Ok(groups)
}

/// Refuses a group whose particles could touch another both directly and across a periodic side.
fn check_periods(groups: &[Group], index: usize, domain: &Domain) -> Checked<()> {
    let group = &groups[index];
    let is_one_particle = matches!(&group.source, Source::Given(given) if given.particles.len() == 1);
    let partners = groups.iter().enumerate().filter(|&(other, _)| other != index || !is_one_particle);
    let largest_partner = partners.map(|(_, other)| other.radius_range.1).fold(0.0, f64::max);
    let needed = 2.0 * (group.radius_range.1 + largest_partner);
    for (axis, name) in AXIS_NAMES.into_iter().enumerate() {
        if domain.is_periodic(axis) && domain.bounds.size()[axis] < needed {
            let mend = format!("Make the domain at least {needed} m long in {name}, or the particles smaller");
            return Err(Fault::new(format!("has particles too large for the periodic sides. {mend}")));
        }
    }
    Ok(())
}
