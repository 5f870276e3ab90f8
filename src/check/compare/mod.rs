//! Comparing two results, and putting the difference into words.

mod events;
mod finding;
mod reasons;
mod run_result;
mod states;
#[cfg(test)]
mod tests;
mod value_change;

use std::fmt;

use serde::Serialize;

use crate::report::words::{contrast, short};
use crate::report::{Remark, Report, Stopped};
use crate::scene::Tolerances;
pub use events::{Marks, marks};
use finding::{Finding, Rank};
pub use run_result::{RunResult, SampleValues};
use states::StateDifference;
use value_change::is_rounding_of_time;

/// How many sentences, and how many quantities of a state, are printed.
pub const MAX_SHOWN: usize = 6;

/// How a new result differs from an old one. Its [`Display`](fmt::Display) form is what `scree diff` prints.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
pub struct Comparison {
    findings: Vec<String>,
    step: Option<u64>,
    first_event: Option<String>,
    first_sample: Option<StateDifference>,
    #[serde(rename = "final")]
    end: Option<StateDifference>,
    /// Which files and keys of the scene differ, if both results say what they were made from.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) changed_inputs: Option<String>,
    /// What the findings are made from.
    #[serde(skip)]
    remarks: Vec<Remark>,
}

/// Compares two reports exactly. Samples that only one of them has are left out, since they do not change a result.
pub fn compare(old: &Report, new: &Report) -> Comparison {
    compare_results(&RunResult::of(old), &RunResult::of(new), &Tolerances::default())
}

pub fn compare_results(old: &RunResult, new: &RunResult, tolerances: &Tolerances) -> Comparison {
    let (mut findings, first_event) = events::compare(&old.events, &new.events, new.heading.dt, tolerances);
    let same_hash_version = old.heading.hash_version == new.heading.hash_version;
    let first_sample = states::first_difference(&old.samples, &new.samples, tolerances, same_hash_version);
    let end = StateDifference::between(
        &SampleValues::of(&old.end),
        &SampleValues::of(&new.end),
        tolerances,
        same_hash_version,
    );
    findings.extend(settings(old, new, tolerances));
    findings.extend(states::presence(old, new));
    findings.extend(states::findings(first_sample.as_ref(), end.as_ref()));
    // The hashes and the figures do not cover burials, so these never fail a comparison by themselves.
    if findings.iter().any(|finding| finding.rank < Rank::Rounding) {
        findings.extend(states::burials(old, new));
    }
    findings.sort_by(Finding::order);
    // A different hash or last digit is worth reporting only if nothing else differs.
    let important_count = findings.partition_point(|finding| finding.rank < Rank::Hash);
    findings.truncate(important_count.max(1));
    let mut remarks: Vec<Remark> = findings.into_iter().map(|finding| finding.remark).collect();
    reasons::give(old, new, &mut remarks);
    let was = old.heading.solver;
    let is = new.heading.solver;
    if let Some(first) = remarks.first()
        && was != is
    {
        let statement =
            format!("Scree's solver has gone from revision {was} to {is}, which changes results on purpose");
        remarks.insert(0, Remark::new(first.step, statement));
    }
    let mut comparison = Comparison { first_event, first_sample, end, remarks, ..Comparison::default() };
    comparison.revise(|_| {});
    comparison
}

/// The differences in how the two runs were set up, and in how they ended.
fn settings(old: &RunResult, new: &RunResult, tolerances: &Tolerances) -> Vec<Finding> {
    let was = &old.heading;
    let is = &new.heading;
    let step = old.end.step.min(new.end.step);
    let mut sentences = Vec::new();
    let mut rounding = None;
    if was.finished != is.finished {
        let (which, end) = if is.finished { ("old", &old.end) } else { ("new", &new.end) };
        sentences.push(format!("the {which} run is unfinished: it ends at step {}", end.step));
    } else if !tolerances.of_event_times().allows(old.end.time, (new.end.time - old.end.time).abs()) {
        let (before, now) = contrast(&[old.end.time], &[new.end.time]);
        if is_rounding_of_time(old.end.time, new.end.time) {
            rounding = Some(Finding::of_rounding(step, new.end.time));
        } else {
            sentences.push(format!("the run ends at {now} s instead of {before} s"));
        }
    }
    if tolerances.are_exact() && was.dt != is.dt {
        sentences.push(format!("dt is {} instead of {}", is.dt, was.dt));
    }
    if was.map != is.map {
        sentences.push("the terrain lies at another place on its map".to_owned());
    }
    // When a run comes to rest is a result, not a setting.
    let rank = if [was.stopped, is.stopped].contains(&Some(Stopped::AtRest)) { Rank::State } else { Rank::Setting };
    sentences.into_iter().map(|sentence| Finding::new(rank, Remark::new(step, sentence))).chain(rounding).collect()
}

impl Comparison {
    /// Whether the two results are the same.
    pub fn is_same(&self) -> bool {
        self.findings.is_empty()
    }

    /// What has changed, in sentences, the most important first.
    pub fn findings(&self) -> &[String] {
        &self.findings
    }

    /// The step at which the most important change happens.
    pub fn step(&self) -> Option<u64> {
        self.step
    }

    pub(crate) fn remarks(&self) -> &[Remark] {
        &self.remarks
    }

    /// Lets a caller that knows more than the two results change the remarks, and puts them into words.
    pub(crate) fn revise(&mut self, change: impl FnOnce(&mut [Remark])) {
        change(&mut self.remarks);
        self.findings = self.remarks.iter().map(Remark::to_string).collect();
        self.step = self.remarks.first().map(|remark| remark.step);
    }
}

impl fmt::Display for Comparison {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.is_same() {
            return writeln!(out, "the results are the same");
        }
        for finding in self.findings.iter().take(MAX_SHOWN) {
            writeln!(out, "{finding}")?;
        }
        if self.findings.len() > MAX_SHOWN {
            writeln!(out, "… and {} more", self.findings.len() - MAX_SHOWN)?;
        }
        if let Some(event) = &self.first_event {
            writeln!(out, "first event that differs: {event}")?;
        }
        // After a sample that differs, the final state is printed only if one of its figures differs too.
        let is_news = |end: &&StateDifference| {
            self.first_sample.as_ref().is_none_or(|first| first != *end && !end.changes.is_empty())
        };
        let end = self.end.as_ref().filter(is_news);
        for (title, difference) in [("first sample that differs", self.first_sample.as_ref()), ("final state", end)] {
            let Some(StateDifference { step, time, changes, has_rounding }) = difference else { continue };
            let note = match (changes.is_empty(), step) {
                (true, _) if *has_rounding => ", by rounding",
                (true, 0) => ", so the start itself has changed",
                (true, _) => ", in a detail that only its hash covers",
                (false, _) => "",
            };
            writeln!(out, "{title}: step {step} ({} s){note}", short(*time))?;
            let shown = &changes[..changes.len().min(MAX_SHOWN)];
            let width = shown.iter().map(|change| change.path.chars().count()).max().unwrap_or_default();
            for change in shown {
                let (old, new) = change.contrast();
                writeln!(out, "  {:width$}  {old} → {new}", change.path)?;
            }
            if changes.len() > MAX_SHOWN {
                writeln!(out, "  … and {} more", changes.len() - MAX_SHOWN)?;
            }
        }
        self.changed_inputs.iter().try_for_each(|changed| writeln!(out, "{changed}"))
    }
}
