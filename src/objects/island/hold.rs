//! The two halves of RATTLE: holding the contacts over a substep, and at its end.

use glam::DVec3;

use super::data::Island;
use super::effort::Treatment;
use super::flights::{Flights, Waypoint};
use super::rows::{rolling_between, row_between};
use crate::objects::contact::{Manifold, Point};
use crate::objects::rigid::{Displacement, RigidState, inverse_inertia, inverse_mass};
use crate::objects::solver::{Problem, Rolling, Row, SolverBody, solve};

/// Below this turn in a substep, in radians, a body's points move on straight lines for all purposes.
const STRAIGHT_TURN: f64 = 1e-4;
/// Following a curve through θ adds θ²/4 of the kinetic energy, which the second half takes back. This is more than that.
const MAX_ENERGY_SHARE: f64 = 0.05;

/// A guess at how a body gets through the substep. The rows are linear about it.
#[derive(Clone, Copy)]
struct Trial {
    /// The mean over the substep.
    velocity: DVec3,
    /// As it sets off.
    spin: DVec3,
    /// A member that has taken a blow sets off from elsewhere, so as to be in the right place after that blow.
    jump: Displacement,
    end: Waypoint,
}

impl Island<'_> {
    /// Moves everything to the end of the substep, and gives the members both half kicks.
    pub(super) fn kick_and_drift(&mut self, flights: &Flights, treatment: &mut Treatment) {
        let Treatment { effort, is_settling, .. } = *treatment;
        let duration = flights.duration;
        let starts: Vec<Waypoint> = (0..self.members.len()).map(|slot| flights.at(self, slot, 0.0)).collect();
        let mut is_pushed = vec![false; self.members.len()];
        let mut trials = self.expected_trials(flights, &starts);

        if self.manifolds.iter().any(|manifold| !manifold.points.is_empty()) {
            let kicked = self.solver_bodies(|slot| starts[slot].state, 0.5 * duration);
            let mut problem = self.problem_over_substep(kicked.clone(), &trials, duration, is_settling);
            let solved = solve(&mut problem, effort);

            // The curve that a turning body's points follow depends on its spin, which is only now known.
            let turns = |body: &SolverBody| body.spin.length() * duration > STRAIGHT_TURN;
            if solved.is_exact && self.has_few_bodies() && problem.bodies != kicked && problem.bodies.iter().any(turns)
            {
                self.retry(&problem, &starts, duration, &mut trials);
                problem.bodies.copy_from_slice(&kicked);
                self.aim_rows(&mut problem, &trials, duration);
                solve(&mut problem, effort);
            }
            if self.has_added_energy(&problem, &kicked, &starts) {
                problem.bodies.copy_from_slice(&kicked);
                self.straighten_rows(&mut problem);
                solve(&mut problem, effort);
            }
            self.retry(&problem, &starts, duration, &mut trials);
            for patch in problem
                .patches
                .iter()
                .filter(|patch| problem.rows[patch.rows.clone()].iter().any(|row| row.pressure > 0.0))
            {
                patch.bodies.iter().filter(|&&slot| self.is_member(slot)).for_each(|&slot| is_pushed[slot] = true);
            }
            self.keep_forces_over_substep(&problem, 0.5 * duration, treatment.weight_of(solved));
        }

        let mut moves: Vec<Displacement> = trials.iter().map(|trial| trial.end.moved).collect();
        for slot in 0..self.members.len() {
            let end = self.end_of(slot, flights, &starts[slot], is_pushed[slot].then_some(&trials[slot]));
            let member = &mut self.members[slot];
            moves[slot] = end.moved;
            member.state.rigid = end.state;
            member.state.is_airborne = !is_pushed[slot];
            member.unhindered_push = member.unhindered_push.filter(|_| !is_pushed[slot]);
        }
        self.time = flights.end;
        self.follow_paths(self.world.instant);
        self.carry_contacts(&moves);
    }

    /// Where a member ends the substep, with its second half kick. It has a trial if a contact has pushed it.
    fn end_of(&self, slot: usize, flights: &Flights, start: &Waypoint, trial: Option<&Trial>) -> Waypoint {
        let member = &self.members[slot];
        let (body, forcing, duration) = (self.body_of(member), member.state.forcing, flights.duration);
        if let Some(Trial { end, .. }) = trial {
            let mut state = end.state;
            state.velocity += 0.5 * duration * forcing.acceleration;
            if forcing.torque != DVec3::ZERO {
                state.spin += inverse_inertia(body, state.rotation) * (0.5 * duration * forcing.torque);
            }
            return Waypoint { state, ..*end };
        }
        let mut state = match member.state.is_airborne {
            true => flights.ends[slot].state,
            false => start.state.flown(body, forcing, duration),
        };
        // The device has moved it among the particles in far shorter substeps, so it knows better where it has got to.
        if let Some(push) = member.unhindered_push.filter(|_| flights.end == self.setting.end) {
            state.relocate(body, push.center, push.rotation.normalize());
        }
        Waypoint { state, moved: Displacement::between(&member.state.rigid, &state) }
    }

    fn expected_trials(&self, flights: &Flights, starts: &[Waypoint]) -> Vec<Trial> {
        let trial = |(slot, &end): (usize, &Waypoint)| {
            let jump = starts.get(slot).map_or(Displacement::NONE, |start| start.moved);
            let spin = starts.get(slot).map_or(self.state_in(slot).spin, |start| start.state.spin);
            let velocity = match self.members.get(slot) {
                Some(member) => {
                    starts[slot].state.velocity + 0.5 * flights.duration * member.state.expected_forcing().acceleration
                }
                None => end.moved.shift / flights.duration,
            };
            Trial { velocity, spin, jump, end }
        };
        flights.ends.iter().enumerate().map(trial).collect()
    }

    /// Makes the solved velocities the members' trials.
    fn retry(&self, problem: &Problem, starts: &[Waypoint], duration: f64, trials: &mut [Trial]) {
        for (slot, member) in self.members.iter().enumerate() {
            let SolverBody { velocity, spin, .. } = problem.bodies[slot];
            let state = self.world.drifted(member.body, RigidState { velocity, spin, ..starts[slot].state }, duration);
            let moved =
                Displacement::new(&member.state.rigid, starts[slot].moved.shift + duration * velocity, state.rotation);
            trials[slot] = Trial { velocity, spin, jump: starts[slot].moved, end: Waypoint { state, moved } };
        }
    }

    /// One for each slot. The members are in these states, and have then felt their forcing for a time.
    pub(super) fn solver_bodies(&self, state_of: impl Fn(usize) -> RigidState, kick: f64) -> Vec<SolverBody> {
        let mut bodies = vec![SolverBody::IMMOVABLE; self.slot_count()];
        for (slot, member) in self.members.iter().enumerate() {
            let (body, state, forcing) = (self.body_of(member), state_of(slot), member.state.forcing);
            let inverse_inertia = inverse_inertia(body, state.rotation);
            bodies[slot] = SolverBody {
                velocity: state.velocity + kick * forcing.acceleration,
                spin: state.spin + inverse_inertia * (kick * forcing.torque),
                inverse_mass: inverse_mass(body),
                inverse_inertia,
            };
        }
        bodies
    }

    /// A row for every point, however far from touching.
    fn problem_over_substep(
        &self,
        bodies: Vec<SolverBody>,
        trials: &[Trial],
        duration: f64,
        is_settling: bool,
    ) -> Problem {
        let mut problem = Problem::new(bodies);
        problem.rows.reserve(self.manifolds.iter().map(|manifold| manifold.points.len()).sum());
        for manifold in self.manifolds.iter().filter(|manifold| !manifold.points.is_empty()) {
            let states = self.states_of(manifold);
            let row = |point: &Point| {
                let mut row = row_between(self, manifold, &point.geometry, states);
                row.target = self.target_over_substep(manifold, point, &row, trials, duration, is_settling);
                row.warm_started(0.5 * duration * point.force)
            };
            let rolling = self.warm_rolling(manifold, 0.5 * duration);
            problem.add_patch(manifold.slots, manifold.law.friction, rolling, manifold.points.iter().map(row));
        }
        problem
    }

    fn aim_rows(&self, problem: &mut Problem, trials: &[Trial], duration: f64) {
        let points =
            self.manifolds.iter().flat_map(|manifold| manifold.points.iter().map(move |point| (manifold, point)));
        for (row, (manifold, point)) in problem.rows.iter_mut().zip(points) {
            row.target = self.target_over_substep(manifold, point, row, trials, duration, false);
        }
    }

    /// The targets' curves are true only near the trials. Where friction or a wedge jams a body, holding it to them can
    /// take far more work than they are worth.
    fn has_added_energy(&self, problem: &Problem, kicked: &[SolverBody], starts: &[Waypoint]) -> bool {
        let energy_of = |bodies: &[SolverBody]| -> f64 {
            let moving = |slot: usize| RigidState {
                velocity: bodies[slot].velocity,
                spin: bodies[slot].spin,
                ..starts[slot].state
            };
            self.members
                .iter()
                .enumerate()
                .map(|(slot, member)| moving(slot).kinetic_energy(self.body_of(member)))
                .sum()
        };
        let before = energy_of(kicked);
        let mut added = energy_of(&problem.bodies) - before;
        if added > MAX_ENERGY_SHARE * before {
            // What bodies on paths put in is their due.
            added -= problem
                .rows
                .iter()
                .zip(self.straight_targets())
                .map(|(row, target)| row.impulse().dot(target))
                .sum::<f64>();
        }
        added > MAX_ENERGY_SHARE * before
    }

    /// Leaves the targets with nothing that could do work: only the room to close a gap, and the motion of paths.
    fn straighten_rows(&self, problem: &mut Problem) {
        for (row, straight) in problem.rows.iter_mut().zip(self.straight_targets()) {
            row.target = straight + (row.target - straight).dot(row.normal).min(0.0) * row.normal;
        }
    }

    fn straight_targets(&self) -> impl Iterator<Item = DVec3> {
        self.manifolds.iter().flat_map(|manifold| {
            manifold
                .points
                .iter()
                .map(|point| row_between(self, manifold, &point.geometry, self.states_of(manifold)).target)
        })
    }

    /// The relative velocity at which a point ends the substep just touching, and has not slipped.
    ///
    /// The trials end with some gap and some slip, which are known exactly, curves and all. Other velocities change
    /// those by the duration times the change in the row's velocity. So the target is the trials' own velocity at the
    /// row, less what is left over divided by the duration. An overlap may stay as deep as it is.
    fn target_over_substep(
        &self,
        manifold: &Manifold,
        point: &Point,
        row: &Row,
        trials: &[Trial],
        duration: f64,
        is_settling: bool,
    ) -> DVec3 {
        let geometry = &point.geometry;
        let trials = manifold.slots.map(|slot| &trials[slot]);
        let last = manifold.follow(geometry, trials.map(|trial| &trial.end.moved));
        let first_velocity = |side: usize| trials[side].velocity + trials[side].spin.cross(row.levers[side]);
        let mean_velocity = |side: usize| {
            let Trial { end, .. } = trials[side];
            let place = end.moved.center + row.levers[side];
            let Some(round) = last.round_side else { return end.moved.of_point(place) / duration };
            // The point of contact passes over a round surface, so the slip is the mean of those at the two ends.
            let lever = row.levers[side] + (last.geometry.points[round] - geometry.points[round]) - end.moved.shift;
            0.5 * (first_velocity(side) + trials[side].velocity + end.state.spin.cross(lever))
        };
        // Where a member sets off from is neither slip nor an overlap to be undone.
        let jump = |side: usize| trials[side].jump.of_point(geometry.points[side]);
        let jump = if trials.iter().all(|trial| trial.jump.is_none()) { DVec3::ZERO } else { jump(1) - jump(0) };
        let false_slip = if last.round_side.is_none() { jump / duration } else { DVec3::ZERO };
        let slip = (mean_velocity(1) - mean_velocity(0) - false_slip).reject_from_normalized(row.normal);
        // Closing a gap through a solve that is cut short would feed its error back, and set tall heaps swaying.
        let slop = manifold.law.scale.slop();
        let keeps_gap =
            if point.is_loaded() { is_settling || !manifold.is_exact } else { is_settling && geometry.gap <= slop };
        let least_gap = geometry.gap.min(geometry.gap + jump.dot(row.normal)).min(if keeps_gap { slop } else { 0.0 });
        let room = last.geometry.gap - least_gap;
        let in_row =
            |side: usize| if self.is_member(manifold.slots[side]) { first_velocity(side) } else { DVec3::ZERO };
        in_row(1) - in_row(0) - slip - (room / duration) * row.normal
    }

    fn warm_rolling(&self, manifold: &Manifold, time: f64) -> Option<Rolling> {
        if manifold.law.rolling_friction == 0.0 {
            return None;
        }
        let nearest = manifold.points.iter().min_by(|a, b| a.geometry.gap.total_cmp(&b.geometry.gap))?;
        let mut rolling = rolling_between(self, manifold, &nearest.geometry, self.states_of(manifold))?;
        rolling.couple = time * manifold.couple;
        Some(rolling)
    }

    /// `time` is that over which the impulses have acted.
    fn keep_forces_over_substep(&mut self, problem: &Problem, time: f64, weight: f64) {
        let gravity = self.world.scene.gravity;
        let mut patches = problem.patches.iter();
        for index in 0..self.manifolds.len() {
            if self.manifolds[index].points.is_empty() {
                continue;
            }
            let patch = patches.next().expect("each manifold with points has a patch");
            for (place, row) in problem.rows[patch.rows.clone()].iter().enumerate() {
                let manifold = &self.manifolds[index];
                let point = &manifold.points[place];
                // A point that has been stopped on its way in is not at rest yet, and may still have to rebound.
                let is_arriving = || {
                    let speed = manifold.closing_speed(&point.geometry, self.states_of(manifold));
                    point.geometry.gap > manifold.law.scale.slop()
                        || speed > manifold.min_blow_speed(row.normal, gravity)
                };
                if point.is_loaded() || row.pressure > 0.0 && !is_arriving() {
                    self.manifolds[index].points[place].keep_force(row.impulse() / time, weight);
                }
            }
            let manifold = &mut self.manifolds[index];
            manifold.couple =
                patch.rolling.map_or(DVec3::ZERO, |rolling| manifold.couple.lerp(rolling.couple / time, weight));
        }
    }

    /// Stops the contacts that are closed from closing further, after the second half kick.
    pub(super) fn hold_closed_contacts(&mut self, duration: f64, mut treatment: Treatment) {
        let Treatment { effort, is_settling, .. } = treatment;
        if self.manifolds.iter().all(|manifold| manifold.points.is_empty()) {
            return;
        }
        let (time, gravity) = (0.5 * duration, self.world.scene.gravity);
        // At a key, what counts is how a body on a path has got there.
        self.follow_paths(-self.world.instant);
        let mut problem = Problem::new(self.solver_bodies(|slot| self.members[slot].state.rigid, 0.0));
        // For each row, its manifold and its point there.
        let mut sources: Vec<(usize, usize)> = Vec::new();
        for (index, manifold) in self.manifolds.iter().enumerate() {
            let states = self.states_of(manifold);
            // A point that is pressed over a convex surface ends a little off it, by less than gravity's fall.
            let lift = manifold.law.scale.slop() + gravity.length() * duration * duration;
            let near = if is_settling { manifold.law.scale.slop() } else { manifold.law.scale.touch() };
            let is_closed = |point: &Point| match point.is_loaded() {
                true => point.geometry.gap <= lift,
                false => {
                    point.geometry.gap <= near
                        && manifold.closing_speed(&point.geometry, states)
                            <= manifold.min_blow_speed(point.geometry.normal, gravity)
                }
            };
            let first = sources.len();
            sources.extend(
                (0..manifold.points.len())
                    .filter(|&place| is_closed(&manifold.points[place]))
                    .map(|place| (index, place)),
            );
            if sources.len() > first {
                let points = sources[first..].iter().map(|&(_, place)| &manifold.points[place]);
                let rows = points
                    .map(|point| row_between(self, manifold, &point.geometry, states).warm_started(time * point.force));
                problem.add_patch(manifold.slots, manifold.law.friction, self.warm_rolling(manifold, time), rows);
            }
        }
        let outcome = solve(&mut problem, effort);
        let weight = treatment.weight_of(outcome);

        let mut solved = sources.iter().zip(&problem.rows).peekable();
        let mut patches = problem.patches.iter();
        for (index, manifold) in self.manifolds.iter_mut().enumerate() {
            let patch =
                solved.peek().is_some_and(|((source, _), _)| *source == index).then(|| patches.next()).flatten();
            manifold.is_exact = outcome.is_exact;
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
        for (member, body) in self.members.iter_mut().zip(&problem.bodies) {
            member.state.rigid.velocity = body.velocity;
            member.state.rigid.spin = body.spin;
        }
        self.follow_paths(self.world.instant);
    }
}
