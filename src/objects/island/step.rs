//! The rigid-body step.
//!
//! It is RATTLE (Andersen, 1983) with one-sided, frictional contacts: velocity Verlet, in which each half kick is
//! joined by the impulse that holds the contacts.
//!
//! 1. Half a kick, and the impulse that leaves no gap negative at the *end* of the substep.
//! 2. A drift, in which each body keeps its momentum and its angular momentum.
//! 3. Half a kick, and the impulse that leaves no closed contact closing.
//!
//! That is symmetric in time and of second order, so what rolls, spins or rides on a turntable neither gains energy
//! nor creeps. The first impulse would also stop a falling body short of the ground, without a bounce. So impacts are
//! taken out beforehand, each at its own moment. Overlaps are undone by moving bodies, never by giving them speed.
//!
//! Joints are rows of the same solves. A substep that turns out too long for them is taken again at half its length.

use super::data::Island;
use super::effort::Treatment;
use super::flights::Flights;
use super::length::Cuts;
use super::threads::both;
use crate::objects::contact::PairKey;
use crate::objects::profile::{StepPart, Stopwatch};
use crate::objects::rigid::RigidState;

/// How often contacts are found anew for impacts that follow each other at one moment.
const MAX_STRIKE_ROUNDS: usize = 8;

/// What has come of an attempt at the first half of a substep.
enum Attempt {
    Taken {
        duration: f64,
        treatment: Treatment,
    },
    /// A substep of this duration is too long for the joints. Nothing has changed.
    TooLong {
        duration: f64,
    },
}

impl Island<'_> {
    /// Takes the step, and ends it early if a member blows up. `new_pairs` holds the pairs of members that may meet in
    /// it, and that may have no manifold yet.
    pub fn advance(&mut self, new_pairs: Vec<PairKey>) {
        self.stopwatch = Stopwatch::new(self.context.is_profiled);
        if self.blown_up().is_some() {
            return;
        }
        let has_new_neighbours = self.members.iter().any(|member| member.state.has_new_neighbours);
        if has_new_neighbours {
            self.refresh_contacts()
        } else {
            self.add_contacts(new_pairs)
        }
        // A step of no length only finds the contacts that a run starts with.
        if self.context.start == self.context.end {
            return;
        }
        if has_new_neighbours {
            self.note_arrivals();
            self.members.iter_mut().for_each(|member| member.state.has_new_neighbours = false);
        }
        self.mark_pressed_members_supported();
        self.start_joints();
        let mut cuts = Cuts::new(self);
        while self.time < self.context.end {
            self.substep(&mut cuts);
            if self.blown_up().is_some() {
                return;
            }
        }
        self.wrap();
        self.update_stillness();
        self.stopwatch.lap(StepPart::Islands);
    }

    /// A member that particles push while it lies against something is not expected to fly. Their force alone would
    /// fling a light one far through its support, and the rows would be linearised about a way that it never goes.
    fn mark_pressed_members_supported(&mut self) {
        for manifold in &self.manifolds {
            for slot in manifold.slots {
                if let Some(member) = self.members.get_mut(slot)
                    && member.unhindered_push.is_some()
                {
                    member.state.is_airborne &= manifold.distance > manifold.law.slop;
                }
            }
        }
    }

    fn substep(&mut self, cuts: &mut Cuts) {
        // What is striking right now rebounds first, so that its contacts are found for the way that it then goes.
        for _ in 0..self.spare_cuts().min(MAX_STRIKE_ROUNDS) {
            if !self.take_impacts_now() {
                break;
            }
            self.refresh_contacts();
        }
        let before: Vec<RigidState> = self.members.iter().map(|member| member.state.rigid).collect();
        let start = self.time;

        // The impacts, half a kick, the first solve and the drift.
        let mut longest = self.substep_for_joints();
        let (duration, treatment) = loop {
            match self.try_first_half(cuts, longest) {
                Attempt::Taken { duration, treatment } => break (duration, treatment),
                Attempt::TooLong { duration } => longest = 0.5 * duration,
            }
        };
        self.stopwatch.lap(StepPart::Contacts);
        if self.blown_up().is_some() {
            return;
        }

        // The second solve is over the contacts at the bodies' new places.
        self.refresh_contacts();
        self.note_arrivals();
        self.finish_substep(duration, treatment, true);
        self.note_partings();
        self.steer_over_rough_ground(duration);
        self.stopwatch.lap(StepPart::Overlaps);
        self.record_legs(start, &before);
    }

    /// Takes the impacts of a substep that lasts no longer than `longest`, and moves everything to its end.
    fn try_first_half(&mut self, cuts: &mut Cuts, longest: f64) -> Attempt {
        // The substep ends at the next impact if it can. Otherwise impacts are taken within it, in order of time.
        let regular = self.regular_substep(longest);
        let mut flights = Flights::new(self, regular.end);
        let mut impacts = self.coming_impacts(&flights);
        if let Some(end) = cuts.earlier_end(self, &impacts, regular.end) {
            flights = Flights::new(self, end.time);
            impacts = if end.is_before_impacts { Vec::new() } else { self.coming_impacts(&flights) };
        }
        // Impacts change the manifolds, the joints and the events, all of which a failed attempt has to put back.
        let may_fail = self.may_halve(flights.duration.min(longest));
        let before_impacts = (may_fail && !impacts.is_empty())
            .then(|| (self.manifolds.clone(), self.joints.clone(), self.changes.len()));
        self.take_impacts(&mut flights, impacts);
        self.stopwatch.lap(StepPart::Impacts);

        let treatment = self.treatment_until(flights.end, regular.weight_of(flights.duration));
        if self.kick_and_drift(&flights, treatment, may_fail) {
            return Attempt::Taken { duration: flights.duration, treatment };
        }
        if let Some((manifolds, joints, changes)) = before_impacts {
            self.manifolds = manifolds;
            self.joints = joints;
            self.changes.truncate(changes);
        }
        Attempt::TooLong { duration: flights.duration.min(longest) }
    }

    /// Holds the joints and the closed contacts, and undoes overlaps. The first job changes only velocities and the
    /// second only places, so they run side by side. Motors and springs take part if `is_driven` is set.
    pub(super) fn finish_substep(&mut self, duration: f64, treatment: Treatment, is_driven: bool) {
        if !self.has_constraints() {
            return;
        }
        // If the substep ends at a key, this solve needs the velocity with which a body on a path arrives there.
        self.follow_paths(-self.world.instant);
        self.stopwatch.lap(StepPart::Contacts);
        let ((contacts, hold_watch), (moves, overlap_watch)) = both(
            self.manifolds.len(),
            || self.stopwatch.time(StepPart::Contacts, || self.solve_closed_contacts(duration, treatment, is_driven)),
            || self.stopwatch.time(StepPart::Overlaps, || self.moves_out_of_overlaps(duration)),
        );
        self.stopwatch.take_over([hold_watch, overlap_watch]);
        self.apply_closed_contacts(&contacts, duration, treatment);
        self.follow_paths(self.world.instant);
        self.stopwatch.lap(StepPart::Contacts);
        self.move_apart(&moves);
        self.mend_joints();
    }
}
