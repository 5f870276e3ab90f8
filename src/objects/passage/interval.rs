//! The times of impact of one pair, by conservative advancement, while both bodies move steadily.

use crate::geometry::{Separation, Shape};
use crate::objects::leg::{Leg, MotionBound};
use crate::objects::log::Touch;
use crate::objects::rigid::RigidState;
use crate::objects::world::World;
use crate::query::vertex_test::{Probe, Target};
use crate::state::Party;

/// No pair is measured more often than this in an interval, apart from finding the moment of a change.
const MAX_MEASURES: f64 = 2048.0;
/// The steps of the bisection that finds that moment.
const HALVINGS: usize = 32;
/// The shortest strides, as shares of the thinner shape's thickness, while the two are apart and while they overlap.
const APART_STRIDE: f64 = 0.05;
const OVERLAPPING_STRIDE: f64 = 0.25;
/// Convex shapes that are apart take at least this many of their shortest strides in an interval.
const CONVEX_STRIDES: f64 = 64.0;
/// The vertex test runs after each such share of the thickness, and at most so often in one overlap.
const VERTEX_STRIDE: f64 = 0.125;
const MAX_VERTEX_TESTS: f64 = 64.0;

/// A time in which neither of a pair's two bodies changes its motion abruptly.
#[derive(Clone, Copy)]
pub struct Interval<'a> {
    pub world: &'a World,
    /// The first is an object.
    pub parties: [Party; 2],
    /// Each covers the interval.
    pub legs: [Leg; 2],
    pub start: f64,
    pub end: f64,
}

impl Interval<'_> {
    pub fn touch(&self, time: f64) -> Touch {
        Touch::measure(self.world, self.parties, &self.states_at(time), time)
    }

    /// The moments at which the pair meets (true) or parts. It advances by strides in which that cannot happen, and
    /// where those grow tiny, by strides in which neither can pass through the other.
    pub fn flips(&self, mut is_open: bool) -> Vec<(f64, bool)> {
        let Self { world, parties, start, end, .. } = *self;
        let scale = world.scale(parties);
        let bound = self.relative_motion_bound();
        let speed = bound.top_speed();
        // A dynamic body trembles a little at rest, which must not take it in and out.
        let parting = if world.has_dynamic(parties) { scale.slop() } else { 2.0 * scale.touch() };
        let limit = |is_open: bool| if is_open { parting } else { scale.touch() };
        let is_convex = |party: Party| {
            party.object().is_some_and(|object| !matches!(world.shapes[object], Shape::Mesh(_) | Shape::Tube { .. }))
        };
        let are_convex = parties.into_iter().all(is_convex) && !self.wraps();

        let mut flips = Vec::new();
        let mut before = start;
        let mut time = start;
        loop {
            let found = self.measure(time, parting + speed * (end - time));
            if found.is_some_and(|found| found.distance <= limit(is_open)) != is_open {
                flips.push((self.moment_of_change(before, time, is_open, limit(is_open)), !is_open));
                is_open = !is_open;
            }
            let Some(Separation { distance, normal, .. }) = found else { return flips };
            let mut stride = (if is_open { OVERLAPPING_STRIDE } else { APART_STRIDE }) * scale.thickness / speed;
            let mut rate = speed;
            if !is_open && are_convex {
                // Only the motion along the normal can bring convex shapes together.
                rate = bound.velocity.dot(normal).max(0.0) + bound.deviation;
                stride = stride.min((end - start) / CONVEX_STRIDES);
            }
            if time >= end || (distance - limit(is_open)).abs() >= rate * (end - time) {
                return flips;
            }
            let room = if is_open { parting - distance } else { distance };
            let safe = room / rate;
            before = time;
            time = (time + safe.max(stride).max((end - start) / MAX_MEASURES)).max(time.next_up()).min(end);
        }
    }

    fn moment_of_change(&self, mut before: f64, mut after: f64, was_open: bool, limit: f64) -> f64 {
        for _ in 0..HALVINGS {
            if before >= after {
                break;
            }
            let middle = before.midpoint(after);
            if self.measure(middle, limit).is_some() == was_open { before = middle } else { after = middle }
        }
        after
    }

    /// Moments in order of time, with whether the true shapes overlap then. Only then can the vertex test hit.
    pub fn moments_to_test(&self) -> Vec<(f64, bool)> {
        let tests_per_second =
            self.relative_motion_bound().top_speed() / (VERTEX_STRIDE * self.world.scale(self.parties).thickness);
        let flips = self.flips(false);
        if flips.is_empty() {
            return vec![(self.end, false)];
        }
        let mut moments = Vec::new();
        for overlap in flips.chunks(2) {
            let from = overlap[0].0;
            let to = overlap.get(1).map_or(self.end, |flip| flip.0);
            let count = (tests_per_second * (to - from)).ceil().clamp(overlap.len() as f64, MAX_VERTEX_TESTS) as usize;
            moments.extend((1..count).map(|index| (from + (to - from) * index as f64 / count as f64, true)));
            moments.push((to, overlap.len() == 1));
        }
        moments
    }

    /// The vertex test's question at a moment, for the sensor on one side.
    pub fn probe(&self, sensor: usize, level: u32, time: f64) -> Probe {
        let states = self.states_at(time);
        let placed =
            |side: usize| self.parties[side].object().map(|object| (object, self.world.pose_on(object, &states[side])));
        let (sensor_object, sensor_pose) = placed(sensor).expect("a sensor is an object");
        match placed(1 - sensor) {
            Some((visitor, visitor_pose)) => {
                Probe { visitor, visitor_pose, target: Target::Object(sensor_object, sensor_pose), level }
            }
            None => Probe { visitor: sensor_object, visitor_pose: sensor_pose, target: Target::Terrain, level },
        }
    }

    fn measure(&self, time: f64, within: f64) -> Option<Separation> {
        self.world.measure(self.parties, &self.states_at(time), within)
    }

    fn wraps(&self) -> bool {
        self.world.periods.is_some() && self.world.has_dynamic(self.parties)
    }

    /// A dynamic body is at its periodic image that is nearest to the other thing.
    fn states_at(&self, time: f64) -> [RigidState; 2] {
        let world = self.world;
        let mut states = [0, 1].map(|side| match world.body_of(self.parties[side]) {
            Some(body) => self.legs[side].state_at(world, body, time),
            None => RigidState::default(),
        });
        if self.wraps()
            && let Some(periods) = world.periods
        {
            let middle = |side: usize| match self.parties[side].object() {
                Some(object) => world.shapes[object].bounds(world.pose_on(object, &states[side])).center(),
                None => periods.cell.center(),
            };
            let own = if world.dynamic_body_of(self.parties[0]).is_some() { 0 } else { 1 };
            let image = periods.image_nearest(middle(own), middle(1 - own));
            states[own].center += periods.shift(image);
        }
        states
    }

    /// Bounds the motion of the first party against the second.
    fn relative_motion_bound(&self) -> MotionBound {
        let [first, second] = [0, 1].map(|side| {
            self.parties[side]
                .object()
                .map_or(MotionBound::default(), |object| self.legs[side].motion_bound(self.world, object))
        });
        MotionBound { velocity: first.velocity - second.velocity, deviation: first.deviation + second.deviation }
    }
}
