//! Where a terrain lies on the Earth, and how its map's units become metres.

use glam::DVec2;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

// The ellipsoid of WGS 84.
const EQUATOR_RADIUS: f64 = 6_378_137.0;
const ECCENTRICITY_SQUARED: f64 = 0.006_694_379_990_14;

/// Files round the size of their unit. This is a third of the difference between the two feet, in metres.
const UNIT_TOLERANCE: f64 = 2e-7;

// Longitudes may run from −180° or from 0°, and the samples of a whole globe may reach a little past the ends.
const MIN_DEGREES: DVec2 = DVec2::new(-181.0, -90.5);
const MAX_DEGREES: DVec2 = DVec2::new(361.0, 90.5);

/// The unit of a map's coordinates or heights.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Unit {
    /// Metres.
    M,
    /// International feet.
    Ft,
    /// US survey feet.
    UsFt,
    /// Longitude and latitude.
    Degrees,
    /// The coordinates of web maps, which are metres only at the equator.
    WebMercator,
}

/// What a file says of its place.
#[derive(Debug, Clone, PartialEq)]
pub struct Georeference {
    /// The centre of the south-west sample, in map units.
    pub south_west: DVec2,
    /// From one sample to the next, eastward and northward, in map units.
    pub step: DVec2,
    pub system: CoordinateSystem,
}

/// What is known of a map's coordinate system.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct CoordinateSystem {
    pub unit: Option<Unit>,
    /// Such as "EPSG:32717".
    pub name: Option<String>,
}

impl CoordinateSystem {
    pub fn names_web_mercator(text: &str) -> bool {
        ["Pseudo-Mercator", "Pseudo_Mercator", "Web_Mercator"].iter().any(|name| text.contains(name))
    }

    /// Completes a sentence that starts with a file's name.
    pub fn unknown_unit(unit: &str) -> String {
        format!("has coordinates in {unit}, but Scree knows metres, feet and degrees. Reproject it with `gdalwarp`")
    }
}

/// Takes results back to the map: a scene's x and y lie at `origin + [x, y] / metres_per_unit`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct MapPlace {
    pub origin: [f64; 2],
    pub units: Unit,
    pub metres_per_unit: [f64; 2],
    pub crs: Option<String>,
}

impl Unit {
    /// A unit of length, as other programs spell it.
    pub fn from_name(name: &str) -> Option<Self> {
        match name.to_lowercase().replace(['_', '-', ' '], "").as_str() {
            "m" | "metre" | "metres" | "meter" | "meters" => Some(Self::M),
            "ft" | "foot" | "feet" => Some(Self::Ft),
            "usft" | "ftus" | "footus" | "ussurveyfoot" | "ussurveyfeet" => Some(Self::UsFt),
            _ => None,
        }
    }

    pub fn from_metres(length: f64) -> Option<Self> {
        let matches = |unit: &Self| unit.metres().is_some_and(|metres| (metres - length).abs() < UNIT_TOLERANCE);
        [Self::M, Self::Ft, Self::UsFt].into_iter().find(matches)
    }

    /// Its length in metres, if that is the same everywhere.
    pub fn metres(self) -> Option<f64> {
        match self {
            Self::M => Some(1.0),
            Self::Ft => Some(0.3048),
            Self::UsFt => Some(1200.0 / 3937.0),
            Self::Degrees | Self::WebMercator => None,
        }
    }

    /// The metres of ground in one unit, eastward and northward, at the map coordinate `y`.
    pub fn ground_metres(self, y: f64) -> DVec2 {
        if let Some(metres) = self.metres() {
            return DVec2::splat(metres);
        }
        // Web Mercator projects a sphere of the equator's radius a, by y = a asinh(tan φ).
        let latitude = if self == Self::Degrees { y.to_radians() } else { libm::atan(libm::sinh(y / EQUATOR_RADIUS)) };
        let (sin, cos) = libm::sincos(latitude);
        // With w = 1 − e² sin² φ, a parallel has the radius a cos φ / √w, and a meridian curves with a (1 − e²) / w^1.5.
        let squeeze = 1.0 - ECCENTRICITY_SQUARED * sin * sin;
        let per_radian = EQUATOR_RADIUS / squeeze.sqrt() * DVec2::new(cos, (1.0 - ECCENTRICITY_SQUARED) / squeeze);
        match self {
            Self::Degrees => per_radian * 1f64.to_radians(),
            // One unit is 1 / a radians of longitude, and cos φ / a of latitude.
            _ => per_radian * DVec2::new(1.0, cos) / EQUATOR_RADIUS,
        }
    }
}

impl Georeference {
    /// Whether a grid of this many cells stays within the ranges of longitude and latitude.
    pub fn fits_degrees(&self, cells: DVec2) -> bool {
        let north_east = self.south_west + self.step * cells;
        self.south_west.cmpge(MIN_DEGREES).all() && north_east.cmple(MAX_DEGREES).all()
    }
}
