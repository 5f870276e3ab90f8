//! The command line's say in how frames are drawn.

use std::path::PathBuf;

use super::video::Video;
use crate::error::{Error, Result};
use crate::scene::{Camera, Dimensions, Quality, Scene, frame_size};

/// Each of these replaces what the scene's `render` section says.
#[derive(Debug, Clone, Default, clap::Args)]
pub struct PictureArgs {
    /// Draw with this camera alone: one that the scene names, or auto, top, front, side, orbit or follow:OBJECT
    #[arg(long, value_name = "NAME", help_heading = "Pictures")]
    pub camera: Option<String>,
    /// The size of a frame in pixels, such as 1920x1080
    #[arg(long, value_name = "WxH", value_parser = parse_size, help_heading = "Pictures")]
    pub size: Option<[u32; 2]>,
    /// How much work goes into a frame
    #[arg(long, value_name = "LEVEL", help_heading = "Pictures")]
    pub quality: Option<Quality>,
    /// Also make a video of the frames: an .mp4, .webm or .gif file. Needs ffmpeg
    #[arg(long, value_name = "FILE", help_heading = "Pictures")]
    pub video: Option<PathBuf>,
}

fn parse_size(text: &str) -> Result<[u32; 2], String> {
    let side = |side: &str| side.trim().parse().ok();
    let size = text.split_once(['x', 'X', '×', ',']).and_then(|(width, height)| Some([side(width)?, side(height)?]));
    frame_size(size.ok_or("write the width and the height like 1920x1080")?).map_err(|message| format!("it {message}"))
}

impl PictureArgs {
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
