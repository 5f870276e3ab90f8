//! The units of maps and of heights.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

const FOOT: f64 = 0.3048;
const US_SURVEY_FOOT: f64 = 1200.0 / 3937.0;

/// Files round the size of their unit. This is a third of the difference between the two feet, in metres.
const LENGTH_ROUNDING: f64 = 2e-7;
/// How far a file's size of a degree may be from 1, in degrees.
const ANGLE_ROUNDING: f64 = 0.01;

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

/// Any unit that a file may give its coordinates in, of which a scene can name only a few.
#[derive(Debug, Clone, PartialEq)]
pub struct MapUnit {
    /// As a scene would write it, if it can.
    pub name: String,
    pub size: UnitSize,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum UnitSize {
    Metres(f64),
    Degrees(f64),
    WebMercator,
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

    /// Its length in metres, if that is the same everywhere.
    pub fn metres(self) -> Option<f64> {
        MapUnit::from(self).metres()
    }
}

impl From<Unit> for MapUnit {
    fn from(unit: Unit) -> Self {
        let (name, size) = match unit {
            Unit::M => ("m", UnitSize::Metres(1.0)),
            Unit::Ft => ("ft", UnitSize::Metres(FOOT)),
            Unit::UsFt => ("us-ft", UnitSize::Metres(US_SURVEY_FOOT)),
            Unit::Degrees => ("degrees", UnitSize::Degrees(1.0)),
            Unit::WebMercator => ("web-mercator", UnitSize::WebMercator),
        };
        Self { name: name.to_owned(), size }
    }
}

impl MapUnit {
    /// A unit of length as a file defines it, unless it has no size.
    pub fn length(name: &str, metres: f64) -> Option<Self> {
        let matches = |unit: &Unit| unit.metres().is_some_and(|known| (known - metres).abs() < LENGTH_ROUNDING);
        match [Unit::M, Unit::Ft, Unit::UsFt].into_iter().find(matches) {
            Some(unit) => Some(unit.into()),
            None => is_size(metres).then(|| Self { name: name.to_owned(), size: UnitSize::Metres(metres) }),
        }
    }

    /// A unit of angle as a file defines it, unless it has no size.
    pub fn angle(name: &str, radians: f64) -> Option<Self> {
        let degrees = radians.to_degrees();
        if (degrees - 1.0).abs() < ANGLE_ROUNDING {
            return Some(Unit::Degrees.into());
        }
        is_size(degrees).then(|| Self { name: name.to_owned(), size: UnitSize::Degrees(degrees) })
    }

    /// Its length in metres, if that is the same everywhere.
    pub fn metres(&self) -> Option<f64> {
        if let UnitSize::Metres(metres) = self.size { Some(metres) } else { None }
    }
}

fn is_size(size: f64) -> bool {
    size.is_finite() && size > 0.0
}
