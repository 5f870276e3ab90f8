//! When the impacts of a substep happen, and taking them in that order.

use super::adjacency::Adjacency;
use super::data::Island;
use super::flights::{Flights, Waypoint};
use super::impact::Cluster;
use super::threads::find_all;
use crate::geometry::Queue;
use crate::objects::contact::{Geometry, Manifold};
use crate::objects::profile::StepPart;

/// A body takes up to this many impacts in a substep, and more in a small island. The contact solver absorbs the rest.
const BASE_IMPACTS: usize = 3;
/// The search for the time of impact aims at this share of the gap at which things touch.
const AIM_SHARE: f64 = 0.02;
/// It ends once it is within this share of that aim.
const AIM_TOLERANCE: f64 = 0.9;
const MAX_SEARCH_STEPS: usize = 24;

/// An impact that is due between the two solids of a manifold.
#[derive(Debug, Clone, Copy)]
pub struct Impact {
    pub manifold: usize,
    /// From the start of the substep.
    pub delay: f64,
    /// The closing speed then.
    pub speed: f64,
}

impl Island<'_> {
    /// Takes the impacts between things that touch already. Returns whether they have sent anything on a new way.
    pub(super) fn take_impacts_now(&mut self) -> bool {
        let gravity = self.world.scene.gravity;
        let is_struck = |manifold: &Manifold| {
            let mut unloaded = manifold.points.iter().filter(|point| !point.is_loaded());
            unloaded.any(|point| manifold.is_impact(&point.geometry, self.states_of(manifold), gravity))
        };
        if !self.manifolds.iter().any(is_struck) {
            return false;
        }
        let mut flights = Flights::new(self, self.time);
        let impacts = self.coming_impacts(&flights);
        self.take_impacts(&mut flights, impacts);
        for (member, end) in self.members.iter_mut().zip(&flights.ends) {
            member.state.rigid = end.state;
        }
        self.stopwatch.lap(StepPart::Impacts);
        !flights.has_given_up()
    }

    /// The first impact in each manifold, if nothing else happened.
    pub(super) fn coming_impacts(&self, flights: &Flights) -> Vec<Impact> {
        find_all(self.manifolds.len(), |index| self.next_impact(flights, index, 0.0))
    }

    /// Takes the impacts, and those that follow from them. Each changes the flights of the bodies that it strikes.
    pub(super) fn take_impacts(&mut self, flights: &mut Flights, impacts: Vec<Impact>) {
        if impacts.is_empty() {
            return;
        }
        let adjacency = Adjacency::new(self);
        // An impact in the queue counts only while its manifold is still due at that moment.
        let mut due: Vec<Option<f64>> = vec![None; self.manifolds.len()];
        let mut queue = Queue::with_capacity(impacts.len());
        for impact in impacts {
            due[impact.manifold] = Some(impact.delay);
            queue.push(impact.delay, impact.manifold);
        }
        let mut cluster = Cluster::default();
        while let Some((moment, index)) = queue.pop() {
            if due[index] != Some(moment) {
                continue;
            }
            self.resolve_impact(&mut cluster, flights, &adjacency, index, moment);
            for &index in &cluster.neighbours {
                due[index] = self.next_impact(flights, index, moment).map(|impact| impact.delay);
                if let Some(moment) = due[index] {
                    queue.push(moment, index);
                }
            }
        }
    }

    /// The first impact in a manifold from the moment `now` on. A point that bears a load gives none: what presses on
    /// something goes with it, as a crate does with a lift that starts.
    fn next_impact(&self, flights: &Flights, index: usize, now: f64) -> Option<Impact> {
        let manifold = &self.manifolds[index];
        let has_had_enough = |&slot: &usize| flights.impacts_on(slot) >= BASE_IMPACTS + self.spare_work().pow(2);
        if manifold.points.is_empty() || manifold.slots.iter().any(has_had_enough) {
            return None;
        }
        let touch = manifold.law.scale.touch();
        let gravity = self.world.scene.gravity;
        let aim = AIM_SHARE * touch;
        let at =
            |moment: f64| [flights.at(self, manifold.slots[0], moment), flights.at(self, manifold.slots[1], moment)];
        let follow =
            |geometry: &Geometry, at: &[Waypoint; 2]| manifold.follow(geometry, [&at[0].moved, &at[1].moved]).geometry;

        // A point that strikes now ends the search. Otherwise those are gathered that will arrive before the end.
        let to_ends = [&flights.ends[manifold.slots[0]].moved, &flights.ends[manifold.slots[1]].moved];
        let mut at_now = None;
        let mut arriving = Vec::new();
        let (mut gap_now, mut gap_at_end) = (f64::INFINITY, f64::INFINITY);
        for point in manifold.points.iter().filter(|point| !point.is_loaded()) {
            let last = manifold.follow(&point.geometry, to_ends).geometry;
            if last.gap > touch {
                continue;
            }
            let at_now = at_now.get_or_insert_with(|| at(now));
            let states = [&at_now[0].state, &at_now[1].state];
            let first = follow(&point.geometry, at_now);
            if manifold.is_impact(&first, states, gravity) {
                return Some(Impact { manifold: index, delay: now, speed: manifold.closing_speed(&first, states) });
            }
            // Under a steady acceleration, the speed of arrival is at most twice the mean speed.
            let is_fast = 2.0 * (first.gap - last.gap)
                > manifold.min_impact_speed(first.normal, gravity) * (flights.duration - now);
            if first.gap > touch && last.gap < aim && is_fast {
                arriving.push(&point.geometry);
                gap_now = gap_now.min(first.gap);
                gap_at_end = gap_at_end.min(last.gap);
            }
        }
        if arriving.is_empty() {
            return None;
        }
        // The impact is when the nearest of those points is at the gap that is aimed at.
        let mut nearest = None;
        let excess_gap_at = |moment: f64| {
            let at = at(moment);
            let all = arriving.iter().map(|geometry| follow(geometry, &at));
            let geometry = all.min_by(|a, b| a.gap.total_cmp(&b.gap)).expect("some point is arriving");
            nearest = Some((geometry, at));
            geometry.gap - aim
        };
        let ends = [Sample { at: now, value: gap_now - aim }, Sample { at: flights.duration, value: gap_at_end - aim }];
        let delay = first_root(ends, AIM_TOLERANCE * aim, excess_gap_at);
        let (geometry, at) = nearest?;
        let states = [&at[0].state, &at[1].state];
        let speed = manifold.closing_speed(&geometry, states);
        manifold.is_impact(&geometry, states, gravity).then_some(Impact { manifold: index, delay, speed })
    }
}

/// A function's value at one argument.
struct Sample {
    at: f64,
    value: f64,
}

/// Where a function that is positive at the first end of an interval and negative at the second is within `tolerance`
/// of 0, by the Illinois form of regula falsi. The last call of the function is at the result.
fn first_root([mut low, mut high]: [Sample; 2], tolerance: f64, mut function: impl FnMut(f64) -> f64) -> f64 {
    let mut root = high.at;
    let mut was_positive = None;
    for _ in 0..MAX_SEARCH_STEPS {
        root = low.at + (high.at - low.at) * low.value / (low.value - high.value);
        let value = function(root);
        if value.abs() <= tolerance {
            break;
        }
        let is_positive = value > 0.0;
        let (moved, kept) = if is_positive { (&mut low, &mut high) } else { (&mut high, &mut low) };
        *moved = Sample { at: root, value };
        // An end that stays twice running would slow the search, so its value is halved.
        if was_positive == Some(is_positive) {
            kept.value *= 0.5;
        }
        was_positive = Some(is_positive);
    }
    root
}
