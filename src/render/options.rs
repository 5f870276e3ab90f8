//! What one run may change in how its frames are drawn.

use std::cell::LazyCell;
use std::path::PathBuf;

use super::fitted_camera::FittedCamera;
use super::framing::Framing;
use super::movers::Movers;
use super::video::Video;
use crate::error::{Error, Result};
use crate::prepare::PreparedScene;
use crate::scene::{Aim, Camera, Dimensions, Quality, Scene};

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
        if let Some(video) = &self.video {
            Video::prepare(video)?;
        }
        Ok(())
    }

    /// The cameras to draw with, with everything that the scene left open settled.
    pub(super) fn fitted_cameras(&self, scene: &PreparedScene, framing: &Framing) -> Result<Vec<FittedCamera>> {
        let size = self.size.unwrap_or(scene.render.size);
        let movers = LazyCell::new(|| Movers::missed_by(framing, scene));
        let fitted = |camera: Camera| match camera.is_automatic().then(|| movers.as_ref()).flatten() {
            Some(movers) => FittedCamera::new(scene, &movers.framing, movers.directed(camera), size),
            None => FittedCamera::new(scene, framing, camera, size),
        };
        Ok(self.cameras(scene)?.into_iter().map(fitted).collect())
    }

    fn cameras(&self, scene: &Scene) -> Result<Vec<Camera>> {
        let cameras = &scene.render.cameras;
        let Some(name) = &self.camera else { return Ok(cameras.clone()) };
        let camera = match cameras.iter().find(|camera| camera.name == *name) {
            Some(camera) => camera.clone(),
            None => {
                built_in_camera(scene, name).map_err(|message| Error::Input(format!("--camera {name}: {message}")))?
            }
        };
        Ok(vec![camera])
    }
}

fn built_in_camera(scene: &Scene, name: &str) -> Result<Camera, String> {
    let auto = Camera::default();
    if let Some(object) = name.strip_prefix("follow:") {
        return Ok(Camera { follow: Some(scene.find_object(object)?), ..auto });
    }
    let is_3d = scene.dimensions == Dimensions::Three;
    let square_on = |azimuth, elevation| Camera {
        aim: Aim { azimuth: Some(azimuth), elevation: Some(elevation), ..Aim::default() },
        orthographic: true,
        ..Camera::default()
    };
    match name {
        "auto" => Ok(auto),
        "top" if is_3d => Ok(square_on(0.0, 90.0)),
        "front" if is_3d => Ok(square_on(0.0, 0.0)),
        "side" if is_3d => Ok(square_on(90.0, 0.0)),
        // It goes round once in the course of the run.
        "orbit" if is_3d => Ok(Camera { orbit: 360.0 / scene.time_at(scene.steps.max(1)), ..auto }),
        _ => {
            let named: Vec<&str> = scene.render.cameras.iter().map(|camera| camera.name.as_str()).collect();
            let built_in = if is_3d { "auto, top, front, side, orbit" } else { "auto" };
            Err(format!("no such camera. Choose from {}, {built_in}, follow:OBJECT", named.join(", ")))
        }
    }
}
