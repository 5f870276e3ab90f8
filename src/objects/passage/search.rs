//! Which of the pairs that do not push each other could meet or part in a step, and when they do.

use std::collections::BTreeMap;

use super::interval::Interval;
use crate::error::Result;
use crate::geometry::Bounds;
use crate::objects::bodies::Bodies;
use crate::objects::leg::Leg;
use crate::objects::log::{ContactChange, Log, Touch, sorted};
use crate::objects::paths::Paths;
use crate::objects::rigid::RigidState;
use crate::objects::world::World;
use crate::query::vertex_test::VertexTest;
use crate::scene::Detection;
use crate::state::{BodyId, ObjectId, Party};

/// A time within an interval, and whether the true shapes overlap then.
type Moment<'a> = (Interval<'a>, f64, bool);

/// The motion of every body through one step that has been taken.
pub struct Passages<'a> {
    pub world: &'a World,
    pub present: &'a [bool],
    pub bodies: &'a Bodies,
    pub paths: &'a Paths,
    /// The substeps of each dynamic body that was awake, if the scene has sensors.
    pub legs: &'a BTreeMap<BodyId, Vec<Leg>>,
    pub start: f64,
    pub end: f64,
}

impl<'a> Passages<'a> {
    /// The meetings and partings of the step, in order of time. A pair at rest is left alone, unless one of the two is
    /// among the `arrived` objects.
    pub fn changes(&self, arrived: &[ObjectId], log: &Log, vertex_test: &mut VertexTest) -> Result<Vec<ContactChange>> {
        let mut changes = Vec::new();
        let mut probes = Vec::new();
        // The vertex test's questions go to the device together, and their moments wait here for the answers.
        let mut sampled: Vec<([Party; 2], Vec<Moment>)> = Vec::new();
        for parties in self.candidates(arrived, log) {
            if let Some((sensor, level)) = self.vertex_sensor(parties) {
                let mut moments = Vec::new();
                for interval in self.intervals(parties) {
                    for (time, overlaps) in interval.moments_to_test() {
                        if overlaps {
                            probes.push(interval.probe(sensor, level, time));
                        }
                        moments.push((interval, time, overlaps));
                    }
                }
                sampled.push((parties, moments));
                continue;
            }
            let mut is_open = log.is_open(parties);
            for interval in self.intervals(parties) {
                for (time, meets) in interval.flips(is_open) {
                    changes.push(ContactChange { meets, touch: interval.touch(time) });
                    is_open = meets;
                }
            }
        }
        let mut verdicts = vertex_test.run(&self.world.scene, &self.world.scene.objects, &probes)?.into_iter();
        for (parties, moments) in sampled {
            let mut is_open = log.is_open(parties);
            for (interval, time, overlaps) in moments {
                let meets = overlaps && verdicts.next() == Some(true);
                if std::mem::replace(&mut is_open, meets) != meets {
                    changes.push(ContactChange { meets, touch: interval.touch(time) });
                }
            }
        }
        changes.sort_by(|first, second| first.touch.time.total_cmp(&second.touch.time));
        Ok(changes)
    }

    /// How two things lie to each other at a moment of the step.
    pub fn touch(&self, parties: [Party; 2], time: f64) -> Touch {
        let interval = self.intervals(parties).find(|interval| time <= interval.end);
        interval.expect("the moment is within the step").touch(time)
    }

    /// The pairs that could meet or part in the step, sorted.
    fn candidates(&self, arrived: &[ObjectId], log: &Log) -> Vec<[Party; 2]> {
        let world = self.world;
        let swept = |object: ObjectId, legs: &[Leg]| Leg::bounds_of_all(legs, world, object);
        // These are the objects that have moved or have just appeared, each with a box around its way.
        let mut askers: Vec<(ObjectId, Bounds)> = Vec::new();
        for (&body, legs) in self.legs {
            askers.extend(world.traits[body].objects.iter().map(|&object| (object, swept(object, legs))));
        }
        let awake = world.tree_of(askers.iter().copied());
        askers.extend(self.paths.moving.iter().map(|travel| (travel.object, travel.bounds)));
        for &object in arrived {
            let leg = self.leg_of(Party::Object(object), self.start, self.end);
            askers.push((object, swept(object, &[leg])));
        }

        let mut pairs: Vec<[Party; 2]> = if arrived.is_empty() { Vec::new() } else { log.open_pairs().collect() };
        for (object, bounds) in askers {
            let own = Party::Object(object);
            let crowd = world.crowd_of(object);
            let mut add = |other: Party| {
                if !world.pushes([own, other]) {
                    pairs.push(sorted([own, other]));
                }
            };
            let is_fixed = world.scene.is_fixed(&world.scene.objects[object]);
            for unwrapped in [Some(&self.paths.tree), (!is_fixed).then_some(&world.fixed)].into_iter().flatten() {
                match world.dynamic_body_of(own) {
                    Some(_) => unwrapped.for_images_near(bounds, |other, _| add(Party::Object(other))),
                    None => unwrapped.overlapping(bounds, crowd).map(Party::Object).for_each(&mut add),
                }
            }
            if !is_fixed {
                world.scenery_near(bounds).for_each(&mut add);
            }
            world.for_images(bounds, awake.bounds(), |_, bounds| {
                awake.overlapping(bounds, crowd).map(Party::Object).for_each(&mut add)
            });
            self.bodies.sleepers.near(world, object, bounds).into_iter().map(Party::Object).for_each(&mut add);
        }
        pairs.sort_unstable();
        pairs.dedup();
        let is_there = |party: Party| party.object().is_none_or(|object| self.present[object]);
        pairs.retain(|&parties| !world.pushes(parties) && parties.into_iter().all(is_there) && world.can_meet(parties));
        pairs
    }

    /// The step, cut wherever the motion of one of two things changes.
    fn intervals(&self, parties: [Party; 2]) -> impl Iterator<Item = Interval<'a>> {
        let mut time = self.start;
        std::iter::from_fn(move || {
            let start = time;
            if start >= self.end {
                return None;
            }
            time = parties.into_iter().map(|party| self.end_of_leg(party, start)).fold(self.end, f64::min);
            let legs = parties.map(|party| self.leg_of(party, start, time));
            Some(Interval { world: self.world, parties, legs, start, end: time })
        })
    }

    fn end_of_leg(&self, party: Party, time: f64) -> f64 {
        match self.world.body_of(party).and_then(|body| self.world.path_of(body)) {
            Some(path) => path.end_of_leg(time, self.end, self.world.instant),
            None => self.leg_of(party, time, self.end).end,
        }
    }

    /// The leg that a thing is on just after `start`. One along a path is made to end at `end`.
    fn leg_of(&self, party: Party, start: f64, end: f64) -> Leg {
        let Some(body) = self.world.body_of(party) else { return Leg::still(RigidState::default(), start, end) };
        match (self.world.path_of(body), self.legs.get(&body)) {
            (Some(path), _) => Leg::of_path(self.world, path, start, end),
            (None, Some(legs)) => legs[legs.partition_point(|leg| leg.end <= start)],
            (None, None) => Leg::still(self.bodies.rigid(self.world, body, start, 0.0), start, end),
        }
    }

    /// The side that detects by the vertex test, and its level. Walls have no inside to test.
    fn vertex_sensor(&self, parties: [Party; 2]) -> Option<(usize, u32)> {
        if parties[1] == Party::Domain {
            return None;
        }
        (0..2).find_map(|side| match self.world.scene.objects[parties[side].object()?].detection {
            Detection::Vertices(level) => Some((side, level)),
            Detection::Exact => None,
        })
    }
}
