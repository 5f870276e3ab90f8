//! The velocity at which a point ends a substep just touching, and has not slipped.
//!
//! A trial is a guess at how a body gets through the substep. Two trials leave a point with some gap and some slip,
//! which are known exactly, even on curved surfaces. A change in the row's velocity changes those by the duration times
//! that change. So the target is the trials' own velocity at the row, less the gap and the slip over the duration. An
//! overlap may stay as deep as it is.

use glam::DVec3;

use super::data::Island;
use super::flights::Waypoint;
use crate::objects::contact::{Manifold, Point};
use crate::objects::rigid::Displacement;
use crate::objects::solver::Row;

/// A guess at how a body gets through the substep. The rows are linearised about it.
#[derive(Clone, Copy)]
pub struct Trial {
    /// The mean over the substep.
    pub velocity: DVec3,
    /// At the start of the substep.
    pub spin: DVec3,
    /// A member that has an impact within the substep sets off from elsewhere, so that its new velocity takes it
    /// through the place of that impact. This is the move from its true place to there.
    pub jump: Option<Displacement>,
    pub end: Waypoint,
}

/// What the targets of one manifold's points share.
pub struct Aim<'a> {
    manifold: &'a Manifold,
    trials: [&'a Trial; 2],
    is_member: [bool; 2],
    /// 1 over the substep's duration.
    rate: f64,
    is_settling: bool,
    belt: Option<DVec3>,
}

impl<'a> Aim<'a> {
    /// There is a trial for each slot.
    pub fn new(island: &Island, manifold: &'a Manifold, trials: &'a [Trial], duration: f64, is_settling: bool) -> Self {
        let [host, visitor] = manifold.slots;
        let is_member = [island.is_member(host), island.is_member(visitor)];
        let belt = manifold.belt(island.world, island.states_of(manifold));
        Self {
            belt,
            manifold,
            trials: [&trials[host], &trials[visitor]],
            is_member,
            rate: duration.recip(),
            is_settling,
        }
    }

    pub fn target(&self, point: &Point, row: &Row) -> DVec3 {
        let Self { manifold, trials, rate, is_settling, .. } = *self;
        let geometry = &point.geometry;
        let last = manifold.follow(geometry, [&trials[0].end.moved, &trials[1].end.moved]);
        let first_velocity = |side: usize| trials[side].velocity + trials[side].spin.cross(row.levers[side]);
        let first_velocities = [first_velocity(0), first_velocity(1)];
        let mean_velocity = |side: usize| {
            let end = &trials[side].end;
            let Some(round) = last.round_side else { return rate * end.moved.of_lever(row.levers[side]) };
            // The point of contact passes over a round surface, so the slip is the mean of those at the two ends.
            let lever = row.levers[side] + (last.geometry.points[round] - geometry.points[round]) - end.moved.shift;
            0.5 * (first_velocities[side] + trials[side].velocity + end.state.spin.cross(lever))
        };
        // A member's jump is no real motion, so it counts neither as slip nor as an overlap.
        let jump_of =
            |side: usize| trials[side].jump.as_ref().map_or(DVec3::ZERO, |jump| jump.of_point(geometry.points[side]));
        let jump = jump_of(1) - jump_of(0);
        let false_slip = if last.round_side.is_none() { rate * jump } else { DVec3::ZERO };
        let passing = mean_velocity(1) - mean_velocity(0) - false_slip;
        let slip = self.belt.map_or(passing, |belt| passing - belt).reject_from_normalized(row.normal);
        // Closing a gap through a solve that is cut short would feed its error back, and set tall heaps swaying.
        let slop = manifold.law.slop;
        let keeps_gap =
            if point.is_loaded() { is_settling || !manifold.is_exact } else { is_settling && geometry.gap <= slop };
        let least_gap = geometry.gap.min(geometry.gap + jump.dot(row.normal)).min(if keeps_gap { slop } else { 0.0 });
        let room = last.geometry.gap - least_gap;
        // To the solver, a body that is no member stands still.
        let in_row = |side: usize| if self.is_member[side] { first_velocities[side] } else { DVec3::ZERO };
        in_row(1) - in_row(0) - slip - rate * room * row.normal
    }
}
