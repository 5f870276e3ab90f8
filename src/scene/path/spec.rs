//! A path as the scene file has it.

use glam::DVec3;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::keyframes::Path;
use super::leg::Key;
use super::orientation::Orientation;
use super::table::PathTableSpec;
use crate::scene::context::Context;
use crate::scene::ease::Ease;
use crate::scene::fault::{Checked, Fault, Within, not_negative};
use crate::scene::values::{Dimensions, Turn, Vector};

const MAX_KEYS: usize = 1_000_000;

/// Keys in order of time, or a table of them. The pose stays at the first key before it, and at the last key after it.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(untagged, expecting = "a list of keys, or {\"file\": …}")]
pub enum PathSpec {
    Keys(Vec<KeySpec>),
    Table(PathTableSpec),
}

/// Where something is at one time. What a key omits stays as it was.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct KeySpec {
    /// The key's time, in s from the start of the run.
    time: f64,
    /// The position, in m.
    position: Option<Vector>,
    /// The rotation, in degrees about the fixed x, y and z axes, in that order. Each angle changes steadily, so 0 to
    /// 360 is a full turn.
    rotation: Option<Turn>,
    /// The rotation as `[x, y, z, w]`, in place of `rotation`. It is reached by the shortest turn.
    quaternion: Option<[f64; 4]>,
    /// How the speed varies on the way from the key before to this one. Default "linear".
    ease: Option<Ease>,
}

impl PathSpec {
    /// `position` and `orientation` fill in what the first key omits. `place` turns a position as written into the one
    /// that is meant.
    pub fn resolve(
        &self,
        context: &Context,
        position: Option<DVec3>,
        orientation: Orientation,
        place: impl Fn(DVec3) -> Checked<DVec3>,
    ) -> Checked<Path> {
        let keys = match self {
            Self::Keys(specs) => {
                listed_keys(specs, context.dimensions, position.unwrap_or_default(), orientation, place)
            }
            Self::Table(table) => table.keys(MAX_KEYS, context, position, orientation, place),
        };
        keys.map(Path::through)
    }
}

fn listed_keys(
    specs: &[KeySpec],
    dimensions: Dimensions,
    mut position: DVec3,
    mut orientation: Orientation,
    place: impl Fn(DVec3) -> Checked<DVec3>,
) -> Checked<Vec<Key>> {
    if !(1..=MAX_KEYS).contains(&specs.len()) {
        return Err(Fault::new(format!("has {} keys, but needs 1 to {MAX_KEYS}", specs.len())));
    }
    let mut keys: Vec<Key> = Vec::with_capacity(specs.len());
    for (index, spec) in specs.iter().enumerate() {
        let time = checked_key_time(spec.time, keys.last().map(|key| key.time)).within(index)?;
        if let Some(given) = &spec.position {
            position = given.resolve(dimensions).within("position").within(index)?;
        }
        if let Some(given) = Orientation::resolve(spec.rotation, spec.quaternion, dimensions).within(index)? {
            orientation = given;
        }
        let placed = place(position).within("position").within(index)?;
        keys.push(Key { time, position: placed, orientation, ease: spec.ease.unwrap_or_default() });
    }
    Ok(keys)
}

/// Checks a key's `time` against that of the key before it.
pub fn checked_key_time(time: f64, previous: Option<f64>) -> Checked<f64> {
    let time = not_negative("time", time)?;
    match previous {
        Some(before) if before >= time => {
            Err(Fault::at("time", format!("is {time}, but must be after the key before, at {before}")))
        }
        _ => Ok(time),
    }
}
