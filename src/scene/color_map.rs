//! The colour maps that particles and measures are drawn with.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// A perceptually uniform colour map.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum ColorMap {
    /// Violet through green to yellow.
    #[default]
    Viridis,
    /// Blue through magenta to yellow.
    Plasma,
    /// Black through red to yellow.
    Inferno,
    /// Black through magenta to cream.
    Magma,
    /// Blue through grey to yellow, for colour-blind readers.
    Cividis,
}
