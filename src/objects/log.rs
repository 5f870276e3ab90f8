//! Which pairs touch, and the events that say so.

use std::collections::{BTreeMap, BTreeSet};

use glam::DVec3;
use serde::{Deserialize, Serialize};

use super::rigid::RigidState;
use super::world::World;
use crate::scene::Role;
use crate::state::{Event, EventKind, ObjectId, Party};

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

/// A pair has met, or has parted.
#[derive(Debug, Clone, Copy)]
pub struct ContactChange {
    pub meets: bool,
    pub touch: Touch,
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Log {
    /// The pairs that touch, each with its parties sorted.
    open: BTreeSet<[Party; 2]>,
    /// The events of the step in progress, with its number still to be filled in.
    #[serde(skip)]
    events: Vec<Event>,
}

impl Touch {
    /// The touch at the nearest points of two things, of which the first is an object.
    pub fn measure(world: &World, parties: [Party; 2], states: &[RigidState; 2], time: f64) -> Self {
        let found = [world.scale(parties).release(), f64::INFINITY]
            .into_iter()
            .find_map(|within| world.measure(parties, states, within));
        let (point, normal, depth) = found.map_or((states[0].center, DVec3::ZERO, 0.0), |found| {
            (found.point_a.midpoint(found.point_b), found.normal, (-found.distance).max(0.0))
        });
        let speed = (states[0].velocity_at(point) - states[1].velocity_at(point)).dot(normal);
        Self { parties, time, point, normal, depth, speed }
    }
}

impl Log {
    /// The log as these events have left it.
    pub fn after(world: &World, events: &[Event]) -> Self {
        let objects = ObjectId::all(world.scene.objects.len()).map(Party::Object);
        let parties: BTreeMap<&str, Party> =
            objects.chain([Party::Terrain, Party::Domain]).map(|party| (world.name(party), party)).collect();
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

    pub fn open(&mut self, world: &World, touch: Touch) {
        if self.open.insert(sorted(touch.parties)) {
            self.report(world, touch, [EventKind::Begin, EventKind::Enter]);
        }
    }

    pub fn close(&mut self, world: &World, touch: Touch) {
        if self.open.remove(&sorted(touch.parties)) {
            self.report(world, touch, [EventKind::End, EventKind::Exit]);
        }
    }

    /// No filter hides this event, as it changes the scene.
    pub fn collect(&mut self, world: &World, touch: Touch, collectable: ObjectId) {
        self.push(world, touch, EventKind::Collect, touch.parties[0] != Party::Object(collectable));
    }

    /// The step's events, in order.
    pub fn take(&mut self, step: u64) -> Vec<Event> {
        let mut events = std::mem::take(&mut self.events);
        events.iter_mut().for_each(|event| event.step = step);
        events.sort_by(|first, second| (&first.a, &first.b).cmp(&(&second.a, &second.b)));
        events
    }

    fn report(&mut self, world: &World, touch: Touch, [of_solids, of_sensors]: [EventKind; 2]) {
        // An event names sensors first, then solids, then the scenery. Two of a kind go by their names.
        let rank = |party: Party| match party.object().map(|object| world.scene.objects[object].role) {
            Some(Role::Solid) => (1, world.name(party)),
            Some(_) => (0, world.name(party)),
            None => (2, ""),
        };
        let [first, second] = touch.parties;
        if world.filters(first).reports(world.filters(second)) {
            let kind = if world.has_sensor(touch.parties) { of_sensors } else { of_solids };
            self.push(world, touch, kind, rank(first) > rank(second));
        }
    }

    fn push(&mut self, world: &World, touch: Touch, kind: EventKind, is_swapped: bool) {
        let Touch { parties: [first, second], time, point, normal, depth, speed } = touch;
        let (a, b, normal) = if is_swapped { (second, first, DVec3::ZERO - normal) } else { (first, second, normal) };
        let objects = a.object().zip(b.object()).map(Into::into);
        let [a, b] = [a, b].map(|party| world.name(party).to_owned());
        self.events.push(Event { step: 0, time, kind, a, b, point, normal, depth, speed, objects, rock: None });
    }
}

/// A pair in the one order by which it is looked up.
pub fn sorted([a, b]: [Party; 2]) -> [Party; 2] {
    [a.min(b), a.max(b)]
}
