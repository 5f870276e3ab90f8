//! The `render` section.

use glam::DVec3;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Object;
use super::fault::Checked;
use super::values::{Color, Context};

#[derive(Debug, Clone, PartialEq)]
pub struct RenderSettings {
    pub every: u64,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct RenderSpec {}

impl RenderSpec {
    pub fn resolve(&self, context: &Context, objects: &[Object]) -> Checked<RenderSettings> {
        Ok(RenderSettings { every: 8 })
    }
}
