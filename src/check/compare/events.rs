//! Differences between lists of events.

use std::collections::BTreeMap;

use super::finding::{Finding, Rank};
use super::states::ValueChange;
use crate::report::EventRecord;
use crate::report::words::{contrast, short};
use crate::scene::Tolerances;
use crate::state::EventKind;

/// The old and the new events of one kind between one pair.
#[derive(Default)]
struct EventSeries<'a> {
    old: Vec<&'a EventRecord>,
    new: Vec<&'a EventRecord>,
}

/// How each old and each new event has changed, in a word or two. The mark of an event that has not changed is empty.
pub struct Marks {
    pub old: Vec<String>,
    pub new: Vec<String>,
}

/// One way in which the events of one kind between one pair differ.
enum EventMismatch<'a> {
    Lost(&'a EventRecord),
    Gained(&'a EventRecord),
    Retimed { old: &'a EventRecord, new: &'a EventRecord },
    Altered { new: &'a EventRecord, change: ValueChange },
}

/// The findings, and a description of the earliest event that differs.
pub fn compare(old: &[EventRecord], new: &[EventRecord], tolerances: &Tolerances) -> (Vec<Finding>, Option<String>) {
    let mut findings: Vec<Finding> = Vec::new();
    let mut earliest: Option<EventMismatch> = None;
    let mut last_pair = None;
    for (&(a, b, _), EventSeries { old, new }) in &series(old, new) {
        let mismatches = mismatches(old, new, tolerances);
        let candidates = mismatches.iter().map(|mismatch| mismatch.finding(old.len(), new.len()));
        let Some(finding) = candidates.min_by_key(|finding| finding.rank) else { continue };
        // Each pair gets one sentence, the most telling, since a contact that is lost loses its end too.
        match findings.last_mut() {
            Some(earlier) if last_pair == Some((a, b)) => {
                if finding.rank < earlier.rank {
                    *earlier = finding;
                }
            }
            _ => findings.push(finding),
        }
        last_pair = Some((a, b));
        earliest = earliest.into_iter().chain(mismatches).min_by(|x, y| x.event().time.total_cmp(&y.event().time));
    }
    (findings, earliest.map(|mismatch| mismatch.describe()))
}

pub fn marks(old_events: &[EventRecord], new_events: &[EventRecord], tolerances: &Tolerances) -> Marks {
    let index_in = |events: &[EventRecord], event: &EventRecord| {
        events.element_offset(event).expect("a series holds the lists' own events")
    };
    let mut marks = Marks { old: vec![String::new(); old_events.len()], new: vec![String::new(); new_events.len()] };
    for series in series(old_events, new_events).values() {
        for mismatch in mismatches(&series.old, &series.new, tolerances) {
            match mismatch {
                EventMismatch::Lost(old) => marks.old[index_in(old_events, old)] = "gone".to_owned(),
                EventMismatch::Gained(new) => marks.new[index_in(new_events, new)] = "new".to_owned(),
                EventMismatch::Retimed { old, new } => {
                    let shift = short((new.time - old.time).abs());
                    let way = if new.time > old.time { "later" } else { "earlier" };
                    marks.old[index_in(old_events, old)] = "moved".to_owned();
                    marks.new[index_in(new_events, new)] = format!("{shift} s {way}");
                }
                EventMismatch::Altered { new, change } => {
                    marks.new[index_in(new_events, new)] = format!("other {}", detail(&change));
                }
            }
        }
    }
    marks
}

/// The events, sorted by their pair of names and their kind.
fn series<'a>(
    old: &'a [EventRecord],
    new: &'a [EventRecord],
) -> BTreeMap<(&'a str, &'a str, EventKind), EventSeries<'a>> {
    let key = |event: &'a EventRecord| (event.a.as_str(), event.b.as_str(), event.kind);
    let mut series: BTreeMap<_, EventSeries> = BTreeMap::new();
    for event in old {
        series.entry(key(event)).or_default().old.push(event);
    }
    for event in new {
        series.entry(key(event)).or_default().new.push(event);
    }
    series
}

/// Pairs the events in order. Where one list is longer, it leaves out those that the other's times fit worst.
fn mismatches<'a>(
    mut old: &[&'a EventRecord],
    mut new: &[&'a EventRecord],
    tolerances: &Tolerances,
) -> Vec<EventMismatch<'a>> {
    // The first event of the longer list is left out if its second is a better match for the first of the shorter.
    let is_extra = |longer: &[&EventRecord], shorter: &[&EventRecord]| {
        if longer.len() <= shorter.len() {
            return false;
        }
        let Some(other) = shorter.first() else { return true };
        let gap = |event: &EventRecord| (event.time - other.time).abs();
        gap(longer[1]) < gap(longer[0])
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
            old = &old[1..];
            new = &new[1..];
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
    /// The event that differs. Of an old and a new one at different times, it is the earlier.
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
        let time = short(event.time);
        let does = format!("{subject} {verb} {object}");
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
