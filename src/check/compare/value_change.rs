//! A number or a vector that differs between two results.

use serde::Serialize;

use crate::report::length;
use crate::report::words::contrast;
use crate::scene::Tolerances;

/// A difference up to this share of a value is rounding. It fails an exact comparison, but explains nothing.
const ROUNDING_SHARE: f64 = 1e-9;
/// An event's point and normal come from an iterative search, which leaves fewer good digits.
const EVENT_ROUNDING_SHARE: f64 = 1e-7;

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct ValueChange {
    pub path: String,
    pub old: Vec<f64>,
    pub new: Vec<f64>,
}

impl ValueChange {
    /// None if the quantity is within its tolerance.
    pub fn between(path: &str, old: &[f64], new: &[f64], tolerances: &Tolerances) -> Option<Self> {
        if old == new {
            return None;
        }
        let change = Self { path: path.to_owned(), old: old.to_vec(), new: new.to_vec() };
        let size = length(old.iter().copied());
        (tolerances.are_exact() || !tolerances.of(path).allows(size, change.distance())).then_some(change)
    }

    pub fn distance(&self) -> f64 {
        if self.old.len() != self.new.len() {
            return f64::INFINITY;
        }
        let pairs = || self.old.iter().zip(&self.new);
        let direct = length(pairs().map(|(old, new)| old - new));
        let is_quaternion = self.old.len() == 4;
        if !is_quaternion {
            return direct;
        }
        // A quaternion and its negative are the same rotation.
        let negated = length(pairs().map(|(old, new)| old + new));
        direct.min(negated)
    }

    /// Whether only its last digits have changed.
    pub fn is_rounding(&self) -> bool {
        // Lengths and speeds of objects are worked out from larger numbers, so even a 0 carries an absolute error.
        // Other values get no such allowance, since a powder's mass or energy may really be tiny.
        let is_of_objects = ["objects.", "joints.", "events."].iter().any(|section| self.path.starts_with(section));
        let is_kinematic = is_of_objects && !["mass", "force", "torque"].iter().any(|key| self.path.ends_with(key));
        let floor = if is_kinematic { ROUNDING_SHARE } else { 0.0 };
        let share = if self.path.starts_with("events.") { EVENT_ROUNDING_SHARE } else { ROUNDING_SHARE };
        self.distance() <= floor + share * length(self.old.iter().copied())
    }

    /// The old and the new value in words. A component that is only a rounding error is shown as 0.
    pub fn contrast(&self) -> (String, String) {
        let cleaned = |numbers: &[f64]| -> Vec<f64> {
            let least = ROUNDING_SHARE * self.distance().min(length(self.old.iter().chain(&self.new).copied()));
            numbers.iter().map(|&number| if number.abs() < least { 0.0 } else { number }).collect()
        };
        contrast(&cleaned(&self.old), &cleaned(&self.new))
    }

    /// Whether it is a sum over particles, and has changed no more than another way of adding them would explain.
    pub fn is_summing_error(&self) -> bool {
        /// A mean may be far smaller than its terms, so it is also allowed this much in the report's unit.
        const ROUNDING: f64 = 1e-6;
        const TOTALS: [&str; 5] = ["mass", "inside_mass", "kinetic_energy", "rotational_energy", "max_speed"];
        const MEANS: [&str; 3] = ["center_of_mass", "mean_velocity", "mean_spin"];
        let size = length(self.old.iter().copied());
        match self.path.rsplit_once('.') {
            Some((thing, _)) if thing.starts_with("objects.") => false,
            Some((_, key)) if TOTALS.contains(&key) => self.distance() <= ROUNDING * size,
            Some((_, key)) if MEANS.contains(&key) => self.distance() <= ROUNDING * (1.0 + size),
            _ => false,
        }
    }

    /// The distance as a share of the two values' size.
    pub fn relative_size(&self) -> f64 {
        /// This keeps noise about 0, such as the speed of a thing at rest, from counting as a large change.
        const NOISE: f64 = 0.01;
        self.distance() / (length(self.old.iter().copied()) + length(self.new.iter().copied()) + NOISE)
    }
}

pub fn is_rounding_of_time(old: f64, new: f64) -> bool {
    (new - old).abs() <= ROUNDING_SHARE * old
}
