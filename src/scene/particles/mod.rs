//! The `particles` section: groups, and where their particles come from.

mod allowance;
mod drape;
mod emitter;
mod given;
mod group;
mod region;
mod releases;
mod shape;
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
/// A period must be at least this many radii of the largest grain.
const MIN_PERIOD_RADII: f64 = 4.0;
/// A period is the difference of two sides, and may fall short by this share through their rounding.
const PERIOD_ROUNDING: f64 = 1e-9;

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
        check_periods(&groups, domain)?;
    }
    Ok(groups)
}

/// Refuses a period so short that two of the largest particles could touch both directly and across a side.
fn check_periods(groups: &[Group], domain: &Domain) -> Checked<()> {
    let largest_radii = groups.iter().map(Group::reach).enumerate();
    let Some((index, radius)) = largest_radii.max_by(|a, b| a.1.total_cmp(&b.1)) else { return Ok(()) };
    let needed = MIN_PERIOD_RADII * radius;
    for (axis, name) in AXIS_NAMES.into_iter().enumerate() {
        if domain.is_periodic(axis) && domain.bounds.size()[axis] < needed * (1.0 - PERIOD_ROUNDING) {
            let mend = format!(
                "Make the domain at least {needed} m long in {name}, which is two of their diameters, or the particles \
                 smaller"
            );
            return Err(Fault::new(format!("has particles too large for the periodic sides. {mend}"))).within(index);
        }
    }
    Ok(())
}
