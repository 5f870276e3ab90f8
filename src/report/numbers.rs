//! Vectors and spins as a report writes them.

use glam::DVec3;
use serde::{Deserialize, Serialize};

use crate::scene::Dimensions;

/// The numbers of a vector or a spin, of which a 2D scene writes fewer.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(untagged, expecting = "a number, or a list of two or three")]
pub enum Components {
    Three([f64; 3]),
    /// A vector in 2D.
    Two([f64; 2]),
    /// A spin or a torque in 2D.
    One(f64),
}

/// Takes -0 as 0. Drivers may differ in the sign of a zero, and nothing else depends on it.
pub fn plain(value: f64) -> f64 {
    value + 0.0
}

impl Components {
    pub fn vector(vector: DVec3, dimensions: Dimensions) -> Self {
        let [x, y, z] = vector.to_array().map(plain);
        match dimensions {
            Dimensions::Two => Self::Two([x, y]),
            Dimensions::Three => Self::Three([x, y, z]),
        }
    }

    /// A spin or a torque, which in 2D is one number.
    pub fn turn(turn: DVec3, dimensions: Dimensions) -> Self {
        match dimensions {
            Dimensions::Two => Self::One(plain(turn.z)),
            Dimensions::Three => Self::vector(turn, dimensions),
        }
    }

    pub fn as_slice(&self) -> &[f64] {
        match self {
            Self::Three(numbers) => numbers,
            Self::Two(numbers) => numbers,
            Self::One(number) => std::slice::from_ref(number),
        }
    }

    pub fn to_vector(self) -> DVec3 {
        match self {
            Self::Three(vector) => vector.into(),
            Self::Two([x, y]) => DVec3::new(x, y, 0.0),
            Self::One(z) => DVec3::new(0.0, 0.0, z),
        }
    }
}
