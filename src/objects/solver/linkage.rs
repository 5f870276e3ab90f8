//! Solves all the joints' rows at once, with the contacts' impulses taken as given.
//!
//! It is the method of multipliers, or augmented Lagrangian. Each row acts as a spring that is far stiffer than any
//! mass, and the impulses of those springs are added up until no error is left. That takes two or three rounds with one
//! factorisation, at any ratio of masses. Redundant rows, as in a closed loop, share their load, and rows that
//! contradict each other meet halfway. An active-set method keeps the impulses within their bounds.

use super::body::SolverBody;
use super::extrapolation::{Motion, extrapolated};
use super::joint_row::JointRow;
use super::problem::Problem;
use super::system::{Coupling, System};

/// A row's spring is this many times all the joined bodies' mass. Each round leaves about one such part of the error.
const STIFFNESS: f64 = 1e5;
/// The rounds end once one leaves more than this share of the error. The rest is then a contradiction, or rounding.
const STALLED_SHARE: f64 = 0.5;
const MAX_ROUNDS: usize = 8;
/// How often rows may be let go from their bounds in one solve.
const MAX_RELEASES: usize = 16;

pub struct Linkage {
    /// The indices of the problem's bodies that have joints, in order.
    places: Vec<usize>,
    /// A copy of each of those bodies. The rows here index these copies.
    bodies: Vec<SolverBody>,
    rows: Vec<JointRow>,
    /// One for each row.
    springs: Vec<RowSpring>,
    system: System,
    /// Whether the system is factorised for the rows that are now active.
    is_current: bool,
    tolerance: f64,
}

struct RowSpring {
    /// 0 if nothing can move along the row.
    stiffness: f64,
    /// The share of the row's excess that is an error in its speed. Its compliance takes up the rest.
    rigidity: f64,
    /// False while its impulse stays at a bound.
    is_active: bool,
    /// Its impulse before the last sweep, and the direction of the sweeps. See [`extrapolated`].
    history: [f64; 2],
}

impl Linkage {
    /// Makes the problem's bodies obey its joints. The guesses serve only to tell which rows are at their bounds.
    pub fn start(problem: &mut Problem, tolerance: f64) -> Self {
        let mut places: Vec<usize> = problem.joint_rows.iter().flat_map(|row| row.bodies).collect();
        places.sort_unstable();
        places.dedup();
        let mut bodies: Vec<SolverBody> = places.iter().map(|&place| problem.bodies[place]).collect();
        let mut rows = problem.joint_rows.clone();
        for row in &mut rows {
            row.bodies = row.bodies.map(|body| places.partition_point(|&place| place < body));
            // A load that a closed loop puts on itself moves nothing, so no solve would ever take it out of a guess.
            let guess = if row.bounds == JointRow::UNBOUNDED { 0.0 } else { row.impulse };
            row.impulse = guess.clamp(row.bounds[0], row.bounds[1]);
        }
        let pairs = rows.iter().map(|row| row.bodies);
        let system = System::within(usize::MAX, pairs, &bodies).expect("any amount of work is allowed");
        // Bodies that can only turn have no mass in the system.
        let greatest_mobility = rows.iter().map(|row| row.mobility(&bodies)).fold(0.0, f64::max);
        let mass = system.mass().max(greatest_mobility.recip());
        let springs = rows.iter().map(|row| RowSpring::new(row, &bodies, mass)).collect();
        rows.iter().for_each(|row| row.push(&mut bodies, row.impulse));
        let mut linkage = Self { places, bodies, rows, springs, system, is_current: false, tolerance };
        linkage.settle();
        linkage.store(problem);
        linkage
    }

    /// Makes the problem's bodies obey its joints again, after contacts have pushed them.
    pub fn hold(&mut self, problem: &mut Problem) {
        self.load(problem);
        self.settle();
        self.store(problem);
    }

    /// Takes the velocities and the impulses from the problem.
    pub fn load(&mut self, problem: &Problem) {
        self.bodies.iter_mut().zip(&self.places).for_each(|(body, &place)| *body = problem.bodies[place]);
        for ((row, spring), given) in self.rows.iter_mut().zip(&mut self.springs).zip(&problem.joint_rows) {
            row.impulse = given.impulse;
            spring.history = [given.impulse, 0.0];
        }
    }

    fn store(&self, problem: &mut Problem) {
        self.bodies.iter().zip(&self.places).for_each(|(&body, &place)| problem.bodies[place] = body);
        self.store_impulses(problem);
    }

    pub fn store_impulses(&self, problem: &mut Problem) {
        problem.joint_rows.iter_mut().zip(&self.rows).for_each(|(given, row)| given.impulse = row.impulse);
    }

    /// As [`Self::hold`], after a sweep that began by extrapolating with this `share`.
    pub fn follow_sweep(&mut self, motions: &mut [Motion], share: f64) {
        for (row, spring) in self.rows.iter_mut().zip(&mut self.springs) {
            let [impulse, before, direction] = extrapolated([row.impulse, spring.history[0], spring.history[1]], share);
            row.impulse = impulse;
            spring.history = [before, direction];
        }
        for (body, &place) in self.bodies.iter_mut().zip(&self.places) {
            body.velocity = motions[place].velocity[0];
            body.spin = motions[place].spin[0];
        }
        self.settle();
        for (body, &place) in self.bodies.iter().zip(&self.places) {
            motions[place].velocity[0] = body.velocity;
            motions[place].spin[0] = body.spin;
        }
    }

    /// The active-set method. It solves the rows that are within their bounds, and then frees those that want to leave
    /// a bound, until none does.
    fn settle(&mut self) {
        for (row, spring) in self.rows.iter_mut().zip(&mut self.springs) {
            let [low, high] = row.bounds;
            let allowed = row.impulse.clamp(low, high);
            if allowed != row.impulse {
                row.push(&mut self.bodies, allowed - row.impulse);
                row.impulse = allowed;
            }
            let is_active = spring.stiffness > 0.0 && low < allowed && allowed < high;
            self.is_current &= spring.is_active == is_active;
            spring.is_active = is_active;
        }
        self.satisfy_active_rows();
        for _ in 0..MAX_RELEASES {
            if !self.release() {
                break;
            }
            self.satisfy_active_rows();
        }
    }

    /// Takes rounds until the active rows hold. A row that reaches a bound on the way stays there.
    fn satisfy_active_rows(&mut self) {
        let mut rounds = 0;
        let mut last_error = f64::INFINITY;
        while rounds < MAX_ROUNDS {
            let active = self.rows.iter().zip(&self.springs).filter(|(_, spring)| spring.is_active);
            let errors = active.map(|(row, spring)| spring.rigidity * row.excess(&self.bodies).abs());
            let error = errors.fold(0.0, f64::max);
            if error <= self.tolerance || error > STALLED_SHARE * last_error {
                return;
            }
            let Some(changes) = self.changes() else { return };
            self.take_within_bounds(&changes);
            if self.is_current {
                rounds += 1;
                last_error = error;
            } else {
                // A row has reached a bound, so the rounds start again without it.
                rounds = 0;
                last_error = f64::INFINITY;
            }
        }
    }

    /// The impulse of each row's spring. None if rounding has spoilt the matrix.
    fn changes(&mut self) -> Option<Vec<f64>> {
        if !self.is_current {
            self.system.begin(&self.bodies);
            let mut springs = self.springs.iter();
            for rows in self.rows.chunk_by(|a, b| a.bodies == b.bodies) {
                let mut coupling = Coupling::NONE;
                for (row, spring) in rows.iter().zip(&mut springs).filter(|(_, spring)| spring.is_active) {
                    coupling.add_joint_row(row, 0.0, spring.stiffness);
                }
                self.system.add(rows[0].bodies, &coupling);
            }
            self.is_current = self.system.factorise();
        }
        if !self.is_current {
            return None;
        }
        let stiffnesses = || self.springs.iter().map(|spring| if spring.is_active { spring.stiffness } else { 0.0 });
        let pull = |(row, stiffness): (&JointRow, f64)| -stiffness * row.excess(&self.bodies);
        let mut changes: Vec<f64> = self.rows.iter().zip(stiffnesses()).map(pull).collect();
        let twists = self.system.answer_to(self.rows.iter().zip(changes.iter().copied()))?;
        for ((change, row), stiffness) in changes.iter_mut().zip(&self.rows).zip(stiffnesses()) {
            *change -= stiffness * row.speed_from(&twists);
        }
        Some(changes)
    }

    /// Goes as far along the changes as the first bound.
    fn take_within_bounds(&mut self, changes: &[f64]) {
        let bound_ahead = |row: &JointRow, change: f64| row.bounds[usize::from(change > 0.0)];
        let room = |row: &JointRow, change: f64| match change {
            0.0 => f64::INFINITY,
            _ => (bound_ahead(row, change) - row.impulse) / change,
        };
        let share = self.rows.iter().zip(changes).map(|(row, &change)| room(row, change)).fold(1.0, f64::min);
        for ((row, spring), &change) in self.rows.iter_mut().zip(&mut self.springs).zip(changes) {
            let is_stopped = room(row, change) <= share;
            row.push(&mut self.bodies, share * change);
            row.impulse = if is_stopped { bound_ahead(row, change) } else { row.impulse + share * change };
            spring.is_active &= !is_stopped;
            self.is_current &= !is_stopped;
        }
    }

    /// Makes those rows active that would leave their bounds. Returns whether there are any.
    fn release(&mut self) -> bool {
        let mut has_released = false;
        for (row, spring) in self.rows.iter().zip(&mut self.springs).filter(|(_, spring)| !spring.is_active) {
            let error = spring.rigidity * row.excess(&self.bodies);
            let [low, high] = row.bounds;
            let would_rise = error < -self.tolerance && row.impulse < high;
            let would_fall = error > self.tolerance && row.impulse > low;
            spring.is_active = would_rise || would_fall;
            has_released |= spring.is_active;
        }
        self.is_current &= !has_released;
        has_released
    }
}

impl RowSpring {
    /// `mass` is that of all the bodies.
    fn new(row: &JointRow, bodies: &[SolverBody], mass: f64) -> Self {
        let mobility = row.mobility(bodies);
        let mut spring = Self { stiffness: 0.0, rigidity: 0.0, is_active: false, history: [0.0; 2] };
        if mobility > 0.0 {
            let softness = (STIFFNESS * mass).recip().max(row.least_compliance(bodies));
            spring.stiffness = (row.compliance + softness).recip();
            spring.rigidity = mobility / (mobility + row.compliance);
        }
        spring
    }
}
