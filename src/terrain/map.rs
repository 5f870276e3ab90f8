//! Where a terrain lies on its map.

use glam::DVec2;
use serde::{Deserialize, Serialize};

use super::system::CoordinateSystem;

// Longitudes may run from −180° or from 0°, and the samples of a whole globe may reach a little past the ends.
const MIN_DEGREES: DVec2 = DVec2::new(-181.0, -90.5);
const MAX_DEGREES: DVec2 = DVec2::new(361.0, 90.5);

/// What a file says of its place.
#[derive(Debug, Clone, PartialEq)]
pub struct Georeference {
    /// The centre of the south-west sample, in map units.
    pub south_west: DVec2,
    /// From one sample to the next, eastward and northward, in map units.
    pub step: DVec2,
    pub system: CoordinateSystem,
}

/// Takes results back to the map: a scene's x and y lie at `origin + [x, y] / metres_per_unit`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct MapPlace {
    pub origin: [f64; 2],
    /// The name of the unit of `origin`.
    pub units: String,
    pub metres_per_unit: [f64; 2],
    pub crs: Option<String>,
}

impl Georeference {
    /// Whether a grid of this many cells stays within the ranges of longitude and latitude.
    /// `degrees` is the size of one map unit.
    pub fn fits_globe(&self, cells: DVec2, degrees: f64) -> bool {
        let north_east = self.south_west + self.step * cells;
        (self.south_west * degrees).cmpge(MIN_DEGREES).all() && (north_east * degrees).cmple(MAX_DEGREES).all()
    }
}

impl MapPlace {
    /// Where a point of the map lies in the scene.
    pub fn to_scene(&self, point: DVec2) -> DVec2 {
        (point - DVec2::from(self.origin)) * DVec2::from(self.metres_per_unit)
    }

    /// Where a point of the scene lies on the map.
    pub fn to_map(&self, point: DVec2) -> DVec2 {
        DVec2::from(self.origin) + point / DVec2::from(self.metres_per_unit)
    }

    /// The name of the map's coordinate system, if both it and `other` are EPSG codes and they differ.
    pub fn system_unlike(&self, other: Option<&str>) -> Option<&str> {
        // A code may be followed by that of a vertical system, which has no bearing on places.
        let code = |name: &str| name.strip_prefix("EPSG:")?.split('+').next()?.parse::<u32>().ok();
        let own = self.crs.as_deref()?;
        (code(own)? != code(other?)?).then_some(own)
    }
}
