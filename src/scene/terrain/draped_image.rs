//! `terrain.image`: a photograph or a map that is drawn on the ground.

use std::sync::Arc;

use glam::{DAffine2, DVec2, DVec3};
use image::RgbaImage;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::site::{Site, warn_of_differing_systems};
use crate::formats::raster::{self, MapImage};
use crate::geometry::Bounds;
use crate::scene::context::Context;
use crate::scene::fault::{Checked, Fault, Within};

/// A picture that is draped over the ground in frames. It has no bearing on the result.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ImageSpec {
    /// A PNG, JPEG or TIFF of up to 8192 pixels a side, relative to the scene file. It lies where its georeference
    /// says. Without a georeference, it spans the whole terrain before any crop.
    file: String,
}

#[derive(Debug, Clone, PartialEq)]
pub struct TerrainImage {
    /// In sRGB, with straight alpha.
    pub pixels: Arc<RgbaImage>,
    /// From the world's x and y to shares of the image's width and height, counted from its top left corner.
    pub image_from_world: DAffine2,
}

impl ImageSpec {
    pub(super) fn resolve(&self, site: &Site, context: &Context) -> Checked<TerrainImage> {
        if site.heightmap.is_profile() {
            return Err(Fault::new("is only for 3D scenes, as a profile has no top to show it on. Use `paint`"));
        }
        let image = raster::read_image(&context.folder.join(&self.file)).map_err(|why| Fault::at("file", why))?;
        let terrain_from_image = match image.map_from_image {
            Some(map_from_image) => {
                let terrain_from_image = terrain_from_map(site) * map_from_image;
                self.check_place(&image, terrain_from_image, site, context).within("file")?;
                terrain_from_image
            }
            None => spanning(site),
        };
        let world_from_image = DAffine2::from_translation(site.heightmap.origin) * terrain_from_image;
        Ok(TerrainImage { pixels: Arc::new(image.pixels), image_from_world: world_from_image.inverse() })
    }

    fn check_place(
        &self,
        image: &MapImage,
        terrain_from_image: DAffine2,
        site: &Site,
        context: &Context,
    ) -> Checked<()> {
        let file = &self.file;
        let systems = site.differing_systems(image.system.as_deref());
        let corners = [DVec2::ZERO, DVec2::X, DVec2::Y, DVec2::ONE];
        let covered = Bounds::of_points(corners.map(|corner| terrain_from_image.transform_point2(corner).extend(0.0)));
        if !covered.overlaps(Bounds { min: DVec3::ZERO, max: site.heightmap.size.extend(0.0) }) {
            let mend = match (site.map, systems) {
                (_, Some((own, _))) => format!("Reproject it with `gdalwarp -t_srs {own}`"),
                (Some(_), None) => "Give it in the terrain's coordinate system".to_owned(),
                (None, _) => {
                    "The terrain has no georeference, so give this file none, or the scene's x and y".to_owned()
                }
            };
            let map_from_terrain = terrain_from_map(site).inverse();
            let own_start = map_from_terrain.transform_point2(covered.min.truncate());
            let start = map_from_terrain.translation;
            return Err(Fault::new(format!(
                "{file} starts at {own_start} and misses the terrain, which starts at {start}. {mend}"
            )));
        }
        warn_of_differing_systems(file, systems, context);
        Ok(())
    }
}

/// From the map to metres from the heightmap's first sample. A terrain that has no map takes a file's coordinates for
/// the scene's.
fn terrain_from_map(site: &Site) -> DAffine2 {
    let Some(map) = site.map else { return DAffine2::from_translation(-site.heightmap.origin) };
    let scene_from_map =
        DAffine2::from_scale(map.metres_per_unit.into()) * DAffine2::from_translation(-DVec2::from(map.origin));
    DAffine2::from_translation(-site.origin) * scene_from_map
}

/// From an image that has no georeference to metres from the heightmap's first sample. Its rows run as the heights' do.
fn spanning(site: &Site) -> DAffine2 {
    let [south_west, north_east] = site.whole_extent;
    let [top_left, bottom_right] = if site.south_first {
        [south_west, north_east]
    } else {
        [south_west.with_y(north_east.y), north_east.with_y(south_west.y)]
    };
    DAffine2::from_translation(top_left) * DAffine2::from_scale(bottom_right - top_left)
}
