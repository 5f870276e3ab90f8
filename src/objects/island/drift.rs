//! The first half of RATTLE: half a kick, the impulses that hold contacts and joints over a substep, and the drift.

use glam::DVec3;

use super::aim::{Aim, Trial};
use super::data::Island;
use super::effort::Treatment;
use super::flights::{Flights, Waypoint};
use super::joint_drift::JointAims;
use super::rows::{row_between, warm_rolling};
use crate::objects::contact::{Manifold, Point};
use crate::objects::rigid::{Displacement, RigidState};
use crate::objects::solver::{JointRow, Problem, Solved, SolverBody, solve};

/// Below this turn in a substep, in radians, a body's points move on straight lines for all purposes.
const STRAIGHT_TURN: f64 = 1e-4;
/// How often the joints are aimed anew in a substep. Each time leaves about the turn, in radians, of their error.
const MAX_JOINT_AIMS: usize = 8;

impl Island<'_> {
    /// Moves everything to the end of the substep, and gives the members both half kicks. If it `may_fail`, and the
    /// substep is too long for the joints, it does nothing and returns false.
    pub(super) fn kick_and_drift(&mut self, flights: &Flights, treatment: Treatment, may_fail: bool) -> bool {
        let duration = flights.duration;
        let starts: Vec<Waypoint> = (0..self.members.len()).map(|slot| flights.at(self, slot, 0.0)).collect();
        let mut is_constrained = vec![false; self.members.len()];
        let mut trials = self.expected_trials(flights, &starts);

        let mut solved_joints = None;
        if self.has_constraints() {
            let Some((problem, aims, solved)) =
                self.solve_over_substep(&starts, &mut trials, duration, treatment, may_fail)
            else {
                return false;
            };
            self.mark_constrained(&problem, &mut is_constrained);
            self.keep_forces_over_substep(&problem, 0.5 * duration, treatment.weight_of(solved, None));
            solved_joints = Some((problem, aims));
        }

        let mut moves: Vec<Displacement> = trials.iter().map(|trial| trial.end.moved).collect();
        for slot in 0..self.members.len() {
            let end = self.end_of(slot, flights, &starts[slot], is_constrained[slot].then_some(&trials[slot]));
            let member = &mut self.members[slot];
            moves[slot] = end.moved;
            member.state.rigid = end.state;
            member.state.is_airborne = !is_constrained[slot];
            if is_constrained[slot] {
                member.unhindered_push = None;
            }
        }
        self.time = flights.end;
        self.follow_paths(self.world.instant);
        self.carry_contacts(&moves);
        if let Some((problem, aims)) = solved_joints {
            self.keep_joints_over_substep(&problem, &aims, duration);
        }
        true
    }

    /// Marks the members on which a joint or a contact has acted in a solved problem.
    fn mark_constrained(&self, problem: &Problem, is_constrained: &mut [bool]) {
        // A slack rope, or a joint that is not at its limit, leaves its bodies to fly.
        let acts = |row: &&JointRow| row.impulse != 0.0 || row.bounds == JointRow::UNBOUNDED;
        let joined = problem.joint_rows.iter().filter(acts).flat_map(|row| row.bodies);
        let pressed = problem.loaded_patches().flat_map(|patch| patch.bodies);
        joined.chain(pressed).filter(|&slot| self.is_member(slot)).for_each(|slot| is_constrained[slot] = true);
    }

    /// Finds the impulses, and replaces the trials by the motion that those give. It returns None if it `may_fail` and
    /// the substep is too long for the joints.
    fn solve_over_substep(
        &self,
        starts: &[Waypoint],
        trials: &mut [Trial],
        duration: f64,
        Treatment { effort, is_settling, .. }: Treatment,
        may_fail: bool,
    ) -> Option<(Problem, JointAims, Solved)> {
        let kicked = self.kicked_bodies(starts, 0.5 * duration);
        let mut problem = self.problem_over_substep(kicked.clone(), trials, duration, is_settling);
        let aims = self.add_joint_rows_over_substep(&mut problem, starts, duration);
        self.aim_joint_rows(&mut problem, &aims, trials, duration);
        let solved = solve(&mut problem, effort);
        if may_fail {
            let forces = self.joint_forces(&problem, &aims.joint_sources, 0.5 * duration);
            if self.overruns(duration, &kicked, &problem.bodies, &forces) {
                return None;
            }
        }
        let solve_again = |problem: &mut Problem| {
            problem.bodies.copy_from_slice(&kicked);
            solve(problem, effort);
        };

        // A turning body's points, and a ball in a bore, follow curves that depend on the speeds just found.
        let turns = |body: &SolverBody| body.spin.length() * duration > STRAIGHT_TURN;
        let orbits = |manifold: &Manifold| manifold.orbit_rate(self.states_of(manifold)) * duration > STRAIGHT_TURN;
        let is_curved = || problem.bodies.iter().any(turns) || self.manifolds.iter().any(orbits);
        if solved.is_exact
            && self.has_few_bodies()
            && !problem.rows.is_empty()
            && problem.bodies != kicked
            && is_curved()
        {
            self.update_trials(&problem, starts, duration, trials);
            self.aim_rows(&mut problem, trials, duration);
            self.aim_joint_rows(&mut problem, &aims, trials, duration);
            solve_again(&mut problem);
        }
        if !problem.rows.is_empty() && self.has_added_energy(&problem, &kicked, starts) {
            self.straighten_rows(&mut problem);
            solve_again(&mut problem);
        }
        self.update_trials(&problem, starts, duration, trials);

        // The joints are aimed anew from each answer, until their targets stay as they are.
        for _ in 0..MAX_JOINT_AIMS {
            if self.aim_joint_rows(&mut problem, &aims, trials, duration) {
                return Some((problem, aims, solved));
            }
            solve_again(&mut problem);
            self.update_trials(&problem, starts, duration, trials);
        }
        if may_fail {
            return None;
        }
        // No substep is short enough for these joints, and an aim that has not settled could add any amount of energy.
        self.straighten_joint_rows(&mut problem, &aims);
        solve_again(&mut problem);
        self.update_trials(&problem, starts, duration, trials);
        Some((problem, aims, solved))
    }

    /// Where a member ends the substep, with its second half kick. It has a trial if a contact or a joint acted on it.
    fn end_of(&self, slot: usize, flights: &Flights, start: &Waypoint, trial: Option<&Trial>) -> Waypoint {
        let member = &self.members[slot];
        let inertia = self.inertia_of(member);
        let forcing = member.state.forcing;
        let duration = flights.duration;
        if let Some(Trial { end, .. }) = trial {
            let mut state = end.state;
            state.velocity += 0.5 * duration * forcing.acceleration;
            if forcing.torque != DVec3::ZERO {
                state.spin += inertia.inverse(state.rotation) * (0.5 * duration * forcing.torque);
            }
            return Waypoint { state, ..*end };
        }
        let mut state = if member.state.is_airborne {
            flights.ends[slot].state
        } else {
            start.state.flown(inertia, forcing, duration)
        };
        // The device has moved it among the particles in far shorter substeps, so it knows better where it has got to.
        if flights.end == self.context.end
            && let Some(push) = member.unhindered_push
        {
            state.relocate(self.body_of(member), inertia, push.center, push.rotation.normalize());
        }
        Waypoint { state, moved: Displacement::between(&member.state.rigid, &state) }
    }

    /// The first trial for each slot, in which its body goes where its flight does.
    fn expected_trials(&self, flights: &Flights, starts: &[Waypoint]) -> Vec<Trial> {
        let trial = |(slot, &end): (usize, &Waypoint)| {
            let jump = starts.get(slot).map(|start| start.moved).filter(|moved| !moved.is_none());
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

    /// Replaces each member's trial by a drift at its solved velocities.
    fn update_trials(&self, problem: &Problem, starts: &[Waypoint], duration: f64, trials: &mut [Trial]) {
        for (slot, member) in self.members.iter().enumerate() {
            let SolverBody { velocity, spin, .. } = problem.bodies[slot];
            let start = RigidState { velocity, spin, ..starts[slot].state };
            let state = start.drifted(self.inertia_of(member), duration);
            let moved =
                Displacement::new(&member.state.rigid, starts[slot].moved.shift + duration * velocity, state.rotation);
            let trial = &mut trials[slot];
            trial.velocity = velocity;
            trial.spin = spin;
            trial.end = Waypoint { state, moved };
        }
    }

    /// A body for each slot. The members set off from `starts`, and have then felt their forcing for the time `kick`.
    fn kicked_bodies(&self, starts: &[Waypoint], kick: f64) -> Vec<SolverBody> {
        let mut bodies = self.solver_bodies(|slot| starts[slot].state);
        for (body, member) in bodies.iter_mut().zip(&self.members) {
            body.velocity += kick * member.state.forcing.acceleration;
            body.spin += body.inverse_inertia * (kick * member.state.forcing.torque);
        }
        bodies
    }

    /// The contacts' problem. It has a row for every point, however far that is from touching.
    fn problem_over_substep(
        &self,
        bodies: Vec<SolverBody>,
        trials: &[Trial],
        duration: f64,
        is_settling: bool,
    ) -> Problem {
        let mut problem = self.empty_problem(bodies);
        for manifold in self.manifolds.iter().filter(|manifold| !manifold.points.is_empty()) {
            let states = self.states_of(manifold);
            let aim = Aim::new(self, manifold, trials, duration, is_settling);
            let row = |point: &Point| {
                let mut row = row_between(self, manifold, &point.geometry, states);
                row.target = aim.target(point, &row);
                row.warm_started(0.5 * duration * point.force)
            };
            let rolling = warm_rolling(self, manifold, 0.5 * duration);
            problem.add_patch(manifold.slots, manifold.law.friction, rolling, manifold.points.iter().map(row));
        }
        problem
    }

    /// Gives the contacts' rows their targets for new trials.
    fn aim_rows(&self, problem: &mut Problem, trials: &[Trial], duration: f64) {
        for (row, (manifold, point)) in problem.rows.iter_mut().zip(self.points()) {
            row.target = Aim::new(self, manifold, trials, duration, false).target(point, row);
        }
    }

    /// Stores the solved impulses as forces, to warm-start the next solve. They have acted for `time`, and they replace
    /// the share `weight` of the stored forces.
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
                    point.geometry.gap > manifold.law.slop || speed > manifold.min_impact_speed(row.normal, gravity)
                };
                if point.is_loaded() || row.normal_impulse > 0.0 && !is_arriving() {
                    self.manifolds[index].points[place].keep_force(row.impulse() / time, weight);
                }
            }
            let manifold = &mut self.manifolds[index];
            manifold.couple =
                patch.rolling.map_or(DVec3::ZERO, |rolling| manifold.couple.lerp(rolling.couple / time, weight));
        }
    }
}
