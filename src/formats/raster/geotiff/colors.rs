//! A TIFF that holds a picture.

use image::{Rgba, RgbaImage};
use tiff::ColorType::{Gray, GrayA, Multiband, RGB, RGBA};
use tiff::tags::Tag;

use super::patched::Tiff;
use super::{UNSIGNED, explain, layout, open, read_metadata, samples, seek_full_image};
use crate::formats::raster::file::check_image_size;
use crate::formats::raster::metadata::Metadata;
use crate::formats::raster::options::ReadOptions;
use crate::terrain::{Raster, Values};

const NOT_A_PICTURE: &str = "is not a picture of 8 or 16 bits in grey, in RGB or with a colour table. Convert it with \
                             `gdal_translate`: `-b 1 -b 2 -b 3` picks three bands, and `-ot Byte -scale` makes bytes";

/// A pixel that is masked, or that has no data in any band, is transparent.
pub fn read_colors(bytes: Vec<u8>) -> Result<(RgbaImage, Metadata), String> {
    let mut tiff = open(bytes)?;
    let mask = seek_full_image(&mut tiff)?;
    let (width, height) = tiff.dimensions().map_err(explain)?;
    check_image_size((width, height))?;
    let (metadata, _) = read_metadata(&mut tiff, ReadOptions::default())?;
    if !matches!(tiff.colortype(), Ok(Gray(_) | GrayA(_) | RGB(_) | RGBA(_) | Multiband { .. })) {
        return Err(NOT_A_PICTURE.to_owned());
    }
    let Ok((pixels, (UNSIGNED, bits @ (8 | 16)))) = layout(&mut tiff) else { return Err(NOT_A_PICTURE.to_owned()) };
    let bands = pixels.channels - usize::from(pixels.has_alpha);
    if !matches!(bands, 1 | 3) {
        return Err(NOT_A_PICTURE.to_owned());
    }

    let data = samples::read(&mut tiff, pixels, metadata.no_data.unwrap_or(0.0)).map_err(explain)?;
    let levels = 1_usize << bits;
    let table = color_table(&mut tiff, levels)?;
    let byte = |sample: f32| (sample / (levels - 1) as f32 * 255.0).round() as u8;
    let mut image = RgbaImage::new(width, height);
    for (Rgba(color), pixel) in image.pixels_mut().zip(data.chunks_exact(pixels.channels)) {
        let has_data = pixel[..bands].iter().any(|&sample| Some(sample) != metadata.no_data);
        let alpha = pixel.get(bands).map_or(u8::MAX, |&alpha| byte(alpha));
        let [red, green, blue] =
            [0, 1, 2].map(|channel| table[channel * levels + pixel[channel % bands] as usize % levels]);
        *color = [red, green, blue, if has_data { alpha } else { 0 }];
    }
    drop(data);

    if let Some(mask) = mask {
        let mut kept = Raster::new(pixels.columns, vec![0.0; image.pixels().len()], Values::Floats);
        tiff.seek_to_image(mask).and_then(|()| samples::apply_mask(&mut tiff, &mut kept)).map_err(explain)?;
        let masked = image.pixels_mut().zip(kept.samples).filter(|(_, sample)| sample.is_nan());
        masked.for_each(|(color, _)| color[3] = 0);
    }
    Ok((image, metadata))
}

/// The red of each level that a sample can have, then the green of each, and then the blue.
fn color_table(tiff: &mut Tiff, levels: usize) -> Result<Vec<u8>, String> {
    if let Some(table) = tiff.find_tag_unsigned_vec::<u16>(Tag::ColorMap).map_err(explain)? {
        let bytes = table.iter().map(|level| (level >> 8) as u8);
        return if table.len() == 3 * levels { Ok(bytes.collect()) } else { Err(NOT_A_PICTURE.to_owned()) };
    }
    let image = tiff.ifd_pointer();
    let is_inverted = tiff.inner().is_inverted(image);
    let greys = (0..levels).map(|level| (level * 256 / levels) as u8);
    Ok(greys.map(|grey| if is_inverted { !grey } else { grey }).collect::<Vec<_>>().repeat(3))
}
