//! From the pixels of any image to one sample each.

use super::Encoding;
use crate::terrain::{Raster, Unit, Values};

/// The layout of interleaved pixels: grey or three colours, then perhaps alpha.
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
        encoding: Option<Encoding>,
    ) -> Result<Raster, String> {
        let is_colour = self.channels >= 3;
        if encoding.is_some() && !(is_colour && values == Values::Levels { low: 0.0, high: 255.0 }) {
            return Err("is not an 8-bit colour image, so `encoding` does not apply. Remove it".to_owned());
        }
        let mut samples = Vec::with_capacity(data.len() / self.channels);
        for (index, pixel) in data.chunks_exact(self.channels).enumerate() {
            let channel = |channel: usize| pixel[channel].into();
            let packed = || f64::from(65_536.0 * channel(0) + 256.0 * channel(1) + channel(2));
            samples.push(match encoding {
                _ if self.has_alpha && channel(self.channels - 1) == 0.0 => f32::NAN,
                Some(Encoding::TerrainRgb) => (packed() / 10.0 - 10_000.0) as f32,
                Some(Encoding::Terrarium) => (packed() / 256.0 - 32_768.0) as f32,
                None if is_colour && (channel(0) != channel(1) || channel(0) != channel(2)) => {
                    return Err(format!(
                        "is in colour, first at column {} and row {}. If its colours encode heights, set `encoding` \
                         to \"terrain-rgb\" or \"terrarium\"; otherwise export it in grey",
                        index % self.columns,
                        index / self.columns
                    ));
                }
                None => channel(0),
            });
        }
        Ok(Raster::new(self.columns, samples, if encoding.is_some() { Values::Heights(Some(Unit::M)) } else { values }))
    }
}
