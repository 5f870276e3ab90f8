//! The `terrain` section.

use glam::DVec3;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::fault::Checked;
use super::values::{Color, Context};
use crate::material::MaterialId;
use crate::terrain::Heightmap;

#[derive(Debug, Clone, PartialEq)]
pub struct Terrain {
    pub heightmap: std::sync::Arc<Heightmap>,
    pub material: MaterialId,
    pub paint: Option<Color>,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct TerrainSpec {}

impl TerrainSpec {
    pub fn resolve(&self, context: &Context) -> Checked<Terrain> {
        unimplemented!()
    }
}
