//! A span of time, as the keys `from` and `until` give it.

use super::fault::{Checked, Fault, not_negative};

/// Lets a time that is a whole number of steps count as reached, however the product was rounded.
const ROUNDING: f64 = 1.0 + 1e-12;

/// A time that is at most this many steps past the end of a step counts as that end, since division rounds.
const STEP_ROUNDING: f64 = 1e-6;

/// The first step whose end reaches a time.
pub fn step_reaching(time: f64, dt: f64) -> u64 {
    (time / dt - STEP_ROUNDING).ceil() as u64
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Window {
    pub from: f64,
    /// Infinite if it never closes.
    pub until: f64,
}

impl Window {
    pub const WHOLE_RUN: Self = Self { from: 0.0, until: f64::INFINITY };

    /// A window that lasts for a while, as that of a field or an emitter must.
    pub fn new(from: Option<f64>, until: Option<f64>) -> Checked<Self> {
        if until == Some(from.unwrap_or(0.0)) {
            return Err(Fault::at("until", "is the same as `from`, but must be later"));
        }
        Self::or_moment(from, until)
    }

    /// A window that may be a single moment.
    pub fn or_moment(from: Option<f64>, until: Option<f64>) -> Checked<Self> {
        let from = not_negative("from", from.unwrap_or(0.0))?;
        let until = until.unwrap_or(f64::INFINITY);
        if until >= from {
            Ok(Self { from, until })
        } else {
            Err(Fault::at("until", format!("is {until}, which is before `from` at {from}. Make it later")))
        }
    }

    /// Whether it shares a moment with the span from `start` to `end`, with all ends included.
    pub fn overlaps(self, start: f64, end: f64) -> bool {
        start <= self.until * ROUNDING && self.from <= end * ROUNDING
    }

    /// With both ends included.
    pub fn holds(self, time: f64) -> bool {
        self.overlaps(time, time)
    }

    /// Whether it has opened by this time, and not yet closed.
    pub fn is_open_at(self, time: f64) -> bool {
        (self.from..self.until).contains(&(time * ROUNDING))
    }

    /// For how long it has been open by this time.
    pub fn open_for(self, time: f64) -> f64 {
        (time.min(self.until) * ROUNDING - self.from).max(0.0)
    }
}
