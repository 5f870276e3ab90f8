//! Judging a scene's expectations by its report.

use std::collections::{BTreeMap, BTreeSet};

use super::figures::StateFigures;
use super::file::{EventRecord, Report, Stopped};
use super::remark::{Miss, Remark};
use super::values::object_in;
use super::words::{MAX_LISTED, contrast, count, short, some_of};
use crate::placement::PlacedScene;
use crate::scene::{Expectation, Meeting, Quantity, Role, Window};
use crate::state::EventKind;

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Verdict {
    /// One for each expectation that failed.
    pub failures: Vec<Remark>,
    pub met: u64,
    /// How many expectations a run shorter than the scene's own could not settle.
    pub undecided: u64,
}

enum Judgement {
    Met,
    Undecided,
    Failed(Remark),
}

struct Judge<'a> {
    scene: &'a PlacedScene,
    report: &'a Report,
}

/// The time for which two things touch.
struct ContactSpan<'a> {
    begin: &'a EventRecord,
    end_time: f64,
}

impl ContactSpan<'_> {
    fn overlaps(&self, window: Window) -> bool {
        window.overlaps(self.begin.time, self.end_time)
    }
}

impl Verdict {
    pub fn of(scene: &PlacedScene, report: &Report) -> Self {
        let judge = Judge { scene, report };
        let mut verdict = Self::default();
        for expectation in &scene.expect.list {
            let judgement = match expectation {
                Expectation::Touches(meeting) => judge.touches(meeting),
                Expectation::NeverTouches(meeting) => judge.never_touches(meeting),
                Expectation::Collects(meeting) => judge.collects(meeting),
                Expectation::AllCollected => judge.all_collected(),
                Expectation::NothingBelowGround => judge.nothing_below_ground(),
                Expectation::Value { quantity, min, max, window } => judge.value(quantity, *min, *max, *window),
            };
            match judgement {
                Judgement::Met => verdict.met += 1,
                Judgement::Undecided => verdict.undecided += 1,
                Judgement::Failed(remark) => verdict.failures.push(remark),
            }
        }
        verdict
    }

    /// A sentence for each expectation that failed.
    pub fn sentences(&self) -> Vec<String> {
        self.failures.iter().map(Remark::to_string).collect()
    }
}

impl Judge<'_> {
    fn touches(&self, meeting: &Meeting) -> Judgement {
        let Meeting { a, b, window } = meeting;
        let spans = self.spans(meeting);
        if spans.iter().any(|span| span.overlaps(*window)) {
            return Judgement::Met;
        }
        let should = format!("{} should touch {}{}", a.word, b.word, during(*window));
        let remark = match spans.first() {
            Some(ContactSpan { begin, .. }) => {
                let statement = format!("{should}, but does {}", at(begin.time));
                self.at_end_of(*window, statement).naming([&begin.a, &begin.b])
            }
            None => {
                let [seekers, goals] = [a, b].map(|side| side.names.iter().cloned().collect());
                let miss = Miss { seekers, goals, window: *window, is_pickup: false, is_goal_the_subject: false };
                let remark = self.at_end_of(*window, format!("{should}, but never does")).naming([&a.word, &b.word]);
                Remark { misses: vec![miss], ..remark }
            }
        };
        self.missing(*window, remark)
    }

    fn never_touches(&self, meeting: &Meeting) -> Judgement {
        let Meeting { a, b, window } = meeting;
        let spans = self.spans(meeting);
        let Some(ContactSpan { begin, .. }) = spans.iter().find(|span| span.overlaps(*window)) else {
            return self.unbroken(*window);
        };
        let (one, other) = if a.names.contains(&begin.a) { (&begin.a, &begin.b) } else { (&begin.b, &begin.a) };
        let who = if (one, other) == (&a.word, &b.word) { "does".to_owned() } else { format!("{one} touches {other}") };
        let when = at(begin.time.max(window.from));
        let sentence = format!("{} should never touch {}{}, but {who} {when}", a.word, b.word, during(*window));
        Judgement::Failed(Remark::new(begin.step, sentence).naming([one, other]))
    }

    fn collects(&self, Meeting { a, b, window }: &Meeting) -> Judgement {
        let pickups = self.pickups();
        let should = |item: &str| format!("{} should collect {item}{}", a.word, during(*window));
        let wrong = |event: &&&EventRecord| !(a.names.contains(&event.b) && window.holds(event.time));
        if let Some(event) = b.names.iter().filter_map(|item| pickups.get(item.as_str())).find(wrong) {
            let who = if event.b == a.word { String::new() } else { format!("{} ", event.b) };
            let sentence = format!("{}, but {who}does {}", should(&event.a), at(event.time));
            return Judgement::Failed(Remark::new(event.step, sentence).naming([&event.a, &event.b]));
        }
        let left: Vec<&str> = b.names.iter().map(String::as_str).filter(|item| !pickups.contains_key(item)).collect();
        if left.is_empty() {
            return Judgement::Met;
        }
        let statement = format!("{}, but never does", should(&some_of(&left)));
        self.uncollected(&left, a.names.iter().cloned().collect(), *window, statement)
    }

    fn all_collected(&self) -> Judgement {
        let pickups = self.pickups();
        let end = &self.report.end;
        let items = self.scene.objects.iter().filter(|object| object.role == Role::Collectable);
        // One that is gone in its own lifetime was collected, even if a filter hides the event.
        let left = items.filter(|item| {
            let gone = item.lifetime.covers(end.step) && !end.objects.contains_key(&item.name);
            !gone && !pickups.contains_key(item.name.as_str())
        });
        match left.map(|item| item.name.as_str()).collect::<Vec<_>>().as_slice() {
            [] => Judgement::Met,
            left => {
                let statement = format!("everything should be collected, but nothing collects {}", some_of(left));
                self.uncollected(left, Vec::new(), Window::WHOLE_RUN, statement)
            }
        }
    }

    /// The judgement when these items are still there. Each that the statement lists is a miss of its own.
    fn uncollected(&self, items: &[&str], seekers: Vec<String>, window: Window, statement: String) -> Judgement {
        let listed = &items[..items.len().min(MAX_LISTED)];
        let miss = |item: &&str| Miss {
            seekers: seekers.clone(),
            goals: vec![item.to_string()],
            window,
            is_pickup: true,
            is_goal_the_subject: items.len() == 1,
        };
        let remark = self.at_end_of(window, statement).naming(listed);
        self.missing(window, Remark { misses: listed.iter().map(miss).collect(), ..remark })
    }

    fn nothing_below_ground(&self) -> Judgement {
        for sample in self.states() {
            let objects = sample.objects.iter().filter(|(_, object)| object.below_ground).map(|(name, _)| name.clone());
            let particles = sample.particles.iter().filter_map(|(name, group)| {
                group
                    .below_ground
                    .filter(|&below| below > 0)
                    .map(|below| format!("{} of {name}", count(below, "particle")))
            });
            let buried: Vec<String> = objects.chain(particles).collect();
            if !buried.is_empty() {
                let listed = some_of(&buried.iter().map(String::as_str).collect::<Vec<_>>());
                let sentence =
                    format!("nothing should be below ground, but {} the terrain covers {listed}", at(sample.time));
                return Judgement::Failed(Remark::new(sample.step, sentence).naming(buried.iter().take(MAX_LISTED)));
            }
        }
        self.unbroken(Window::WHOLE_RUN)
    }

    fn value(&self, quantity: &Quantity, min: f64, max: f64, window: Option<Window>) -> Judgement {
        let samples: &mut dyn Iterator<Item = StateFigures> = match window {
            Some(window) => &mut self.states().filter(move |sample| window.holds(sample.time)),
            None if self.has_seen(Window::WHOLE_RUN) => &mut std::iter::once(self.report.end.clone()),
            None => return Judgement::Undecided,
        };
        let range = match (min.is_finite(), max.is_finite()) {
            _ if min == max => min.to_string(),
            (true, true) => format!("from {min} to {max}"),
            (true, false) => format!("at least {min}"),
            (false, _) => format!("at most {max}"),
        };
        let index = quantity.component.map(|index| format!(".{index}")).unwrap_or_default();
        let should = format!("{}{index} should be {range}", quantity.path);
        let mut has_a_sample = false;
        for sample in samples {
            has_a_sample = true;
            let value = sample.values().get(&quantity.path).map(|numbers| quantity.among(numbers));
            let instead = match value {
                Some(value) if (min..=max).contains(&value) => continue,
                Some(value) => contrast(&[value.clamp(min, max)], &[value]).1,
                None => "not in the report".to_owned(),
            };
            let remark = Remark::new(sample.step, format!("{should}, but is {instead} {}", at(sample.time)));
            return Judgement::Failed(remark.naming(object_in(&quantity.path)));
        }
        let window = window.unwrap_or(Window::WHOLE_RUN);
        if !has_a_sample {
            let statement = format!("{should}{}, but no sample falls in that time", during(window));
            return self.missing(window, self.at_end_of(window, statement));
        }
        self.unbroken(window)
    }

    /// Each contact between the two sides of a meeting.
    fn spans(&self, Meeting { a, b, .. }: &Meeting) -> Vec<ContactSpan<'_>> {
        let between = |a: &BTreeSet<String>, b: &BTreeSet<String>, event: &EventRecord| {
            a.contains(&event.a) && b.contains(&event.b)
        };
        // A contact that is open when the run comes to rest stays so.
        let last = if self.came_to_rest() { f64::INFINITY } else { self.report.end.time };
        let mut spans = Vec::new();
        // For each pair that is in contact, the index of its span.
        let mut open = BTreeMap::new();
        for event in &self.report.events {
            if !between(&a.names, &b.names, event) && !between(&b.names, &a.names, event) {
                continue;
            }
            match event.kind {
                EventKind::Collect => spans.push(ContactSpan { begin: event, end_time: event.time }),
                EventKind::Begin | EventKind::Enter => {
                    open.insert((&event.a, &event.b), spans.len());
                    spans.push(ContactSpan { begin: event, end_time: last });
                }
                EventKind::End | EventKind::Exit => {
                    if let Some(index) = open.remove(&(&event.a, &event.b)) {
                        spans[index].end_time = event.time;
                    }
                }
            }
        }
        spans
    }

    /// The `collect` events, by the name of what was collected.
    fn pickups(&self) -> BTreeMap<&str, &EventRecord> {
        let pickups = self.report.events.iter().filter(|event| event.kind == EventKind::Collect);
        pickups.map(|event| (event.a.as_str(), event)).collect()
    }

    /// The samples, and then the final state.
    fn states(&self) -> impl Iterator<Item = StateFigures> {
        self.report.samples.iter().chain([self.report.end.clone()])
    }

    fn came_to_rest(&self) -> bool {
        self.report.heading.stopped == Some(Stopped::AtRest)
    }

    /// Whether the run has covered as much of the window as the scene's own run would.
    fn has_seen(&self, window: Window) -> bool {
        self.came_to_rest() || self.report.end.step >= self.scene.expect.steps || self.report.end.time >= window.until
    }

    /// The judgement when something that should happen in the window has not happened so far.
    fn missing(&self, window: Window, remark: Remark) -> Judgement {
        if self.has_seen(window) { Judgement::Failed(remark) } else { Judgement::Undecided }
    }

    fn at_end_of(&self, window: Window, statement: String) -> Remark {
        Remark::new(((window.until / self.scene.dt) as u64).min(self.report.end.step), statement)
    }

    /// The judgement when something that should hold throughout the window has held so far.
    fn unbroken(&self, window: Window) -> Judgement {
        if self.has_seen(window) { Judgement::Met } else { Judgement::Undecided }
    }
}

fn at(time: f64) -> String {
    format!("at {} s", short(time))
}

/// A window in words, with a leading space. It is empty for the whole run.
fn during(window: Window) -> String {
    match (window.from > 0.0, window.until.is_finite()) {
        (true, true) => format!(" between {} s and {} s", window.from, window.until),
        (true, false) => format!(" after {} s", window.from),
        (false, true) => format!(" by {} s", window.until),
        (false, false) => String::new(),
    }
}
