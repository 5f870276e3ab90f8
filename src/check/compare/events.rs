//! Differences between lists of events.

use std::collections::BTreeMap;

use super::finding::{Finding, Rank};
use super::states::ValueChange;
use crate::report::EventRecord;
use crate::report::words::{contrast, short};
use crate::scene::Tolerances;
use crate::state::EventKind;

/// The old and the new events of each kind between each pair.
type EventSeries<'a> = BTreeMap<(&'a str, &'a str, EventKind), [Vec<&'a EventRecord>; 2]>;

/// One way in which the events of one kind between one pair differ.
enum EventMismatch<'a> {
    Lost(&'a EventRecord),
    Gained(&'a EventRecord),
    Retimed { old: &'a EventRecord, new: &'a EventRecord },
    Altered { new: &'a EventRecord, change: ValueChange },
}

/// The findings, and a description of the earliest event that differs.
pub fn compare(old: &[EventRecord], new: &[EventRecord], tolerances: &Tolerances) -> (Vec<Finding>, Option<String>) {
    let mut findings = Vec::new();
    let mut earliest: Option<EventMismatch> = None;
    let mut last_pair = None;
    for (&(a, b, _), [old, new]) in &series(old, new) {
        let mismatches = mismatches(old, new, tolerances);
        let telling =
            mismatches.iter().map(|mismatch| mismatch.finding(old.len(), new.len())).min_by_key(|found| found.rank);
        // One sentence for each pair: a contact that is lost loses its end too.
        match (telling, findings.last_mut().filter(|_| last_pair == Some((a, b)))) {
            (None, _) => continue,
            (Some(finding), None) => findings.push(finding),
            (Some(finding), Some(earlier)) if finding.rank < earlier.rank => *earlier = finding,
            _ => {}
        }
        last_pair = Some((a, b));
        earliest = earliest.into_iter().chain(mismatches).min_by(|x, y| x.event().time.total_cmp(&y.event().time));
    }
    (findings, earliest.map(|mismatch| mismatch.describe()))
}

/// How each old and each new event has changed, in a word or two; nothing for one that has not.
pub fn marks(old: &[EventRecord], new: &[EventRecord], tolerances: &Tolerances) -> [Vec<String>; 2] {
    let mut marks = [old, new].map(|events| vec![String::new(); events.len()]);
    let mut mark = |side: usize, event: &EventRecord, words: String| {
        marks[side][[old, new][side].element_offset(event).expect("a series holds the lists' own events")] = words;
    };
    for mismatch in series(old, new).values().flat_map(|[old, new]| mismatches(old, new, tolerances)) {
        match mismatch {
            EventMismatch::Lost(event) => mark(0, event, "gone".to_owned()),
            EventMismatch::Gained(event) => mark(1, event, "new".to_owned()),
            EventMismatch::Retimed { old, new } => {
                let way = if new.time > old.time { "later" } else { "earlier" };
                mark(0, old, "moved".to_owned());
                mark(1, new, format!("{} s {way}", short((new.time - old.time).abs())));
            }
            EventMismatch::Altered { new, change } => mark(1, new, format!("other {}", detail(&change))),
        }
    }
    marks
}

fn series<'a>(old: &'a [EventRecord], new: &'a [EventRecord]) -> EventSeries<'a> {
    let mut series = EventSeries::new();
    for (side, events) in [old, new].into_iter().enumerate() {
        for event in events {
            series.entry((&event.a, &event.b, event.kind)).or_default()[side].push(event);
        }
    }
    series
}

/// Pairs the events in order. Where one list is longer, it leaves out those that the other's times fit worst.
fn mismatches<'a>(
    mut old: &[&'a EventRecord],
    mut new: &[&'a EventRecord],
    tolerances: &Tolerances,
) -> Vec<EventMismatch<'a>> {
    let is_extra = |longer: &[&EventRecord], shorter: &[&EventRecord]| {
        longer.len() > shorter.len()
            && shorter
                .first()
                .is_none_or(|other| (longer[1].time - other.time).abs() < (longer[0].time - other.time).abs())
    };
    let mut found = Vec::new();
    while !old.is_empty() || !new.is_empty() {
        if is_extra(old, new) {
            found.push(EventMismatch::Lost(old[0]));
            old = &old[1..];
        } else if is_extra(new, old) {
            found.push(EventMismatch::Gained(new[0]));
            new = &new[1..];
        } else {
            found.extend(mismatch(old[0], new[0], tolerances));
            (old, new) = (&old[1..], &new[1..]);
        }
    }
    found
}

fn mismatch<'a>(old: &'a EventRecord, new: &'a EventRecord, tolerances: &Tolerances) -> Option<EventMismatch<'a>> {
    if !tolerances.of_event_times().allows(old.time, (new.time - old.time).abs()) {
        return Some(EventMismatch::Retimed { old, new });
    }
    let details = |event: &EventRecord| {
        [
            ("events.point", event.point.as_slice().to_vec()),
            ("events.speed", vec![event.speed]),
            ("events.normal", event.normal.as_slice().to_vec()),
            ("events.depth", vec![event.depth]),
        ]
    };
    let mut pairs = details(old).into_iter().zip(details(new));
    let change = pairs.find_map(|((path, was), (_, is))| ValueChange::between(path, &was, &is, tolerances))?;
    Some(EventMismatch::Altered { new, change })
}

impl EventMismatch<'_> {
    /// Where there are two, the earlier.
    fn event(&self) -> &EventRecord {
        match *self {
            Self::Retimed { old, new } => {
                if old.time < new.time {
                    old
                } else {
                    new
                }
            }
            Self::Lost(event) | Self::Gained(event) | Self::Altered { new: event, .. } => event,
        }
    }

    /// The counts are those of the old and the new events of its kind between its pair.
    fn finding(&self, old_count: usize, new_count: usize) -> Finding {
        let event = self.event();
        let (subject, verb, object) = match event.kind {
            EventKind::Collect => (&event.b, "collects", &event.a),
            EventKind::Enter => (&event.b, "enters", &event.a),
            EventKind::Exit => (&event.b, "leaves", &event.a),
            EventKind::Begin => (&event.a, "touches", &event.b),
            EventKind::End => (&event.a, "parts from", &event.b),
        };
        let (time, does) = (short(event.time), format!("{subject} {verb} {object}"));
        let whole = if event.kind == EventKind::Collect { Rank::Pickup } else { Rank::Meeting };
        let recount = format!("{does} {} instead of {}", times(new_count), times(old_count));
        let (rank, sentence) = match self {
            Self::Lost(_) if new_count == 0 => {
                (whole, format!("{subject} no longer {verb} {object}; it did at {time} s"))
            }
            Self::Gained(_) if old_count == 0 => (whole, format!("{subject} now {verb} {object}, at {time} s")),
            Self::Lost(_) => (Rank::MeetingCount, format!("{recount}; no longer at {time} s")),
            Self::Gained(_) => (Rank::MeetingCount, format!("{recount}; now also at {time} s")),
            Self::Retimed { old, new } => {
                let (old, new) = contrast(&[old.time], &[new.time]);
                (Rank::EventTime, format!("{does} at {new} s instead of {old} s"))
            }
            Self::Altered { change, .. } => {
                let (old, new) = contrast(&change.old, &change.new);
                (Rank::EventDetail, format!("{does} at {time} s with the {} {new} instead of {old}", detail(change)))
            }
        };
        Finding { rank, step: event.step, sentence }
    }

    fn describe(&self) -> String {
        let how = match self {
            Self::Lost(_) => "is gone".to_owned(),
            Self::Gained(_) => "is new".to_owned(),
            Self::Retimed { old, new } => {
                let (old, new) = contrast(&[old.time], &[new.time]);
                format!("has time {old} → {new}")
            }
            Self::Altered { change, .. } => {
                let (old, new) = contrast(&change.old, &change.new);
                format!("has {} {old} → {new}", detail(change))
            }
        };
        let EventRecord { step, time, kind, a, b, .. } = self.event();
        format!("step {step} ({} s), {} of {a} and {b} {how}", short(*time), format!("{kind:?}").to_lowercase())
    }
}

fn detail(change: &ValueChange) -> &str {
    change.path.trim_start_matches("events.")
}

fn times(count: usize) -> String {
    match count {
        1 => "once".to_owned(),
        2 => "twice".to_owned(),
        _ => format!("{count} times"),
    }
}
