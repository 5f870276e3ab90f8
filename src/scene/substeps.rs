//! The `substeps` setting.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::fault::{Checked, Fault};

pub const MAX_SUBSTEPS: u32 = 100_000;

/// How many substeps the scene asks for. Whether a count is stable is known only once the particles are placed.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Substeps {
    Automatic,
    /// From 1 to [`MAX_SUBSTEPS`].
    Count(u32),
}

/// "auto", or a count from 1 to 100,000.
#[derive(Debug, Clone, Copy, Serialize, Deserialize, JsonSchema)]
#[serde(untagged, expecting = "\"auto\" or a whole number from 1 to 100000")]
pub enum SubstepsSpec {
    Count(u32),
    Auto(Auto),
}

/// Chosen from the sizes, materials, heights and velocities in the scene.
#[derive(Debug, Clone, Copy, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Auto {
    Auto,
}

impl Default for SubstepsSpec {
    fn default() -> Self {
        Self::Auto(Auto::Auto)
    }
}

impl SubstepsSpec {
    pub fn resolve(self) -> Checked<Substeps> {
        match self {
            Self::Auto(Auto::Auto) => Ok(Substeps::Automatic),
            Self::Count(count @ 1..=MAX_SUBSTEPS) => Ok(Substeps::Count(count)),
            Self::Count(count) => {
                Err(Fault::new(format!("is {count}, but must be \"auto\" or from 1 to {MAX_SUBSTEPS}")))
            }
        }
    }
}
