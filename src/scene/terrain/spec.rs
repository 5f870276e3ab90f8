//! The terrain as the scene file has it.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::crop::CropSpec;
use super::draped_image::ImageSpec;
use super::ground::GroundSpec;
use super::noise::NoiseSpec;
use crate::formats::raster::{ByteOrder, Encoding, SampleType};
use crate::scene::values::{Color, Planar};
use crate::terrain::Unit;

/// The ground: a grid of up to 33,554,432 heights from exactly one of `heights`, `file` and `noise`.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct TerrainSpec {
    /// Rows of heights in m, from the north (largest y), each from the west. `null` is a hole. A 2D scene has one row.
    pub(super) heights: Option<Vec<HeightsItem>>,
    /// A PNG, RAW, ESRI ASCII, GeoTIFF, SRTM HGT or EXR file, relative to the scene.
    pub(super) file: Option<String>,
    pub(super) noise: Option<NoiseSpec>,
    /// The distance from the first sample to the last along x and y, in m, before any crop. In 2D it is one number. It
    /// replaces the size that a georeferenced file gives.
    pub(super) size: Option<Planar>,
    /// Where the south-west sample lies, in m, after any crop. In 2D it is one number. Default [0, 0].
    pub(super) origin: Option<Planar>,
    /// The heights in m of an image's lowest and highest possible values (0 and 1 if they are floats), or of the
    /// lowest and highest point of `noise`.
    pub(super) height_range: Option<[f64; 2]>,
    /// How a colour image holds heights. Default: it is grey.
    pub(super) encoding: Option<Encoding>,
    /// Which band or channel holds the heights, from 1, where a file has several that differ.
    pub(super) band: Option<u32>,
    /// The columns and rows of `noise` or of a RAW file. Default: 256 cells along the longer side of `noise`; a RAW
    /// file is square.
    pub(super) samples: Option<[u32; 2]>,
    /// The type of a RAW file's samples. Default "u16", or what the extension .r8 or .r32 says.
    pub(super) sample_type: Option<SampleType>,
    /// The byte order of a RAW file. Default "little".
    pub(super) byte_order: Option<ByteOrder>,
    /// Which edge the first row lies on, for heights without georeferencing and GeoTIFFs with a negative ScaleY.
    /// Default "north".
    pub(super) first_row: Option<FirstRow>,
    /// A value that marks holes, beside any that the file declares.
    pub(super) no_data: Option<f64>,
    /// The unit of a georeferenced file's coordinates. Default: what the file says, or else "m".
    pub(super) map_units: Option<Unit>,
    /// The unit of a file's heights. Default: what the file says, or else "m".
    pub(super) height_units: Option<HeightUnit>,
    pub(super) crop: Option<CropSpec>,
    /// Keeps every Nth sample along each axis, starting with the south-west one. Default 1.
    pub(super) downsample: Option<u32>,
    /// Multiplies every height. Default 1.
    pub(super) exaggerate: Option<f64>,
    /// A name from `materials`, for wherever `ground` gives none. Default "default".
    pub(super) material: Option<String>,
    pub(super) ground: Option<GroundSpec>,
    /// The terrain's colour. Default: shaded by height and slope.
    pub(super) paint: Option<Color>,
    pub(super) image: Option<ImageSpec>,
}

/// A row of heights, or in a 2D scene one height.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(untagged)]
pub(super) enum HeightsItem {
    Row(Vec<Option<f64>>),
    Height(Option<f64>),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub(super) enum FirstRow {
    North,
    South,
}

#[derive(Debug, Clone, Copy, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum HeightUnit {
    M,
    Ft,
    UsFt,
}

impl From<HeightUnit> for Unit {
    fn from(unit: HeightUnit) -> Self {
        match unit {
            HeightUnit::M => Self::M,
            HeightUnit::Ft => Self::Ft,
            HeightUnit::UsFt => Self::UsFt,
        }
    }
}

impl TerrainSpec {
    /// The key that the samples come from.
    pub(super) fn source_key(&self) -> &'static str {
        match self {
            Self { file: Some(_), .. } => "file",
            Self { noise: Some(_), .. } => "noise",
            _ => "heights",
        }
    }

    /// What messages call the samples.
    pub(super) fn source_name(&self) -> &str {
        self.file.as_deref().unwrap_or("`heights`")
    }
}
