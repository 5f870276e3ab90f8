//! The `terrain` section.

mod crop;
mod doubts;
mod draped_image;
mod ground;
mod noise;
mod samples;
mod scale;
mod site;
mod spec;
#[cfg(test)]
mod tests;

use std::sync::Arc;

use glam::{DQuat, DVec2, DVec3};

use super::context::Context;
use super::fault::{Checked, Fault, Within, positive};
use super::values::{Color, Dimensions, MAX_REACH};
use crate::material::MaterialId;
use crate::terrain::{Bumps, Cover, Definition, Heightmap, MAX_BUMPS_ACROSS, MAX_HEIGHTMAP_SAMPLES, MapPlace};
pub use draped_image::TerrainImage;
use site::Site;
use spec::FirstRow;
pub use spec::TerrainSpec;

/// The narrowest cell, in m.
const MIN_SPACING: f64 = 1e-9;

/// The device keeps the cover in the same buffer as the heights. Four cells of `ground` take the room of one height,
/// and some room is kept for a short table.
const CELLS_PER_SAMPLE: usize = 4;
const MAX_COVERED_SAMPLES: usize = MAX_HEIGHTMAP_SAMPLES - 1024;

#[derive(Debug, Clone, PartialEq)]
pub struct Terrain {
    pub heightmap: Arc<Heightmap>,
    /// The material of the ground wherever `cover` has no other.
    pub material: MaterialId,
    pub cover: Arc<Cover>,
    pub paint: Option<Color>,
    pub image: Option<TerrainImage>,
    /// Where the scene lies on the map, if the terrain's file is georeferenced.
    pub map: Option<MapPlace>,
    /// The map's coordinate system.
    pub coordinate_system: Option<Definition>,
}

impl Terrain {
    /// The materials of all its ground.
    pub fn materials(&self) -> impl Iterator<Item = MaterialId> {
        let types = self.cover.types.as_ref();
        types
            .into_iter()
            .flat_map(|types| types.materials.iter().copied())
            .chain(types.is_none().then_some(self.material))
    }

    /// The material of the ground at a point of the world.
    pub fn material_at(&self, point: DVec3) -> MaterialId {
        self.cover.types.as_ref().map_or(self.material, |types| types.material_at(self.place_of(point)))
    }

    /// The rotation by which roughness tilts the ground at a point, where it has this normal. None where it is smooth.
    pub fn tilt_at(&self, point: DVec3, normal: DVec3) -> Option<DQuat> {
        let bumps = self.cover.bumps.as_ref()?;
        bumps.tilt(self.material_at(point), self.place_of(point), normal, self.heightmap.is_profile())
    }

    fn place_of(&self, point: DVec3) -> DVec2 {
        let place = point.truncate() - self.heightmap.origin;
        if self.heightmap.is_profile() { place.with_y(0.0) } else { place }
    }

    /// None if all of its materials are smooth.
    fn bumps(&self, context: &Context) -> Checked<Option<Bumps>> {
        let rough = self.materials().map(|id| &context.materials[id]).filter(|material| material.roughness.angle > 0.0);
        let Some(finest) = rough.min_by(|a, b| a.roughness.length.total_cmp(&b.roughness.length)) else {
            return Ok(None);
        };
        let least = self.heightmap.size.max_element() / MAX_BUMPS_ACROSS;
        if finest.roughness.length < least {
            let name = &finest.name;
            return Err(Fault::new(format!(
                "is too large for the `roughness_length` of \"{name}\". Raise that to {least} m"
            )));
        }
        Ok(Some(Bumps::new(context.seed, context.materials)))
    }

    fn check_room_for_cover(&self) -> Checked<()> {
        let samples = self.heightmap.columns * self.heightmap.rows.max(2);
        let cells = self.cover.types.as_ref().map_or(0, |types| types.cells.len());
        if *self.cover != Cover::default() && samples + cells / CELLS_PER_SAMPLE > MAX_COVERED_SAMPLES {
            return Err(Fault::new(format!(
                "has {samples} samples and {cells} cells of `ground`. With `ground` or roughness, the samples and a \
                 quarter of the cells may come to {MAX_COVERED_SAMPLES}. Use `crop` or `downsample`, or coarser ground"
            )));
        }
        Ok(())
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
        let source_rows = raster.rows;
        let (heightmap, map) = grid.resample(raster, crop.clone(), stride, origin);
        self.check_heightmap(&heightmap)?;
        let site = Site {
            heightmap: &heightmap,
            map: map.as_ref(),
            origin,
            whole_extent: grid.whole_extent(&crop, stride, &heightmap),
            profile_row: (*crop.rows.end(), source_rows),
            south_first: self.first_row == Some(FirstRow::South),
            material,
        };
        let types = self.ground.as_ref().map(|ground| ground.resolve(&site, context)).transpose().within("ground")?;
        let image = self.image.as_ref().map(|image| image.resolve(&site, context)).transpose().within("image")?;
        let cover = Arc::new(Cover { types, bumps: None });
        let heightmap = Arc::new(heightmap);
        let mut terrain = Terrain { heightmap, material, cover, paint: self.paint, image, map, coordinate_system };
        Arc::make_mut(&mut terrain.cover).bumps = terrain.bumps(context)?;
        terrain.check_room_for_cover()?;
        Ok(terrain)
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
