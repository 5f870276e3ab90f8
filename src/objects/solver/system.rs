//! The linear system in the bodies' velocities that one of Newton's steps solves.

use arrayvec::ArrayVec;
use glam::{DMat3, DVec3};

use super::body::{SolverBody, Twist};
use super::joint_row::JointRow;
use super::skyline::{BLOCK, Skyline, reverse_cuthill_mckee};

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

/// What one patch or one joint adds to the system.
///
/// It has three parts: the impulse on the second body, and that impulse's moment about each body's centre. Each falls
/// by its stiffnesses times the rises in the relative velocity of the centres, and in the two spins. The first body's
/// moment and spin count with the opposite sign.
pub struct Coupling {
    impulses: [DVec3; 3],
    stiffnesses: [[DMat3; 3]; 3],
}

impl Coupling {
    pub const NONE: Self = Self { impulses: [DVec3::ZERO; 3], stiffnesses: [[DMat3::ZERO; 3]; 3] };

    /// Adds an impulse at a point, which falls by `stiffness` times the rise in the relative velocity there.
    pub fn add_impulse(&mut self, levers: [DVec3; 2], impulse: DVec3, stiffness: DMat3) {
        let stiffnesses = at_point(levers, stiffness);
        self.impulses[0] += impulse;
        (0..3).for_each(|part| self.stiffnesses[0][part] += stiffnesses[part]);
        for (side, lever) in levers.into_iter().enumerate() {
            self.impulses[1 + side] += lever.cross(impulse);
            for (sum, DMat3 { x_axis, y_axis, z_axis }) in self.stiffnesses[1 + side].iter_mut().zip(stiffnesses) {
                *sum += DMat3::from_cols(lever.cross(x_axis), lever.cross(y_axis), lever.cross(z_axis));
            }
        }
    }

    /// Adds a couple, which falls by `stiffness` times the rise in the relative spin.
    pub fn add_couple(&mut self, couple: DVec3, stiffness: DMat3) {
        self.impulses[1] += couple;
        self.impulses[2] += couple;
        self.stiffen_couple([DMat3::ZERO, stiffness, stiffness]);
    }

    /// Adds the impulse of a joint's row, which falls by `stiffness` times the rise in that row's speed.
    pub fn add_joint_row(&mut self, row: &JointRow, impulse: f64, stiffness: f64) {
        let parts = row.parts();
        for (pushed, part) in parts.into_iter().enumerate() {
            self.impulses[pushed] += impulse * part;
            for (sum, measured) in self.stiffnesses[pushed].iter_mut().zip(parts) {
                *sum += outer(stiffness * part, measured);
            }
        }
    }

    /// Lets the couple fall by `stiffness` times the rise in the relative velocity at a point.
    pub fn add_couple_from_point(&mut self, levers: [DVec3; 2], stiffness: DMat3) {
        self.stiffen_couple(at_point(levers, stiffness));
    }

    fn stiffen_couple(&mut self, stiffnesses: [DMat3; 3]) {
        for moment in &mut self.stiffnesses[1..] {
            (0..3).for_each(|part| moment[part] += stiffnesses[part]);
        }
    }
}

/// The matrix that takes v to a (b · v).
pub fn outer(a: DVec3, b: DVec3) -> DMat3 {
    DMat3::from_cols(a * b.x, a * b.y, a * b.z)
}

/// A stiffness against a point's velocity, as one against the velocity of the centres and one against each spin.
fn at_point(levers: [DVec3; 2], stiffness: DMat3) -> [DMat3; 3] {
    let DMat3 { x_axis, y_axis, z_axis } = stiffness;
    let of_spin = |DVec3 { x, y, z }: DVec3| {
        DMat3::from_cols(z_axis * y - y_axis * z, x_axis * z - z_axis * x, y_axis * x - x_axis * y)
    };
    [stiffness, of_spin(levers[0]), of_spin(levers[1])]
}

impl System {
    /// The system for bodies of which these `pairs` act on each other. None if one factorisation would take more than
    /// `max_work` products of blocks.
    pub fn within(max_work: usize, pairs: impl Iterator<Item = [usize; 2]>, free: &[SolverBody]) -> Option<Self> {
        if free.iter().filter(|body| body.is_movable()).count() >= max_work {
            return None;
        }
        let mut neighbours = vec![Vec::new(); free.len()];
        for [a, b] in pairs {
            if free[a].is_movable() && free[b].is_movable() {
                neighbours[a].push(b);
                neighbours[b].push(a);
            }
        }
        let order: Vec<usize> =
            reverse_cuthill_mckee(&neighbours).into_iter().filter(|&body| free[body].is_movable()).collect();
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

    /// The total mass of the bodies that are free to move along some axis.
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

    pub fn add(&mut self, bodies: [usize; 2], coupling: &Coupling) {
        // For each velocity and spin that is unknown: the first of its three rows, its part of the coupling, and the
        // sign of each free axis.
        let mut blocks: ArrayVec<(usize, usize, DVec3), 4> = ArrayVec::new();
        for (side, sign) in [-1.0, 1.0].into_iter().enumerate() {
            let Some(place) = self.places[bodies[side]] else { continue };
            blocks.push((BLOCK * place, 0, sign * self.unknowns[place].moves));
            blocks.push((BLOCK * place + 3, 1 + side, sign * self.unknowns[place].turns));
        }
        for &(top, pushed, signs) in &blocks {
            self.unbalanced[top / BLOCK][top % BLOCK / 3] += signs * coupling.impulses[pushed];
            for &(left, measured, other_signs) in &blocks {
                let DMat3 { x_axis, y_axis, z_axis } = coupling.stiffnesses[pushed][measured];
                let signed = DMat3::from_cols(signs * x_axis, signs * y_axis, signs * z_axis);
                self.matrix.add(top, left, signed.mul_diagonal_scale(other_signs));
            }
        }
    }

    /// The change for each of the problem's bodies. None if rounding has spoilt the matrix.
    pub fn solve(&mut self) -> Option<Vec<Twist>> {
        if self.factorise() { self.substitute() } else { None }
    }

    /// False if rounding has spoilt the matrix.
    pub fn factorise(&mut self) -> bool {
        self.matrix.factorise()
    }

    /// The change that these impulses of joints' rows give alone. The matrix must have been factorised.
    pub fn answer_to<'a>(&mut self, impulses: impl Iterator<Item = (&'a JointRow, f64)>) -> Option<Vec<Twist>> {
        self.unbalanced.fill([DVec3::ZERO; 2]);
        for (row, impulse) in impulses {
            for (side, impulse) in [-impulse, impulse].into_iter().enumerate() {
                let Some(place) = self.places[row.bodies[side]] else { continue };
                self.unbalanced[place][0] += impulse * self.unknowns[place].moves * row.direction;
                self.unbalanced[place][1] += impulse * self.unknowns[place].turns * row.moments[side];
            }
        }
        self.substitute()
    }

    fn substitute(&self) -> Option<Vec<Twist>> {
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
