//! The `terrain` section.

mod crop;
mod doubts;
mod noise;
mod samples;
mod scale;
mod spec;
#[cfg(test)]
mod tests;

use std::sync::Arc;

use glam::DVec2;

use super::context::Context;
use super::fault::{Checked, Fault, Within, positive};
use super::values::{Color, Dimensions, MAX_REACH};
use crate::material::MaterialId;
use crate::terrain::{Definition, Heightmap, MAX_HEIGHTMAP_SAMPLES, MapPlace};
pub use spec::TerrainSpec;

/// The narrowest cell, in m.
const MIN_SPACING: f64 = 1e-9;

#[derive(Debug, Clone, PartialEq)]
pub struct Terrain {
    pub heightmap: Arc<Heightmap>,
    pub material: MaterialId,
    pub paint: Option<Color>,
    /// Where the scene lies on the map, if the terrain's file is georeferenced.
    pub map: Option<MapPlace>,
    /// That of the map.
    pub coordinate_system: Option<Definition>,
}

impl Terrain {
    /// Those of all its ground.
    pub fn materials(&self) -> impl Iterator<Item = MaterialId> {
        std::iter::once(self.material)
    }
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
        let crop = self.crop.clone().unwrap_or_default().resolve(&raster, &grid).within("crop")?;
        let stride = positive("downsample", self.downsample.unwrap_or(1).into())? as usize;
        self.check_counts(crop.thinned_counts(stride), context.dimensions)?;
        self.warn_of_doubts(&raster, grid.distortion(&crop), context);
        let coordinate_system = raster.georeference.as_ref().map(|place| place.system.definition.clone());
        let (heightmap, map) = grid.resample(raster, crop, stride, origin);
        self.check_heightmap(&heightmap)?;
        Ok(Terrain { heightmap: Arc::new(heightmap), material, paint: self.paint, map, coordinate_system })
    }

    fn size(&self, dimensions: Dimensions) -> Checked<Option<DVec2>> {
        let Some(size) = &self.size else { return Ok(None) };
        let size = size.resolve(dimensions).within("size")?;
        for axis in 0..dimensions.count() - 1 {
            positive("size", size[axis])?;
        }
        Ok(Some(size))
    }

    /// Checks the columns and rows that are left after cropping and downsampling.
    fn check_counts(&self, [columns, rows]: [usize; 2], dimensions: Dimensions) -> Checked<()> {
        let wanted = match dimensions {
            Dimensions::Two if rows != 1 || columns < 2 => {
                "a 2D scene needs one row of 2 or more. `crop.rows` can choose a row".to_owned()
            }
            Dimensions::Three if rows < 2 || columns < 2 => "a 3D scene needs at least 2 of each".to_owned(),
            _ if columns * rows > MAX_HEIGHTMAP_SAMPLES => {
                format!("the limit is {MAX_HEIGHTMAP_SAMPLES} samples. Use `crop` or `downsample`")
            }
            _ => return Ok(()),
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
        } else if !(narrowest >= MIN_SPACING && heightmap.size.max_element() <= MAX_REACH) {
            let size = heightmap.size;
            format!("is {:e} by {:e} m, which is out of range. Set `size`", size.x, size.y)
        } else {
            return Ok(());
        };
        let name = self.file.as_ref().map_or(String::new(), |file| format!("{file} "));
        Err(Fault::at(self.source_key(), name + &message))
    }
}
