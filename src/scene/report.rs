//! The `report` section.

use glam::DVec3;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::fault::Checked;
use super::values::{Color, Context};

#[derive(Debug, Clone, PartialEq)]
pub struct ReportSettings {
    pub every: u64,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct ReportSpec {}

impl ReportSpec {
    pub fn resolve(&self) -> Checked<ReportSettings> {
        Ok(ReportSettings { every: 20 })
    }
}
