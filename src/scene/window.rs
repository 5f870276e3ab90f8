//! The time for which a field or an emitter is switched on.

use super::fault::{Checked, Fault, not_negative};

/// Lets a time that is a whole number of steps count as reached, however the product was rounded.
const ROUNDING: f64 = 1.0 + 1e-12;

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Window {
    pub from: f64,
    /// Infinite if it never closes.
    pub until: f64,
}

impl Window {
    /// From the keys `from` and `until`.
    pub fn new(from: Option<f64>, until: Option<f64>) -> Checked<Self> {
        let (from, until) = (not_negative("from", from.unwrap_or(0.0))?, until.unwrap_or(f64::INFINITY));
        match until > from {
            true => Ok(Self { from, until }),
            false => Err(Fault::at("until", format!("is {until}, but must be later than `from`, which is {from}"))),
        }
    }

    pub fn holds(self, time: f64) -> bool {
        (self.from..self.until).contains(&(time * ROUNDING))
    }

    /// For how long it has been open by this time.
    pub fn open_for(self, time: f64) -> f64 {
        (time.min(self.until) * ROUNDING - self.from).max(0.0)
    }
}
