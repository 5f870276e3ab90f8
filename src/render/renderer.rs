//! One frame, from a state to pixels.

use std::sync::Arc;

use image::RgbImage;

use super::{Moment, PictureArgs};
use crate::error::Result;
use crate::gpu::Gpu;
use crate::scene::Scene;
use crate::state::State;

pub struct Renderer {
    size: [u32; 2],
}

pub struct DataImages {
    pub size: [u32; 2],
    pub depth: Vec<f32>,
    pub ids: Vec<i32>,
    pub camera: serde_json::Value,
}

impl Renderer {
    pub fn new(gpu: &Gpu, scene: &Arc<Scene>, args: &PictureArgs) -> Result<Self> {
        Ok(Self { size: args.size.unwrap_or(scene.render.size) })
    }

    pub fn wants_particle_contacts(&self) -> bool {
        false
    }

    /// The first camera's picture.
    pub fn draw(&mut self, moment: Moment) -> Result<RgbImage> {
        self.draw_with(0, moment)
    }

    pub(super) fn camera_names(&self) -> Vec<String> {
        vec![String::new()]
    }

    pub(super) fn draw_with(&mut self, camera: usize, moment: Moment) -> Result<RgbImage> {
        Ok(RgbImage::new(self.size[0], self.size[1]))
    }

    pub(super) fn draw_data(&mut self, camera: usize, state: &State) -> Result<DataImages> {
        unimplemented!()
    }
}
