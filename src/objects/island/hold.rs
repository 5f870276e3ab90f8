//! The second half of RATTLE: holding the joints, and the contacts that are closed, at the end of a substep.

use glam::DVec3;

use super::data::{Island, Member};
use super::effort::Treatment;
use super::joints::JointRowSource;
use super::rows::{row_between, warm_rolling};
use crate::objects::contact::Point;
use crate::objects::solver::{Problem, Solved, SolverBody, solve};

/// The closed contacts, solved.
pub struct SolvedContacts {
    problem: Problem,
    /// For each row, its manifold and its point there.
    sources: Vec<(usize, usize)>,
    /// What each of the joints' rows stands for.
    joint_sources: Vec<JointRowSource>,
    outcome: Solved,
}

impl Island<'_> {
    /// Finds what stops the contacts that are closed from closing further, after the second half kick. Motors and
    /// springs take part if `is_driven` is set.
    pub(super) fn solve_closed_contacts(
        &self,
        duration: f64,
        Treatment { effort, is_settling, .. }: Treatment,
        is_driven: bool,
    ) -> SolvedContacts {
        let time = 0.5 * duration;
        let gravity = self.world.scene.gravity;
        let mut problem = self.empty_problem(self.solver_bodies(|slot| self.members[slot].state.rigid));
        let mut sources: Vec<(usize, usize)> = Vec::with_capacity(problem.rows.capacity());
        let fall = gravity.length() * duration * duration;
        for (index, manifold) in self.manifolds.iter().enumerate() {
            let states = self.states_of(manifold);
            // A point that is pressed over a convex surface ends a little off it, by less than gravity's fall.
            let lift = manifold.law.slop + fall;
            let near = if is_settling { manifold.law.slop } else { manifold.law.scale.touch() };
            let is_closed = |point: &Point| {
                let geometry = &point.geometry;
                if point.is_loaded() {
                    return geometry.gap <= lift;
                }
                // A point that is fast enough for an impact is left open, so that the next substep lets it rebound.
                geometry.gap <= near
                    && manifold.closing_speed(geometry, states) <= manifold.min_impact_speed(geometry.normal, gravity)
            };
            let first = sources.len();
            let closed = (0..manifold.points.len()).filter(|&place| is_closed(&manifold.points[place]));
            sources.extend(closed.map(|place| (index, place)));
            if sources.len() > first {
                let points = sources[first..].iter().map(|&(_, place)| &manifold.points[place]);
                let rows = points
                    .map(|point| row_between(self, manifold, &point.geometry, states).warm_started(time * point.force));
                problem.add_patch(manifold.slots, manifold.law.friction, warm_rolling(self, manifold, time), rows);
            }
        }
        let joint_sources = self.add_joint_rows_at_end(&mut problem, is_driven.then_some(time));
        let outcome = solve(&mut problem, effort);
        SolvedContacts { problem, sources, joint_sources, outcome }
    }

    /// Gives the members their velocities, and the points their forces.
    pub(super) fn apply_closed_contacts(&mut self, contacts: &SolvedContacts, duration: f64, treatment: Treatment) {
        let SolvedContacts { problem, sources, joint_sources, outcome } = contacts;
        let time = 0.5 * duration;
        let change = |(member, body): (&Member, &SolverBody)| {
            body.velocity.distance_squared(member.state.rigid.velocity - time * member.state.forcing.acceleration)
        };
        let greatest_change = || self.members.iter().zip(&problem.bodies).map(change).fold(0.0, f64::max).sqrt();
        let weight = treatment.weight_of(*outcome, outcome.is_direct.then(greatest_change));

        let mut solved = sources.iter().zip(&problem.rows).peekable();
        let mut patches = problem.patches.iter();
        for (index, manifold) in self.manifolds.iter_mut().enumerate() {
            let has_rows = solved.peek().is_some_and(|((source, _), _)| *source == index);
            let patch = if has_rows { patches.next() } else { None };
            manifold.is_exact = outcome.is_exact && weight > 0.0;
            let couple = patch.and_then(|patch| patch.rolling).map(|rolling| rolling.couple / time);
            manifold.couple = couple.map_or(DVec3::ZERO, |couple| manifold.couple.lerp(couple, weight));
            for (place, point) in manifold.points.iter_mut().enumerate() {
                match solved.next_if(|(source, _)| **source == (index, place)) {
                    Some((_, row)) => point.keep_force(row.impulse() / time, weight),
                    None => point.force = DVec3::ZERO,
                }
                if point.is_loaded() {
                    for &slot in &manifold.slots {
                        if let Some(member) = self.members.get_mut(slot) {
                            member.state.is_airborne = false;
                        }
                    }
                }
            }
        }
        self.keep_joint_forces(problem, joint_sources, time);
        for (member, body) in self.members.iter_mut().zip(&problem.bodies) {
            member.state.rigid.velocity = body.velocity;
            member.state.rigid.spin = body.spin;
        }
    }
}
