//! One frame, from a state to pixels.

use std::sync::Arc;

use glam::{DMat3, DMat4, DVec3};
use image::DynamicImage;
use serde_json::{Value, json};

use super::camera_renderer::{CameraRenderer, RenderAssets};
use super::color_scale::ColorScale;
use super::device::{GroundImage, SpriteMaker};
use super::forecast::Forecast;
use super::framing::Framing;
use super::ids::{BACKGROUND_ID, DOMAIN_ID, FIRST_OBJECT_ID, TERRAIN_ID};
use super::lighting::Lighting;
use super::moment::Moment;
use super::options::PictureOptions;
use super::overlay;
use super::paints::Paints;
use super::particle_palette::{particle_palette, with_end};
use super::scenery::{DomainScenery, ObjectScenery, TerrainScenery};
use super::shown::ShownMeasures;
use super::view::View;
use crate::error::Result;
use crate::gpu::{Gpu, Needs};
use crate::prepare::PreparedScene;
use crate::scene::Overlay;
use crate::state::{ObjectId, State};

/// Draws a scene's states. A picture depends on the state alone, and not on those drawn before it.
pub struct Renderer {
    assets: RenderAssets,
    cameras: Vec<CameraRenderer>,
    /// They start as the scene's.
    pub overlays: Vec<Overlay>,
    /// These objects get a label in red, whatever the overlays and whatever else is in the way.
    pub singled_out: Vec<ObjectId>,
}

/// What lies at the centre of each pixel, row by row from the top.
pub struct DataImages {
    pub size: [u32; 2],
    pub depth: Vec<f32>,
    pub ids: Vec<i32>,
    /// The matrices, and what the ids stand for.
    pub camera: Value,
}

impl Renderer {
    pub fn new(gpu: &Gpu, scene: &Arc<PreparedScene>, options: &PictureOptions) -> Result<Self> {
        gpu.require(Needs::FRAMES)?;
        let forecast = Forecast::of(scene);
        let framing = Framing::of(scene, &forecast);
        let paints = Paints::new(scene, &forecast);
        let has_particles = !scene.groups.is_empty();
        let sprite_maker = has_particles.then(|| SpriteMaker::new(gpu, &particle_palette(scene, &paints)));
        let image = scene.terrain.as_ref().and_then(|terrain| terrain.image.as_ref());
        let assets = RenderAssets {
            gpu: gpu.clone(),
            scene: scene.clone(),
            origin: framing.bounds.center(),
            domain: DomainScenery::new(scene, paints.background),
            terrain: TerrainScenery::new(scene),
            objects: ObjectScenery::default(),
            sprite_maker: sprite_maker.transpose()?,
            ground_image: image.map(|image| GroundImage::upload(gpu, image)).transpose()?,
            lighting: Lighting::of(scene),
            paints,
        };
        let quality = options.quality.unwrap_or(scene.render.quality);
        let fitted = options.fitted_cameras(scene, &framing)?.into_iter();
        let cameras =
            fitted.map(|camera| CameraRenderer::new(&assets, &forecast, camera, quality)).collect::<Result<_>>()?;
        Ok(Self { assets, cameras, overlays: scene.render.overlays.clone(), singled_out: Vec::new() })
    }

    pub fn wants_particle_contacts(&self) -> bool {
        self.overlays.contains(&Overlay::ParticleContacts)
    }

    /// The first camera's picture.
    pub fn draw(&mut self, moment: Moment) -> Result<DynamicImage> {
        self.draw_with(0, moment)
    }

    pub(super) fn camera_names(&self) -> Vec<String> {
        self.cameras.iter().map(|renderer| renderer.camera.given.name.clone()).collect()
    }

    pub(super) fn draw_with(&mut self, camera: usize, moment: Moment) -> Result<DynamicImage> {
        let shown = ShownMeasures::of(&self.assets.scene, moment.findings);
        let scale = self.fit_scale(camera, moment)?;
        let renderer = &mut self.cameras[camera];
        let mut image = renderer.picture(&mut self.assets, moment, &shown)?;
        let scene = &self.assets.scene;
        let of_particles = scale.as_ref().filter(|_| scene.render.particles).and_then(ColorScale::legend);
        let legends: Vec<_> = of_particles.iter().chain(&shown.legends).collect();
        overlay::draw(&mut image, scene, &self.overlays, &self.singled_out, &renderer.camera, moment, &legends);
        let image = DynamicImage::from(image);
        Ok(if scene.render.is_transparent() { image } else { image.into_rgb8().into() })
    }

    /// Gives the particles the scene's colour scale, or a wider one if this frame needs it, and returns that scale.
    fn fit_scale(&mut self, camera: usize, moment: Moment) -> Result<Option<ColorScale>> {
        let Some(usual) = self.assets.paints.scale.clone() else { return Ok(None) };
        self.use_scale(&usual.for_tally());
        let tally = self.cameras[camera].tally(&self.assets, moment)?;
        let scale = tally.and_then(|tally| usual.widened(&tally)).unwrap_or(usual);
        self.use_scale(&scale);
        Ok(Some(scale))
    }

    fn use_scale(&mut self, scale: &ColorScale) {
        if let Some(maker) = &mut self.assets.sprite_maker {
            maker.scale = with_end(maker.scale, scale);
        }
    }

    pub(super) fn draw_data(&mut self, camera: usize, moment: Moment) -> Result<DataImages> {
        let state = moment.state;
        let renderer = &mut self.cameras[camera];
        let (ids, depth) = renderer.data(&mut self.assets, moment)?;
        let view = renderer.camera.shot(state.time, &state.objects).view;
        Ok(DataImages { size: view.size, depth, ids, camera: describe(&self.assets.scene, &view, state) })
    }

    #[cfg(test)]
    pub(super) fn set_chunk_length(&mut self, length: usize) {
        self.assets.sprite_maker.as_mut().expect("the scene has particles").chunk_length = length;
    }
}

/// What the camera file of a frame holds. Its matrices are lists of rows.
fn describe(scene: &PreparedScene, view: &View, state: &State) -> Value {
    let view_from_world = DMat4::from_mat3_translation(view.view_from_world, view.to_view(DVec3::ZERO));
    let intrinsics = DMat3::from_cols(view.focal * DVec3::X, view.focal * DVec3::Y, (0.5 * view.extent()).extend(1.0));
    let objects =
        scene.objects.iter().zip(0..).map(|(object, index)| (object.name.clone(), json!(FIRST_OBJECT_ID - index)));
    json!({
        "step": state.step,
        "time": state.time,
        "size": view.size,
        "projection": if view.perspective { "perspective" } else { "orthographic" },
        "intrinsics": intrinsics.transpose().to_cols_array_2d(),
        "camera_from_world": view_from_world.transpose().to_cols_array_2d(),
        "ids": {
            "background": BACKGROUND_ID,
            "terrain": TERRAIN_ID,
            "domain": DOMAIN_ID,
            "objects": objects.collect::<serde_json::Map<_, _>>(),
        },
    })
}
