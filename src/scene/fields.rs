//! The `fields` section: forces that stir particles.

use glam::DVec3;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::fault::Checked;
use super::values::{Color, Context};

/// An acceleration that fades linearly from full at the field's centre to nothing at `radius`.
#[derive(Debug, Clone, PartialEq)]
pub struct Field {
    pub kind: FieldKind,
    /// None for a field that is the same everywhere.
    pub radius: Option<f64>,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum FieldKind {
    /// Towards the centre, in m/s². It repels when negative.
    Attract { strength: f64 },
    /// Counter-clockwise round a unit axis through the centre, in m/s².
    Swirl { strength: f64, axis: DVec3 },
    /// `rate` times the difference between `velocity` and the particle's own. Drag is a wind of no velocity.
    Wind { rate: f64, velocity: DVec3 },
}

impl Field {
    /// Where its centre is, unless it is switched off at this time.
    pub fn center_at(&self, time: f64) -> Option<DVec3> {
        unimplemented!()
    }
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct FieldSpec {}

pub fn resolve(specs: &[FieldSpec], context: &Context) -> Checked<Vec<Field>> {
    unimplemented!()
}
