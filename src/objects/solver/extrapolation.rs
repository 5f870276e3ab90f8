//! Speeding up the sweeps by nonsmooth nonlinear conjugate gradients (Silcowitz-Hansen, Niebe and Erleben, 2010).
//!
//! A sweep passes a load on by about one body, so a tall heap needs as many sweeps as the square of its height. Going
//! on a little in the direction of the earlier sweeps brings that down to about the height itself. The bodies'
//! velocities are linear in the impulses, so they move along with them.

use std::ops::{Add, Mul, Sub};

use glam::DVec3;

use super::lanes::Vectors;

/// The impulses of one row in each lane: their values, those before the last sweep, and the direction of the sweeps.
#[derive(Clone)]
pub struct Impulses<const N: usize> {
    normal_impulse: [[f64; N]; 3],
    friction_impulse: [Vectors<N>; 3],
}

/// The same for a body's velocity and spin.
#[derive(Clone, Copy)]
pub struct Motion {
    pub velocity: [DVec3; 3],
    pub spin: [DVec3; 3],
}

/// The share of the direction that the next sweep goes on by, which is Fletcher and Reeves's β. If a sweep did more
/// than the one before it, the direction is stale and is dropped.
pub fn share_after(progress: f64, last_progress: f64) -> f64 {
    if progress < last_progress { progress / last_progress } else { 0.0 }
}

/// Takes a value, the value before the last sweep, and the direction. Returns the same three for the next sweep.
#[inline(always)]
pub fn extrapolated<T>([value, before, direction]: [T; 3], share: f64) -> [T; 3]
where
    T: Copy + Add<Output = T> + Sub<Output = T> + Mul<f64, Output = T>,
{
    let value = value + direction * share;
    [value, value, value - before]
}

impl<const N: usize> Impulses<N> {
    pub const NONE: Self = Self { normal_impulse: [[0.0; N]; 3], friction_impulse: [Vectors::ZERO; 3] };

    pub fn start(&mut self, lane: usize, normal_impulse: f64, friction_impulse: DVec3) {
        self.set_all(lane, [normal_impulse, normal_impulse, 0.0], [friction_impulse, friction_impulse, DVec3::ZERO]);
    }

    #[inline(always)]
    pub fn get(&self, lane: usize) -> (f64, DVec3) {
        (self.normal_impulse[0][lane], self.friction_impulse[0].get(lane))
    }

    #[inline(always)]
    pub fn set(&mut self, lane: usize, normal_impulse: f64, friction_impulse: DVec3) {
        self.normal_impulse[0][lane] = normal_impulse;
        self.friction_impulse[0].set(lane, friction_impulse);
    }

    /// It may leave an impulse outside its limits, which the sweep then mends.
    #[inline(always)]
    pub fn extrapolate(&mut self, lane: usize, share: f64) {
        let normal_impulse = [self.normal_impulse[0][lane], self.normal_impulse[1][lane], self.normal_impulse[2][lane]];
        let friction_impulse = [
            self.friction_impulse[0].get(lane),
            self.friction_impulse[1].get(lane),
            self.friction_impulse[2].get(lane),
        ];
        self.set_all(lane, extrapolated(normal_impulse, share), extrapolated(friction_impulse, share));
    }

    #[inline(always)]
    fn set_all(&mut self, lane: usize, normal_impulse: [f64; 3], friction_impulse: [DVec3; 3]) {
        for part in 0..3 {
            self.normal_impulse[part][lane] = normal_impulse[part];
            self.friction_impulse[part].set(lane, friction_impulse[part]);
        }
    }
}

impl Motion {
    pub fn new(velocity: DVec3, spin: DVec3) -> Self {
        Self { velocity: [velocity, velocity, DVec3::ZERO], spin: [spin, spin, DVec3::ZERO] }
    }

    #[inline(always)]
    pub fn extrapolate(&mut self, share: f64) {
        self.velocity = extrapolated(self.velocity, share);
        self.spin = extrapolated(self.spin, share);
    }
}
