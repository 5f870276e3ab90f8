//! The flags of `scree run` that say how frames are drawn.

use std::path::PathBuf;

use crate::render::PictureOptions;
use crate::scene::{Quality, frame_size};

/// Each of these replaces what the scene's `render` section says.
#[derive(Clone, clap::Args)]
pub struct PictureArgs {
    /// Draw with this camera alone: one that the scene names, or auto, top, front, side, orbit or follow:OBJECT
    #[arg(long, value_name = "NAME", help_heading = "Pictures")]
    camera: Option<String>,
    /// The size of a frame in pixels, such as 1920x1080
    #[arg(long, value_name = "WxH", value_parser = parse_size, help_heading = "Pictures")]
    size: Option<[u32; 2]>,
    /// How much work goes into a frame
    #[arg(long, value_name = "LEVEL", help_heading = "Pictures")]
    quality: Option<Quality>,
    /// Also make a video of the frames: an .mp4, .webm or .gif file. Needs ffmpeg
    #[arg(long, value_name = "FILE", help_heading = "Pictures")]
    video: Option<PathBuf>,
}

impl From<PictureArgs> for PictureOptions {
    fn from(PictureArgs { camera, size, quality, video }: PictureArgs) -> Self {
        Self { camera, size, quality, video }
    }
}

fn parse_size(text: &str) -> Result<[u32; 2], String> {
    const ADVICE: &str = "write the width and the height like 1920x1080";
    let (width, height) = text.split_once(['x', 'X', '×', ',']).ok_or(ADVICE)?;
    let pixels = |side: &str| side.trim().parse().map_err(|_| ADVICE);
    frame_size([pixels(width)?, pixels(height)?]).map_err(|message| format!("it {message}"))
}
