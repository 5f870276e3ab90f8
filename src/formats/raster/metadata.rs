//! What a terrain file, or one beside it, says of its samples.

use glam::DAffine2;

use crate::terrain::{CoordinateSystem, Doubt, Raster, Values};

/// Each part is none where the file is silent.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Metadata {
    /// From a sample's column and row to its place on the map.
    pub transform: Option<DAffine2>,
    pub system: Option<CoordinateSystem>,
    pub vertical: Option<VerticalAxis>,
    pub no_data: Option<f32>,
    pub scale: Option<f64>,
    pub offset: Option<f64>,
    /// The name of the samples' own unit, which takes precedence over the unit of the vertical axis.
    pub unit: Option<String>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct VerticalAxis {
    /// Its unit's name.
    pub unit: String,
    pub points_down: bool,
}

impl Metadata {
    /// Fills in what this lacks from `other`.
    pub fn or(self, other: Self) -> Self {
        let system = match (self.system, other.system) {
            (Some(own), Some(other)) if own.unit.is_none() && other.unit.is_some() => Some(other),
            (own, other) => own.or(other),
        };
        Self {
            transform: self.transform.or(other.transform),
            system,
            vertical: self.vertical.or(other.vertical),
            no_data: self.no_data.or(other.no_data),
            scale: self.scale.or(other.scale),
            offset: self.offset.or(other.offset),
            unit: self.unit.or(other.unit),
        }
    }

    /// Applies what concerns the values of the samples.
    pub fn interpret(&self, raster: &mut Raster) {
        raster.make_holes(|sample| Some(sample) == self.no_data);
        raster.height_unit = self.unit.clone().or_else(|| self.vertical.as_ref().map(|axis| axis.unit.clone()));
        let scale = self.scale.unwrap_or(1.0);
        let offset = self.offset.unwrap_or(0.0);
        if matches!(raster.values, Values::Levels { .. }) {
            raster.level_scale = ((scale, offset) != (1.0, 0.0)).then_some((scale, offset));
            return;
        }
        raster.rescale(scale, offset);
        if self.vertical.as_ref().is_some_and(|axis| axis.points_down) {
            turn_depths_up(raster);
        }
    }
}

/// Turns depths into heights, unless most are negative. Many charts of the sea floor name an axis of depth, and yet
/// hold heights.
fn turn_depths_up(raster: &mut Raster) {
    let count = |is_counted: fn(f32) -> bool| raster.samples.iter().filter(|&&sample| is_counted(sample)).count();
    if count(|sample| sample < 0.0) > count(|sample| sample > 0.0) {
        raster.doubts.push(Doubt::NegativeDepths);
    } else {
        raster.rescale(-1.0, 0.0);
    }
}

/// From a transform of the corners of cells to one of their centres, where the samples are.
pub fn at_centers(transform: DAffine2) -> DAffine2 {
    transform * DAffine2::from_translation(glam::DVec2::splat(0.5))
}
