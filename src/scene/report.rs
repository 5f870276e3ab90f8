//! The `report` section.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::fault::{Checked, Fault};

const DEFAULT_EVERY: u64 = 20;

#[derive(Debug, Clone, PartialEq)]
pub struct ReportSettings {
    /// The steps from one sample to the next.
    pub every: u64,
}

/// What report.json holds.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ReportSpec {
    /// The number of steps from one sample to the next. Default 20.
    every: Option<u64>,
}

impl ReportSpec {
    pub fn resolve(&self) -> Checked<ReportSettings> {
        match self.every.unwrap_or(DEFAULT_EVERY) {
            0 => Err(Fault::at("every", "is 0, but must be 1 or more")),
            every => Ok(ReportSettings { every }),
        }
    }
}
