//! PNG images.

use std::io::{BufRead, Seek};

use image::{DynamicImage, ImageDecoder, ImageReader};

use super::Encoding;
use super::pixels::Pixels;
use crate::terrain::{Raster, Values, check_samples};

pub fn read(file: impl BufRead + Seek, encoding: Option<Encoding>) -> Result<Raster, String> {
    let damaged = |error: image::ImageError| format!("is damaged or cut short ({error}). Export it again");
    let mut reader = ImageReader::new(file).with_guessed_format().map_err(|error| damaged(error.into()))?;
    reader.no_limits();
    let decoder = reader.into_decoder().map_err(damaged)?;
    let ((columns, rows), color) = (decoder.dimensions(), decoder.color_type());
    check_samples(columns.into(), rows.into())?;
    let picture = DynamicImage::from_decoder(decoder).map_err(damaged)?;
    let pixels =
        Pixels { columns: columns as usize, channels: color.channel_count().into(), has_alpha: color.has_alpha() };
    match picture.as_flat_samples_u16() {
        Some(wide) => pixels.to_raster(wide.samples, Values::Levels { low: 0.0, high: 65_535.0 }, encoding),
        None => pixels.to_raster(picture.as_bytes(), Values::Levels { low: 0.0, high: 255.0 }, encoding),
    }
}
