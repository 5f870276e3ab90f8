//! Terrain files, and rasters of results on their maps.
//!
//! Each reader's errors complete a sentence that starts with the file's name.

mod ascii;
mod aux_xml;
mod colors;
mod crs;
mod file;
mod geotiff;
mod map_raster;
mod metadata;
mod openexr;
mod options;
mod pixels;
mod png;
mod raw;
mod sidecar;
#[cfg(test)]
mod tests;
mod write;

use std::path::Path;

use super::archive::refuse_archive;
use super::extension::extension_of;
use crate::terrain::Raster;
use crate::text;
pub use colors::{MapImage, read_image};
use file::MAX_FILE_BYTES;
pub use map_raster::MapRaster;
use metadata::Metadata;
pub use options::{ByteOrder, Encoding, ReadOptions, SampleType};
use sidecar::Sidecars;
pub use sidecar::sidecars_of;
pub use write::RasterFormat;

/// Programs mark no data with the largest floats, and round them differently when they declare it. So any sample that
/// is larger than this is a hole.
const MAX_SAMPLE: f32 = 1e30;

const UNKNOWN_FORMAT: &str = "is not a PNG, GeoTIFF, EXR, SRTM HGT or ESRI ASCII file, or is damaged. If it holds bare \
                              samples, set `sample_type`; otherwise convert it with `gdal_translate`";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Format {
    Png,
    Tiff,
    Exr,
    Raw(SampleType),
    Hgt,
    Ascii,
}

/// Reads a terrain file, and what lies beside it. An error names the file.
pub fn read(path: &Path, options: ReadOptions) -> Result<Raster, String> {
    parse(text::read_bytes(path, MAX_FILE_BYTES)?, path, options, &Sidecars::beside(path))
}

fn parse(bytes: Vec<u8>, path: &Path, options: ReadOptions, sidecars: &Sidecars) -> Result<Raster, String> {
    let named = |why: String| format!("{} {why}", path.display());
    let band = options.band.unwrap_or(1);
    let overrides = sidecars.overrides(band)?;
    let defaults = sidecars.defaults()?;
    let is_placed = overrides.transform.or(defaults.transform).is_some();
    let (mut raster, own) = decode(bytes, path, options, is_placed).map_err(named)?;
    let metadata = overrides.or(own).or(defaults);
    sidecars.apply_mask(&mut raster, band)?;
    raster.doubts.extend(sidecars.doubts());
    raster.make_holes(|sample| sample.abs() > MAX_SAMPLE);
    if options.encoding.is_some() {
        // The encoding defines the heights, and what the file says of its bands concerns the colours.
        raster.height_unit = Some("m".to_owned());
    } else {
        metadata.interpret(&mut raster);
    }
    if let Some(transform) = metadata.transform {
        raster.locate(transform, metadata.system.unwrap_or_default()).map_err(named)?;
    }
    Ok(raster)
}

/// The samples in the file's order, and what the file itself says of them.
fn decode(bytes: Vec<u8>, path: &Path, options: ReadOptions, is_placed: bool) -> Result<(Raster, Metadata), String> {
    let format = Format::of(&bytes, &extension_of(path), options)?;
    format.check(options)?;
    let bare = |raster| (raster, Metadata::default());
    match format {
        Format::Png => png::read(&bytes, options).map(bare),
        Format::Tiff => geotiff::read(bytes, options, is_placed),
        Format::Exr => openexr::read(&bytes, options).map(bare),
        Format::Raw(usual) => raw::read(&bytes, options, usual).map(bare),
        Format::Hgt => raw::read_hgt(&bytes, options, &path.file_stem().unwrap_or_default().to_string_lossy()),
        Format::Ascii if ascii::is_grid(&bytes) => ascii::read(&text::from_bytes(&bytes)),
        Format::Ascii => Err(UNKNOWN_FORMAT.to_owned()),
    }
}

impl Format {
    /// A file's first bytes take precedence over its extension, except for RAW files, whose samples could be any bytes.
    fn of(bytes: &[u8], extension: &str, options: ReadOptions) -> Result<Self, String> {
        Ok(match (bytes, extension) {
            ([], _) => return Err("is empty".to_owned()),
            ([0x89, b'P', b'N', b'G', ..], _) => Self::Png,
            (_, "raw" | "r16") => Self::Raw(SampleType::U16),
            (_, "r8") => Self::Raw(SampleType::U8),
            (_, "r32" | "f32") => Self::Raw(SampleType::F32),
            _ if geotiff::is_tiff(bytes) => Self::Tiff,
            ([0x76, 0x2f, 0x31, 1, ..], _) => Self::Exr,
            _ if let Err(advice) = refuse_archive(bytes) => return Err(advice.to_owned()),
            _ if bytes.starts_with(b"version https://git-lfs") => {
                return Err("is only a Git LFS pointer. Fetch it with `git lfs pull`".to_owned());
            }
            (_, "hgt") => Self::Hgt,
            _ => options.sample_type.map_or(Self::Ascii, Self::Raw),
        })
    }

    /// Refuses keys that would have no effect.
    fn check(self, options: ReadOptions) -> Result<(), String> {
        let is_raw = matches!(self, Self::Raw(_));
        let is_image = matches!(self, Self::Png | Self::Tiff | Self::Exr);
        let misplaced = [
            ("encoding", options.encoding.is_some() && !is_image),
            ("band", options.band.is_some() && !is_image),
            ("samples", options.samples.is_some() && !is_raw && self != Self::Hgt),
            ("sample_type", options.sample_type.is_some() && !is_raw),
            ("byte_order", options.byte_order.is_some() && !is_raw),
        ];
        match misplaced.into_iter().find(|&(_, is_misplaced)| is_misplaced) {
            Some((key, _)) => Err(format!("is not a kind of file that `{key}` applies to. Remove that key")),
            None => Ok(()),
        }
    }
}
