//! Keyframed motion.

use glam::DVec3;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::fault::Checked;
use super::values::{Color, Context};
use crate::geometry::Pose;

#[derive(Debug, Clone, PartialEq)]
pub struct Path {}

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct PathSpec {}

impl PathSpec {
    /// `start` fills in what the first key omits.
    pub fn resolve(&self, context: &Context, start: Pose) -> Checked<Path> {
        unimplemented!()
    }
}

impl Path {
    pub fn pose_at(&self, time: f64) -> Pose {
        unimplemented!()
    }

    /// The highest speed of any point within `reach` of the position.
    pub fn top_speed(&self, reach: f64) -> f64 {
        unimplemented!()
    }

    /// Holds every position on the path.
    pub fn bounds(&self) -> crate::geometry::Bounds {
        unimplemented!()
    }
}
