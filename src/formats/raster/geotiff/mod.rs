//! TIFF, with or without georeferencing.

mod epsg;
mod keys;
mod patched;
mod samples;

use tiff::decoder::{Decoder, Limits};
use tiff::tags::Tag;
use tiff::{TiffError, TiffUnsupportedError};

use super::file::{MAX_FILE_BYTES, damaged};
use super::options::ReadOptions;
use super::pixels::Pixels;
use super::sidecar::Sidecars;
use crate::terrain::{Raster, Unit, Values, check_samples};
use crate::text::excerpt;
use keys::GeoKeys;
use patched::{MAX_IMAGES, PatchedFile, Tiff};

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

pub fn read(bytes: Vec<u8>, options: ReadOptions, sidecars: &Sidecars) -> Result<Raster, String> {
    let mut limits = Limits::default();
    limits.decoding_buffer_size = MAX_FILE_BYTES as usize;
    limits.intermediate_buffer_size = bytes.len();
    let mut tiff = Decoder::new(PatchedFile::new(bytes)).map_err(explain)?.with_limits(limits);
    let images = list_images(&mut tiff).map_err(explain)?;
    let full_size = |kind| images.iter().position(|&found| found & (OVERVIEW | MASK) == kind);
    tiff.seek_to_image(full_size(FULL_IMAGE).unwrap_or(0)).map_err(explain)?;

    let keys = GeoKeys::read(&mut tiff).map_err(explain)?;
    let transform = keys.transform(&mut tiff).map_err(explain)?.or(sidecars.transform);
    let metadata = Metadata::read(&mut tiff, options.band.unwrap_or(1)).map_err(explain)?;
    let (pixels, kind) = layout(&mut tiff)?;
    let unit = metadata.unit.as_deref().and_then(Unit::from_name);
    let values = match kind {
        _ if options.encoding.is_some() && kind == (UNSIGNED, 8) => Values::LEVELS_U8,
        _ if transform.is_some() => Values::Heights(unit.or(keys.height_unit()).or(sidecars.height_unit)),
        (UNSIGNED, 8) => Values::LEVELS_U8,
        (UNSIGNED, 16) => Values::LEVELS_U16,
        (FLOAT, _) => Values::Floats,
        _ => Values::Heights(unit),
    };
    let data = samples::read(&mut tiff, pixels, metadata.no_data.unwrap_or(0.0)).map_err(explain)?;
    let mut raster = pixels.to_raster(&data, values, options)?;
    drop(data);
    if unit.is_none() {
        raster.unknown_unit = metadata.unit.or(keys.unknown_height_unit());
    }
    if options.encoding.is_none() {
        raster.make_holes(|sample| Some(sample) == metadata.no_data);
    }
    if let Some(mask) = full_size(MASK) {
        tiff.seek_to_image(mask).and_then(|()| samples::apply_mask(&mut tiff, &mut raster)).map_err(explain)?;
    }
    if !matches!(values, Values::Levels { .. }) {
        raster.rescale(metadata.scale, metadata.offset);
    }
    if let Some(transform) = transform {
        let system = keys.system()?;
        raster.locate(transform, if system.unit.is_some() { system } else { sidecars.system.clone() })?;
    }
    Ok(raster)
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
struct Metadata {
    no_data: Option<f32>,
    scale: f64,
    offset: f64,
    unit: Option<String>,
}

impl Metadata {
    fn read(tiff: &mut Tiff, band: u32) -> Result<Self, TiffError> {
        let no_data = keys::text(tiff, Tag::GdalNodata)?;
        let xml = keys::text(tiff, GDAL_METADATA)?;
        let sample = format!("sample=\"{}\"", band.saturating_sub(1));
        let item = |role: &str| {
            let mut items = xml.split("<Item ").filter_map(|item| item.split_once('>'));
            let (_, rest) =
                items.find(|(tag, _)| tag.contains(&format!("role=\"{role}\"")) && tag.contains(&sample))?;
            rest.split('<').next().map(str::trim)
        };
        let number = |role| item(role).and_then(|text| text.parse().ok());
        Ok(Self {
            no_data: no_data.trim().replace(',', ".").parse::<f64>().ok().map(|value| value as f32),
            scale: number("scale").unwrap_or(1.0),
            offset: number("offset").unwrap_or(0.0),
            unit: item("unittype").filter(|name| !name.is_empty()).map(excerpt),
        })
    }
}
