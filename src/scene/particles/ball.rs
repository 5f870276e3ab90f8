//! A particle while it is being placed.

use std::f64::consts::PI;

use glam::DVec3;

use super::grid::Grid;
use super::wrap::Wrap;
use crate::scene::values::Dimensions;

const IMMOVABLE: u32 = u32::MAX;

/// The radius that a new particle keeps clear, so that rounding on the device cannot make it touch anything.
pub fn padded(radius: f64) -> f64 {
    radius * 1.0005
}

#[derive(Debug, Clone, Copy)]
pub struct Ball {
    pub position: DVec3,
    pub radius: f64,
    room: u32,
    /// Its place in its group.
    pub number: u32,
}

impl Ball {
    pub fn new(room: usize, number: usize, radius: f64) -> Self {
        Self { position: DVec3::ZERO, radius, room: room as u32, number: number as u32 }
    }

    pub fn obstacle(position: DVec3, radius: f64) -> Self {
        Self { position, radius, room: IMMOVABLE, number: 0 }
    }

    /// The index of the room that it moves in, unless it is an obstacle.
    #[inline]
    pub fn room(&self) -> Option<usize> {
        (self.room != IMMOVABLE).then_some(self.room as usize)
    }

    pub fn volume(&self, dimensions: Dimensions) -> f64 {
        PI * self.radius * self.radius * if dimensions == Dimensions::Two { 1.0 } else { 4.0 / 3.0 * self.radius }
    }

    #[inline]
    pub fn is_within(&self, gap: f64, other: &Self, wrap: &Wrap) -> bool {
        let reach = self.radius + other.radius + gap;
        wrap.offset(self.position, other.position).length_squared() < reach * reach
    }

    /// `grid` holds the indices of `others`.
    pub fn overlaps_any(&self, others: &[Self], grid: &Grid, wrap: &Wrap) -> bool {
        let mut found = false;
        grid.for_near(self.position, self.radius, usize::MAX, |other| {
            found |= self.is_within(0.0, &others[other], wrap)
        });
        found
    }
}
