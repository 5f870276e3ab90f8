//! A particle while it is being placed.

use std::f64::consts::PI;

use glam::{DQuat, DVec3};

use super::wrap::Wrap;
use crate::scene::Dimensions;
use crate::state::Particle;

/// Stands in for the room of an obstacle.
const IMMOVABLE: u32 = u32::MAX;

/// Balls are sorted into levels by size. Each level holds radii half as large as those of the one before.
pub const MAX_LEVELS: usize = 24;

/// The level that a radius belongs to. It is 0 for those near the `largest`.
#[inline]
pub fn level_of(radius: f64, largest: f64) -> usize {
    (((largest / radius) as u64).max(1).ilog2() as usize).min(MAX_LEVELS - 1)
}

/// The volume of a sphere, or the area of a disc in 2D.
pub fn sphere_volume(radius: f64, dimensions: Dimensions) -> f64 {
    let area = PI * radius * radius;
    match dimensions {
        Dimensions::Two => area,
        Dimensions::Three => area * (4.0 / 3.0 * radius),
    }
}

/// The grains of one fill.
pub struct Filled {
    pub positions: Vec<DVec3>,
    pub radii: Vec<f64>,
    /// Empty unless they are clumps.
    pub rotations: Vec<DQuat>,
}

impl Filled {
    /// The grains as particles, which are at rest and have no id or group yet.
    pub fn rows(&self) -> impl ExactSizeIterator<Item = Particle> {
        (0..self.radii.len()).map(|index| Particle {
            position: self.positions[index],
            radius: self.radii[index],
            rotation: self.rotations.get(index).copied().unwrap_or_default(),
            ..Particle::default()
        })
    }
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

    pub fn numbered(self, number: u32) -> Self {
        Self { number, ..self }
    }

    /// The index of the room that it moves in, unless it is an obstacle.
    #[inline]
    pub fn room(&self) -> Option<usize> {
        (self.room != IMMOVABLE).then_some(self.room as usize)
    }

    #[inline]
    pub fn overlaps(&self, other: &Self, wrap: &Wrap) -> bool {
        let reach = self.radius + other.radius;
        wrap.offset(self.position, other.position).length_squared() < reach * reach
    }

    /// Whether the surfaces of the two are less than `gap` apart.
    #[inline]
    pub fn is_within(&self, gap: f64, other: &Self, wrap: &Wrap) -> bool {
        let reach = self.radius + other.radius + gap;
        wrap.offset(self.position, other.position).length_squared() < reach * reach
    }
}
