//! PNG images.

use std::io::Cursor;

use image::codecs::png::PngDecoder;
use image::{DynamicImage, ImageDecoder};

use super::file::damaged;
use super::options::ReadOptions;
use super::pixels::Pixels;
use crate::terrain::{Raster, Values, check_samples};

pub fn read(bytes: &[u8], options: ReadOptions) -> Result<Raster, String> {
    let decoder = PngDecoder::with_limits(Cursor::new(bytes), image::Limits::default()).map_err(damaged)?;
    let (columns, rows) = decoder.dimensions();
    let color = decoder.color_type();
    check_samples(columns.into(), rows.into())?;
    let picture = DynamicImage::from_decoder(decoder).map_err(damaged)?;
    let pixels =
        Pixels { columns: columns as usize, channels: color.channel_count().into(), has_alpha: color.has_alpha() };
    match picture.as_flat_samples_u16() {
        Some(wide) => pixels.to_raster(wide.samples, Values::LEVELS_U16, options),
        None => pixels.to_raster(picture.as_bytes(), Values::LEVELS_U8, options),
    }
}
