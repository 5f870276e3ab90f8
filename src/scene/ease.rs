//! The key `ease`: how a path gets from one key to the next.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// How the speed varies on the way to a key.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Ease {
    /// The speed is constant.
    #[default]
    Linear,
    /// The motion goes from rest to rest: after a share u of the time, it has come 3u² − 2u³ of the way.
    Smooth,
}

impl Ease {
    /// The share of the way that has been covered after a share of the time. Both go from 0 to 1.
    pub fn way_at(self, time_share: f64) -> f64 {
        match self {
            Self::Linear => time_share,
            Self::Smooth => time_share * time_share * (3.0 - 2.0 * time_share),
        }
    }

    /// The speed after a share of the time, as a multiple of the mean speed.
    pub fn pace_at(self, time_share: f64) -> f64 {
        match self {
            Self::Linear => 1.0,
            Self::Smooth => 6.0 * time_share * (1.0 - time_share),
        }
    }

    /// The highest speed, as a multiple of the mean speed. It is reached half way.
    pub fn top_pace(self) -> f64 {
        self.pace_at(0.5)
    }

    /// An upper bound on the difference between any two paces that lie within this share of the time from each other.
    pub fn top_change_of_pace(self, time_share: f64) -> f64 {
        match self {
            Self::Linear => 0.0,
            // The pace 6u − 6u² is steepest at its two ends.
            Self::Smooth => (6.0 * time_share).min(self.top_pace()),
        }
    }
}
