//! One frame, from a state to pixels.

use std::sync::Arc;

use glam::{DMat3, DMat4, DVec3};
use image::RgbImage;
use serde_json::{Value, json};

use super::forecast::Forecast;
use super::framing::Framing;
use super::overlay;
use super::paints::Paints;
use super::rig::Rig;
use super::scenery::{BACKGROUND_ID, DOMAIN_ID, FIRST_OBJECT_ID, Ground, Models, Stage, TERRAIN_ID};
use super::shot::{Set, Shot};
use super::view::View;
use super::{Moment, PictureOptions};
use crate::error::Result;
use crate::gpu::Gpu;
use crate::prepare::PreparedScene;
use crate::scene::Overlay;
use crate::state::State;

/// Draws a scene's states. A picture depends on the state alone, and not on those drawn before it.
pub struct Renderer {
    set: Set,
    shots: Vec<Shot>,
    /// They start as the scene's.
    pub overlays: Vec<Overlay>,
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
        let forecast = Forecast::of(scene);
        let framing = Framing::of(scene, &forecast);
        let paints = Paints::new(scene, &forecast);
        let set = Set {
            gpu: gpu.clone(),
            scene: scene.clone(),
            origin: framing.bounds.center(),
            stage: Stage::new(scene, paints.background),
            ground: Ground::new(scene),
            models: Models::default(),
            paints,
        };
        let (size, quality) =
            (options.size.unwrap_or(scene.render.size), options.quality.unwrap_or(scene.render.quality));
        let rigs = options.cameras(scene)?.into_iter().map(|camera| Rig::new(scene, &framing, camera, size));
        let shots = rigs.map(|rig| Shot::new(&set, &forecast, rig, quality)).collect::<Result<_>>()?;
        Ok(Self { set, shots, overlays: scene.render.overlays.clone() })
    }

    pub fn wants_particle_contacts(&self) -> bool {
        self.overlays.contains(&Overlay::ParticleContacts)
    }

    /// The first camera's picture.
    pub fn draw(&mut self, moment: Moment) -> Result<RgbImage> {
        self.draw_with(0, moment)
    }

    pub(super) fn camera_names(&self) -> Vec<String> {
        self.shots.iter().map(|shot| shot.rig.camera.name.clone()).collect()
    }

    pub(super) fn draw_with(&mut self, camera: usize, moment: Moment) -> Result<RgbImage> {
        let shot = &mut self.shots[camera];
        let mut image = shot.picture(&mut self.set, moment.state)?;
        overlay::draw(&mut image, &self.set.scene, &self.overlays, &shot.rig, moment, self.set.paints.scale.as_ref());
        Ok(image)
    }

    pub(super) fn draw_data(&mut self, camera: usize, state: &State) -> Result<DataImages> {
        let shot = &mut self.shots[camera];
        let (ids, depth) = shot.data(&mut self.set, state)?;
        let view = shot.rig.view(state);
        Ok(DataImages { size: view.size, depth, ids, camera: describe(&self.set.scene, &view, state) })
    }
}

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
