//! The `terrain` section.

mod crop;
mod noise;
mod scale;
#[cfg(test)]
mod tests;

use std::sync::Arc;

use glam::DVec2;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::context::Context;
use super::fault::{Checked, Fault, Within, positive};
use super::values::{Color, Dimensions, MAX_REACH, Planar};
use crate::formats::raster::{self, ByteOrder, Encoding, ReadOptions, SampleType};
use crate::material::MaterialId;
use crate::terrain::{Heightmap, MapPlace, Raster, Unit, Values};
use crop::{Crop, CropSpec};
use noise::NoiseSpec;
use scale::HeightUnit;

/// The most samples in a terrain, after cropping and downsampling. They fill the 128 MiB that every device can bind.
const MAX_SAMPLES: usize = 1 << 25;

#[derive(Debug, Clone, PartialEq)]
pub struct Terrain {
    pub heightmap: Arc<Heightmap>,
    pub material: MaterialId,
    pub paint: Option<Color>,
    /// Where the scene lies on the map, if the terrain's file is georeferenced.
    pub map: Option<MapPlace>,
}

/// The ground: a grid of up to 33,554,432 heights from exactly one of `heights`, `file` and `noise`.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct TerrainSpec {
    /// Rows of heights in m, from the north (largest y), each from the west. `null` is a hole. A 2D scene has one row.
    heights: Option<Vec<HeightsItem>>,
    /// A PNG, RAW, ESRI ASCII, GeoTIFF, SRTM HGT or EXR file, relative to the scene.
    file: Option<String>,
    noise: Option<NoiseSpec>,
    /// From the first sample to the last along x and y, in m, before any crop; one number in 2D. A georeferenced file
    /// brings its own, which this replaces.
    size: Option<Planar>,
    /// Where the south-west sample lies, in m, after any crop; one number in 2D. Default [0, 0].
    origin: Option<Planar>,
    /// The heights in m of an image's lowest and highest possible values (0 and 1 if they are floats), or of the
    /// lowest and highest point of `noise`.
    height_range: Option<[f64; 2]>,
    /// How a colour image holds heights. Default: it is grey.
    encoding: Option<Encoding>,
    /// Which band or channel holds the heights, from 1, where a file has several that differ.
    band: Option<u32>,
    /// The columns and rows of `noise` or of a RAW file. Default: 256 cells along the longer side of `noise`; a RAW
    /// file is square.
    samples: Option<[u32; 2]>,
    /// The type of a RAW file's samples. Default "u16", or what the extension .r8 or .r32 says.
    sample_type: Option<SampleType>,
    /// The byte order of a RAW file. Default "little".
    byte_order: Option<ByteOrder>,
    /// Which edge the first row lies on, for heights without georeferencing. Default "north".
    first_row: Option<FirstRow>,
    /// A value that marks holes, beside any that the file declares.
    no_data: Option<f64>,
    /// The unit of a georeferenced file's coordinates. Default: what the file says, or else "m".
    map_units: Option<Unit>,
    /// The unit of a file's heights. Default: what the file says, or else "m".
    height_units: Option<HeightUnit>,
    crop: Option<CropSpec>,
    /// Keeps every Nth sample each way, from the south-west one on. Default 1.
    downsample: Option<u32>,
    /// Multiplies every height. Default 1.
    exaggerate: Option<f64>,
    /// A name from `materials`. Default "default".
    material: Option<String>,
    /// Its colour. Default: shaded by height and slope.
    paint: Option<Color>,
}

/// A row of heights, or in a 2D scene one height.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(untagged)]
enum HeightsItem {
    Row(Vec<Option<f64>>),
    Height(Option<f64>),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum FirstRow {
    North,
    South,
}

impl TerrainSpec {
    pub fn resolve(&self, context: &Context) -> Checked<Terrain> {
        let material = context.material(self.material.as_deref())?;
        let size = self.size(context.dimensions)?;
        let origin = self.origin.as_ref().map(|origin| origin.resolve(context.dimensions)).transpose();
        let origin = origin.within("origin")?.unwrap_or_default();
        let mut raster = self.raster(context, size)?;
        self.scale_heights(&mut raster, context)?;
        let grid = self.grid(&raster, size, context)?;
        let crop = Crop::new(self.crop.as_ref(), &raster, &grid).within("crop")?;
        let (columns, rows, stride) = self.thinned_shape(&crop, context.dimensions)?;
        let (spacing, map) = grid.place(&crop, origin);
        if context.dimensions == Dimensions::Two {
            // A profile has no y of its own, so that of `origin` lifts it.
            raster.rescale(1.0, origin.y);
        }
        let heightmap = Heightmap {
            columns,
            rows,
            heights: raster.pick(crop.columns, crop.rows, stride),
            origin: if rows == 1 { origin.with_y(0.0) } else { origin },
            size: spacing.length_of(DVec2::new((columns - 1) as f64, (rows - 1) as f64) * stride as f64),
        };
        self.check_heightmap(&heightmap)?;
        Ok(Terrain { heightmap: Arc::new(heightmap), material, paint: self.paint, map })
    }

    fn size(&self, dimensions: Dimensions) -> Checked<Option<DVec2>> {
        let Some(size) = &self.size else { return Ok(None) };
        let size = size.resolve(dimensions).within("size")?;
        for axis in 0..dimensions.count() - 1 {
            positive("size", size[axis])?;
        }
        Ok(Some(size))
    }

    /// The key that the samples come from.
    fn source_key(&self) -> &'static str {
        match self {
            Self { file: Some(_), .. } => "file",
            Self { noise: Some(_), .. } => "noise",
            _ => "heights",
        }
    }

    fn raster(&self, context: &Context, size: Option<DVec2>) -> Checked<Raster> {
        let mut raster = match (&self.heights, &self.file, &self.noise) {
            (Some(heights), None, None) => inline_raster(heights).within("heights")?,
            (None, None, Some(noise)) => noise.raster(self, context, size.ok_or_else(scale::missing_size)?)?,
            (None, Some(file), None) => {
                let Self { encoding, band, samples, sample_type, byte_order, .. } = *self;
                let options = ReadOptions { encoding, band, samples, sample_type, byte_order };
                raster::read(&context.folder.join(file), options).map_err(|why| Fault::at("file", why))?
            }
            _ => return Err(Fault::new("needs exactly one of `heights`, `file` and `noise`")),
        };
        let for_files = [
            ("encoding", self.encoding.is_some()),
            ("band", self.band.is_some()),
            ("sample_type", self.sample_type.is_some()),
            ("byte_order", self.byte_order.is_some()),
            ("samples", self.samples.is_some() && self.noise.is_none()),
        ];
        if let Some((key, _)) = for_files.into_iter().find(|&(_, given)| given && self.file.is_none()) {
            return Err(Fault::at(key, format!("does not apply to `{}`. Remove it", self.source_key())));
        }
        match self.first_row {
            Some(_) if raster.georeference.is_some() => {
                return Err(Fault::at("first_row", "does not apply to a georeferenced file. Remove it"));
            }
            Some(FirstRow::South) => raster.reverse_rows(),
            _ => {}
        }
        Ok(raster)
    }

    /// The columns and rows that are left of the crop, and the stride between them.
    fn thinned_shape(&self, crop: &Crop, dimensions: Dimensions) -> Checked<(usize, usize, usize)> {
        let stride = positive("downsample", self.downsample.unwrap_or(1).into())? as usize;
        let count = |range: &std::ops::RangeInclusive<usize>| (range.end() - range.start()) / stride + 1;
        let (columns, rows) = (count(&crop.columns), count(&crop.rows));
        let wanted = match dimensions {
            Dimensions::Two if rows != 1 || columns < 2 => {
                "a 2D scene needs one row of 2 or more. `crop.rows` can choose a row".to_owned()
            }
            Dimensions::Three if rows < 2 || columns < 2 => "a 3D scene needs at least 2 of each".to_owned(),
            _ if columns * rows > MAX_SAMPLES => {
                format!("the limit is {MAX_SAMPLES} samples. Use `crop` or `downsample`")
            }
            _ => return Ok((columns, rows, stride)),
        };
        let key = match self {
            Self { downsample: Some(2..), .. } => "downsample",
            Self { crop: Some(_), .. } => "crop",
            _ => self.source_key(),
        };
        Err(Fault::at(key, format!("gives {columns} columns and {rows} rows, but {wanted}")))
    }

    fn check_heightmap(&self, heightmap: &Heightmap) -> Checked<()> {
        let (low, high) = heightmap.height_range();
        let spacing = heightmap.spacing();
        let narrowest = if heightmap.is_profile() { spacing.x } else { spacing.min_element() };
        let message = if low > high {
            "has only holes".to_owned()
        } else if low < -MAX_REACH || high > MAX_REACH {
            format!(
                "has heights from {low:e} to {high:e} m, past the limit of {MAX_REACH} m. \
                 If one of them marks missing data, set `no_data` to it"
            )
        } else if !(narrowest >= 1e-9 && heightmap.size.max_element() <= MAX_REACH) {
            let size = heightmap.size;
            format!("is {:e} by {:e} m, which is out of range. Set `size`", size.x, size.y)
        } else {
            return Ok(());
        };
        let name = self.file.as_ref().map_or(String::new(), |file| format!("{file} "));
        Err(Fault::at(self.source_key(), name + &message))
    }
}

fn inline_raster(items: &[HeightsItem]) -> Checked<Raster> {
    let (mut samples, mut columns) = (Vec::new(), items.len());
    let sample = |height: &Option<f64>| height.map_or(f32::NAN, |height| height as f32);
    for (index, item) in items.iter().enumerate() {
        match (item, &items[0]) {
            (HeightsItem::Height(height), HeightsItem::Height(_)) => samples.push(sample(height)),
            (HeightsItem::Row(row), HeightsItem::Row(first)) if row.len() == first.len() => {
                samples.extend(row.iter().map(sample));
                columns = row.len();
            }
            (HeightsItem::Row(row), HeightsItem::Row(first)) => {
                let (length, wanted) = (row.len(), first.len());
                let message = format!("this row has {length} heights, but the first has {wanted}. Make them equal");
                return Err(Fault::at(index, message));
            }
            _ => return Err(Fault::at(index, "mixes rows and single heights. Put every height in a row")),
        }
    }
    match samples.is_empty() {
        true => Err(Fault::new("is empty. Give rows of heights, such as [[0, 1], [0, 0]]")),
        false => Ok(Raster::new(columns, samples, Values::Heights(None))),
    }
}
