//! The distribution of a group's radii.

use std::f64::consts::PI;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::scene::fault::{Checked, Fault, Within, between, positive};
use crate::scene::values::Dimensions;

/// Beyond these, a particle's mass and inertia leave the range of the device's floats.
const MIN_RADIUS: f64 = 1e-6;
const MAX_RADIUS: f64 = 1e6;

/// A new particle keeps this many of its radii clear, so that rounding on the device cannot make it touch anything.
const PADDING: f64 = 1.0005;

/// A radius in m, a [low, high] range, or a list of weighted sizes.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(
    untagged,
    expecting = "a number, a [low, high] range, or a list like [{\"radius\": 0.01, \"weight\": 3}, {\"radius\": 0.02, \"weight\": 1}]"
)]
pub enum RadiusSpec {
    Span(SpanSpec),
    Weighted(Vec<SizeSpec>),
}

/// A radius in m, or a [low, high] range in which every radius is equally likely.
#[derive(Debug, Clone, Copy, Serialize, Deserialize, JsonSchema)]
#[serde(untagged)]
pub enum SpanSpec {
    One(f64),
    Range([f64; 2]),
}

/// One size in a distribution. Every size in a list has a `weight`, or every one a `mass_weight`.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct SizeSpec {
    /// The radius in m, as a number or a [low, high] range.
    radius: SpanSpec,
    /// This size's share of the number of particles, relative to the other weights.
    weight: Option<f64>,
    /// This size's share of the mass, relative to the other weights, as a sieve analysis gives it.
    mass_weight: Option<f64>,
}

/// The distribution of a group's radii. The shares of its classes add up to 1.
#[derive(Debug, Clone, PartialEq)]
pub struct Sizes(Vec<Class>);

/// Radii spread evenly from `low` to `high`.
#[derive(Debug, Clone, Copy, PartialEq)]
struct Class {
    low: f64,
    high: f64,
    /// Its share of the number of particles.
    share: f64,
}

/// The radius that a new particle keeps clear.
pub fn padded(radius: f64) -> f64 {
    radius * PADDING
}

/// Checks a radius that a scene or a table gives.
pub fn checked_radius(radius: f64) -> Checked<f64> {
    between("radius", positive("radius", radius)?, MIN_RADIUS, MAX_RADIUS)
}

impl RadiusSpec {
    pub fn resolve(&self) -> Checked<Sizes> {
        let sizes = match self {
            Self::Span(span) => return Ok(Sizes(vec![span.resolve()?])),
            Self::Weighted(sizes) => sizes,
        };
        let first = sizes.first().ok_or_else(|| Fault::at("radius", "is empty. Give a size"))?;
        let by_mass = first.mass_weight.is_some();
        let classes = sizes.iter().enumerate().map(|(index, size)| size.resolve(by_mass).within(index));
        let mut classes = classes.collect::<Checked<Vec<_>>>().within("radius")?;
        let total: f64 = classes.iter().map(|class| class.share).sum();
        classes.iter_mut().for_each(|class| class.share /= total);
        Ok(Sizes(classes))
    }
}

impl SpanSpec {
    fn resolve(self) -> Checked<Class> {
        let [low, high] = match self {
            Self::One(radius) => [radius; 2],
            Self::Range(range) => range,
        };
        if low <= high {
            Ok(Class { low: checked_radius(low)?, high: checked_radius(high)?, share: 1.0 })
        } else {
            Err(Fault::at("radius", format!("must give the low end first: [{high}, {low}]")))
        }
    }
}

impl SizeSpec {
    fn resolve(&self, by_mass: bool) -> Checked<Class> {
        let class = self.radius.resolve()?;
        let share = match (self.weight, self.mass_weight, by_mass) {
            (Some(weight), None, false) => positive("weight", weight)?,
            (None, Some(weight), true) => positive("mass_weight", weight)? / class.mean_power(3),
            _ => return Err(Fault::new("needs a `weight` or a `mass_weight`: the same one for every size")),
        };
        Ok(Class { share, ..class })
    }
}

impl Class {
    /// The mean of rⁿ from a to b is (bⁿ⁺¹ - aⁿ⁺¹) / ((n + 1) (b - a)). Divided out, that is the mean of the n + 1
    /// products aⁿ⁻ᵏ bᵏ, which also holds for a = b.
    fn mean_power(self, power: usize) -> f64 {
        let product = |highs: usize| (0..power).map(|n| if n < highs { self.high } else { self.low }).product::<f64>();
        (0..=power).map(product).sum::<f64>() / (power + 1) as f64
    }
}

impl Sizes {
    /// Every particle has this radius.
    pub(super) fn of_one(radius: f64) -> Checked<Self> {
        RadiusSpec::Span(SpanSpec::One(radius)).resolve()
    }

    /// The smallest and the largest radius.
    pub fn range(&self) -> (f64, f64) {
        self.0.iter().fold((f64::INFINITY, 0.0), |(low, high), class| (low.min(class.low), high.max(class.high)))
    }

    pub fn largest(&self) -> f64 {
        self.range().1
    }

    /// The mean of the radius raised to a power.
    pub fn mean_power(&self, power: usize) -> f64 {
        self.0.iter().map(|class| class.share * class.mean_power(power)).sum()
    }

    /// The mean volume of a particle, or its mean area in 2D.
    pub fn mean_volume(&self, dimensions: Dimensions) -> f64 {
        match dimensions {
            Dimensions::Two => PI * self.mean_power(2),
            Dimensions::Three => 4.0 / 3.0 * PI * self.mean_power(3),
        }
    }

    /// Turns a number that is uniform in `0..1` into a radius.
    pub fn radius_at(&self, mut rank: f64) -> f64 {
        for class in &self.0 {
            if rank < class.share {
                return class.low + (class.high - class.low) * (rank / class.share);
            }
            rank -= class.share;
        }
        self.0[self.0.len() - 1].high
    }

    /// The radii at `count` evenly spaced quantiles of the distribution.
    pub fn quantiles(&self, count: usize) -> impl Iterator<Item = f64> {
        (0..count).map(move |index| self.radius_at((index as f64 + 0.5) / count as f64))
    }
}
