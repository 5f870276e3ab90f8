//! Frames, as the library shows them.

use std::sync::Arc;

use super::simulation::Simulation;
use crate::error::{Error, Result};
use crate::gpu::Gpu;
use crate::prepare::PreparedScene;
use crate::render::{PictureOptions, Renderer};
use crate::run::draw_still;
use crate::scene::frame_size;
use crate::state::Detail;

/// Draws frames as `scree run` does. It takes a while to make, so keep it.
pub struct Camera {
    gpu: Gpu,
    scene: Arc<PreparedScene>,
    renderer: Renderer,
}

/// The pixels that a frame's PNG file would hold.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Frame {
    /// In pixels.
    pub width: u32,
    /// In pixels.
    pub height: u32,
    /// 3 for red, green and blue, or 4 with alpha if the background is transparent.
    pub channels: u8,
    /// In sRGB, row by row from the top.
    pub pixels: Vec<u8>,
}

impl Camera {
    /// `name` is as for `--camera`, and `size` is a width and a height. The defaults are the scene's first camera and
    /// its `render.size`.
    pub fn new(simulation: &Simulation, name: Option<&str>, size: Option<[u32; 2]>) -> Result<Self> {
        let Simulation { gpu, scene, .. } = simulation;
        let size = size.map(frame_size).transpose().map_err(|why| Error::Input(format!("the size {why}")))?;
        let options = PictureOptions { camera: name.map(str::to_owned), size, ..PictureOptions::default() };
        Ok(Self { gpu: gpu.clone(), scene: scene.clone(), renderer: Renderer::new(gpu, scene, &options)? })
    }

    /// Draws a simulation as it is now. Doing so never changes its result.
    pub fn draw(&mut self, simulation: &mut Simulation) -> Result<Frame> {
        if !(Arc::ptr_eq(&self.scene, &simulation.scene) && Arc::ptr_eq(&self.gpu.device, &simulation.gpu.device)) {
            let message = "the camera was made for another scene or device. Make one for this simulation";
            return Err(Error::Input(message.to_owned()));
        }
        let state = Arc::new(simulation.inner.state(Detail::Sums)?);
        let image = draw_still(&mut self.renderer, &mut simulation.inner, &state)?;
        Ok(Frame {
            width: image.width(),
            height: image.height(),
            channels: image.color().channel_count(),
            pixels: image.into_bytes(),
        })
    }
}
