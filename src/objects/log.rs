//! Which pairs touch, and the events that say so.

use std::collections::{BTreeMap, BTreeSet};

use glam::DVec3;
use serde::{Deserialize, Serialize};

use super::mover::Mover;
use super::sorted;
use super::stage::Stage;
use crate::scene::Role;
use crate::state::{Event, EventKind, Party};

/// The moment at which two things meet or part.
#[derive(Debug, Clone, Copy)]
pub struct Touch {
    /// The normal points from the first to the second.
    pub parties: [Party; 2],
    pub time: f64,
    pub point: DVec3,
    pub normal: DVec3,
    pub depth: f64,
    pub speed: f64,
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Log {
    /// Each in the order of its parties.
    open: BTreeSet<[Party; 2]>,
    /// Those of the step in progress, with its number still to be filled in.
    #[serde(skip)]
    events: Vec<Event>,
}

impl Touch {
    /// [`Self::measure`] with the two picked out of all movers.
    pub fn among(stage: &Stage, parties: [Party; 2], movers: &[Mover], time: f64) -> Self {
        Self::measure(stage, parties, parties.map(|party| &movers[stage.mover_of(party)]), time)
    }

    /// From the nearest points of two things, of which the first is an object.
    pub fn measure(stage: &Stage, parties: [Party; 2], movers: [&Mover; 2], time: f64) -> Self {
        let found = [stage.gauge(parties).release(), f64::INFINITY]
            .into_iter()
            .find_map(|within| stage.measure(parties, movers, within));
        let (point, normal, depth) = found.map_or((movers[0].center, DVec3::ZERO, 0.0), |found| {
            (found.point_a.midpoint(found.point_b), found.normal, (-found.distance).max(0.0))
        });
        let speed = (movers[0].velocity_at(point) - movers[1].velocity_at(point)).dot(normal);
        Self { parties, time, point, normal, depth, speed }
    }
}

impl Log {
    /// With the pairs open that these events have left so.
    pub fn after(stage: &Stage, events: &[Event]) -> Self {
        let objects = (0..stage.scene.objects.len()).map(Party::Object);
        let parties: BTreeMap<&str, Party> =
            objects.chain([Party::Terrain, Party::Domain]).map(|party| (stage.name(party), party)).collect();
        let mut log = Self::default();
        for event in events {
            let Some((&a, &b)) = parties.get(event.a.as_str()).zip(parties.get(event.b.as_str())) else { continue };
            match event.kind {
                EventKind::Begin | EventKind::Enter => log.open.insert(sorted([a, b])),
                EventKind::End | EventKind::Exit | EventKind::Collect => log.open.remove(&sorted([a, b])),
            };
        }
        log
    }

    pub fn is_open(&self, parties: [Party; 2]) -> bool {
        self.open.contains(&sorted(parties))
    }

    pub fn open_pairs(&self) -> impl Iterator<Item = [Party; 2]> {
        self.open.iter().copied()
    }

    /// The open pairs that hold an object which is not `present`.
    pub fn open_with_absent(&self, present: &[bool]) -> Vec<[Party; 2]> {
        let is_absent = |party: &Party| party.object().is_some_and(|object| !present[object]);
        self.open_pairs().filter(|parties| parties.iter().any(is_absent)).collect()
    }

    pub fn open(&mut self, stage: &Stage, touch: Touch) {
        if self.open.insert(sorted(touch.parties)) {
            self.report(stage, touch, [EventKind::Begin, EventKind::Enter]);
        }
    }

    pub fn close(&mut self, stage: &Stage, touch: Touch) {
        if self.open.remove(&sorted(touch.parties)) {
            self.report(stage, touch, [EventKind::End, EventKind::Exit]);
        }
    }

    /// No filter hides this event, as it changes the scene.
    pub fn collect(&mut self, stage: &Stage, touch: Touch, collectable: usize) {
        self.push(stage, touch, EventKind::Collect, touch.parties[0] != Party::Object(collectable));
    }

    /// The step's events, in order.
    pub fn take(&mut self, step: u64) -> Vec<Event> {
        let mut events = std::mem::take(&mut self.events);
        events.iter_mut().for_each(|event| event.step = step);
        events.sort_by(|first, second| (&first.a, &first.b).cmp(&(&second.a, &second.b)));
        events
    }

    fn report(&mut self, stage: &Stage, touch: Touch, [of_solids, of_sensors]: [EventKind; 2]) {
        let rank = |party: Party| match party.object().map(|object| stage.scene.objects[object].role) {
            Some(Role::Solid) => (1, stage.name(party)),
            Some(_) => (0, stage.name(party)),
            None => (2, ""),
        };
        let [first, second] = touch.parties;
        if stage.filters(first).reports(stage.filters(second)) {
            let kind = if stage.has_sensor(touch.parties) { of_sensors } else { of_solids };
            self.push(stage, touch, kind, rank(first) > rank(second));
        }
    }

    fn push(&mut self, stage: &Stage, touch: Touch, kind: EventKind, is_swapped: bool) {
        let Touch { parties: [first, second], time, point, normal, depth, speed } = touch;
        let (a, b, normal) = if is_swapped { (second, first, DVec3::ZERO - normal) } else { (first, second, normal) };
        let [a, b] = [a, b].map(|party| stage.name(party).to_owned());
        self.events.push(Event { step: 0, time, kind, a, b, point, normal, depth, speed });
    }
}
