//! Terrain files. Each reader's errors complete a sentence that starts with the file's name.

mod ascii;
mod geotiff;
mod openexr;
mod pixels;
mod png;
mod raw;
mod sidecar;
#[cfg(test)]
mod tests;

use std::fmt::Display;
use std::path::Path;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::terrain::Raster;
use crate::text::{self, MIB};
use sidecar::Sidecars;
pub use sidecar::sidecars_of;

const MAX_FILE_BYTES: u64 = 2048 * MIB;

/// What a scene says about a file that cannot say it itself.
#[derive(Debug, Clone, Copy, Default)]
pub struct ReadOptions {
    pub encoding: Option<Encoding>,
    pub band: Option<u32>,
    pub samples: Option<[u32; 2]>,
    pub sample_type: Option<SampleType>,
    pub byte_order: Option<ByteOrder>,
}

/// How a colour image holds heights.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Encoding {
    /// -10000 + (65536 R + 256 G + B) / 10 metres.
    TerrainRgb,
    /// 256 R + G + B / 256 - 32768 metres.
    Terrarium,
}

/// The type of a RAW file's samples.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum SampleType {
    /// Unsigned, 8 bits.
    U8,
    /// Unsigned, 16 bits.
    U16,
    /// Signed, 16 bits.
    I16,
    /// Floating point, 32 bits.
    F32,
}

/// Which byte of a sample comes first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum ByteOrder {
    /// The least significant, as on Windows.
    Little,
    /// The most significant, which exporters call Mac order.
    Big,
}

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
    let bytes = text::read_bytes(path, MAX_FILE_BYTES)?;
    parse(bytes, path, options, &Sidecars::read(path)?).map_err(|why| format!("{} {why}", path.display()))
}

fn parse(bytes: Vec<u8>, path: &Path, options: ReadOptions, sidecars: &Sidecars) -> Result<Raster, String> {
    let format = Format::of(&bytes, &extension_of(path), options)?;
    format.check(options)?;
    let mut raster = match format {
        Format::Png => png::read(&bytes, options)?,
        Format::Tiff => geotiff::read(bytes, options, sidecars)?,
        Format::Exr => openexr::read(&bytes, options)?,
        Format::Raw(usual) => raw::read(&bytes, options, usual)?,
        Format::Hgt => raw::read_hgt(&bytes, options, &path.file_stem().unwrap_or_default().to_string_lossy())?,
        Format::Ascii => {
            ascii::read(&text::decode(bytes).ok().filter(|text| ascii::is_grid(text)).ok_or(UNKNOWN)?, sidecars)?
        }
    };
    if let (None, Some(transform)) = (&raster.georeference, sidecars.transform) {
        raster.locate(transform, sidecars.system.clone())?;
    }
    // Programs mark no data with the largest floats, and round them differently when they declare it.
    raster.make_holes(|sample| sample.abs() > 1e30);
    Ok(raster)
}

const UNKNOWN: &str = "is not a PNG, GeoTIFF, EXR, SRTM HGT or ESRI ASCII file, or is damaged. If it holds bare \
                       samples, set `sample_type`; otherwise convert it with `gdal_translate`";

impl Format {
    /// A file's first bytes count for more than its name, except where any bytes could be samples.
    fn of(bytes: &[u8], extension: &str, options: ReadOptions) -> Result<Self, String> {
        Ok(match (bytes, extension) {
            ([], _) => return Err("is empty".to_owned()),
            ([0x89, b'P', b'N', b'G', ..], _) => Self::Png,
            (_, "raw" | "r16") => Self::Raw(SampleType::U16),
            (_, "r8") => Self::Raw(SampleType::U8),
            (_, "r32" | "f32") => Self::Raw(SampleType::F32),
            ([b'I', b'I', 42 | 43, 0, ..] | [b'M', b'M', 0, 42 | 43, ..], _) => Self::Tiff,
            ([0x76, 0x2f, 0x31, 1, ..], _) => Self::Exr,
            _ if let Some(advice) = text::unpacking_advice(bytes) => return Err(advice.to_owned()),
            _ if bytes.starts_with(b"version https://git-lfs") => {
                return Err("is only a Git LFS pointer. Fetch it with `git lfs pull`".to_owned());
            }
            (_, "hgt") => Self::Hgt,
            _ => options.sample_type.map_or(Self::Ascii, Self::Raw),
        })
    }

    /// Refuses keys that would have no effect.
    fn check(self, options: ReadOptions) -> Result<(), String> {
        let (is_raw, is_image) = (matches!(self, Self::Raw(_)), matches!(self, Self::Png | Self::Tiff | Self::Exr));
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

fn extension_of(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

fn damaged(error: impl Display) -> String {
    format!("is damaged or cut short ({error}). Download or export it again")
}
