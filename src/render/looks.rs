//! The colours and the cameras of a scene's frames, for exports that show the scene by other means. It needs no device.

use super::fitted_camera::FittedCamera;
use super::forecast::Forecast;
use super::framing::Framing;
use super::options::PictureOptions;
use super::paints::Paints;
use super::tint::{Tint, hex};
use super::view::View;
use crate::error::Result;
use crate::prepare::PreparedScene;
use crate::scene::Color;
use crate::state::State;

/// One colour that stands for the many of a terrain without a paint.
const PLAIN_GROUND: Color = hex(0xa3a584);

/// Colours are in linear RGB.
pub struct Looks {
    pub terrain_color: [f32; 3],
    /// One for each of the scene's objects.
    pub object_colors: Vec<[f32; 3]>,
    cameras: Vec<FittedCamera>,
}

impl Looks {
    pub fn new(scene: &PreparedScene, options: &PictureOptions) -> Result<Self> {
        let forecast = Forecast::of(scene);
        let framing = Framing::of(scene, &forecast);
        let linear = |tint: Tint| tint.channels().map(|root| root * root);
        let terrain_paint = scene.terrain.as_ref().and_then(|terrain| terrain.paint);
        Ok(Self {
            terrain_color: linear(terrain_paint.unwrap_or(PLAIN_GROUND).into()),
            object_colors: Paints::new(scene, &forecast).objects.into_iter().map(linear).collect(),
            cameras: options.fitted_cameras(scene, &framing)?,
        })
    }

    /// The name of each camera, and its view of a state.
    pub fn views(&self, state: &State) -> impl Iterator<Item = (&str, View)> {
        self.cameras.iter().map(|camera| (camera.given.name.as_str(), camera.shot(state.time, &state.objects).view))
    }
}
