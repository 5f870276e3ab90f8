//! Mapping a particle's speed, size, load or layer to a colour. The range comes from the scene alone, so a colour
//! means the same in every frame, unless a frame shows that estimate to be far too low.

use super::device::Tally;
use super::forecast::Forecast;
use super::legend::{Legend, three_figures};
use crate::geometry::Bounds;
use crate::prepare::PreparedScene;
use crate::scene::{Color, ColorBy, ColorMap};

pub const SHADES: usize = 256;
const LAYERS: usize = 8;
/// The scale of speeds ends at this share of the forecast's top speed, which few particles reach.
const TOP_SPEED_SHARE: f64 = 0.8;
/// A particle in a force chain bears about this many times the weight of the column above it.
const CHAIN_FACTOR: f64 = 3.0;

/// A value saturates an automatic scale if it is this many times the scale's end.
const SATURATION: f64 = 1.5;
/// The scale is too short for a frame if this share of the particles saturates it.
const MAX_SHARE_BEYOND: f64 = 0.2;
/// The scale is also too short if this share would saturate a scale twice as long. No more than this share saturates a
/// widened scale.
const MAX_STRAY_SHARE: f64 = 0.01;

#[derive(Clone)]
pub struct ColorScale {
    title: &'static str,
    low: f64,
    high: f64,
    /// Whether the colour follows the square root of a value's share, which tells slow or light particles apart.
    pub is_rooted: bool,
    colors: Vec<Color>,
}

/// Before clamping and any square root, a value's share of a scale is `share_at_low + (value - low) * share_per_unit`.
#[derive(Debug, Clone, Copy, Default)]
pub struct ScaleLine {
    pub low: f64,
    pub share_at_low: f64,
    pub share_per_unit: f64,
}

impl ColorScale {
    pub fn of(scene: &PreparedScene, forecast: &Forecast) -> Option<Self> {
        let settings = &scene.render;
        let groups = || scene.groups.iter().filter(|group| !group.fixed);
        // Only particles that move take their colour from a scale.
        groups().next()?;
        let (title, [low, high]) = match settings.color_by {
            ColorBy::Paint => return None,
            ColorBy::Speed => {
                let speed = if forecast.top_speed > 0.0 {
                    TOP_SPEED_SHARE * forecast.top_speed
                } else {
                    scene.stepping.expected_speed
                };
                ("speed, m/s", [0.0, round_end(speed)])
            }
            ColorBy::Load => ("load, N", [0.0, round_end(likely_load(scene))]),
            ColorBy::Size => {
                let radii = || groups().flat_map(|group| <[f64; 2]>::from(group.radius_range));
                ("radius, m", [radii().reduce(f64::min)?, radii().reduce(f64::max)?])
            }
            ColorBy::Fragment => ("", [0.0, 1.0]),
            ColorBy::Damage => ("share of bonds broken", [0.0, 1.0]),
            ColorBy::Layer => {
                let moving = scene.groups_with_ids().filter(|(_, group)| !group.fixed);
                let start = Bounds::of_points(moving.flat_map(|(id, _)| scene.particles.positions_of(id)).copied());
                if start.is_empty() {
                    ("share poured before", [0.0, 1.0])
                } else {
                    ("starting height, m", [start.min, start.max].map(|end| end.dot(scene.dimensions.up())))
                }
            }
        };
        let [low, high] = settings.color_range.unwrap_or([low, high]);
        let is_rooted = settings.color_range.is_none() && matches!(settings.color_by, ColorBy::Speed | ColorBy::Load);
        let count = if settings.color_by == ColorBy::Layer { LAYERS } else { SHADES };
        Some(Self { title, low, high, is_rooted, colors: shades(settings.color_map, count) })
    }

    /// The scale to count a frame's particles against. It ends where this one is saturated.
    pub fn for_tally(&self) -> Self {
        Self { high: SATURATION * self.high, ..self.clone() }
    }

    /// The scale for a frame with this tally, if this one is too short for it.
    pub fn widened(&self, tally: &Tally) -> Option<Self> {
        let count_from = |bin: usize| tally[bin..].iter().map(|&count| f64::from(count)).sum::<f64>();
        let leaves_out = |doublings: usize, share: f64| count_from(doublings + 1) > share * count_from(0);
        if !leaves_out(0, MAX_SHARE_BEYOND) && !leaves_out(1, MAX_STRAY_SHARE) {
            return None;
        }
        let doublings = (1..tally.len()).find(|&doublings| !leaves_out(doublings, MAX_STRAY_SHARE))?;
        Some(Self { high: round_end(SATURATION * self.high * libm::exp2(doublings as f64)), ..self.clone() })
    }

    /// A scale of one value gives everything its middle colour.
    pub fn line(&self) -> ScaleLine {
        if self.high > self.low {
            ScaleLine { low: self.low, share_at_low: 0.0, share_per_unit: (self.high - self.low).recip() }
        } else {
            ScaleLine { low: self.low, share_at_low: 0.5, share_per_unit: 0.0 }
        }
    }

    /// The index of the colour that a scale of layers gives to a starting height.
    pub fn layer_at(&self, height: f64) -> usize {
        self.index_at(if self.high > self.low { (height - self.low) / (self.high - self.low) } else { 0.5 })
    }

    /// The value that lies at a share of the scale.
    fn value(&self, share: f64) -> f64 {
        let linear_share = if self.is_rooted { share * share } else { share };
        self.low + (self.high - self.low) * linear_share
    }

    /// None if the shades stand for no quantity, as those of fragments do.
    pub fn legend(&self) -> Option<Legend> {
        let labels = [0.0, 1.0, 0.5].map(|share| (share, three_figures(self.value(share))));
        let legend =
            Legend { name: None, title: self.title.to_owned(), colors: self.colors.clone(), labels: labels.into() };
        (!self.title.is_empty()).then_some(legend)
    }

    /// From the low end up.
    pub fn colors(&self) -> &[Color] {
        &self.colors
    }

    fn index_at(&self, share: f64) -> usize {
        ((share * self.colors.len() as f64) as usize).min(self.colors.len() - 1)
    }
}

/// `count` evenly spaced colours of a map, from its low end to its high one.
pub fn shades(map: ColorMap, count: usize) -> Vec<Color> {
    (0..count).map(|shade| Color(gradient(map).eval_rational(shade, count).into_array())).collect()
}

fn gradient(map: ColorMap) -> colorous::Gradient {
    match map {
        ColorMap::Viridis => colorous::VIRIDIS,
        ColorMap::Plasma => colorous::PLASMA,
        ColorMap::Inferno => colorous::INFERNO,
        ColorMap::Magma => colorous::MAGMA,
        ColorMap::Cividis => colorous::CIVIDIS,
    }
}

/// The load on a well-loaded grain at the bottom of a heap of them all.
fn likely_load(scene: &PreparedScene) -> f64 {
    let loads = scene.groups_with_ids().filter(|(_, group)| !group.fixed).map(|(id, group)| {
        let material = &scene.materials[group.material];
        let (_, radius) = group.radius_range;
        let count = scene.particles.count_of(id) as u64 + scene.due_from(group);
        let layers = libm::pow(count as f64, 1.0 / scene.dimensions.count() as f64);
        let weight = material.particle_mass(radius) * scene.gravity.length();
        // With no weight, Hertz's force at an overlap of a hundredth of the radius stands in:
        // about E √r (r / 100)^(3/2) = E r² / 1000.
        if weight > 0.0 { CHAIN_FACTOR * layers * weight } else { 1e-3 * material.youngs_modulus * radius * radius }
    });
    loads.fold(0.0, f64::max)
}

/// Rounds a scale's end up to a number whose half is round too, since the legend shows the middle.
fn round_end(value: f64) -> f64 {
    if value > 0.0 { round_up(value, &[1.0, 2.0, 4.0, 6.0, 8.0]) } else { 1.0 }
}

/// Rounds a value up to one of `digits` times a power of ten.
pub fn round_up(value: f64, digits: &[f64]) -> f64 {
    let power = libm::exp10(libm::log10(value).floor());
    digits.iter().find(|&digit| digit * power >= value).unwrap_or(&10.0) * power
}
