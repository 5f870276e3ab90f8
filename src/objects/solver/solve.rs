//! Choosing between the two methods, and how long to keep at them.

use super::body::SolverBody;
use super::gauss_seidel::{lay_out, sweep_until};
use super::interior_point::solve_by_interior_point;
use super::linkage::Linkage;
use super::problem::Problem;
use super::system::System;
use super::warm_start::warm_start;

/// A problem with this many patches or more is swept in `LANES` lanes, and a smaller one in a single lane.
const MIN_PATCHES_FOR_LANES: usize = 8;
const LANES: usize = 4;

// Errors and tolerances are shares of the effort's speed.

/// A solve with a smaller error than this counts as exact.
const EXACT: f64 = 1e-5;
/// Quick sweeps stop at this error, and the other kinds at the next.
const QUICK_CONVERGED: f64 = 1e-4;
const CONVERGED: f64 = 1e-8;
/// Quick sweeps have stalled if they end above this error. The other kinds have stalled unless they are exact.
const QUICK_STALLED: f64 = 1e-3;
/// Newton's steps stop at this error.
const NEWTON_TOLERANCE: f64 = 3e-7;
/// The joints' rows are solved to this error.
const JOINT_TOLERANCE: f64 = 1e-9;
/// A thorough solve takes an answer of Newton's method with a smaller error than this, even if the sweeps did better.
const NEARLY_EXACT: f64 = 1e-3;

/// The most sweeps of a quick solve. One with fewer than `SMALL_PROBLEM_ROWS` rows can afford more.
const QUICK_SWEEPS: usize = 6;
const QUICK_SWEEPS_IF_SMALL: usize = 12;
const SMALL_PROBLEM_ROWS: usize = 32;
/// The most sweeps of a patient solve. One with up to `TINY_PROBLEM_ROWS` rows gets as many as a thorough solve.
const PATIENT_SWEEPS: usize = 40;
const TINY_PROBLEM_ROWS: usize = 4;
const THOROUGH_SWEEPS: usize = 120;
/// These sweeps follow Newton's steps, to leave the open points with no impulse at all.
const POLISHING_SWEEPS: usize = 6;

/// Sweeps are of little use beyond this ratio of masses, so Newton's method may then do the most work.
const HARD_MASS_RATIO: f64 = 30.0;
/// The most products of 6 × 6 blocks in one factorisation. It allows a wall of 300 boxes, or a heap of 120.
const MAX_NEWTON_WORK: usize = 150_000;
/// The same limit where one body bears `HARD_MASS_RATIO` times its mass in lighter pieces. It allows a pallet with some
/// dozens of cartons. Any heap of mixed rocks has such a body somewhere, and must not be slowed by it. Joints pass
/// loads on as such a body does.
const LADEN_NEWTON_WORK: usize = 5_000;
/// The same limit for any other patient solve. It allows a tower of 75 boxes, or a heap of 10.
const PATIENT_NEWTON_WORK: usize = 300;
/// No point bears more than this many times the impulse that would stop all the bodies. A solve that needs more is of
/// something being crushed, which has no answer, and trying for one would shoot bodies out of the gap.
const MAX_LEVERAGE: f64 = 30.0;

#[derive(Debug, Clone, Copy)]
pub struct Effort {
    /// A speed that is typical of the bodies. Tolerances are shares of it.
    pub speed: f64,
    pub care: Care,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Care {
    /// For many bodies that tumble, where a small error is soon forgotten.
    Quick,
    /// For few bodies, or for many that hardly move against each other.
    Patient,
    /// For many bodies, once in a while.
    Thorough,
}

#[derive(Debug, Clone, Copy)]
pub struct Solved {
    pub is_exact: bool,
    /// Whether the answer is that of Newton's method, which owes nothing to the guesses.
    pub is_direct: bool,
}

/// The work that a solve may do.
struct Allowance {
    sweeps: usize,
    /// The error at which sweeps stop.
    converged: f64,
    /// Sweeps that end above this error have stalled, and Newton's method is then tried.
    stalled: f64,
    /// The most products of blocks in one of its factorisations.
    newton_work: usize,
}

impl Care {
    fn allowance(self, rows: usize) -> Allowance {
        match self {
            Self::Quick => Allowance {
                sweeps: if rows < SMALL_PROBLEM_ROWS { QUICK_SWEEPS_IF_SMALL } else { QUICK_SWEEPS },
                converged: QUICK_CONVERGED,
                stalled: QUICK_STALLED,
                newton_work: 0,
            },
            Self::Patient => Allowance {
                sweeps: if rows <= TINY_PROBLEM_ROWS { THOROUGH_SWEEPS } else { PATIENT_SWEEPS },
                converged: CONVERGED,
                stalled: EXACT,
                newton_work: PATIENT_NEWTON_WORK,
            },
            Self::Thorough => Allowance {
                sweeps: THOROUGH_SWEEPS,
                converged: CONVERGED,
                stalled: EXACT,
                newton_work: MAX_NEWTON_WORK,
            },
        }
    }
}

/// Finds the rows' impulses, starting from those that they hold, and gives the bodies the velocities that result.
///
/// The work depends only on the problem, so the result does too.
pub fn solve(problem: &mut Problem, effort: Effort) -> Solved {
    let mut linkage = None;
    if !problem.joint_rows.is_empty() {
        let unjoined = problem.bodies.clone();
        linkage = Some((Linkage::start(problem, JOINT_TOLERANCE * effort.speed), unjoined));
    }
    match problem.patches.len() {
        0 => Solved { is_exact: true, is_direct: false },
        1..MIN_PATCHES_FOR_LANES => solve_in_lanes::<1>(problem, linkage, effort),
        _ => solve_in_lanes::<LANES>(problem, linkage, effort),
    }
}

/// If the problem has joints, their linkage comes with the bodies as they moved before it held them.
fn solve_in_lanes<const N: usize>(
    problem: &mut Problem,
    linkage: Option<(Linkage, Vec<SolverBody>)>,
    effort: Effort,
) -> Solved {
    let (mut linkage, unjoined) = linkage.unzip();
    let mut batches = lay_out::<N>(problem);
    let allowance = effort.care.allowance(problem.rows.len());
    let free = problem.bodies.clone();
    let max_normal_impulse = MAX_LEVERAGE * problem.stopping_impulse();
    let is_crushed = problem.greatest_normal_impulse() > max_normal_impulse;
    warm_start(problem, &free, max_normal_impulse, linkage.as_mut());
    // Newton's method solves the joints' rows too, so it starts from the velocities before those acted.
    let free = unjoined.unwrap_or(free);
    let converged = allowance.converged * effort.speed;
    let mut error = sweep_until(&mut batches, problem, linkage.as_mut(), allowance.sweeps, converged);

    let mut is_direct = false;
    if error > allowance.stalled * effort.speed && !is_crushed {
        let work = newton_work(problem, &free, allowance.newton_work);
        let touching = problem.patches.iter().map(|patch| patch.bodies);
        let pairs = touching.chain(problem.joint_rows.iter().map(|row| row.bodies));
        if let Some(system) = System::within(work, pairs, &free) {
            let mut solved = problem.clone();
            solve_by_interior_point(&mut solved, &free, system, NEWTON_TOLERANCE * effort.speed);
            if let Some(linkage) = &mut linkage {
                linkage.hold(&mut solved);
            }
            let solved_error = sweep_until(&mut batches, &mut solved, linkage.as_mut(), POLISHING_SWEEPS, converged);
            // Friction can jam a body in a way that Newton's steps never settle on, so the better answer is kept. But a
            // small error of theirs is local, while an equally small one of the sweeps can add up over a tall heap.
            let good_enough = if effort.care == Care::Thorough { NEARLY_EXACT * effort.speed } else { 0.0 };
            if solved_error < error.max(good_enough) && solved.greatest_normal_impulse() <= max_normal_impulse {
                *problem = solved;
                error = solved_error;
                is_direct = true;
            }
        }
    }
    Solved { is_exact: error <= EXACT * effort.speed, is_direct }
}

/// The work that Newton's method may do. It is more than the `usual` where sweeps are known to do badly.
fn newton_work(problem: &Problem, free: &[SolverBody], usual: usize) -> usize {
    let has_joints = !problem.joint_rows.is_empty();
    if mass_ratio(free) > HARD_MASS_RATIO {
        MAX_NEWTON_WORK
    } else if (usual > 0 && has_joints) || load_ratio(problem) > HARD_MASS_RATIO {
        usual.max(LADEN_NEWTON_WORK)
    } else {
        usual
    }
}

/// The mass of the heaviest body over that of the lightest.
fn mass_ratio(bodies: &[SolverBody]) -> f64 {
    let inverse_masses = || bodies.iter().map(|body| body.inverse_mass.max_element()).filter(|&each| each > 0.0);
    inverse_masses().fold(0.0, f64::max) / inverse_masses().fold(f64::INFINITY, f64::min)
}

/// The most that the bodies which press on one body weigh together, over its own mass.
fn load_ratio(problem: &Problem) -> f64 {
    let mut ratios = vec![0.0; problem.bodies.len()];
    for patch in problem.loaded_patches() {
        let [first, second] = problem.bodies_of(patch).map(|body| body.inverse_mass.max_element());
        if first > 0.0 && second > 0.0 {
            ratios[patch.bodies[0]] += first / second;
            ratios[patch.bodies[1]] += second / first;
        }
    }
    ratios.into_iter().fold(0.0, f64::max)
}
