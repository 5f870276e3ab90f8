//! Projected Gauss-Seidel: each row in turn takes the impulse that satisfies it, given all the others.
//!
//! The loops over lanes have no branches and no calls, which is what lets the compiler do all lanes at once.

use glam::DVec3;
use multiversion::multiversion;

use super::batch::{Batch, Batches, Points, Rollings};
use super::extrapolation::{Motion, share_after};
use super::lanes::Vectors;
use super::linkage::Linkage;
use super::problem::Problem;

/// The two bodies of each patch of a batch, while it is relaxed.
struct Pairs<const N: usize> {
    velocities: [Vectors<N>; 2],
    spins: [Vectors<N>; 2],
}

/// How much a sweep had to change, in each lane.
struct Corrections<const N: usize> {
    /// The square of the largest speed by which it corrected a row.
    worst_squared: [f64; N],
    /// The sum of each correction's speed times its impulse, which is twice the energy that the sweep took out.
    progress: [f64; N],
}

#[multiversion(targets("x86_64+avx2"))]
pub fn lay_out<const N: usize>(problem: &mut Problem) -> Batches<N> {
    Batches::new(problem)
}

/// Sweeps from the problem's impulses and velocities until the error is within `tolerance`, or so many `sweeps` are
/// done. Returns that error, which is the largest speed that the last sweep corrected.
pub fn sweep_until<const N: usize>(
    batches: &mut Batches<N>,
    problem: &mut Problem,
    mut linkage: Option<&mut Linkage>,
    sweeps: usize,
    tolerance: f64,
) -> f64 {
    batches.load(problem);
    if let Some(linkage) = &mut linkage {
        linkage.load(problem);
    }
    let of_bodies = problem.bodies.iter().map(|body| Motion::new(body.velocity, body.spin));
    // One more body at the end serves the idle lanes.
    let mut motions: Vec<Motion> = of_bodies.chain([Motion::new(DVec3::ZERO, DVec3::ZERO)]).collect();
    let mut share = 0.0;
    let mut last_progress = 0.0;
    let mut error = f64::INFINITY;
    for _ in 0..sweeps {
        let corrections = sweep(&batches.batches, &mut batches.points, &mut batches.rollings, &mut motions, share);
        if let Some(linkage) = &mut linkage {
            linkage.follow_sweep(&mut motions, share);
        }
        error = corrections.worst_squared.into_iter().fold(0.0, f64::max).sqrt();
        if error <= tolerance {
            break;
        }
        let progress = corrections.progress.into_iter().sum();
        share = share_after(progress, last_progress);
        last_progress = progress;
    }
    batches.store(problem);
    if let Some(linkage) = &linkage {
        linkage.store_impulses(problem);
    }
    for (body, motion) in problem.bodies.iter_mut().zip(motions) {
        body.velocity = motion.velocity[0];
        body.spin = motion.spin[0];
    }
    error
}

/// Extrapolates by a share of the earlier sweeps' direction, and then visits every row once. The arrays are separate
/// arguments, since only that tells the compiler that they do not overlap.
#[multiversion(targets("x86_64+avx2"))]
fn sweep<const N: usize>(
    batches: &[Batch<N>],
    points: &mut [Points<N>],
    rollings: &mut [Rollings<N>],
    motions: &mut [Motion],
    share: f64,
) -> Corrections<N> {
    let mut corrections = Corrections { worst_squared: [0.0; N], progress: [0.0; N] };
    for motion in motions.iter_mut() {
        motion.extrapolate(share);
    }
    for batch in batches {
        let mut pairs = Pairs::of(batch, motions);
        let points = &mut points[batch.points.clone()];
        for points in points.iter_mut() {
            relax_points(points, batch, &mut pairs, share, &mut corrections);
        }
        if let Some(index) = batch.rollings {
            relax_rollings(&mut rollings[index], points, batch, &mut pairs, share, &mut corrections);
        }
        pairs.store(batch, motions);
    }
    corrections
}

#[inline(always)]
fn relax_points<const N: usize>(
    points: &mut Points<N>,
    batch: &Batch<N>,
    pairs: &mut Pairs<N>,
    share: f64,
    corrections: &mut Corrections<N>,
) {
    for lane in 0..N {
        points.impulses.extrapolate(lane, share);
        let (old_normal_impulse, old_friction) = points.impulses.get(lane);
        let levers = [points.levers[0].get(lane), points.levers[1].get(lane)];
        let normal = points.normal.get(lane);
        let excess =
            pairs.velocity_at(1, lane, levers[1]) - pairs.velocity_at(0, lane, levers[0]) - points.target.get(lane);
        let wanted = old_normal_impulse - excess.dot(normal) * points.normal_mass[lane];
        let normal_impulse =
            if wanted > points.min_normal_impulse[lane] { wanted } else { points.min_normal_impulse[lane] };
        // With several lanes, this branch would keep the loop from being vectorised.
        if N == 1 && normal_impulse == 0.0 && old_normal_impulse == 0.0 && old_friction == DVec3::ZERO {
            continue;
        }
        let normal_change = normal_impulse - old_normal_impulse;
        let velocity_change = normal_change * points.normal_response.get(lane);

        // The step against the slip has one mass for every direction. With the true 2 × 2 mass, a sliding point's
        // friction would settle along that matrix times the slip, and not against the slip itself.
        let slip = (excess + velocity_change).reject_from_normalized(normal);
        let friction_impulse =
            within(batch.friction[lane] * normal_impulse, old_friction - slip * points.tangent_mass[lane]);
        let friction_change = friction_impulse - old_friction;
        points.impulses.set(lane, normal_impulse, friction_impulse);

        let impulse = normal_change * normal + friction_change;
        pairs.push(batch, 0, lane, levers[0], -impulse);
        pairs.push(batch, 1, lane, levers[1], impulse);

        let opening = velocity_change.dot(normal);
        let of_friction = friction_change.length_squared() * points.across[lane];
        let squared_speed = opening * opening + of_friction * points.across[lane];
        corrections.add(lane, squared_speed, opening * normal_change + of_friction);
    }
}

#[inline(always)]
fn relax_rollings<const N: usize>(
    rollings: &mut Rollings<N>,
    points: &[Points<N>],
    batch: &Batch<N>,
    pairs: &mut Pairs<N>,
    share: f64,
    corrections: &mut Corrections<N>,
) {
    let mut normal_impulses = [0.0; N];
    for points in points {
        (0..N).for_each(|lane| normal_impulses[lane] += points.impulses.get(lane).0);
    }
    let levers = &points[0].levers;
    for (lane, normal_impulse) in normal_impulses.into_iter().enumerate() {
        rollings.impulses.extrapolate(lane, share);
        let old_couple = rollings.impulses.get(lane).1;
        let excess = pairs.spins[1].get(lane) - pairs.spins[0].get(lane) - rollings.target.get(lane);
        let couple = within(rollings.arm[lane] * normal_impulse, old_couple - excess * rollings.inertia[lane]);
        rollings.impulses.set(lane, 0.0, couple);
        let more = couple - old_couple;
        let spins = [batch.inverse_inertias[0].get(lane) * more, batch.inverse_inertias[1].get(lane) * more];
        pairs.spins[0].add(lane, -spins[0]);
        pairs.spins[1].add(lane, spins[1]);
        // The speed that counts is that which the correction gives the first point.
        let squared_speed = |side: usize| spins[side].length_squared() * levers[side].get(lane).length_squared();
        corrections.add(lane, squared_speed(0) + squared_speed(1), (spins[0] + spins[1]).dot(more));
    }
}

/// The nearest vector that is no longer than `limit`.
#[inline(always)]
fn within(limit: f64, vector: DVec3) -> DVec3 {
    let squared = vector.length_squared();
    vector * if squared > limit * limit { limit / squared.sqrt() } else { 1.0 }
}

impl<const N: usize> Pairs<N> {
    #[inline(always)]
    fn of(batch: &Batch<N>, motions: &[Motion]) -> Self {
        let mut pairs = Self { velocities: [Vectors::ZERO; 2], spins: [Vectors::ZERO; 2] };
        for side in 0..2 {
            for lane in 0..N {
                let motion = &motions[batch.bodies[side][lane]];
                pairs.velocities[side].set(lane, motion.velocity[0]);
                pairs.spins[side].set(lane, motion.spin[0]);
            }
        }
        pairs
    }

    /// A body that is in several lanes cannot move, so they all agree on it.
    #[inline(always)]
    fn store(&self, batch: &Batch<N>, motions: &mut [Motion]) {
        for side in 0..2 {
            for lane in 0..N {
                let motion = &mut motions[batch.bodies[side][lane]];
                motion.velocity[0] = self.velocities[side].get(lane);
                motion.spin[0] = self.spins[side].get(lane);
            }
        }
    }

    #[inline(always)]
    fn velocity_at(&self, side: usize, lane: usize, lever: DVec3) -> DVec3 {
        self.velocities[side].get(lane) + self.spins[side].get(lane).cross(lever)
    }

    #[inline(always)]
    fn push(&mut self, batch: &Batch<N>, side: usize, lane: usize, lever: DVec3, impulse: DVec3) {
        self.velocities[side].add(lane, batch.inverse_masses[side].get(lane) * impulse);
        self.spins[side].add(lane, batch.inverse_inertias[side].get(lane) * lever.cross(impulse));
    }
}

impl<const N: usize> Corrections<N> {
    #[inline(always)]
    fn add(&mut self, lane: usize, squared_speed: f64, progress: f64) {
        let worst = self.worst_squared[lane];
        self.worst_squared[lane] = if squared_speed > worst { squared_speed } else { worst };
        self.progress[lane] += progress;
    }
}
