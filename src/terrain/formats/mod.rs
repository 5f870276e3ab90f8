//! Terrain files. Each reader's errors complete a sentence that starts with the file's name.

mod picture;
mod pixels;

use std::io::{BufReader, Read, Seek};
use std::path::Path;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Raster;
use crate::text;

/// What a scene says about a file that cannot say it itself.
#[derive(Debug, Clone, Copy, Default)]
pub struct ReadOptions {
    pub encoding: Option<Encoding>,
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
    U8,
    U16,
    I16,
    F32,
}

/// Which byte of a sample comes first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum ByteOrder {
    Little,
    Big,
}

/// Reads a terrain file. An error names it.
pub fn read(path: &Path, options: ReadOptions) -> Result<Raster, String> {
    let (file, _) = text::open(path)?;
    picture::read(BufReader::new(file), options.encoding).map_err(|why| format!("{} {why}", path.display()))
}
