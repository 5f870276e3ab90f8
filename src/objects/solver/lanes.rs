//! Values for several patches side by side, so that a loop over them compiles to vector instructions.

use glam::{DMat3, DVec3};

/// One vector for each of `N` lanes, stored by component.
#[derive(Debug, Clone, Copy)]
pub struct Vectors<const N: usize>([[f64; N]; 3]);

/// One symmetric matrix for each lane.
#[derive(Debug, Clone, Copy)]
pub struct Tensors<const N: usize> {
    diagonal: Vectors<N>,
    /// The entries yz, zx and xy.
    others: Vectors<N>,
}

impl<const N: usize> Vectors<N> {
    pub const ZERO: Self = Self([[0.0; N]; 3]);

    #[inline(always)]
    pub fn get(&self, lane: usize) -> DVec3 {
        DVec3::new(self.0[0][lane], self.0[1][lane], self.0[2][lane])
    }

    #[inline(always)]
    pub fn set(&mut self, lane: usize, value: DVec3) {
        (self.0[0][lane], self.0[1][lane], self.0[2][lane]) = (value.x, value.y, value.z);
    }

    #[inline(always)]
    pub fn add(&mut self, lane: usize, value: DVec3) {
        self.set(lane, self.get(lane) + value);
    }
}

impl<const N: usize> Tensors<N> {
    pub const ZERO: Self = Self { diagonal: Vectors::ZERO, others: Vectors::ZERO };

    #[inline(always)]
    pub fn get(&self, lane: usize) -> DMat3 {
        let diagonal = self.diagonal.get(lane);
        let others = self.others.get(lane);
        DMat3::from_cols(
            DVec3::new(diagonal.x, others.z, others.y),
            DVec3::new(others.z, diagonal.y, others.x),
            DVec3::new(others.y, others.x, diagonal.z),
        )
    }

    #[inline(always)]
    pub fn set(&mut self, lane: usize, DMat3 { x_axis, y_axis, z_axis }: DMat3) {
        self.diagonal.set(lane, DVec3::new(x_axis.x, y_axis.y, z_axis.z));
        self.others.set(lane, DVec3::new(y_axis.z, z_axis.x, x_axis.y));
    }
}
