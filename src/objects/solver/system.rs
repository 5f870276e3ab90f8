//! The linear system in the bodies' velocities that one of Newton's steps solves.

use arrayvec::ArrayVec;
use glam::{DMat3, DVec3};

use super::problem::{Patch, Problem, SolverBody};
use super::skyline::{BLOCK, Skyline, narrow_order};

/// A change of a body's velocity, and one of its spin.
pub type Twist = [DVec3; 2];

pub struct System {
    /// The bodies that can move, in the order of the matrix.
    unknowns: Vec<Unknown>,
    /// For each of the problem's bodies, its place among the unknowns.
    places: Vec<Option<usize>>,
    matrix: Skyline,
    /// For each unknown, the impulse and the angular impulse that are not yet balanced.
    unbalanced: Vec<Twist>,
}

/// A body's side of the equations. A held axis has a mass of 1 and no share in any row, so it keeps its speed.
struct Unknown {
    body: usize,
    free: SolverBody,
    mass: DMat3,
    inertia: DMat3,
    /// 1 for each axis that is free, and 0 for each that is held.
    moves: DVec3,
    turns: DVec3,
}

/// For each of a row's two bodies, the matrices that take its velocity and its spin to its part of the row's velocity.
pub struct Jacobians([[DMat3; 2]; 2]);

impl Jacobians {
    pub const OF_SPIN: Self = Self([[DMat3::ZERO, DMat3::IDENTITY]; 2]);

    pub fn of_point(levers: [DVec3; 2]) -> Self {
        let from_spin =
            |lever: DVec3| DMat3::from_cols(DVec3::X.cross(lever), DVec3::Y.cross(lever), DVec3::Z.cross(lever));
        Self(levers.map(|lever| [DMat3::IDENTITY, from_spin(lever)]))
    }
}

impl System {
    /// None if one factorisation would take more than `max_work` products of blocks.
    pub fn within(max_work: usize, problem: &Problem, free: &[SolverBody]) -> Option<Self> {
        if free.iter().filter(|body| body.is_movable()).count() >= max_work {
            return None;
        }
        let mut neighbours = vec![Vec::new(); free.len()];
        for &Patch { bodies: [a, b], .. } in &problem.patches {
            if free[a].is_movable() && free[b].is_movable() {
                neighbours[a].push(b);
                neighbours[b].push(a);
            }
        }
        let order: Vec<usize> = narrow_order(&neighbours).into_iter().filter(|&body| free[body].is_movable()).collect();
        let mut places = vec![None; free.len()];
        order.iter().enumerate().for_each(|(place, &body)| places[body] = Some(place));
        let first_block = |(place, &body): (usize, &usize)| {
            neighbours[body].iter().filter_map(|&other| places[other]).fold(place, usize::min)
        };
        let first_blocks: Vec<usize> = order.iter().enumerate().map(first_block).collect();
        let work: usize = first_blocks.iter().enumerate().map(|(place, first)| (place + 1 - first).pow(2)).sum();
        (work <= max_work).then(|| Self {
            unknowns: order.iter().map(|&body| Unknown::new(body, free[body])).collect(),
            places,
            matrix: Skyline::new(&first_blocks),
            unbalanced: Vec::new(),
        })
    }

    /// Of all the bodies that are free to move along some axis.
    pub fn mass(&self) -> f64 {
        self.unknowns.iter().map(|unknown| (unknown.mass * unknown.moves).max_element()).sum()
    }

    /// Starts anew with the bodies' own terms, at these velocities.
    pub fn begin(&mut self, bodies: &[SolverBody]) {
        self.matrix.clear();
        self.unbalanced.clear();
        for (place, Unknown { body, free, mass, inertia, .. }) in self.unknowns.iter().enumerate() {
            let body = &bodies[*body];
            self.unbalanced.push([*mass * (free.velocity - body.velocity), *inertia * (free.spin - body.spin)]);
            self.matrix.add(BLOCK * place, BLOCK * place, *mass);
            self.matrix.add(BLOCK * place + 3, BLOCK * place + 3, *inertia);
        }
    }

    /// Adds an impulse on the second body at one row, which falls by `stiffness` times the rise in the velocity at
    /// another, or at the same.
    pub fn add_row(
        &mut self,
        bodies: [usize; 2],
        [pushed, measured]: [&Jacobians; 2],
        impulse: DVec3,
        stiffness: DMat3,
    ) {
        let measured = self.blocks(bodies, measured);
        for (top, jacobian) in self.blocks(bodies, pushed) {
            self.unbalanced[top / BLOCK][top % BLOCK / 3] += jacobian.transpose() * impulse;
            let weighted = jacobian.transpose() * stiffness;
            measured.iter().for_each(|&(left, other)| self.matrix.add(top, left, weighted * other));
        }
    }

    /// The parts of a row's Jacobian that belong to unknowns, each with the first of its three.
    fn blocks(&self, bodies: [usize; 2], jacobians: &Jacobians) -> ArrayVec<(usize, DMat3), 4> {
        let mut blocks = ArrayVec::new();
        for ((body, [linear, angular]), sign) in bodies.into_iter().zip(jacobians.0).zip([-1.0, 1.0]) {
            let Some(place) = self.places[body] else { continue };
            let unknown = &self.unknowns[place];
            blocks.push((BLOCK * place, linear.mul_diagonal_scale(sign * unknown.moves)));
            blocks.push((BLOCK * place + 3, angular.mul_diagonal_scale(sign * unknown.turns)));
        }
        blocks
    }

    /// The change for each of the problem's bodies. None if rounding has spoilt the matrix.
    pub fn solve(&mut self) -> Option<Vec<Twist>> {
        if !self.matrix.factorise() {
            return None;
        }
        let mut flat: Vec<f64> = self.unbalanced.iter().flatten().flat_map(|part| part.to_array()).collect();
        self.matrix.solve(&mut flat);
        let mut twists = vec![[DVec3::ZERO; 2]; self.places.len()];
        for (unknown, block) in self.unknowns.iter().zip(flat.chunks(BLOCK)) {
            twists[unknown.body] = [DVec3::from_slice(&block[..3]), DVec3::from_slice(&block[3..])];
        }
        flat.iter().all(|value| value.is_finite()).then_some(twists)
    }
}

impl Unknown {
    fn new(body: usize, free: SolverBody) -> Self {
        let is_free = |diagonal: DVec3| DVec3::from(diagonal.cmpgt(DVec3::ZERO));
        let DMat3 { x_axis, y_axis, z_axis } = free.inverse_inertia;
        let moves = is_free(free.inverse_mass);
        let turns = is_free(DVec3::new(x_axis.x, y_axis.y, z_axis.z));
        let mass = DMat3::from_diagonal((free.inverse_mass + (1.0 - moves)).recip());
        let inertia = (free.inverse_inertia + DMat3::from_diagonal(1.0 - turns)).inverse();
        Self { body, free, mass, inertia, moves, turns }
    }
}
