//! The `stop_at_rest` setting.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::fault::{Checked, positive};

const DEFAULT_SPEED: f64 = 0.01;
const DEFAULT_DURATION: f64 = 0.25;

/// A run is at rest once nothing has been faster than `speed` for `duration`.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Rest {
    pub speed: f64,
    pub duration: f64,
}

/// Ends the run before its last step once everything is at rest, and nothing is still to be emitted, moved, switched
/// or staged. `true` takes the default limits. Default false.
#[derive(Debug, Clone, Copy, Serialize, Deserialize, JsonSchema)]
#[serde(untagged, expecting = "true, false, or limits such as {\"speed\": 0.01, \"duration\": 0.25}")]
pub enum RestSpec {
    Switch(bool),
    Limits(LimitsSpec),
}

/// What counts as rest.
#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct LimitsSpec {
    /// The speed that no particle and no point of an object may exceed, in m/s. Default 0.01.
    speed: Option<f64>,
    /// How long everything must stay that slow, in s. Default 0.25.
    duration: Option<f64>,
}

impl RestSpec {
    pub fn resolve(self) -> Checked<Option<Rest>> {
        let limits = match self {
            Self::Switch(false) => return Ok(None),
            Self::Switch(true) => LimitsSpec::default(),
            Self::Limits(limits) => limits,
        };
        Ok(Some(Rest {
            speed: positive("speed", limits.speed.unwrap_or(DEFAULT_SPEED))?,
            duration: positive("duration", limits.duration.unwrap_or(DEFAULT_DURATION))?,
        }))
    }
}
