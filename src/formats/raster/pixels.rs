//! From the pixels of any image to one sample each.

use super::options::{Encoding, ReadOptions};
use crate::terrain::{Raster, Values};

/// The layout of interleaved pixels. Alpha comes last.
#[derive(Debug, Clone, Copy)]
pub struct Pixels {
    pub columns: usize,
    pub channels: usize,
    pub has_alpha: bool,
}

impl Pixels {
    /// Wholly transparent pixels are holes. `values` says what a grey pixel stands for.
    pub fn to_raster<T: Copy + Into<f32>>(
        self,
        data: &[T],
        values: Values,
        ReadOptions { encoding, band, .. }: ReadOptions,
    ) -> Result<Raster, String> {
        let bands = self.channels - usize::from(self.has_alpha);
        let is_color = bands >= 3 && band.is_none() && values == Values::LEVELS_U8;
        if encoding.is_some() && !is_color {
            return Err("is not read as 8-bit colour, so `encoding` does not apply. Remove it".to_owned());
        }
        if band.is_some_and(|band| !(1..=bands).contains(&(band as usize))) {
            return Err(format!("has no such band. Set `band` from 1 to {bands}"));
        }
        let mut samples = Vec::with_capacity(data.len() / self.channels);
        for (index, pixel) in data.chunks_exact(self.channels).enumerate() {
            let channel = |channel: usize| -> f32 { pixel[channel].into() };
            // Red, green and blue are the digits of one number in base 256.
            let packed = || f64::from(65_536.0 * channel(0) + 256.0 * channel(1) + channel(2));
            samples.push(match (encoding, band) {
                _ if self.has_alpha && channel(bands) == 0.0 => f32::NAN,
                (Some(Encoding::TerrainRgb), _) => (packed() / 10.0 - 10_000.0) as f32,
                (Some(Encoding::Terrarium), _) => (packed() / 256.0 - 32_768.0) as f32,
                (None, Some(band)) => channel(band as usize - 1),
                (None, None) if (1..bands).all(|other| channel(other).to_bits() == channel(0).to_bits()) => channel(0),
                (None, None) => {
                    return Err(format!(
                        "has {bands} bands or colours that differ, first at column {} and row {}. Set `encoding` to \
                         \"terrain-rgb\" or \"terrarium\" if they hold heights together, or `band` to the one that does",
                        index % self.columns,
                        index / self.columns
                    ));
                }
            });
        }
        let values = if encoding.is_some() { Values::Heights } else { values };
        Ok(Raster::new(self.columns, samples, values))
    }
}
