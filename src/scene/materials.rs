//! The `materials` and `contact` sections.

use glam::DVec3;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::fault::Checked;
use super::values::{Color, Context};
use crate::material::{ContactLaw, Materials};

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct MaterialsSpec {}

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct ContactSpec {}

pub fn resolve(materials: &MaterialsSpec, contact: &ContactSpec) -> Checked<(Materials, ContactLaw)> {
    unimplemented!()
}
