//! The small values that every section of a scene uses.

use glam::{DVec2, DVec3};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::fault::{Checked, Fault};

/// The farthest that the ground may reach from the origin, in m.
pub const MAX_REACH: f64 = 1e8;

pub const AXIS_NAMES: [&str; 3] = ["x", "y", "z"];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Dimensions {
    /// The x-y plane, y up.
    Two,
    /// z up.
    Three,
}

impl Dimensions {
    pub fn count(self) -> usize {
        match self {
            Self::Two => 2,
            Self::Three => 3,
        }
    }

    pub fn up(self) -> DVec3 {
        DVec3::AXES[self.count() - 1]
    }
}

/// Three numbers, or two in a 2D scene.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(transparent)]
pub struct Vector(#[schemars(length(min = 2, max = 3))] pub Vec<f64>);

impl Vector {
    pub fn resolve(&self, dimensions: Dimensions) -> Checked<DVec3> {
        match (dimensions, self.0.as_slice()) {
            (Dimensions::Two, &[x, y]) => Ok(DVec3::new(x, y, 0.0)),
            (Dimensions::Three, &[x, y, z]) => Ok(DVec3::new(x, y, z)),
            (_, numbers) => {
                let got = numbers.len();
                let wanted = dimensions.count();
                Err(Fault::new(format!("has {got} numbers, but a {wanted}D scene needs {wanted}")))
            }
        }
    }
}

/// Amounts about the x, y and z axes, or one number in a 2D scene.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(untagged, expecting = "three numbers, or one in a 2D scene")]
pub enum Turn {
    Planar(f64),
    Spatial([f64; 3]),
}

impl Turn {
    /// As a scene of these dimensions would write it.
    pub fn of(amounts: DVec3, dimensions: Dimensions) -> Self {
        match dimensions {
            Dimensions::Two => Self::Planar(amounts.z),
            Dimensions::Three => Self::Spatial(amounts.into()),
        }
    }

    pub fn resolve(self, dimensions: Dimensions) -> Checked<DVec3> {
        match (dimensions, self) {
            (Dimensions::Two, Self::Planar(z)) => Ok(DVec3::new(0.0, 0.0, z)),
            (Dimensions::Three, Self::Spatial(amounts)) => Ok(amounts.into()),
            (Dimensions::Two, _) => Err(Fault::new("must be one number in a 2D scene")),
            (Dimensions::Three, _) => Err(Fault::new("must be three numbers in a 3D scene, such as [0, 0, 45]")),
        }
    }
}

/// Amounts along x and y, or along x alone in a 2D scene.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(untagged)]
pub enum Planar {
    One(f64),
    List(#[schemars(length(min = 1, max = 2))] Vec<f64>),
}

impl Planar {
    /// In 2D, a second number is passed on as y.
    pub fn resolve(&self, dimensions: Dimensions) -> Checked<DVec2> {
        let numbers = match self {
            Self::One(number) => std::slice::from_ref(number),
            Self::List(numbers) => numbers,
        };
        match (dimensions, numbers) {
            _ if numbers.iter().any(|number| number.abs() > MAX_REACH) => {
                Err(Fault::new(format!("is past the limit of {MAX_REACH} m")))
            }
            (Dimensions::Two, &[x]) => Ok(DVec2::new(x, 0.0)),
            (_, &[x, y]) => Ok(DVec2::new(x, y)),
            (Dimensions::Two, _) => Err(Fault::new("must be one number in a 2D scene")),
            (Dimensions::Three, _) => Err(Fault::new("must be two numbers, along x and y")),
        }
    }
}

/// An sRGB colour, written `#rrggbb` or `#rgb`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(try_from = "String", into = "String")]
pub struct Color(pub [u8; 3]);

impl TryFrom<String> for Color {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let digit = |c: char| c.to_digit(16).map(|digit| digit as u8);
        let digits: Option<Vec<u8>> = text.strip_prefix('#').and_then(|hex| hex.chars().map(digit).collect());
        match digits.as_deref() {
            // A single digit stands for itself twice, as f for ff.
            Some(&[r, g, b]) => Ok(Self([r * 0x11, g * 0x11, b * 0x11])),
            Some(&[r1, r2, g1, g2, b1, b2]) => Ok(Self([r1 * 16 + r2, g1 * 16 + g2, b1 * 16 + b2])),
            _ => Err(format!("\"{text}\" is not a colour. Write it like \"#d9480f\"")),
        }
    }
}

impl From<Color> for String {
    fn from(Color([r, g, b]): Color) -> Self {
        format!("#{r:02x}{g:02x}{b:02x}")
    }
}
