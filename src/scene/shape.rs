//! An object's `shape`.

use glam::DVec3;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::fault::Checked;
use super::values::{Color, Context};
use crate::geometry::Shape;

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct ShapeSpec {}

impl ShapeSpec {
    pub fn resolve(&self, context: &Context) -> Checked<Shape> {
        unimplemented!()
    }
}
