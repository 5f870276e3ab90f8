//! Choosing a substep that is stable.

use glam::DVec3;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Scene;
use super::fault::Checked;
use super::values::{Color, Context};

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Stepping {
    pub substeps: u32,
    /// The highest particle speed that the scene's heights and velocities imply.
    pub expected_speed: f64,
    /// The speed above which this substep no longer resolves a collision.
    pub allowed_speed: f64,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct SubstepsSpec {}

/// Sets `scene.stepping`, warning of a coarse substep and refusing an unstable one.
pub fn choose_stepping(spec: &SubstepsSpec, scene: &mut Scene) -> Checked<()> {
    unimplemented!()
}
