//! The `measures` section: answers that are gathered while the scene runs.

mod idle;
mod measure;
mod spec;
mod target;

pub use measure::{Cells, MapFormat, MapGrid, Measure, MeasureKind, Target};
pub use spec::MeasureSpec;

use super::context::Context;
use super::fault::{Checked, Fault, Within};
use super::objects::ObjectList;
use super::roster::Roster;

pub const MAX_MEASURES: usize = 256;
/// A particle has one bit for each barrier.
pub const MAX_BARRIERS: usize = 31;

pub fn resolve(
    specs: &[MeasureSpec],
    context: &Context,
    listed: &ObjectList,
    roster: &Roster,
) -> Checked<Vec<Measure>> {
    if specs.len() > MAX_MEASURES {
        return Err(Fault::new(format!("has {} measures, but the limit is {MAX_MEASURES}", specs.len())));
    }
    let mut measures: Vec<Measure> = Vec::new();
    for (index, spec) in specs.iter().enumerate() {
        let measure = spec.resolve(context, listed, roster).within(index)?;
        // Names become those of files, and some disks ignore case.
        if measures.iter().any(|earlier| earlier.name.to_lowercase() == measure.name.to_lowercase()) {
            let message = format!("\"{}\" is taken by an earlier measure. Choose another name", measure.name);
            return Err(Fault::at("name", message)).within(index);
        }
        idle::warn(&measure, context, listed, roster);
        measures.push(measure);
    }
    let barriers = measures.iter().filter(|measure| matches!(measure.kind, MeasureKind::Barrier(_))).count();
    if barriers > MAX_BARRIERS {
        return Err(Fault::new(format!(
            "has {barriers} barriers, but the limit is {MAX_BARRIERS}. Make the pieces of one fence children of one object"
        )));
    }
    Ok(measures)
}
