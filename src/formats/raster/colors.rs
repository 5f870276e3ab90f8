//! Photographs and maps in colour, and where they lie.

use std::io::Cursor;
use std::path::Path;

use glam::{DAffine2, DVec2};
use image::buffer::ConvertBuffer;
use image::codecs::png::PngDecoder;
use image::{DynamicImage, ImageDecoder, ImageFormat, RgbImage, RgbaImage};
use zune_jpeg::JpegDecoder;
use zune_jpeg::zune_core::bytestream::ZCursor;
use zune_jpeg::zune_core::colorspace::ColorSpace;
use zune_jpeg::zune_core::options::DecoderOptions;

use super::file::{MAX_FILE_BYTES, check_image_size, damaged};
use super::geotiff;
use super::metadata::Metadata;
use super::sidecar::Sidecars;
use crate::text;

pub struct MapImage {
    /// In sRGB, with straight alpha.
    pub pixels: RgbaImage,
    /// From shares of the image's width and height, counted from its top left corner, to the map. None if it has no
    /// georeference.
    pub map_from_image: Option<DAffine2>,
    /// The name of its coordinate system.
    pub system: Option<String>,
}

/// Reads a PNG, JPEG or TIFF, and what lies beside it. An error names the file.
pub fn read_image(path: &Path) -> Result<MapImage, String> {
    let named = |why: String| format!("{} {why}", path.display());
    let bytes = text::read_bytes(path, MAX_FILE_BYTES)?;
    let sidecars = Sidecars::beside(path);
    let (pixels, own) = decode(bytes).map_err(named)?;
    let metadata = sidecars.overrides(1)?.or(own).or(sidecars.defaults()?);
    if metadata.transform.is_some_and(|transform| !transform.inverse().is_finite()) {
        return Err(named("has pixels of no size on its map. Mend or remove its georeference".to_owned()));
    }
    // A georeference takes the centres of pixels to the map.
    let size = DVec2::new(pixels.width().into(), pixels.height().into());
    let center_from_share = DAffine2::from_translation(DVec2::splat(-0.5)) * DAffine2::from_scale(size);
    Ok(MapImage {
        pixels,
        map_from_image: metadata.transform.map(|transform| transform * center_from_share),
        system: metadata.system.and_then(|system| system.name),
    })
}

fn decode(bytes: Vec<u8>) -> Result<(RgbaImage, Metadata), String> {
    let bare = |pixels| (pixels, Metadata::default());
    match image::guess_format(&bytes) {
        _ if geotiff::is_tiff(&bytes) => geotiff::read_colors(bytes),
        Ok(ImageFormat::Png) => decode_png(&bytes).map(bare),
        Ok(ImageFormat::Jpeg) => decode_jpeg(&bytes).map(bare),
        _ => Err("is not a PNG, JPEG or TIFF file. Convert it to one of those".to_owned()),
    }
}

fn decode_png(bytes: &[u8]) -> Result<RgbaImage, String> {
    let decoder = PngDecoder::with_limits(Cursor::new(bytes), image::Limits::default()).map_err(damaged)?;
    check_image_size(decoder.dimensions())?;
    Ok(DynamicImage::from_decoder(decoder).map_err(damaged)?.into_rgba8())
}

/// The image crate's own JPEG reader would fill the rest of a file that is cut short with grey.
fn decode_jpeg(bytes: &[u8]) -> Result<RgbaImage, String> {
    let options = DecoderOptions::default().set_strict_mode(true).jpeg_set_out_colorspace(ColorSpace::RGB);
    let options = options.set_max_width(usize::MAX).set_max_height(usize::MAX);
    let mut decoder = JpegDecoder::new_with_options(ZCursor::new(bytes), options);
    decoder.decode_headers().map_err(damaged)?;
    let (width, height) = decoder.info().map_or((0, 0), |info| (info.width.into(), info.height.into()));
    check_image_size((width, height))?;
    let pixels = RgbImage::from_raw(width, height, decoder.decode().map_err(damaged)?);
    Ok(pixels.ok_or_else(|| damaged("it has too few pixels"))?.convert())
}
