//! Differences between samples.

use std::collections::BTreeSet;

use serde::Serialize;

use super::finding::{Finding, Rank};
use super::run_result::{RunResult, SampleValues};
use super::value_change::ValueChange;
use crate::report::words::{MAX_LISTED, short, some_of};
use crate::report::{Remark, object_in};
use crate::scene::Tolerances;
use crate::state::EventKind;

/// A state that differs. It has no changes if only its hash does, or if its values differ only by rounding.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct StateDifference {
    pub step: u64,
    pub time: f64,
    /// Ordered by relative size, the largest first.
    pub changes: Vec<ValueChange>,
    /// Whether any value differs only by rounding.
    #[serde(skip)]
    pub has_rounding: bool,
}

impl StateDifference {
    /// None if the states agree. Runs with different hash versions add up their particles in different ways, so their
    /// hashes are not compared, and their sums may differ a little.
    pub fn between(
        old: &SampleValues,
        new: &SampleValues,
        tolerances: &Tolerances,
        same_hash_version: bool,
    ) -> Option<Self> {
        let changes = old
            .values
            .iter()
            .filter_map(|(path, was)| ValueChange::between(path, was, new.values.get(path)?, tolerances));
        let changes = changes.filter(|change| same_hash_version || !change.is_summing_error());
        let (rounded, mut changes): (Vec<_>, Vec<_>) = changes.partition(ValueChange::is_rounding);
        let has_rounding = !rounded.is_empty();
        changes.sort_by(|a, b| b.relative_size().total_cmp(&a.relative_size()));
        let compares_hashes = same_hash_version && tolerances.are_exact();
        let differs = !changes.is_empty() || has_rounding || (compares_hashes && old.hash != new.hash);
        differs.then_some(Self { step: new.step, time: new.time, changes, has_rounding })
    }
}

/// The first difference among the samples that both runs took at the same time.
pub fn first_difference(
    old: &[SampleValues],
    new: &[SampleValues],
    tolerances: &Tolerances,
    same_hash_version: bool,
) -> Option<StateDifference> {
    /// Runs with different `dt` reach one time with different rounding. This is a share of that time.
    const TIME_SLACK: f64 = 1e-12;
    old.iter().find_map(|old| {
        let slack = TIME_SLACK * old.time;
        let new = new.get(new.partition_point(|new| new.time < old.time - slack))?;
        if new.time > old.time + slack {
            return None;
        }
        StateDifference::between(old, new, tolerances, same_hash_version)
    })
}

/// The objects, joints, groups and counting sensors that only one of the final states has.
pub fn presence(old: &RunResult, new: &RunResult) -> Vec<Finding> {
    // A collected object is left out, since the findings for the events cover it.
    let pickups = old.events.iter().chain(&new.events).filter(|event| event.kind == EventKind::Collect);
    let collected: BTreeSet<&str> = pickups.map(|event| event.a.as_str()).collect();
    let names = |result: &'_ RunResult| -> BTreeSet<String> {
        let objects = result.end.objects.keys().filter(|name| !collected.contains(name.as_str())).cloned();
        let joints = result.end.joints.keys().map(|name| format!("the joint {name}"));
        let groups = result.end.particles.keys().map(|name| format!("the particle group {name}"));
        objects.chain(joints).chain(groups).collect()
    };
    let was = names(old);
    let is = names(new);
    let remark = |one: &BTreeSet<String>, other: &BTreeSet<String>, words: &str| {
        let only: Vec<&str> = one.difference(other).map(String::as_str).collect();
        let remark = Remark::new(new.end.step, format!("the final state {words} {}", some_of(&only)));
        (!only.is_empty()).then(|| Finding::new(Rank::Presence, remark.naming(only.iter().take(MAX_LISTED))))
    };
    remark(&was, &is, "no longer holds").into_iter().chain(remark(&is, &was, "now holds")).collect()
}

/// The objects that end under the terrain in the new run, and did not in the old one.
pub fn burials(old: &RunResult, new: &RunResult) -> Option<Finding> {
    let was_in_the_open = |name: &String| old.end.objects.get(name).is_some_and(|object| !object.below_ground);
    let buried = new.end.objects.iter().filter(|(name, object)| object.below_ground && was_in_the_open(name));
    let names: Vec<&str> = buried.map(|(name, _)| name.as_str()).collect();
    let verb = if names.len() == 1 { "ends" } else { "end" };
    let remark = Remark::new(new.end.step, format!("{} now {verb} under the terrain", some_of(&names)));
    (!names.is_empty()).then(|| Finding::new(Rank::Burial, remark.naming(names.iter().take(MAX_LISTED))))
}

/// The findings for the first sample that differs and for the final state. There is at least one if either differs.
pub fn findings(first: Option<&StateDifference>, end: Option<&StateDifference>) -> Vec<Finding> {
    /// A count's section and key, and the words that go before and after its new value.
    const COUNTS: [[&str; 4]; 4] = [
        ["particles.", ".count", "ends with", "particles"],
        ["sensors.", ".passed", "has passed", "particles"],
        ["bonds.", ".broken", "ends with", "broken bonds"],
        ["bonds.", ".fragments", "ends in", "fragments"],
    ];
    let Some(first) = first.or(end) else { return Vec::new() };
    let changes = end.map_or(&[][..], |end| &end.changes);
    let changes_of = |section: &'static str, key: &'static str| {
        changes.iter().filter_map(move |change| Some((change.path.strip_prefix(section)?.strip_suffix(key)?, change)))
    };
    let furthest =
        |section, key| changes_of(section, key).max_by(|(_, a), (_, b)| a.distance().total_cmp(&b.distance()));
    let finding = |change: &ValueChange, statement: String| {
        Finding::new(Rank::State, Remark::new(first.step, statement).naming(object_in(&change.path)))
    };
    let mut findings = Vec::new();
    for [section, key, verb, noun] in COUNTS {
        for (name, change) in changes_of(section, key) {
            let (old, new) = change.contrast();
            findings.push(finding(change, format!("{name} {verb} {new} {noun} instead of {old}")));
        }
    }
    if let Some((name, change)) = furthest("objects.", ".position") {
        findings.push(finding(change, format!("{name} ends {} m from where it did", short(change.distance()))));
    }
    if let Some((name, change)) = furthest("particles.", ".center_of_mass") {
        let distance = short(change.distance());
        findings.push(finding(change, format!("the centre of {name} ends {distance} m from where it did")));
    }
    if findings.is_empty() {
        let mut states = [first].into_iter().chain(end);
        findings.push(match states.find_map(|state| Some((state.changes.first()?, state.time))) {
            Some((change, time)) => {
                let (old, new) = change.contrast();
                finding(change, format!("{} is {new} instead of {old} at {} s", change.path, short(time)))
            }
            None if first.has_rounding => Finding::of_rounding(first.step, first.time),
            None => {
                let statement = format!("the state differs at {} s", short(first.time));
                Finding::new(Rank::Hash, Remark::new(first.step, statement))
            }
        });
    }
    findings
}
