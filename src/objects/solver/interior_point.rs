//! Solves all rows at once, by a primal-dual interior-point method.
//!
//! Each step is one of Newton's towards impulse × velocity = a duality gap, for every law at once, and that gap then
//! shrinks. In a step each law acts as a spring, which leaves one linear system in the bodies' velocities:
//!
//! ```text
//! (M + Jᵀ K J) Δv = Jᵀ (the springs' impulses) − M (v − v_free)
//! ```
//!
//! K is not symmetric, since friction grows with the normal impulse but that does not grow with slip. The method takes
//! some twenty steps, whatever the masses are and however many rows are redundant.

use glam::DMat3;

use super::body::{SolverBody, Twist};
use super::bounded::{Bounded, BoundedSpring};
use super::cone::{Grip, GripSpring, Press, PressSpring};
use super::joint_row::JointRow;
use super::problem::{Patch, Problem, Row};
use super::system::{Coupling, System, outer};

const MAX_STEPS: usize = 60;
/// A step goes this share of the way to the nearest bound.
const STEP_SHARE: f64 = 0.98;
/// The least and the most of the gap that a step aims to leave. A step after a short one aims at more.
const MIN_CENTRING: f64 = 0.05;
const MAX_CENTRING: f64 = 0.6;
/// Friction can make the matrix nearly singular, and the steps ever shorter. After a step of less than this share of
/// its full length, the steps are taken in a form that cannot jam.
const JAMMED_SHARE: f64 = 0.05;
/// They keep that form until one of them reaches this share.
const FREED_SHARE: f64 = 0.6;
/// No spring is stiffer than this many times all the bodies' mass.
const MAX_STIFFNESS: f64 = 1e4;
/// Each point starts by parting at this many times the highest speed of approach.
const FIRST_SPEED: f64 = 3.0;
/// Its first normal impulse would give that speed to this share of all the mass.
const FIRST_MASS_SHARE: f64 = 0.2;

/// The laws of a problem, or a change of them. Rows that locks have blocked have none.
struct Laws {
    /// For each row. The press holds only the normal impulse beyond the row's least.
    points: Vec<Option<(Press, Grip)>>,
    /// For each patch.
    rollings: Vec<Option<Grip>>,
    /// For each row of a joint.
    joints: Vec<Bounded>,
}

struct Springs {
    points: Vec<Option<(PressSpring, GripSpring)>>,
    rollings: Vec<Option<GripSpring>>,
    joints: Vec<BoundedSpring>,
}

/// Replaces the problem's impulses and velocities. It stops once the error is a speed of about `tolerance`.
pub fn solve_by_interior_point(problem: &mut Problem, free: &[SolverBody], mut system: System, tolerance: f64) {
    let masses = || problem.rows.iter().map(|row| row.mass).filter(|&mass| mass > 0.0);
    let mass = system.mass().max(masses().fold(0.0, f64::max));
    let compliance = (MAX_STIFFNESS * mass).recip();
    // A point that neither presses nor parts is the slowest to converge: both its numbers go as the gap's root.
    let last_gap = masses().fold(f64::INFINITY, f64::min) * tolerance * tolerance;

    let mut laws = Laws::centred(problem, free, mass, tolerance);
    let mut centring = MAX_CENTRING;
    let mut is_jammed = false;
    for _ in 0..MAX_STEPS {
        let gap = laws.mean_gap();
        if gap <= last_gap {
            break;
        }
        let springs = laws.springs(centring * gap, compliance, is_jammed);
        linearise(problem, &laws, &springs, &mut system);
        let Some(twists) = system.solve() else { break };
        let change = laws.change(problem, &springs, &twists);
        let share = (STEP_SHARE * laws.room_for(&change)).min(1.0);
        laws.advance(share, &change);
        for (body, [velocity, spin]) in problem.bodies.iter_mut().zip(twists) {
            body.velocity += share * velocity;
            body.spin += share * spin;
        }
        is_jammed = share < JAMMED_SHARE || is_jammed && share < FREED_SHARE;
        centring = (1.0 - share).powi(2).clamp(MIN_CENTRING, MAX_CENTRING);
    }
    laws.store_in(problem);
    problem.bodies.copy_from_slice(free);
    problem.apply_impulses();
    problem.joint_rows.iter().for_each(|row| row.push(&mut problem.bodies, row.impulse));
}

/// Takes a row's velocity to the slip of its [`Grip`], and that grip's impulse to the row's.
fn gripping(patch: &Patch, row: &Row) -> DMat3 {
    patch.friction * (DMat3::IDENTITY - outer(row.normal, row.normal))
}

/// Gives the system each law's impulse if the velocities stayed as they are, and how that changes with them.
fn linearise(problem: &Problem, laws: &Laws, springs: &Springs, system: &mut System) {
    system.begin(&problem.bodies);
    for (index, patch) in problem.patches.iter().enumerate() {
        let [first, second] = problem.bodies_of(patch);
        let mut coupling = Coupling::NONE;
        let rolling = patch.rolling.zip(laws.rollings[index]).zip(springs.rollings[index]);
        let mut total_rise = 0.0;
        for place in patch.rows.clone() {
            let Some(((press, grip), (press_spring, grip_spring))) = laws.points[place].zip(springs.points[place])
            else {
                continue;
            };
            let row = &problem.rows[place];
            let excess = row.excess(first, second);
            let across = gripping(patch, row);
            let rise = press.change(&press_spring, excess.dot(row.normal), across * excess).impulse;
            let friction_impulse =
                grip.impulse.vector + grip.change(&grip_spring, across * excess, rise).impulse.vector;
            let impulse = (row.min_normal_impulse + press.impulse + rise) * row.normal + across * friction_impulse;
            let pressing = press_spring.stiffness * (row.normal + across * press_spring.lean);
            let from_rise = outer(row.normal + across * grip_spring.lean, pressing);
            coupling.add_impulse(row.levers, impulse, from_rise + across * grip_spring.stiffness * across);
            total_rise += rise;
            if let Some(((rolling, _), spring)) = rolling {
                coupling.add_couple_from_point(row.levers, outer(rolling.arm * spring.lean, pressing));
            }
        }
        if let Some(((rolling, grip), spring)) = rolling {
            let couple = grip.impulse.vector
                + grip.change(&spring, rolling.arm * rolling.excess(first, second), total_rise).impulse.vector;
            coupling.add_couple(rolling.arm * couple, rolling.arm.powi(2) * spring.stiffness);
        }
        system.add(patch.bodies, &coupling);
    }
    let mut joints = laws.joints.iter().zip(&springs.joints);
    for rows in problem.joint_rows.chunk_by(|a, b| a.bodies == b.bodies) {
        let mut coupling = Coupling::NONE;
        for (row, (law, spring)) in rows.iter().zip(&mut joints) {
            let impulse = law.impulse + law.change(spring, row.speed(&problem.bodies)).impulse;
            coupling.add_joint_row(row, impulse, spring.stiffness);
        }
        system.add(rows[0].bodies, &coupling);
    }
}

impl Laws {
    /// The starting point, at which all laws have one gap and are well inside their bounds.
    fn centred(problem: &Problem, free: &[SolverBody], mass: f64, least_speed: f64) -> Self {
        let mut speed = least_speed;
        for patch in &problem.patches {
            let [first, second] = patch.bodies.map(|body| &free[body]);
            for row in &problem.rows[patch.rows.clone()] {
                speed = speed.max(-row.excess(first, second).dot(row.normal)).max(row.min_normal_impulse / mass);
            }
        }
        // The problem holds what the sweeps have found, which tells of the loads that motors and springs give.
        let driven = problem.joint_rows.iter().map(|row| row.impulse.abs() / mass);
        let speed = FIRST_SPEED * driven.fold(speed, f64::max);
        let press = Press { impulse: FIRST_MASS_SHARE * mass * speed, speed };
        let of_row = |row: &Row| {
            (row.mass > 0.0).then(|| (press, Grip::centred(row.min_normal_impulse + press.impulse, press.gap())))
        };
        let points: Vec<_> = problem.rows.iter().map(of_row).collect();
        let of_patch = |patch: &Patch| {
            let normal_impulse: f64 =
                points[patch.rows.clone()].iter().flatten().map(|(_, grip)| grip.impulse.limit).sum();
            (patch.rolling.is_some() && normal_impulse > 0.0).then(|| Grip::centred(normal_impulse, press.gap()))
        };
        let joints = problem.joint_rows.iter().map(|row| Bounded::centred(row, free, press)).collect();
        Self { rollings: problem.patches.iter().map(of_patch).collect(), points, joints }
    }

    /// It is 0 if there are no laws.
    fn mean_gap(&self) -> f64 {
        let of_points = self.points.iter().flatten().flat_map(|(press, grip)| [press.gap(), grip.gap()]);
        let gaps = of_points.chain(self.rollings.iter().flatten().map(Grip::gap));
        let gaps = gaps.chain(self.joints.iter().flat_map(Bounded::gaps));
        let (sum, count) = gaps.fold((0.0, 0.0), |(sum, count), gap| (sum + gap, count + 1.0));
        sum / f64::max(count, 1.0)
    }

    fn springs(&self, gap: f64, compliance: f64, is_jammed: bool) -> Springs {
        let of_point = |(press, grip): (Press, Grip)| {
            let of_press = press.spring(gap, compliance);
            let of_grip = grip.spring(gap, compliance);
            (if is_jammed { of_press.dilated(&grip, &of_grip) } else { of_press }, of_grip)
        };
        Springs {
            points: self.points.iter().map(|point| point.map(of_point)).collect(),
            rollings: self.rollings.iter().map(|grip| grip.map(|grip| grip.spring(gap, compliance))).collect(),
            joints: self.joints.iter().map(|law| law.spring(gap, compliance)).collect(),
        }
    }

    /// The change that goes with these changes of the bodies' velocities.
    fn change(&self, problem: &Problem, springs: &Springs, twists: &[Twist]) -> Self {
        let of_joint = |((row, law), spring): ((&JointRow, &Bounded), &BoundedSpring)| {
            law.change(spring, row.speed(&problem.bodies) + row.speed_from(twists))
        };
        let mut change = Self {
            points: vec![None; self.points.len()],
            rollings: vec![None; self.rollings.len()],
            joints: problem.joint_rows.iter().zip(&self.joints).zip(&springs.joints).map(of_joint).collect(),
        };
        for (index, patch) in problem.patches.iter().enumerate() {
            let [first, second] = patch.bodies.map(|index| {
                let body = problem.bodies[index];
                let [velocity, spin] = twists[index];
                SolverBody { velocity: body.velocity + velocity, spin: body.spin + spin, ..body }
            });
            let mut total_rise = 0.0;
            for place in patch.rows.clone() {
                let Some(((press, grip), (press_spring, grip_spring))) = self.points[place].zip(springs.points[place])
                else {
                    continue;
                };
                let row = &problem.rows[place];
                let excess = row.excess(&first, &second);
                let slip = gripping(patch, row) * excess;
                let of_press = press.change(&press_spring, excess.dot(row.normal), slip);
                change.points[place] = Some((of_press, grip.change(&grip_spring, slip, of_press.impulse)));
                total_rise += of_press.impulse;
            }
            if let Some(((rolling, grip), spring)) =
                patch.rolling.zip(self.rollings[index]).zip(springs.rollings[index])
            {
                change.rollings[index] =
                    Some(grip.change(&spring, rolling.arm * rolling.excess(&first, &second), total_rise));
            }
        }
        change
    }

    fn room_for(&self, change: &Self) -> f64 {
        let points = self.points.iter().flatten().zip(change.points.iter().flatten());
        let of_points = points.map(|(own, change)| own.0.room_for(&change.0).min(own.1.room_for(&change.1)));
        let rollings = self.rollings.iter().flatten().zip(change.rollings.iter().flatten());
        let of_joints = self.joints.iter().zip(&change.joints).map(|(own, change)| own.room_for(change));
        let of_rollings = rollings.map(|(own, change)| own.room_for(change));
        of_points.chain(of_rollings).chain(of_joints).fold(f64::INFINITY, f64::min)
    }

    fn advance(&mut self, share: f64, change: &Self) {
        for ((press, grip), change) in self.points.iter_mut().flatten().zip(change.points.iter().flatten()) {
            press.advance(share, &change.0);
            grip.advance(share, &change.1);
        }
        for (grip, change) in self.rollings.iter_mut().flatten().zip(change.rollings.iter().flatten()) {
            grip.advance(share, change);
        }
        self.joints.iter_mut().zip(&change.joints).for_each(|(law, change)| law.advance(share, change));
    }

    fn store_in(&self, problem: &mut Problem) {
        problem.joint_rows.iter_mut().zip(&self.joints).for_each(|(row, law)| row.impulse = law.impulse);
        for (patch, grip) in problem.patches.iter_mut().zip(&self.rollings) {
            for place in patch.rows.clone() {
                let Some((press, grip)) = self.points[place] else { continue };
                let row = &mut problem.rows[place];
                row.normal_impulse = row.min_normal_impulse + press.impulse;
                row.friction_impulse = gripping(patch, row) * grip.impulse.vector;
            }
            if let Some((rolling, grip)) = patch.rolling.as_mut().zip(*grip) {
                rolling.couple = rolling.arm * grip.impulse.vector;
            }
        }
    }
}
