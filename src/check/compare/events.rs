//! Differences between lists of events.

use std::collections::BTreeMap;

use super::finding::{Finding, Rank};
use super::value_change::{ValueChange, is_rounding_of_time};
use crate::report::words::{contrast, short};
use crate::report::{EventRecord, Miss, Remark};
use crate::scene::{Tolerances, Window};
use crate::state::EventKind;

/// An event that has moved by fewer steps than this has the rank `SlightTime`.
const MIN_NOTABLE_SHIFT: f64 = 0.5;
/// Events that have moved are ordered by their shift in whole units, of which a step has this many.
const SIZE_UNITS_PER_STEP: f64 = 1000.0;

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
    Retimed {
        old: &'a EventRecord,
        new: &'a EventRecord,
    },
    Altered {
        new: &'a EventRecord,
        change: ValueChange,
    },
    /// The new event differs from the old one only in the last digits.
    Rounded(&'a EventRecord),
}

/// The findings, and a description of the earliest event that differs by more than rounding.
pub fn compare(
    old: &[EventRecord],
    new: &[EventRecord],
    dt: f64,
    tolerances: &Tolerances,
) -> (Vec<Finding>, Option<String>) {
    let old_pickups = pickups(old);
    let new_pickups = pickups(new);
    let mut findings: Vec<Finding> = Vec::new();
    let mut earliest: Option<EventMismatch> = None;
    let mut last_pair = None;
    for (&(a, b, kind), EventSeries { old, new }) in &series(old, new) {
        let mismatches = mismatches(old, new, tolerances);
        let candidates = mismatches.iter().map(|mismatch| mismatch.finding(old.len(), new.len(), dt));
        let Some(mut finding) = candidates.min_by(Finding::order) else { continue };
        let real = mismatches.into_iter().filter(|mismatch| !matches!(mismatch, EventMismatch::Rounded(_)));
        earliest = earliest.into_iter().chain(real).min_by(|x, y| x.event().time.total_cmp(&y.event().time));
        if let (EventKind::Collect, Some(was), Some(is)) = (kind, old_pickups.get(a), new_pickups.get(a))
            && was.b != is.b
        {
            // One collector has lost the pickup and another has gained it. That is one change, so it is reported once.
            if b == is.b {
                continue;
            }
            finding.remark = other_collector(was, is);
        }
        // Each pair keeps only its most important finding, since a lost `begin` event comes with a lost `end` event.
        match findings.last_mut() {
            Some(earlier) if last_pair == Some((a, b)) => {
                if finding.order(earlier).is_lt() {
                    *earlier = finding;
                }
            }
            _ => findings.push(finding),
        }
        last_pair = Some((a, b));
    }
    (findings, earliest.map(|mismatch| mismatch.describe()))
}

/// The `collect` events, by the name of what was collected.
fn pickups(events: &[EventRecord]) -> BTreeMap<&str, &EventRecord> {
    events.iter().filter(|event| event.kind == EventKind::Collect).map(|event| (event.a.as_str(), event)).collect()
}

fn other_collector(old: &EventRecord, new: &EventRecord) -> Remark {
    let statement = format!("{} is collected by {} instead of {}, at {} s", new.a, new.b, old.b, short(new.time));
    Remark::new(new.step, statement).naming([&new.a, &new.b, &old.b])
}

/// The remark on two things that no longer meet at all, as they did in this event.
fn lost_meeting(event: &EventRecord, no_longer: String) -> Remark {
    let is_pickup = event.kind == EventKind::Collect;
    let time = short(event.time);
    let (statement, before) = if is_pickup {
        (format!("{} is no longer collected", event.a), format!("{} collected it at {time} s", event.b))
    } else {
        (no_longer, format!("they met at {time} s"))
    };
    let miss = Miss {
        seekers: vec![event.b.clone()],
        goals: vec![event.a.clone()],
        window: Window::WHOLE_RUN,
        is_pickup,
        is_goal_the_subject: is_pickup,
    };
    Remark { misses: vec![miss], before: Some(before), ..Remark::new(event.step, statement) }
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
                EventMismatch::Rounded(_) => {}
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

/// Matches old and new events in order. Where one list is longer, its events whose times fit worst stay unmatched.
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
    let is_retimed = !tolerances.of_event_times().allows(old.time, (new.time - old.time).abs());
    if is_retimed && !is_rounding_of_time(old.time, new.time) {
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
    let mut is_rounded = is_retimed;
    for ((path, was), (_, is)) in details(old).into_iter().zip(details(new)) {
        match ValueChange::between(path, &was, &is, tolerances) {
            Some(change) if change.is_rounding() => is_rounded = true,
            Some(change) => return Some(EventMismatch::Altered { new, change }),
            None => {}
        }
    }
    is_rounded.then_some(EventMismatch::Rounded(new))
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
            Self::Lost(event) | Self::Gained(event) | Self::Rounded(event) | Self::Altered { new: event, .. } => event,
        }
    }

    /// The counts are the numbers of old and of new events in this mismatch's series.
    fn finding(&self, old_count: usize, new_count: usize, dt: f64) -> Finding {
        let event = self.event();
        let (subject, verb, object) = match event.kind {
            EventKind::Collect => (&event.b, "collects", &event.a),
            EventKind::Enter => (&event.b, "enters", &event.a),
            EventKind::Exit => (&event.b, "leaves", &event.a),
            EventKind::Begin => (&event.a, "touches", &event.b),
            EventKind::End => (&event.a, "parts from", &event.b),
        };
        let (if_lost, if_gained, if_retimed) = match event.kind {
            EventKind::Collect => (Rank::LostPickup, Rank::NewPickup, Rank::SensorTime),
            EventKind::Enter | EventKind::Exit => (Rank::SensorMeeting, Rank::SensorMeeting, Rank::SensorTime),
            EventKind::Begin | EventKind::End => (Rank::Meeting, Rank::Meeting, Rank::ContactTime),
        };
        let is_parting = matches!(event.kind, EventKind::Exit | EventKind::End);
        let time = short(event.time);
        let does = format!("{subject} {verb} {object}");
        let no_longer = format!("{subject} no longer {verb} {object}");
        let recount = format!("{does} {} instead of {}", times(new_count), times(old_count));
        let mut size = 0.0;
        let (rank, statement) = match self {
            Self::Lost(_) if new_count == 0 && is_parting => (if_lost, format!("{no_longer}; it did at {time} s")),
            Self::Lost(_) if new_count == 0 => {
                return Finding::new(if_lost, lost_meeting(event, no_longer).naming([subject, object]));
            }
            Self::Gained(_) if old_count == 0 => (if_gained, format!("{subject} now {verb} {object}, at {time} s")),
            Self::Lost(_) => (Rank::MeetingCount, format!("{recount}; no longer at {time} s")),
            Self::Gained(_) => (Rank::MeetingCount, format!("{recount}; now also at {time} s")),
            Self::Retimed { old, new } => {
                let steps = (new.time - old.time).abs() / dt;
                // The size is coarse, so that rounding errors do not decide the order of events that moved alike.
                size = (SIZE_UNITS_PER_STEP * steps).round();
                let (old, new) = contrast(&[old.time], &[new.time]);
                let rank = if steps >= MIN_NOTABLE_SHIFT { if_retimed } else { Rank::SlightTime };
                (rank, format!("{does} at {new} s instead of {old} s"))
            }
            Self::Altered { change, .. } => {
                let (old, new) = change.contrast();
                (Rank::EventDetail, format!("{does} at {time} s with the {} {new} instead of {old}", detail(change)))
            }
            Self::Rounded(_) => return Finding::of_rounding(event.step, event.time),
        };
        Finding { rank, size, remark: Remark::new(event.step, statement).naming([subject, object]) }
    }

    fn describe(&self) -> String {
        let how = match self {
            Self::Lost(_) => "is gone".to_owned(),
            Self::Gained(_) => "is new".to_owned(),
            Self::Rounded(_) => "is rounded otherwise".to_owned(),
            Self::Retimed { old, new } => {
                let (old, new) = contrast(&[old.time], &[new.time]);
                format!("has time {old} → {new}")
            }
            Self::Altered { change, .. } => {
                let (old, new) = change.contrast();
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
