//! Samples as a file holds them, before they become a heightmap.

use std::ops::RangeInclusive;

use super::{Georeference, Unit};

/// The most samples in a file, which may then be cropped or downsampled: 16,385 by 16,385.
const MOST_FILE_SAMPLES: u64 = 16_385 * 16_385;

#[derive(Debug, Clone, PartialEq)]
pub struct Raster {
    pub columns: usize,
    pub rows: usize,
    /// Row by row from the north, each from the west. No data is NaN.
    pub samples: Vec<f32>,
    pub values: Values,
    pub georeference: Option<Georeference>,
}

/// What a raster's samples stand for.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Values {
    /// Heights, with their unit if the file states it.
    Heights(Option<Unit>),
    /// An image's levels, from the lowest to the highest that it could hold.
    Levels { low: f64, high: f64 },
    /// Floating-point pixels: heights in metres, unless the scene maps 0 and 1 to a range.
    Floats,
}

/// The number of samples in a grid that a file announces, unless it is past the limit.
pub fn check_samples(columns: u64, rows: u64) -> Result<usize, String> {
    match columns.checked_mul(rows) {
        Some(count @ 1..=MOST_FILE_SAMPLES) => Ok(count as usize),
        _ => Err(format!("has {columns} by {rows} samples, but must have from 1 to {MOST_FILE_SAMPLES} in all")),
    }
}

impl Raster {
    pub fn new(columns: usize, samples: Vec<f32>, values: Values) -> Self {
        Self { columns, rows: samples.len() / columns, samples, values, georeference: None }
    }

    pub fn reverse_rows(&mut self) {
        self.samples.reverse();
        self.reverse_columns();
    }

    pub fn reverse_columns(&mut self) {
        self.samples.chunks_mut(self.columns).for_each(<[f32]>::reverse);
    }

    pub fn make_holes(&mut self, is_hole: impl Fn(f32) -> bool) {
        self.samples.iter_mut().filter(|sample| is_hole(**sample)).for_each(|sample| *sample = f32::NAN);
    }

    /// Replaces each sample by `sample * scale + offset`.
    pub fn rescale(&mut self, scale: f64, offset: f64) {
        if (scale, offset) != (1.0, 0.0) {
            self.samples.iter_mut().for_each(|sample| *sample = (f64::from(*sample) * scale + offset) as f32);
        }
    }

    /// Every `stride`th sample of a window, from its south-west corner on, row by row from the south.
    pub fn pick(&self, columns: RangeInclusive<usize>, rows: RangeInclusive<usize>, stride: usize) -> Vec<f32> {
        let row = |row: usize| self.samples[row * self.columns..][columns.clone()].iter().step_by(stride);
        rows.rev().step_by(stride).flat_map(row).copied().collect()
    }
}
