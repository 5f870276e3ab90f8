//! Bonds between grains, and what has become of them.

use std::f64::consts::PI;

use glam::DQuat;
use serde::{Deserialize, Serialize};

/// An elastic beam between the centres of two grains.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Bond {
    /// Its place among the scene's `bonds`.
    pub kind: usize,
    /// The ids of its grains, the lower first.
    pub ends: [u32; 2],
    /// From the beam's frame, whose x runs along it, to the principal frame of each grain.
    pub frames: [DQuat; 2],
    /// At rest.
    pub length: f64,
    pub radius: f64,
    pub shear_modulus: f64,
    /// Each of its dashpots is its spring times this.
    pub damping_time: f64,
    pub fate: Fate,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Fate {
    Intact,
    Broken {
        time: f64,
    },
    /// One of its grains has been removed.
    Gone {
        time: f64,
    },
}

/// The stiffnesses E A / L, E I / L and G J / L of a round beam.
#[derive(Debug, Clone, Copy)]
pub struct BeamSprings {
    pub stretching: f64,
    pub bending: f64,
    pub twisting: f64,
}

impl Bond {
    pub fn area(&self) -> f64 {
        PI * self.radius * self.radius
    }

    /// Sets its damping, so that a lone pair of grains with these inverse masses stretches at this share of critical.
    pub fn damp(&mut self, youngs_modulus: f64, [first, second]: [f64; 2], ratio: f64) {
        self.damping_time = 2.0 * ratio / (self.springs(youngs_modulus).stretching * (first + second)).sqrt();
    }

    pub fn springs(&self, youngs_modulus: f64) -> BeamSprings {
        let second_moment = 0.25 * self.area() * self.radius * self.radius;
        BeamSprings {
            stretching: youngs_modulus * self.area() / self.length,
            bending: youngs_modulus * second_moment / self.length,
            twisting: self.shear_modulus * 2.0 * second_moment / self.length,
        }
    }
}

/// What an intact bond bears.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct BondLoad {
    pub tension: f64,
    pub tensile_stress: f64,
    pub shear_stress: f64,
}

/// The figures of one of the scene's `bonds`.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct BondTally {
    pub intact: u64,
    pub broken: u64,
    /// The pieces that the grains which it has joined are in now. Bonds of any kind hold a piece together.
    pub fragments: u64,
    /// The grains in the largest of them.
    pub largest_fragment: u64,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct BondState {
    /// One entry for each of the scene's `bonds`.
    pub tallies: Vec<BondTally>,
    /// Every bond that has been made, in that order. This and the rest come only with every particle.
    pub list: Vec<Bond>,
    /// One entry for each bond.
    pub loads: Vec<BondLoad>,
    /// For each particle, the lowest id in its fragment.
    pub fragments: Vec<u32>,
}
