//! Where a camera stands and what it takes in. These are the values that a camera's path can change.

use glam::DVec3;

use super::fault::{Checked, Fault, Within, between, positive};
use super::values::{Dimensions, Vector};

/// The field of view, in degrees.
const DEFAULT_FOV: f64 = 30.0;
const MIN_FOV: f64 = 1.0;
const MAX_FOV: f64 = 120.0;

const MIN_ZOOM: f64 = 1e-3;
const MAX_ZOOM: f64 = 1e4;

/// Whatever is left out here is chosen by the automatic framing.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Aim {
    pub position: Option<DVec3>,
    pub target: Option<DVec3>,
    pub azimuth: Option<f64>,
    pub elevation: Option<f64>,
    pub fov: f64,
    pub height: Option<f64>,
    pub zoom: f64,
}

/// The same values as a camera, or a key of its path, has them in the file.
#[derive(Debug, Clone)]
pub struct AimSpec {
    pub position: Option<Vector>,
    pub target: Option<Vector>,
    pub azimuth: Option<f64>,
    pub elevation: Option<f64>,
    pub fov: Option<f64>,
    pub height: Option<f64>,
    pub zoom: Option<f64>,
}

impl Default for Aim {
    fn default() -> Self {
        Self { position: None, target: None, azimuth: None, elevation: None, fov: DEFAULT_FOV, height: None, zoom: 1.0 }
    }
}

impl Aim {
    /// The keys that have no value.
    pub(super) fn left_open(&self) -> impl Iterator<Item = &'static str> {
        let keys = [
            ("position", self.position.is_none()),
            ("target", self.target.is_none()),
            ("azimuth", self.azimuth.is_none()),
            ("elevation", self.elevation.is_none()),
            ("height", self.height.is_none()),
        ];
        keys.into_iter().filter_map(|(key, is_open)| is_open.then_some(key))
    }
}

impl AimSpec {
    /// Fills in what this lacks from `other`.
    pub fn or(self, other: Self) -> Self {
        Self {
            position: self.position.or(other.position),
            target: self.target.or(other.target),
            azimuth: self.azimuth.or(other.azimuth),
            elevation: self.elevation.or(other.elevation),
            fov: self.fov.or(other.fov),
            height: self.height.or(other.height),
            zoom: self.zoom.or(other.zoom),
        }
    }

    pub fn resolve(&self, dimensions: Dimensions) -> Checked<Aim> {
        self.refuse_conflicts(dimensions)?;
        let default = Aim::default();
        let point = |key, vector: Option<&Vector>| vector.map(|v| v.resolve(dimensions)).transpose().within(key);
        let aim = Aim {
            position: point("position", self.position.as_ref())?,
            target: point("target", self.target.as_ref())?,
            azimuth: self.azimuth,
            elevation: self.elevation.map(|elevation| between("elevation", elevation, -90.0, 90.0)).transpose()?,
            fov: between("fov", self.fov.unwrap_or(default.fov), MIN_FOV, MAX_FOV)?,
            height: self.height.map(|height| positive("height", height)).transpose()?,
            zoom: between("zoom", self.zoom.unwrap_or(default.zoom), MIN_ZOOM, MAX_ZOOM)?,
        };
        if aim.position.is_some() && aim.position == aim.target {
            return Err(Fault::at("target", "is the same point as `position`. Move one of them"));
        }
        Ok(aim)
    }

    fn refuse_conflicts(&self, dimensions: Dimensions) -> Checked<()> {
        let angles = [("azimuth", self.azimuth.is_some()), ("elevation", self.elevation.is_some())];
        refuse_in_2d(dimensions, [("position", self.position.is_some()), ("fov", self.fov.is_some())])?;
        refuse_in_2d(dimensions, angles)?;
        if self.position.is_some()
            && let Some(key) = first_given(angles)
        {
            return Err(Fault::at(key, "cannot go with `position`, which settles the direction. Remove one"));
        }
        if self.position.is_some() && self.height.is_some() && self.fov.is_some() {
            return Err(Fault::at("fov", "cannot go with both `position` and `height`, which settle it. Remove one"));
        }
        Ok(())
    }
}

/// Each entry is one of a camera's keys, and whether it is given.
pub fn refuse_in_2d(dimensions: Dimensions, keys: [(&'static str, bool); 2]) -> Checked<()> {
    match first_given(keys) {
        Some(key) if dimensions == Dimensions::Two => {
            Err(Fault::at(key, "does not exist in a 2D scene. Use `target`, `height`, `zoom`, `follow` or `path`"))
        }
        _ => Ok(()),
    }
}

fn first_given(keys: [(&'static str, bool); 2]) -> Option<&'static str> {
    keys.into_iter().find(|(_, is_given)| *is_given).map(|(key, _)| key)
}
