//! The cameras of a model.

use glam::DVec2;
use serde_json::{Value, json};

use crate::geometry::Pose;

/// A camera at one moment. In its own frame it looks along −z, with y up.
#[derive(Debug, Clone, PartialEq)]
pub struct Viewpoint {
    pub name: String,
    pub pose: Pose,
    pub lens: Lens,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Lens {
    /// Half the width and height of the picture, in m: at a distance of 1 m in perspective, and everywhere otherwise.
    pub half_size: DVec2,
    pub near: f64,
    /// None in perspective, which sees to infinity.
    pub far: Option<f64>,
}

impl Viewpoint {
    /// Its entry in the list of cameras.
    pub(super) fn camera(&self) -> Value {
        let Lens { half_size, near, far } = self.lens;
        match far {
            None => json!({"name": self.name, "type": "perspective", "perspective":
                {"yfov": 2.0 * libm::atan(half_size.y), "aspectRatio": half_size.x / half_size.y, "znear": near}}),
            Some(far) => json!({"name": self.name, "type": "orthographic", "orthographic":
                {"xmag": half_size.x, "ymag": half_size.y, "znear": near, "zfar": far}}),
        }
    }
}
