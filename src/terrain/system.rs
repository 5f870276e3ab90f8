//! A map's coordinate system, and how its units become metres of ground.

use glam::DVec2;
use serde::Serialize;

use super::ellipsoid::Ellipsoid;
use super::projection::{Projection, Stretch};
use super::units::{MapUnit, UnitSize};

/// Surveyors take a grid's lengths for true ones, and national grids are within this share of that.
const MAX_STRETCH: f64 = 0.005;
/// This much skew stretches a diagonal by `MAX_STRETCH`.
const MAX_SKEW: f64 = 2.0 * MAX_STRETCH;

/// What is known of a map's coordinate system.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct CoordinateSystem {
    /// Such as "EPSG:32717".
    pub name: Option<String>,
    pub unit: Option<MapUnit>,
    pub ellipsoid: Ellipsoid,
    pub projection: Projection,
    pub definition: Definition,
}

/// The full definition of a coordinate system, so that an exported file can be given the same one.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
pub struct Definition {
    /// The file's own well-known text, or else that of its EPSG codes.
    pub wkt: Option<String>,
    pub geotiff: Option<GeoKeyTags>,
}

/// The three tags in which a GeoTIFF holds its coordinate system.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
pub struct GeoKeyTags {
    pub directory: Vec<u16>,
    pub doubles: Vec<f64>,
    pub ascii: String,
}

/// Why a map's lengths, which are taken as they are, may not be those of the ground.
#[derive(Debug, Clone, Copy)]
pub enum Distortion {
    Unknown,
    Measured(Stretch),
}

impl CoordinateSystem {
    /// The metres of ground in one unit, along x and y, at a point of the map.
    pub fn ground_metres(&self, unit: &MapUnit, point: DVec2) -> DVec2 {
        let ground = self.ellipsoid.ground();
        match unit.size {
            UnitSize::Degrees(degrees) => {
                ground.metres_per_radian((point.y * degrees).to_radians()) * degrees.to_radians()
            }
            UnitSize::WebMercator => {
                // It projects a sphere of the equator's radius a, by y = a asinh(tan φ). So one unit is 1 / a radians
                // of longitude, and cos φ / a of latitude.
                let latitude = libm::atan(libm::sinh(point.y / ground.radius));
                let (_, cos) = libm::sincos(latitude);
                ground.metres_per_radian(latitude) * DVec2::new(1.0, cos) / ground.radius
            }
            UnitSize::Metres(metres) => match self.projection.stretch(ground, point * metres) {
                Some(stretch) if stretch.is_cylindrical && matters(stretch) => metres * stretch.scale,
                _ => DVec2::splat(metres),
            },
        }
    }

    /// What [`Self::ground_metres`] leaves uncorrected at a point, if that matters.
    pub fn distortion(&self, unit: &MapUnit, point: DVec2) -> Option<Distortion> {
        let Some(metres) = unit.metres() else {
            return (self.projection == Projection::Unknown).then_some(Distortion::Unknown);
        };
        match self.projection.stretch(self.ellipsoid.ground(), point * metres) {
            Some(stretch) => (matters(stretch) && !stretch.is_cylindrical).then_some(Distortion::Measured(stretch)),
            None => Some(Distortion::Unknown),
        }
    }
}

/// Whether a map is stretched or skewed by too much for its lengths to pass as true.
fn matters(stretch: Stretch) -> bool {
    (stretch.scale - 1.0).abs().max_element() > MAX_STRETCH || stretch.skew.abs() > MAX_SKEW
}
