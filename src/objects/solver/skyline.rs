//! A sparse matrix of 6 × 6 blocks, one row of blocks for each body, and its LU factorisation.
//!
//! Each row is stored from its first block to the diagonal, and so is each column (a skyline). The factors fill no
//! entry outside that.

use std::cmp::Ordering;
use std::collections::VecDeque;

use glam::DMat3;

/// A body has three unknowns for its velocity, and then three for its spin.
pub const BLOCK: usize = 6;

pub struct Skyline {
    /// For each row its first column, which is also that column's first row.
    first: Vec<usize>,
    /// For each row, where it starts in `lower`, as its column does in `upper`. One more entry ends the last row.
    starts: Vec<usize>,
    /// The entries to the left of the diagonal, and those above it.
    lower: Vec<f64>,
    upper: Vec<f64>,
    diagonal: Vec<f64>,
}

/// The nodes of a graph in an order that keeps neighbours close (reverse Cuthill-McKee).
pub fn reverse_cuthill_mckee(neighbours: &[Vec<usize>]) -> Vec<usize> {
    let mut roots: Vec<usize> = (0..neighbours.len()).collect();
    roots.sort_by_key(|&node| neighbours[node].len());
    let mut is_taken = vec![false; neighbours.len()];
    let mut order = Vec::with_capacity(neighbours.len());
    for root in roots {
        let mut waiting = VecDeque::from([root]);
        while let Some(node) = waiting.pop_front() {
            if !std::mem::replace(&mut is_taken[node], true) {
                order.push(node);
                waiting.extend(&neighbours[node]);
            }
        }
    }
    order.reverse();
    order
}

impl Skyline {
    /// All zeros. `first_blocks` holds the first column of blocks in each row of blocks.
    pub fn new(first_blocks: &[usize]) -> Self {
        let first: Vec<usize> = first_blocks.iter().flat_map(|block| [BLOCK * block; BLOCK]).collect();
        let mut starts = vec![0];
        for (row, first) in first.iter().enumerate() {
            starts.push(starts[row] + row - first);
        }
        let zeros = vec![0.0; starts[first.len()]];
        Self { lower: zeros.clone(), upper: zeros, diagonal: vec![0.0; first.len()], first, starts }
    }

    pub fn clear(&mut self) {
        [&mut self.lower, &mut self.upper, &mut self.diagonal].into_iter().for_each(|entries| entries.fill(0.0));
    }

    /// Adds a 3 × 3 matrix with its first entry at this row and column.
    pub fn add(&mut self, top: usize, left: usize, matrix: DMat3) {
        // A row of `lower` is laid out as a column of `upper` is.
        let add_line = |entries: &mut [f64], line: usize, from: usize, values: &[f64]| {
            let start = self.starts[line] + from - self.first[line];
            entries[start..start + values.len()].iter_mut().zip(values).for_each(|(entry, value)| *entry += value);
        };
        let (columns, rows) = (matrix.to_cols_array_2d(), matrix.transpose().to_cols_array_2d());
        for place in 0..3 {
            match top.cmp(&left) {
                Ordering::Greater => add_line(&mut self.lower, top + place, left, &rows[place]),
                Ordering::Less => add_line(&mut self.upper, left + place, top, &columns[place]),
                Ordering::Equal => {
                    add_line(&mut self.lower, top + place, left, &rows[place][..place]);
                    add_line(&mut self.upper, left + place, top, &columns[place][..place]);
                    self.diagonal[top + place] += rows[place][place];
                }
            }
        }
    }

    /// Replaces the matrix by L and U, where L has ones on its diagonal (Doolittle). The masses on the diagonal make
    /// pivoting needless. False if a pivot vanishes all the same.
    pub fn factorise(&mut self) -> bool {
        for own in 0..self.first.len() {
            let first = self.first[own];
            let start = self.starts[own];
            for other in first..own {
                let shared = other - first.max(self.first[other]);
                let place = start + other - first;
                let own_part = place - shared..place;
                let other_part = self.starts[other + 1] - shared..self.starts[other + 1];
                self.upper[place] -= dot(&self.lower[other_part.clone()], &self.upper[own_part.clone()]);
                self.lower[place] =
                    (self.lower[place] - dot(&self.lower[own_part], &self.upper[other_part])) / self.diagonal[other];
            }
            let all = start..self.starts[own + 1];
            self.diagonal[own] -= dot(&self.lower[all.clone()], &self.upper[all]);
            if !self.diagonal[own].is_normal() {
                return false;
            }
        }
        true
    }

    /// Replaces b by the x for which A x = b. The matrix must have been factorised.
    pub fn solve(&self, vector: &mut [f64]) {
        let stored = |index: usize| self.starts[index]..self.starts[index + 1];
        for row in 0..vector.len() {
            vector[row] -= dot(&self.lower[stored(row)], &vector[self.first[row]..row]);
        }
        for column in (0..vector.len()).rev() {
            let value = vector[column] / self.diagonal[column];
            vector[column] = value;
            let above = vector[self.first[column]..column].iter_mut();
            above.zip(&self.upper[stored(column)]).for_each(|(other, entry)| *other -= entry * value);
        }
    }
}

/// Four running sums let the processor add several products at once, in an order that is the same on every machine.
fn dot(a: &[f64], b: &[f64]) -> f64 {
    let ((a_fours, a_rest), (b_fours, b_rest)) = (a.as_chunks::<4>(), b.as_chunks::<4>());
    let mut sums = [0.0; 4];
    for (a, b) in a_fours.iter().zip(b_fours) {
        (0..4).for_each(|lane| sums[lane] += a[lane] * b[lane]);
    }
    sums.iter().sum::<f64>() + a_rest.iter().zip(b_rest).map(|(a, b)| a * b).sum::<f64>()
}
