//! Mapping a measure's values to colours.

use crate::render::color_scale::{SHADES, round_up, shades};
use crate::render::legend::{Legend, three_figures};
use crate::render::tint::Tint;
use crate::scene::{Color, Shown, ShownScale};

/// An automatic scale ends at one of these times a power of ten. Half of a linear one's end is a round number too.
const LINEAR_ENDS: [f64; 10] = [1.0, 1.2, 1.6, 2.0, 2.4, 3.0, 4.0, 5.0, 6.0, 8.0];
const LOG_ENDS: [f64; 3] = [1.0, 2.0, 5.0];
/// An automatic logarithmic scale starts at most this many decades below the highest power of ten that it holds.
/// A single graze would otherwise crowd all that matters into its top.
const MAX_DECADES: f64 = 2.0;
/// Negative values that are smaller than this share of the greatest are noise, and get no part of an automatic scale.
const NEGLIGIBLE_SHARE: f64 = 0.01;
/// Rounding moves a logarithm by less than this.
const ROUNDING: f64 = 1e-9;

pub struct MeasureScale {
    low: f64,
    high: f64,
    is_logarithmic: bool,
    /// Whether some value lies beyond the low end, and beyond the high one.
    is_exceeded: [bool; 2],
    colors: Vec<Color>,
    tints: Vec<Tint>,
}

impl MeasureScale {
    /// Values that are NaN do not count.
    pub fn new(shown: &Shown, values: impl Iterator<Item = f64>) -> Self {
        let is_logarithmic = shown.scale == ShownScale::Log;
        let widen = |(least, greatest): (f64, f64), value| (least.min(value), greatest.max(value));
        let (least, greatest) = values.fold((f64::INFINITY, f64::NEG_INFINITY), widen);
        let automatic = if is_logarithmic { logarithmic_range } else { linear_range };
        let [low, high] = shown.range.unwrap_or_else(|| automatic(least, greatest));
        let colors = shades(shown.color_map, SHADES);
        let tints = colors.iter().copied().map(Tint::from).collect();
        Self { low, high, is_logarithmic, is_exceeded: [least < low, greatest > high], colors, tints }
    }

    /// None for NaN. A value beyond an end takes that end's colour.
    pub fn tint(&self, value: f64) -> Option<Tint> {
        (!value.is_nan()).then(|| self.tints[((self.share(value) * SHADES as f64) as usize).min(SHADES - 1)])
    }

    pub fn legend(&self, name: &str, title: &str) -> Legend {
        let end = |value: f64, is_exceeded: bool, sign: &str| {
            format!("{}{}", if is_exceeded { sign } else { "" }, three_figures(value))
        };
        let mut labels = vec![(0.0, end(self.low, self.is_exceeded[0], "≤ "))];
        labels.push((1.0, end(self.high, self.is_exceeded[1], "≥ ")));
        labels.extend(self.inner_marks().into_iter().map(|value| (self.share(value), three_figures(value))));
        Legend { name: Some(name.to_owned()), title: title.to_owned(), colors: self.colors.clone(), labels }
    }

    fn share(&self, value: f64) -> f64 {
        let spread = |value: f64| if self.is_logarithmic { libm::log10(value) } else { value };
        (spread(value.clamp(self.low, self.high)) - spread(self.low)) / (spread(self.high) - spread(self.low))
    }

    /// The powers of ten between the ends, or the middle of a linear scale.
    fn inner_marks(&self) -> Vec<f64> {
        if !self.is_logarithmic {
            return vec![self.low.midpoint(self.high)];
        }
        let first = (libm::log10(self.low) + ROUNDING).ceil() as i32;
        let last = (libm::log10(self.high) - ROUNDING).floor() as i32;
        (first..=last).map(|power| libm::exp10(power.into())).collect()
    }
}

fn linear_range(least: f64, greatest: f64) -> [f64; 2] {
    let high = if greatest > 0.0 { round_up(greatest, &LINEAR_ENDS) } else { 1.0 };
    let has_negatives = least < -NEGLIGIBLE_SHARE * greatest.max(0.0);
    [if has_negatives { -round_up(-least, &LINEAR_ENDS) } else { 0.0 }, high]
}

/// The automatic range of a logarithmic scale, which spans at least a factor of ten.
fn logarithmic_range(least: f64, greatest: f64) -> [f64; 2] {
    if greatest <= 0.0 {
        return [1.0, 10.0];
    }
    let power_below = |value: f64| (libm::log10(value) + ROUNDING).floor();
    let high = round_up(greatest, &LOG_ENDS);
    let lowest_power = (libm::log10(high) - ROUNDING).floor() - MAX_DECADES;
    let low = libm::exp10(power_below(least.max(0.0)).max(lowest_power));
    [low, high.max(10.0 * low)]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn automatic_ranges_are_round_and_hold_the_greatest_value() {
        assert_eq!(linear_range(0.3, 2.7), [0.0, 3.0]);
        assert_eq!(linear_range(-1e-9, 41.0), [0.0, 50.0]);
        assert_eq!(linear_range(-15.0, 41.0), [-16.0, 50.0]);
        assert_eq!(logarithmic_range(1.0, 1.0), [1.0, 10.0]);
        assert_eq!(logarithmic_range(1.0, 730.0), [1.0, 1000.0]);
        assert_eq!(logarithmic_range(0.0, 1300.0), [10.0, 2000.0]);
        let nothing = (f64::INFINITY, f64::NEG_INFINITY);
        assert_eq!(linear_range(nothing.0, nothing.1), [0.0, 1.0]);
        assert_eq!(logarithmic_range(nothing.0, nothing.1), [1.0, 10.0]);
    }
}
