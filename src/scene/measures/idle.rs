//! Warnings of a measure whose figures would be zero, or too low, for a reason that is easy to overlook.

use super::measure::{Measure, MeasureKind, Target};
use crate::scene::context::Context;
use crate::scene::objects::ObjectList;
use crate::scene::roster::Roster;
use crate::state::ObjectId;

/// A box may stick out of the domain by this share of the domain's size, through the rounding of its corners.
const BOX_ROUNDING: f64 = 1e-9;
/// The sums resolve the smallest grains while the largest are at most this many times as wide.
const MAX_SIZE_RATIO: f64 = 300.0;

pub fn warn(measure: &Measure, context: &Context, listed: &ObjectList, roster: &Roster) {
    let warn = |text: &str| context.warn(format!("the measure \"{}\" {text}", measure.name));
    if context.steps > 0 && measure.open_among(0..context.steps, context.dt).is_empty() {
        warn("gathers nothing, since no step of the run lies between its `from` and its `until`");
    }
    let smallest = roster.groups.iter().map(|group| group.radius_range.0).fold(f64::INFINITY, f64::min);
    let sums_forces = !(measure.follows_rocks() || matches!(measure.kind, MeasureKind::Heap(_)));
    if sums_forces && roster.groups.iter().any(|group| group.radius_range.1 > MAX_SIZE_RATIO * smallest) {
        warn(&format!(
            "is coarse for the smallest grains, since the largest are over {MAX_SIZE_RATIO} times as wide. Make those objects"
        ));
    }
    match (&measure.kind, context.domain) {
        (MeasureKind::Bulk(cells) | MeasureKind::Grid(cells), Some(domain)) => {
            let beyond = (domain.bounds.min - cells.bounds.min).max(cells.bounds.max - domain.bounds.max);
            if (0..3).any(|axis| domain.is_periodic(axis) && beyond[axis] > BOX_ROUNDING * domain.bounds.size()[axis]) {
                warn("reaches past a periodic side, and that part of its box counts as empty. Keep it in the domain");
            }
        }
        (MeasureKind::Barrier(Target::Objects(parts)), _) => {
            let has_moving_particles = roster.groups.iter().any(|group| !group.fixed);
            if has_moving_particles && !parts.iter().any(|&part| listed.meets_particles(part)) {
                warn("counts no particles, since its object has `\"meets_particles\": false`");
            }
            if misses_every_object(parts, roster) {
                warn(
                    "counts no objects, since their filters report no meeting with it. Add it to their `reports_with`",
                );
            }
        }
        _ => {}
    }
}

/// Whether other objects move, but none of them reports a meeting with any part of a barrier.
fn misses_every_object(parts: &[ObjectId], roster: &Roster) -> bool {
    let is_part = |index: usize| parts.binary_search_by_key(&index, |part| part.index()).is_ok();
    let mut rocks =
        roster.objects.iter().enumerate().filter(|&(index, entry)| entry.moves && !is_part(index)).peekable();
    let reports = |(_, rock): (usize, &_)| parts.iter().any(|part| roster.objects[part.index()].reports(rock));
    rocks.peek().is_some() && !rocks.any(reports)
}
