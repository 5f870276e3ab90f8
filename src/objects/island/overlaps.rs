//! Moving bodies out of each other, without giving them any speed.
//!
//! Overlaps come from where a scene puts things, and from solves in large islands that are cut short. The solver finds
//! the least move that undoes them: to it, a displacement is as good as a velocity.

use glam::DVec3;

use super::data::{Island, Member};
use super::rows::row_between;
use crate::objects::contact::{Manifold, Point};
use crate::objects::inertia::turned;
use crate::objects::rigid::Displacement;
use crate::objects::solver::{Effort, Row, SolverBody, solve};

/// A small island leaves an overlap of up to this share of the slop alone, and a large one all of the slop. A deeper
/// overlap is brought back to half of what is allowed.
const ALLOWED_SHARE: f64 = 0.2;
/// Bodies come apart at no more than this many times the island's natural speed.
const PARTING_SPEED: f64 = 2.0;
/// No body goes further than this many times what any one overlap asks for.
const MAX_LEVERAGE: f64 = 8.0;

impl Island<'_> {
    /// A shift and a turn for each member, or nothing if no overlap is too deep.
    pub(super) fn moves_out_of_overlaps(&self, duration: f64) -> Vec<[DVec3; 2]> {
        let share = if self.spare_work() > 0 { ALLOWED_SHARE } else { 1.0 };
        let allowed = |manifold: &Manifold| share * manifold.law.slop;
        let is_too_deep =
            |manifold: &&Manifold| manifold.points.iter().any(|point| point.geometry.gap < -allowed(manifold));
        let sizes = self.manifolds.iter().filter(is_too_deep).map(|manifold| manifold.law.scale.size);
        let Some(size) = sizes.reduce(f64::min) else { return Vec::new() };
        let longest_move = PARTING_SPEED * self.natural_speed * duration;
        let mut problem = self.empty_problem(self.bodies_at_rest());
        self.add_joint_rows_for_moves(&mut problem, false);
        // In a large island, only the bodies that overlap and their neighbours move.
        let mut takes_part = vec![self.spare_work() > 0; self.slot_count()];
        let too_deep = self.manifolds.iter().filter(is_too_deep).flat_map(|manifold| manifold.slots);
        too_deep.for_each(|slot| takes_part[slot] = self.is_member(slot));
        for manifold in self.manifolds.iter().filter(|manifold| manifold.slots.iter().any(|&slot| takes_part[slot])) {
            let row = |point: &Point| {
                let gap = point.geometry.gap;
                let opening = if gap < -allowed(manifold) {
                    (-gap - 0.5 * allowed(manifold)).min(longest_move)
                } else {
                    -gap.max(0.0)
                };
                let row = row_between(self, manifold, &point.geometry, self.states_of(manifold));
                Row::new(row.levers, row.normal, opening * row.normal)
            };
            let mut near =
                manifold.points.iter().filter(|point| point.geometry.gap <= manifold.law.scale.release()).peekable();
            if near.peek().is_some() {
                problem.add_patch(manifold.slots, 0.0, None, near.map(row));
            }
        }
        solve(&mut problem, Effort { speed: size, care: self.default_care() });

        let limited = |(member, solved): (&Member, &SolverBody)| {
            // A body that is wedged between nearly parallel walls would have to go far, and the rows hold only nearby.
            let way = solved.velocity.length() + solved.spin.length() * self.body_of(member).reach;
            let share = (MAX_LEVERAGE * longest_move / way).min(1.0);
            [share * solved.velocity, share * solved.spin]
        };
        self.members.iter().zip(&problem.bodies).map(limited).collect()
    }

    /// Gives each member its shift and its turn, and carries the contacts along.
    pub(super) fn move_apart(&mut self, moves: &[[DVec3; 2]]) {
        if moves.is_empty() {
            return;
        }
        let mut displacements = vec![Displacement::NONE; self.slot_count()];
        for (slot, &[shift, turn]) in moves.iter().enumerate().filter(|(_, moved)| **moved != [DVec3::ZERO; 2]) {
            let rigid = &mut self.members[slot].state.rigid;
            let rotation = turned(rigid.rotation, turn);
            displacements[slot] = Displacement::new(rigid, shift, rotation);
            rigid.center += shift;
            rigid.rotation = rotation;
        }
        self.carry_contacts(&displacements);
    }
}
