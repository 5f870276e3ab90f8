//! TIFF, with or without georeferencing.

mod colors;
mod encode;
mod keys;
mod patched;
mod placement;
mod projection;
mod samples;
mod system;

use tiff::decoder::{Decoder, Limits};
use tiff::tags::Tag;
use tiff::{ColorType, TiffError, TiffUnsupportedError};

use super::file::{MAX_FILE_BYTES, damaged};
use super::metadata::Metadata;
use super::options::ReadOptions;
use super::pixels::Pixels;
use crate::terrain::{Doubt, Raster, Values, check_samples};
use crate::text::excerpt;
pub use colors::read_colors;
pub use encode::encode;
use keys::GeoKeys;
use patched::{MAX_IMAGES, PatchedFile, Tiff};
use placement::Placement;

// The flags of NewSubfileType.
const FULL_IMAGE: u32 = 0;
const OVERVIEW: u32 = 1;
const MASK: u32 = 4;

// The values of SampleFormat.
const UNSIGNED: u16 = 1;
const SIGNED: u16 = 2;
const FLOAT: u16 = 3;

// The values of ExtraSamples that mean alpha.
const PREMULTIPLIED_ALPHA: u16 = 1;
const STRAIGHT_ALPHA: u16 = 2;

const GDAL_METADATA: Tag = Tag::Unknown(42_112);

pub fn is_tiff(bytes: &[u8]) -> bool {
    matches!(bytes, [b'I', b'I', 42 | 43, 0, ..] | [b'M', b'M', 0, 42 | 43, ..])
}

/// `is_placed` says that a file beside it puts it on a map, so that it holds heights even if it looks like an image.
pub fn read(bytes: Vec<u8>, options: ReadOptions, is_placed: bool) -> Result<(Raster, Metadata), String> {
    let mut tiff = open(bytes)?;
    let mask = seek_full_image(&mut tiff)?;
    let (metadata, doubts) = read_metadata(&mut tiff, options)?;
    let (pixels, kind) = layout(&mut tiff)?;
    let values = match kind {
        _ if options.encoding.is_some() && kind == (UNSIGNED, 8) => Values::LEVELS_U8,
        _ if is_placed || metadata.transform.is_some() => Values::Heights,
        (UNSIGNED, 8) => Values::LEVELS_U8,
        (UNSIGNED, 16) => Values::LEVELS_U16,
        (FLOAT, _) => Values::Floats,
        _ => Values::Heights,
    };
    let absent = if metadata.no_data.is_some() { f32::NAN } else { 0.0 };
    let data = samples::read(&mut tiff, pixels, absent).map_err(explain)?;
    let mut raster = Raster { doubts, ..pixels.to_raster(&data, values, options)? };
    drop(data);
    if let Some(mask) = mask {
        tiff.seek_to_image(mask).and_then(|()| samples::apply_mask(&mut tiff, &mut raster)).map_err(explain)?;
    }
    Ok((raster, metadata))
}

/// Makes holes where a .msk file is 0. It is a TIFF with one band for all, or one for each.
pub fn apply_mask_file(bytes: Vec<u8>, band: u32, raster: &mut Raster) -> Result<(), String> {
    let mut tiff = open(bytes)?;
    let (columns, rows) = tiff.dimensions().map_err(explain)?;
    if (columns as usize, rows as usize) != (raster.columns, raster.rows) {
        let wanted = format!("{} by {}", raster.columns, raster.rows);
        return Err(format!(
            "is a mask of {columns} by {rows} samples, but its terrain has {wanted}. Remove or renew it"
        ));
    }
    if tiff.colortype().map_err(explain)? == ColorType::Gray(1) {
        return samples::apply_mask(&mut tiff, raster).map_err(explain);
    }
    let (pixels, _) = layout(&mut tiff)?;
    let mask = samples::read(&mut tiff, pixels, 0.0).map_err(explain)?;
    let channel = (band as usize).clamp(1, pixels.channels) - 1;
    for (sample, pixel) in raster.samples.iter_mut().zip(mask.chunks(pixels.channels)) {
        if pixel[channel] == 0.0 {
            *sample = f32::NAN;
        }
    }
    Ok(())
}

fn open(bytes: Vec<u8>) -> Result<Tiff, String> {
    let mut limits = Limits::default();
    limits.decoding_buffer_size = MAX_FILE_BYTES as usize;
    limits.intermediate_buffer_size = bytes.len();
    Ok(Decoder::new(PatchedFile::new(bytes)).map_err(explain)?.with_limits(limits))
}

/// Goes to the image of full size, and returns the index of its mask if it has one.
fn seek_full_image(tiff: &mut Tiff) -> Result<Option<usize>, String> {
    let images = list_images(tiff).map_err(explain)?;
    let full_size = |kind| images.iter().position(|&found| found & (OVERVIEW | MASK) == kind);
    tiff.seek_to_image(full_size(FULL_IMAGE).unwrap_or(0)).map_err(explain)?;
    Ok(full_size(MASK))
}

fn read_metadata(tiff: &mut Tiff, options: ReadOptions) -> Result<(Metadata, Vec<Doubt>), String> {
    let keys = GeoKeys::read(tiff).map_err(explain)?;
    let placement = Placement::read(tiff, &keys, options.south_first).map_err(explain)?;
    let mut metadata = read_band(tiff, options.band.unwrap_or(1)).map_err(explain)?.or(system::read(&keys)?);
    metadata.transform = placement.transform;
    let mut doubts = Vec::from_iter(system::unknown_vertical(&keys).map(Doubt::UnknownVertical));
    if placement.has_negative_scale_y {
        doubts.push(Doubt::RowOrder);
    }
    if let Some((scale, offset)) = placement.height_scale
        && metadata.scale.or(metadata.offset).is_none()
    {
        // As in GDAL, z counts only with a vertical system. Some programs write the size of a cell there.
        if system::has_vertical(&keys) {
            metadata.scale = Some(scale);
            metadata.offset = Some(offset);
        } else {
            doubts.push(Doubt::UnusedScale { scale, offset });
        }
    }
    Ok((metadata, doubts))
}

fn explain(error: TiffError) -> String {
    const CONVERT: &str = "Convert it with `gdal_translate -co COMPRESS=DEFLATE`";
    match error {
        TiffError::UnsupportedError(TiffUnsupportedError::UnsupportedCompressionMethod(method)) => {
            format!("uses the compression {method:?}, but Scree reads LZW, Deflate, ZSTD and PackBits. {CONVERT}")
        }
        TiffError::UnsupportedError(what) => format!("is a kind of TIFF that Scree cannot read ({what}). {CONVERT}"),
        other => damaged(other),
    }
}

/// Each image's subfile flags.
fn list_images(tiff: &mut Tiff) -> Result<Vec<u32>, TiffError> {
    let mut images = Vec::new();
    let mut next = tiff.ifd_pointer();
    while let Some(pointer) = next
        && images.len() < MAX_IMAGES
    {
        let directory = tiff.read_directory(pointer)?;
        let flags = tiff.read_directory_tags(&directory).find_tag_unsigned(Tag::NewSubfileType)?;
        images.push(flags.unwrap_or(FULL_IMAGE));
        next = directory.next();
    }
    Ok(images)
}

/// The pixels' layout, and the format and bits of a sample, once they are known to be within the limits.
fn layout(tiff: &mut Tiff) -> Result<(Pixels, (u16, u16)), String> {
    let (columns, rows) = tiff.dimensions().map_err(explain)?;
    let mut first = |tag| -> Result<Option<u16>, String> {
        Ok(tiff.find_tag_unsigned_vec(tag).map_err(explain)?.and_then(|list| list.first().copied()))
    };
    let channels = first(Tag::SamplesPerPixel)?.unwrap_or(1);
    let format = first(Tag::SampleFormat)?.unwrap_or(UNSIGNED);
    let bits = first(Tag::BitsPerSample)?.unwrap_or(1);
    let has_alpha =
        matches!(channels, 2 | 4) && matches!(first(Tag::ExtraSamples)?, Some(PREMULTIPLIED_ALPHA | STRAIGHT_ALPHA));
    if tiff.colortype().map_err(explain)?.num_samples() != channels {
        return Err("has further bands beside its colours. Export the heights alone".to_owned());
    }
    if !matches!((format, bits), (UNSIGNED | SIGNED, 8 | 16 | 32 | 64) | (FLOAT, 16 | 32 | 64)) {
        return Err(format!("has samples of {bits} bits in format {format}. Convert it to 16 or 32 bits"));
    }
    check_samples(columns.into(), rows.into())?;
    check_samples(u64::from(columns) * u64::from(channels), rows.into())
        .map_err(|_| format!("has {channels} bands, too many for its size. Export the heights alone"))?;
    Ok((Pixels { columns: columns as usize, channels: channels.into(), has_alpha }, (format, bits)))
}

/// What GDAL's own tags say of a band.
fn read_band(tiff: &mut Tiff, band: u32) -> Result<Metadata, TiffError> {
    let no_data = keys::text(tiff, Tag::GdalNodata)?;
    let xml = keys::text(tiff, GDAL_METADATA)?;
    let sample = format!("sample=\"{}\"", band.saturating_sub(1));
    let item = |role: &str| {
        let mut items = xml.split("<Item ").filter_map(|item| item.split_once('>'));
        let (_, rest) = items.find(|(tag, _)| tag.contains(&format!("role=\"{role}\"")) && tag.contains(&sample))?;
        rest.split('<').next().map(str::trim)
    };
    let number = |role| item(role).and_then(|text| text.parse().ok());
    Ok(Metadata {
        no_data: no_data.trim().replace(',', ".").parse::<f64>().ok().map(|value| value as f32),
        scale: number("scale"),
        offset: number("offset"),
        unit: item("unittype").filter(|name| !name.is_empty()).map(excerpt),
        ..Metadata::default()
    })
}
