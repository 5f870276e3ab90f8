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

use super::data::{Island, Member};
use super::effort::Treatment;
use super::flights::Flights;
use super::length::Cuts;
use super::threads::both;
use crate::objects::contact::PairKey;
use crate::objects::leg::Leg;
use crate::objects::profile::{StepPart, Stopwatch};
use crate::objects::rigid::RigidState;
use crate::state::BodyId;

/// Beyond these, in m and in m/s or rad/s, the numbers mean nothing.
const MAX_DISTANCE: f64 = 1e12;
const MAX_SPEED: f64 = 1e8;
/// How often contacts are found anew for blows that follow each other at one moment.
const MAX_STRIKE_ROUNDS: usize = 8;

impl Island<'_> {
    /// Takes the step. `links` holds the pairs of members whose ways may cross. It ends early if a member blows up.
    pub fn advance(&mut self, links: Vec<PairKey>) {
        self.stopwatch = Stopwatch::new(self.setting.is_profiled);
        if self.blown_up().is_some() {
            return;
        }
        let has_new_neighbours = self.members.iter().any(|member| member.state.has_new_neighbours);
        if has_new_neighbours {
            self.refresh_contacts()
        } else {
            self.add_contacts(links)
        }
        // A step of no length only finds the contacts that a run starts with.
        if self.setting.start == self.setting.end {
            return;
        }
        if has_new_neighbours {
            self.note_arrivals();
            self.members.iter_mut().for_each(|member| member.state.has_new_neighbours = false);
        }
        self.ground_what_particles_press();
        self.start_joints();
        let mut cuts = Cuts::new(self);
        while self.time < self.setting.end {
            self.substep(&mut cuts);
            if self.blown_up().is_some() {
                return;
            }
        }
        self.wrap();
        self.watch_for_rest();
        self.stopwatch.lap(StepPart::Islands);
    }

    /// A member that particles push while it lies against something is not expected to fly. Their force alone would
    /// fling a light one far through its support, and the rows would be linear about a way that it never goes.
    fn ground_what_particles_press(&mut self) {
        let is_pushed = |member: &&mut Member| member.unhindered_push.is_some();
        for manifold in &self.manifolds {
            for slot in manifold.slots {
                if let Some(member) = self.members.get_mut(slot).filter(is_pushed) {
                    member.state.is_airborne &= manifold.distance > manifold.law.slop;
                }
            }
        }
    }

    fn substep(&mut self, cuts: &mut Cuts) {
        // What is striking right now rebounds first, so that its contacts are found for the way that it then goes.
        for _ in 0..self.spare_cuts().min(MAX_STRIKE_ROUNDS) {
            if !self.strike_now() {
                break;
            }
            self.refresh_contacts();
        }
        let before: Vec<RigidState> = self.members.iter().map(|member| member.state.rigid).collect();

        let start = self.time;
        let mut longest = self.substep_for_joints();
        let (duration, treatment) = loop {
            match self.try_first_half(cuts, longest) {
                (duration, Some(treatment)) => break (duration, treatment),
                (duration, None) => longest = 0.5 * duration,
            }
        };
        self.stopwatch.lap(StepPart::Contacts);
        if self.blown_up().is_some() {
            return;
        }
        self.refresh_contacts();
        self.note_arrivals();
        self.finish_substep(duration, treatment, true);
        self.note_partings();
        self.steer_over_rough_ground(duration);
        self.stopwatch.lap(StepPart::Overlaps);

        if self.world.keeps_legs {
            for (member, from) in self.members.iter_mut().zip(before) {
                member.legs.push(Leg { start, end: self.time, from, to: member.state.rigid });
            }
        }
    }

    /// Takes the blows of a substep, and moves everything to its end. Returns its duration, and how it was solved. If
    /// it was too long for the joints, it has no treatment and has changed nothing.
    fn try_first_half(&mut self, cuts: &mut Cuts, longest: f64) -> (f64, Option<Treatment>) {
        // The substep ends at the next impact if it can. Otherwise impacts are taken within it, in order of time.
        let regular = self.regular_substep(longest);
        let mut flights = Flights::new(self, regular.end);
        let mut blows = self.coming_blows(&flights);
        if let Some(end) = cuts.earlier_end(self, &blows, regular.end) {
            flights = Flights::new(self, end.time);
            blows = if end.is_before_blows { Vec::new() } else { self.coming_blows(&flights) };
        }
        let may_fail = self.may_halve(flights.duration.min(longest));
        let before_blows =
            (may_fail && !blows.is_empty()).then(|| (self.manifolds.clone(), self.joints.clone(), self.changes.len()));
        self.take_blows(&mut flights, blows);
        self.stopwatch.lap(StepPart::Impacts);

        let treatment = self.treatment_until(flights.end, regular.weight_of(flights.duration));
        if self.kick_and_drift(&flights, treatment, may_fail) {
            return (flights.duration, Some(treatment));
        }
        if let Some((manifolds, joints, changes)) = before_blows {
            (self.manifolds, self.joints) = (manifolds, joints);
            self.changes.truncate(changes);
        }
        (flights.duration.min(longest), None)
    }

    /// Holds the joints and the closed contacts, and undoes overlaps. One changes only speeds and the other only places,
    /// so neither waits for the other. Motors and springs take part if it `is_driven`.
    pub(super) fn finish_substep(&mut self, duration: f64, treatment: Treatment, is_driven: bool) {
        if self.joints.is_empty() && self.manifolds.iter().all(|manifold| manifold.points.is_empty()) {
            return;
        }
        // At a key, what counts is how a body on a path has got there.
        self.follow_paths(-self.world.instant);
        self.stopwatch.lap(StepPart::Contacts);
        let ((held, holding), (moves, parting)) = both(
            self.manifolds.len(),
            || self.stopwatch.time(StepPart::Contacts, || self.solve_closed_contacts(duration, treatment, is_driven)),
            || self.stopwatch.time(StepPart::Overlaps, || self.moves_out_of_overlaps(duration)),
        );
        self.stopwatch.take_over([holding, parting]);
        self.take_hold(&held, duration, treatment);
        self.follow_paths(self.world.instant);
        self.stopwatch.lap(StepPart::Contacts);
        self.move_apart(&moves);
        self.mend_joints();
    }

    /// The first body whose place or speed is out of all bounds.
    pub fn blown_up(&self) -> Option<BodyId> {
        let is_sane = |rigid: &RigidState| {
            let is_below = |vector: glam::DVec3, limit: f64| vector.length_squared() < limit * limit;
            is_below(rigid.center, MAX_DISTANCE)
                && is_below(rigid.velocity, MAX_SPEED)
                && is_below(rigid.spin, MAX_SPEED)
                && rigid.rotation.is_finite()
        };
        self.members.iter().find(|member| !is_sane(&member.state.rigid)).map(|member| member.body)
    }

    /// Brings the members whose centres have left by a periodic side back in by the opposite one.
    pub(super) fn wrap(&mut self) {
        let Some(periods) = &self.world.periods else { return };
        let images: Vec<_> =
            self.members.iter().map(|member| periods.image_inside(member.state.rigid.center)).collect();
        for (member, &image) in self.members.iter_mut().zip(&images) {
            member.state.rigid.center += periods.shift(image);
            member.state.stillness.center += periods.shift(image);
        }
        for joined in &mut self.joints {
            let [of_b, of_a] = joined.slots.map(|slot| images.get(slot).copied().unwrap_or_default());
            joined.run.image += of_b - of_a;
        }
        for manifold in &mut self.manifolds {
            for side in 0..2 {
                if let Some(&image) = images.get(manifold.slots[side]).filter(|&&image| image != glam::IVec3::ZERO) {
                    manifold.wrap(side, image, periods.shift(image));
                }
            }
        }
    }
}
