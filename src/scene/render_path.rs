//! A camera's `path`: keys that give its values at moments of the run.

use glam::{DVec3, FloatExt};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::ease::Ease;
use super::fault::{Checked, Fault, Within};
use super::path::checked_key_time;
use super::render_aim::{Aim, AimSpec};
use super::values::{Dimensions, Vector};

const MAX_KEYS: usize = 100_000;

/// A camera's aim for every moment. The first and the last key are held.
#[derive(Debug, Clone, PartialEq)]
pub struct CameraPath {
    /// At least one, by rising time. They all leave the same values open.
    keys: Vec<Key>,
}

#[derive(Debug, Clone, Copy, PartialEq)]
struct Key {
    time: f64,
    aim: Aim,
    ease: Ease,
}

/// A camera's values at one time. What a key omits stays as it was, and the first key starts from the camera's own.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct CameraKeySpec {
    /// The key's time, in s from the start of the run.
    time: f64,
    /// Where the camera is, in m. 3D only.
    position: Option<Vector>,
    /// The point in the middle of the frame, in m.
    target: Option<Vector>,
    /// Where the camera stands, in degrees about z. It changes steadily, so 0 to 360 goes once round the target. 3D
    /// only.
    azimuth: Option<f64>,
    /// How far above the horizon the camera stands, from -90 to 90 degrees. 3D only.
    elevation: Option<f64>,
    /// The vertical field of view, from 1 to 120 degrees. 3D only.
    fov: Option<f64>,
    /// How much the frame spans from bottom to top at the target, in m.
    height: Option<f64>,
    /// Magnifies the picture, from 0.001 to 10000.
    zoom: Option<f64>,
    /// How the speed varies on the way to this key. Default "linear".
    #[serde(default)]
    ease: Ease,
}

impl CameraPath {
    /// `own` is what the camera itself gives.
    pub(super) fn resolve(specs: &[CameraKeySpec], own: &AimSpec, dimensions: Dimensions) -> Checked<Self> {
        if !(1..=MAX_KEYS).contains(&specs.len()) {
            return Err(Fault::new(format!("has {} keys, but needs 1 to {MAX_KEYS}", specs.len())));
        }
        let mut given = own.clone();
        let mut keys: Vec<Key> = Vec::with_capacity(specs.len());
        for (index, spec) in specs.iter().enumerate() {
            given = spec.aim().or(given);
            let key = Key { time: spec.time, aim: given.resolve(dimensions).within(index)?, ease: spec.ease };
            key.check_after(keys.last()).within(index)?;
            keys.push(key);
        }
        Ok(Self { keys })
    }

    pub fn aim_at(&self, time: f64) -> Aim {
        let reached = self.keys.partition_point(|key| key.time <= time);
        let from = self.keys[reached.saturating_sub(1)];
        if reached == 0 || reached == self.keys.len() {
            return from.aim;
        }
        let to = self.keys[reached];
        let share = to.ease.way_at((time - from.time) / (to.time - from.time));
        interpolate(from.aim, to.aim, share)
    }
}

/// The aim at a share of the way from one key to the next.
fn interpolate(from: Aim, to: Aim, share: f64) -> Aim {
    let point = |from: Option<DVec3>, to: Option<DVec3>| Some(from? + (to? - from?) * share);
    let number = |from: Option<f64>, to: Option<f64>| Some(from?.lerp(to?, share));
    Aim {
        position: point(from.position, to.position),
        target: point(from.target, to.target),
        azimuth: number(from.azimuth, to.azimuth),
        elevation: number(from.elevation, to.elevation),
        fov: from.fov.lerp(to.fov, share),
        height: number(from.height, to.height),
        zoom: from.zoom.lerp(to.zoom, share),
    }
}

impl Key {
    fn check_after(&self, previous: Option<&Self>) -> Checked<()> {
        checked_key_time(self.time, previous.map(|key| key.time))?;
        let Some(previous) = previous else { return Ok(()) };
        match previous.aim.left_open().find(|key| self.aim.left_open().all(|open| open != *key)) {
            Some(key) => Err(Fault::at(key, "has no value to start from. Give it in the first key too")),
            None => Ok(()),
        }
    }
}

impl CameraKeySpec {
    fn aim(&self) -> AimSpec {
        AimSpec {
            position: self.position.clone(),
            target: self.target.clone(),
            azimuth: self.azimuth,
            elevation: self.elevation,
            fov: self.fov,
            height: self.height,
            zoom: self.zoom,
        }
    }
}
