//! Following the pairs that do not push each other through a substep: sensors, and solids of which neither is dynamic.

use glam::{DQuat, DVec3};

use super::log::{Log, Touch};
use super::mover::Mover;
use super::stage::Stage;
use crate::error::Result;
use crate::geometry::{Separation, Shape, turn_between};
use crate::query::vertex_test::{Probe, Target, VertexTest};
use crate::scene::{Detection, Motion};
use crate::state::Party;

/// No pair is measured more often than this in a substep, apart from finding the moment of a change.
const MAX_MEASURES: f64 = 2048.0;
const MAX_VERTEX_TESTS: f64 = 64.0;
const HALVINGS: usize = 32;

/// The motion of every body through one substep.
pub struct Sweep<'a> {
    pub stage: &'a Stage,
    pub present: &'a [bool],
    /// The movers at its start and its end.
    pub movers: [&'a [Mover]; 2],
    pub times: [f64; 2],
}

/// A pair has met, or has parted.
pub struct Change {
    pub meets: bool,
    pub touch: Touch,
}

/// Every point of an object's outline moves at `velocity`, give or take `stray`.
#[derive(Clone, Copy, Default)]
struct Drift {
    velocity: DVec3,
    stray: f64,
}

impl Sweep<'_> {
    /// In order of time. Pairs at rest are left alone, unless `everything` is asked for.
    pub fn changes(&self, log: &Log, vertex_test: &mut VertexTest, everything: bool) -> Result<Vec<Change>> {
        let (mut flips, mut sampled) = (Vec::new(), Vec::new());
        for parties in self.candidates(log, everything) {
            match self.vertex_sensor(parties) {
                Some((sensor, level)) => sampled.push((parties, sensor, level)),
                None => {
                    let own = self.flips(parties, log.is_open(parties));
                    flips.extend(own.into_iter().map(|(time, meets)| (parties, time, meets)));
                }
            }
        }
        flips.extend(self.flips_by_vertex_test(&sampled, log, vertex_test)?);
        flips.sort_by(|first, second| first.1.total_cmp(&second.1));
        Ok(flips.into_iter().map(|(parties, time, meets)| Change { meets, touch: self.touch(parties, time) }).collect())
    }

    /// When each pair meets or parts, given its sensor's side and level. All of them go to the device together.
    fn flips_by_vertex_test(
        &self,
        pairs: &[([Party; 2], usize, u32)],
        log: &Log,
        vertex_test: &mut VertexTest,
    ) -> Result<Vec<([Party; 2], f64, bool)>> {
        let (mut tested, mut probes) = (Vec::new(), Vec::new());
        for &(parties, sensor, level) in pairs {
            let moments = self.moments_to_test(parties);
            let overlapping = moments.iter().filter(|(_, overlaps)| *overlaps);
            probes.extend(overlapping.map(|&(time, _)| self.probe(parties, sensor, level, time)));
            tested.push((parties, moments));
        }
        let (mut verdicts, mut flips) =
            (vertex_test.run(&self.stage.scene, &self.stage.scene.objects, &probes)?.into_iter(), Vec::new());
        for (parties, moments) in tested {
            let mut is_open = log.is_open(parties);
            for (time, overlaps) in moments {
                let hits = overlaps && verdicts.next() == Some(true);
                flips.extend((std::mem::replace(&mut is_open, hits) != hits).then_some((parties, time, hits)));
            }
        }
        Ok(flips)
    }

    pub fn touch(&self, parties: [Party; 2], time: f64) -> Touch {
        Touch::measure(self.stage, parties, self.movers_at(parties, time).each_ref(), time)
    }

    fn candidates(&self, log: &Log, everything: bool) -> Vec<[Party; 2]> {
        let (stage, duration) = (self.stage, self.times[1] - self.times[0]);
        let bounds = |object: usize| {
            let (drift, pose) = (self.drift(Party::Object(object)), stage.pose_of(object, self.movers[0]));
            let bounds = stage.scene.objects[object].shape.bounds(pose).swept(drift.velocity * duration);
            self.present[object].then(|| bounds.grown(drift.stray * duration + stage.gauges[object].release()))
        };
        let moves = |object: usize| self.movers.iter().any(|movers| movers[stage.scene.objects[object].body].is_moving);
        let mut pairs = stage.neighbours(bounds, |object| everything || moves(object));
        if everything {
            pairs.extend(log.open_pairs());
            pairs.sort_unstable();
            pairs.dedup();
        }
        pairs.retain(|&parties| {
            let is_there = |party: Party| party.object().is_none_or(|object| self.present[object]);
            (stage.has_sensor(parties) || !stage.has_dynamic(parties)) && parties.into_iter().all(is_there)
        });
        pairs
    }

    /// The moments at which a pair meets or parts. It advances by steps in which that cannot happen, and where
    /// those grow tiny, by steps in which neither can pass through the other.
    fn flips(&self, parties: [Party; 2], mut is_open: bool) -> Vec<(f64, bool)> {
        let ([start, end], gauge, drift) = (self.times, self.stage.gauge(parties), self.relative_drift(parties));
        let speed = drift.velocity.length() + drift.stray;
        // A dynamic body trembles a little at rest, which must not take it in and out.
        let parting = if self.stage.has_dynamic(parties) { gauge.skin() } else { 2.0 * gauge.touch() };
        let limit = |is_open: bool| if is_open { parting } else { gauge.touch() };
        let is_convex = |party: Party| {
            party
                .object()
                .is_some_and(|object| !matches!(self.stage.shapes[object], Shape::Mesh(_) | Shape::Tube { .. }))
        };
        let (mut flips, mut before, mut time) = (Vec::new(), start, start);
        loop {
            let found = self.measure(parties, time, parting + speed * (end - time));
            if found.is_some_and(|found| found.distance <= limit(is_open)) != is_open {
                flips.push((self.moment_of_change(parties, [before, time], is_open, limit(is_open)), !is_open));
                is_open = !is_open;
            }
            let Some(Separation { distance, normal, .. }) = found else { return flips };
            let mut stride = (if is_open { 0.25 } else { 0.05 }) * gauge.thickness / speed;
            let mut rate = speed;
            if !is_open && parties.into_iter().all(is_convex) {
                (rate, stride) = (drift.velocity.dot(normal).max(0.0) + drift.stray, stride.min((end - start) / 64.0));
            }
            if time >= end || (distance - limit(is_open)).abs() >= rate * (end - time) {
                return flips;
            }
            let safe = if is_open { parting - distance } else { distance } / rate;
            before = time;
            time = (time + safe.max(stride).max((end - start) / MAX_MEASURES)).max(time.next_up()).min(end);
        }
    }

    fn moment_of_change(
        &self,
        parties: [Party; 2],
        [mut before, mut after]: [f64; 2],
        was_open: bool,
        limit: f64,
    ) -> f64 {
        for _ in 0..HALVINGS {
            if before >= after {
                break;
            }
            let middle = before.midpoint(after);
            match self.measure(parties, middle, limit).is_some() == was_open {
                true => before = middle,
                false => after = middle,
            }
        }
        after
    }

    fn measure(&self, parties: [Party; 2], time: f64, within: f64) -> Option<Separation> {
        self.stage.measure(parties, self.movers_at(parties, time).each_ref(), within)
    }

    /// The side that detects by the vertex test, and its level. Walls have no inside to test.
    fn vertex_sensor(&self, parties: [Party; 2]) -> Option<(usize, u32)> {
        (0..2).filter(|_| parties[1] != Party::Domain).find_map(|side| {
            match self.stage.scene.objects[parties[side].object()?].detection {
                Detection::Vertices(level) => Some((side, level)),
                Detection::Exact => None,
            }
        })
    }

    /// Moments in order of time, with whether the true shapes overlap then. Only then can the vertex test hit.
    fn moments_to_test(&self, parties: [Party; 2]) -> Vec<(f64, bool)> {
        let (drift, end) = (self.relative_drift(parties), self.times[1]);
        let tests_per_second = (drift.velocity.length() + drift.stray) / (0.125 * self.stage.gauge(parties).thickness);
        let mut moments = Vec::new();
        let flips = self.flips(parties, false);
        for overlap in flips.chunks(2) {
            let (from, to) = (overlap[0].0, overlap.get(1).map_or(end, |flip| flip.0));
            let count = (tests_per_second * (to - from)).ceil().clamp(overlap.len() as f64, MAX_VERTEX_TESTS) as usize;
            moments.extend((1..count).map(|index| (from + (to - from) * index as f64 / count as f64, true)));
            moments.push((to, overlap.len() == 1));
        }
        moments.extend(flips.is_empty().then_some((end, false)));
        moments
    }

    fn probe(&self, parties: [Party; 2], sensor: usize, level: u32, time: f64) -> Probe {
        let movers = self.movers_at(parties, time);
        let placed =
            |side: usize| parties[side].object().map(|object| (object, self.stage.pose_on(object, &movers[side])));
        let sensor_place = placed(sensor).expect("a sensor is an object");
        let ((visitor, visitor_pose), target) = match placed(1 - sensor) {
            Some(visitor) => (visitor, Target::Object(sensor_place.0, sensor_place.1)),
            None => (sensor_place, Target::Terrain),
        };
        Probe { visitor, visitor_pose, target, level }
    }

    fn movers_at(&self, parties: [Party; 2], time: f64) -> [Mover; 2] {
        let [start, end] = self.times;
        parties.map(|party| {
            let index = self.stage.mover_of(party);
            let ([from, to], share) = (self.movers.map(|movers| &movers[index]), (time - start) / (end - start));
            let mut mover = to.clone();
            match self.stage.body(index).map(|body| &body.motion) {
                Some(Motion::Path(path)) => mover.follow(path, time, self.stage.pace.instant.copysign(0.5 - share)),
                Some(Motion::Dynamic { .. }) if time < end => {
                    mover.center = from.center + share * (to.center - from.center);
                    mover.rotation = DQuat::from_scaled_axis(share * self.turn(index)) * from.rotation;
                    (mover.velocity, mover.spin) =
                        (from.velocity.lerp(to.velocity, share), from.spin.lerp(to.spin, share));
                }
                _ => {}
            }
            mover
        })
    }

    /// A dynamic body's turn in the substep, which its two rotations cannot tell if it is large.
    fn turn(&self, mover: usize) -> DVec3 {
        let [from, to] = self.movers.map(|movers| &movers[mover]);
        let by_spin = from.spin * (self.times[1] - self.times[0]);
        if by_spin.length() > 2.0 { by_spin } else { turn_between(from.rotation, to.rotation) }
    }

    /// Of the first party against the second.
    fn relative_drift(&self, parties: [Party; 2]) -> Drift {
        let [first, second] = parties.map(|party| self.drift(party));
        Drift { velocity: first.velocity - second.velocity, stray: first.stray + second.stray }
    }

    fn drift(&self, party: Party) -> Drift {
        let Some(index) = party.object() else { return Drift::default() };
        let (object, duration) = (&self.stage.scene.objects[index], self.times[1] - self.times[0]);
        let ([from, to], body) =
            (self.movers.map(|movers| &movers[object.body]), &self.stage.scene.bodies[object.body]);
        let velocity = (to.center - from.center) / duration;
        let arm = object.local.position.distance(body.center) + self.stage.turning_radius(index);
        let stray = match &body.motion {
            Motion::Fixed => 0.0,
            Motion::Dynamic { .. } => arm * self.turn(object.body).length() / duration,
            Motion::Path(path) if path.is_straight() => arm * path.top_spin_at(self.times[0].midpoint(self.times[1])),
            Motion::Path(_) => body.top_speed + velocity.length(),
        };
        Drift { velocity, stray }
    }
}
