//! A problem laid out for the sweeps: in batches of patches that share no moving body, one patch in each lane.
//!
//! The patches of a batch can be relaxed at once. The number of lanes depends on the problem alone, and every lane does
//! the same arithmetic in the same order, so the result is the same whatever vector instructions a processor has.

use std::collections::VecDeque;
use std::ops::Range;

use arrayvec::ArrayVec;
use glam::{DMat3, DVec3};

use super::extrapolation::Impulses;
use super::lanes::{Tensors, Vectors};
use super::problem::Problem;
use crate::geometry::trace;

/// A row whose direction has less than this share of a point's mobility is blocked by a lock, and gets no impulse.
const MIN_MOBILITY_SHARE: f64 = 1e-9;
/// Patches are batched with others of as many rows, up to this number, so that few lanes idle.
const ROW_CLASSES: usize = 6;
/// How many batches of one class wait for more patches. A body with many contacts would otherwise make the search long.
const MAX_WAITING: usize = 8;

pub struct Batches<const N: usize> {
    pub batches: Vec<Batch<N>>,
    pub points: Vec<Points<N>>,
    pub rollings: Vec<Rollings<N>>,
}

/// A lane without a patch has no mass and does nothing.
pub struct Batch<const N: usize> {
    pub patches: ArrayVec<usize, N>,
    /// For each side, each lane's body. An idle lane has the index after the problem's last body.
    pub bodies: [[usize; N]; 2],
    pub inverse_masses: [Vectors<N>; 2],
    pub inverse_inertias: [Tensors<N>; 2],
    pub friction: [f64; N],
    pub points: Range<usize>,
    pub rollings: Option<usize>,
}

/// One row of each patch of a batch.
#[derive(Clone)]
pub struct Points<const N: usize> {
    pub levers: [Vectors<N>; 2],
    pub normal: Vectors<N>,
    pub target: Vectors<N>,
    /// The velocity that a unit impulse along the normal gives.
    pub normal_response: Vectors<N>,
    /// The effective mass along the normal, or 0 if nothing can move that way.
    pub normal_mass: [f64; N],
    /// The least effective mass across the normal, or 0.
    pub tangent_mass: [f64; N],
    /// The greatest speed that a unit impulse across the normal gives along itself.
    pub across: [f64; N],
    pub min_normal_impulse: [f64; N],
    pub impulses: Impulses<N>,
}

/// The rolling resistance of each patch of a batch. Its couples are kept as friction impulses.
pub struct Rollings<const N: usize> {
    pub arm: [f64; N],
    pub target: Vectors<N>,
    /// At most the least effective inertia, or 0 if nothing can turn.
    pub inertia: [f64; N],
    pub impulses: Impulses<N>,
}

impl<const N: usize> Batches<N> {
    /// Lays a problem out. It also gives the problem's rows their masses, and clears the guesses of blocked rows.
    #[inline(always)]
    pub fn new(problem: &mut Problem) -> Self {
        let (mut batches, point_count) = grouped(problem);
        let mut points = vec![Points::IDLE; point_count];
        let mut rollings = Vec::new();
        for batch in &mut batches {
            let own_points = &mut points[batch.points.clone()];
            batch.fill(problem, own_points);
            for point in own_points.iter_mut() {
                point.measure(batch);
            }
            for (lane, &patch) in batch.patches.iter().enumerate() {
                for (row, point) in problem.rows[problem.patches[patch].rows.clone()].iter_mut().zip(&*own_points) {
                    row.set_mass(point.normal_mass[lane]);
                }
            }
            if batch.patches.iter().any(|&patch| problem.patches[patch].rolling.is_some()) {
                batch.rollings = Some(rollings.len());
                rollings.push(Rollings::new(problem, batch));
            }
        }
        Self { batches, points, rollings }
    }

    /// Takes the impulses from the problem.
    pub fn load(&mut self, problem: &Problem) {
        for batch in &self.batches {
            for (lane, patch) in batch.patches.iter().map(|&patch| &problem.patches[patch]).enumerate() {
                for (row, point) in problem.rows[patch.rows.clone()].iter().zip(&mut self.points[batch.points.clone()])
                {
                    point.min_normal_impulse[lane] = row.min_normal_impulse;
                    point.impulses.start(lane, row.normal_impulse, row.friction_impulse);
                }
                if let Some((rolling, index)) = patch.rolling.as_ref().zip(batch.rollings) {
                    self.rollings[index].impulses.start(lane, 0.0, rolling.couple);
                }
            }
        }
    }

    /// Gives the impulses back to the problem.
    pub fn store(&self, problem: &mut Problem) {
        for batch in &self.batches {
            for (lane, &patch) in batch.patches.iter().enumerate() {
                let patch = &mut problem.patches[patch];
                for (row, point) in problem.rows[patch.rows.clone()].iter_mut().zip(&self.points[batch.points.clone()])
                {
                    (row.normal_impulse, row.friction_impulse) = point.impulses.get(lane);
                }
                if let Some((rolling, index)) = patch.rolling.as_mut().zip(batch.rollings) {
                    rolling.couple = self.rollings[index].impulses.get(lane).1;
                }
            }
        }
    }
}

/// Puts each patch in the first batch that can take it. Returns the batches, and how many [`Points`] they need.
fn grouped<const N: usize>(problem: &Problem) -> (Vec<Batch<N>>, usize) {
    let mut batches: Vec<Batch<N>> = Vec::with_capacity(problem.patches.len() / N + ROW_CLASSES * (N - 1));
    let mut waiting: [VecDeque<usize>; ROW_CLASSES] = Default::default();
    for (index, patch) in problem.patches.iter().enumerate() {
        let waiting = &mut waiting[patch.rows.len().clamp(1, ROW_CLASSES) - 1];
        let clashes = |batch: &Batch<N>, body: usize| {
            batch.bodies.as_flattened().contains(&body) && problem.bodies[body].is_movable()
        };
        let place = waiting.iter().position(|&batch| !patch.bodies.iter().any(|&body| clashes(&batches[batch], body)));
        let chosen = place.map_or(batches.len(), |place| waiting[place]);
        if place.is_none() {
            batches.push(Batch::idle(problem.bodies.len()));
        }
        let batch = &mut batches[chosen];
        let lane = batch.patches.len();
        batch.patches.push(index);
        [batch.bodies[0][lane], batch.bodies[1][lane]] = patch.bodies;
        batch.points.end = batch.points.end.max(patch.rows.len());
        match (place, batch.patches.is_full()) {
            (Some(place), true) => _ = waiting.remove(place),
            (None, false) => waiting.push_back(chosen),
            _ => {}
        }
        if waiting.len() > MAX_WAITING {
            waiting.pop_front();
        }
    }
    let mut count = 0;
    for batch in &mut batches {
        batch.points = count..count + batch.points.end;
        count = batch.points.end;
    }
    (batches, count)
}

impl<const N: usize> Batch<N> {
    fn idle(no_body: usize) -> Self {
        Self {
            patches: ArrayVec::new(),
            bodies: [[no_body; N]; 2],
            inverse_masses: [Vectors::ZERO; 2],
            inverse_inertias: [Tensors::ZERO; 2],
            friction: [0.0; N],
            points: 0..0,
            rollings: None,
        }
    }

    #[inline(always)]
    fn fill(&mut self, problem: &Problem, points: &mut [Points<N>]) {
        for (lane, patch) in self.patches.iter().map(|&patch| &problem.patches[patch]).enumerate() {
            self.friction[lane] = patch.friction;
            for side in 0..2 {
                let body = &problem.bodies[patch.bodies[side]];
                self.inverse_masses[side].set(lane, body.inverse_mass);
                self.inverse_inertias[side].set(lane, body.inverse_inertia);
            }
            for (row, point) in problem.rows[patch.rows.clone()].iter().zip(&mut *points) {
                point.levers[0].set(lane, row.levers[0]);
                point.levers[1].set(lane, row.levers[1]);
                point.normal.set(lane, row.normal);
                point.target.set(lane, row.target);
            }
        }
    }

    /// The matrix that takes an impulse at a lever to the velocity that it gives there: 1/m − [r]× I⁻¹ [r]×.
    #[inline(always)]
    fn mobility_at(&self, side: usize, lane: usize, lever: DVec3) -> DMat3 {
        let DMat3 { x_axis, y_axis, z_axis } = self.inverse_inertias[side].get(lane);
        let of_turning = DMat3::from_cols(
            (y_axis * lever.z - z_axis * lever.y).cross(lever),
            (z_axis * lever.x - x_axis * lever.z).cross(lever),
            (x_axis * lever.y - y_axis * lever.x).cross(lever),
        );
        of_turning + DMat3::from_diagonal(self.inverse_masses[side].get(lane))
    }
}

impl<const N: usize> Points<N> {
    const IDLE: Self = Self {
        levers: [Vectors::ZERO; 2],
        normal: Vectors::ZERO,
        target: Vectors::ZERO,
        normal_response: Vectors::ZERO,
        normal_mass: [0.0; N],
        tangent_mass: [0.0; N],
        across: [0.0; N],
        min_normal_impulse: [0.0; N],
        impulses: Impulses::NONE,
    };

    /// Works out how each point's relative velocity answers an impulse there.
    #[inline(always)]
    fn measure(&mut self, batch: &Batch<N>) {
        for lane in 0..N {
            let matrix = batch.mobility_at(0, lane, self.levers[0].get(lane))
                + batch.mobility_at(1, lane, self.levers[1].get(lane));
            let normal = self.normal.get(lane);
            let trace = trace(matrix);
            let normal_response = matrix * normal;
            let along = normal_response.dot(normal);
            // The part across the normal is a symmetric 2 × 2 matrix. With its trace T and the sum S of its squared
            // entries, its larger eigenvalue is T/2 + √(S/2 − T²/4).
            let all_squares =
                matrix.x_axis.length_squared() + matrix.y_axis.length_squared() + matrix.z_axis.length_squared();
            let squares = all_squares - 2.0 * normal_response.length_squared() + along * along;
            let half_trace = 0.5 * (trace - along);
            let across = half_trace + (0.5 * squares - half_trace * half_trace).abs().sqrt();
            let least = MIN_MOBILITY_SHARE * trace;
            self.normal_response.set(lane, normal_response);
            self.normal_mass[lane] = if along > least { along.recip() } else { 0.0 };
            self.tangent_mass[lane] = if half_trace > least { across.recip() } else { 0.0 };
            self.across[lane] = across;
        }
    }
}

impl<const N: usize> Rollings<N> {
    fn new(problem: &Problem, batch: &Batch<N>) -> Self {
        let mut rollings = Self { arm: [0.0; N], target: Vectors::ZERO, inertia: [0.0; N], impulses: Impulses::NONE };
        for (lane, &patch) in batch.patches.iter().enumerate() {
            let Some(rolling) = problem.patches[patch].rolling else { continue };
            // No eigenvalue of a matrix exceeds the largest sum of a row's sizes (Gershgorin).
            let sum = batch.inverse_inertias[0].get(lane) + batch.inverse_inertias[1].get(lane);
            let most = (sum.x_axis.abs() + sum.y_axis.abs() + sum.z_axis.abs()).max_element();
            rollings.arm[lane] = rolling.arm;
            rollings.target.set(lane, rolling.target);
            rollings.inertia[lane] = if most > 0.0 { most.recip() } else { 0.0 };
        }
        rollings
    }
}
