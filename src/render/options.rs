//! What one run may change in how its frames are drawn.

use std::path::PathBuf;

use super::video::Video;
use crate::error::{Error, Result};
use crate::scene::{Camera, Dimensions, Quality, Scene};

/// Each of these that is given replaces what the scene's `render` section says.
#[derive(Debug, Clone, Default)]
pub struct PictureOptions {
    /// The name of the only camera to draw with: one of the scene's, or a built-in one.
    pub camera: Option<String>,
    /// The width and the height in pixels.
    pub size: Option<[u32; 2]>,
    pub quality: Option<Quality>,
    /// The video file to make from the frames.
    pub video: Option<PathBuf>,
}

impl PictureOptions {
    /// Finds what would otherwise fail only once the run is under way: an unknown camera, or no ffmpeg.
    pub fn check(&self, scene: &Scene) -> Result<()> {
        self.cameras(scene)?;
        self.video.as_deref().map(Video::prepare).transpose().map(drop)
    }

    pub(super) fn cameras(&self, scene: &Scene) -> Result<Vec<Camera>> {
        let cameras = &scene.render.cameras;
        let Some(name) = &self.camera else { return Ok(cameras.clone()) };
        if let Some(camera) = cameras.iter().find(|camera| camera.name == *name) {
            return Ok(vec![camera.clone()]);
        }
        let is_flat = scene.dimensions == Dimensions::Two;
        let auto = Camera::default();
        let square_on = |azimuth, elevation| Camera {
            azimuth: Some(azimuth),
            elevation: Some(elevation),
            orthographic: true,
            ..Camera::default()
        };
        let wrong = |message: String| Error::Input(format!("--camera {name}: {message}"));
        Ok(vec![match (name.as_str(), name.strip_prefix("follow:")) {
            (_, Some(object)) => Camera { follow: Some(scene.find_object(object).map_err(wrong)?), ..auto },
            ("auto", _) => auto,
            ("top", _) if !is_flat => square_on(0.0, 90.0),
            ("front", _) if !is_flat => square_on(0.0, 0.0),
            ("side", _) if !is_flat => square_on(90.0, 0.0),
            ("orbit", _) if !is_flat => Camera { orbit: 360.0 / scene.time_at(scene.steps.max(1)), ..auto },
            _ => {
                let named: Vec<&str> = cameras.iter().map(|camera| camera.name.as_str()).collect();
                let built_in = if is_flat { "auto" } else { "auto, top, front, side, orbit" };
                return Err(wrong(format!(
                    "no such camera. Choose from {}, {built_in}, follow:OBJECT",
                    named.join(", ")
                )));
            }
        }])
    }
}
