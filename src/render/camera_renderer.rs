//! One camera's pictures over a run.

use std::sync::Arc;

use glam::DVec3;
use image::RgbImage;

use super::device::{Canvas, CanvasSettings, DataCanvas, DrawList, Optics, Triangles, largest_side};
use super::fitted_camera::FittedCamera;
use super::forecast::Forecast;
use super::glass;
use super::paints::Paints;
use super::scenery::{DomainScenery, ObjectInstance, ObjectScenery, TerrainScenery, TriangleBatch};
use super::sprites::SpriteSelection;
use super::tint::Finish;
use super::view::View;
use crate::error::{Error, Result};
use crate::gpu::Gpu;
use crate::placement::PlacedScene;
use crate::prepare::PreparedScene;
use crate::scene::{Dimensions, Quality};
use crate::state::State;

/// No particle is drawn with a smaller radius than this, in pixels, or it would flicker in and out of sight.
const MIN_RADIUS: f64 = 0.7;
/// Larger frames get fewer samples a pixel. Each takes about 28 bytes.
const MAX_SAMPLES: u64 = 80_000_000;
/// Glass casts a shadow from this opacity up.
const SHADING_OPACITY: f64 = 0.5;

/// What all the cameras of a run share.
pub struct RenderAssets {
    pub gpu: Gpu,
    pub scene: Arc<PreparedScene>,
    pub paints: Paints,
    pub origin: DVec3,
    pub domain: DomainScenery,
    pub terrain: Option<TerrainScenery>,
    pub objects: ObjectScenery,
}

pub struct CameraRenderer {
    pub camera: FittedCamera,
    quality: Quality,
    settings: CanvasSettings,
    opacities: Vec<f64>,
    canvas: Option<Canvas>,
    data_canvas: Option<DataCanvas>,
    scenery: Option<Scenery>,
    /// Whether the canvas, and the data canvas, have yet to draw the present scenery.
    scenery_is_new: [bool; 2],
}

/// What does not move.
struct Scenery {
    /// The objects in `fixed`.
    objects: Vec<usize>,
    /// The middle of the picture that `ground` was made for.
    focus: DVec3,
    ground: Triangles,
    fixed: Triangles,
    /// They cast no shadow, and are not in data images.
    lines: Triangles,
}

impl CameraRenderer {
    pub fn new(assets: &RenderAssets, forecast: &Forecast, camera: FittedCamera, quality: Quality) -> Result<Self> {
        let view = camera.first_view();
        let ([width, height], largest) = (view.size, largest_side(&assets.gpu));
        let fits = |&samples: &u32| {
            width.max(height) * samples <= largest
                && u64::from(width * samples) * u64::from(height * samples) <= MAX_SAMPLES
        };
        let wanted = match quality {
            Quality::Draft => 1,
            Quality::Normal => 2,
            Quality::High => 3,
        };
        let samples = (1..=wanted).rev().find(fits).ok_or_else(|| {
            Error::Run(format!("this device draws at most {largest} pixels along a side. Choose a smaller --size"))
        })?;
        let opacities = glass::opacities(&assets.scene, forecast, &view, camera.given.cut.is_some());
        let settings = CanvasSettings {
            size: view.size,
            samples,
            background: assets.paints.background.packed(Finish::Background),
            is_flat: assets.scene.dimensions == Dimensions::Two,
            is_fine: quality == Quality::High,
            has_cut: camera.given.cut.is_some(),
            has_glass: opacities.iter().any(|&opacity| 0.0 < opacity && opacity < 1.0),
            keeps_scenery: camera.is_still(),
        };
        Ok(Self {
            camera,
            quality,
            settings,
            opacities,
            canvas: None,
            data_canvas: None,
            scenery: None,
            scenery_is_new: [true; 2],
        })
    }

    pub fn picture(&mut self, assets: &mut RenderAssets, state: &State) -> Result<RgbImage> {
        let optics = self.optics(assets, state);
        let Optics { view, sun, cut, .. } = optics;
        let is_shaded = self.quality != Quality::Draft && !self.settings.is_flat;
        let samples = self.settings.samples;
        let [ground, fixed, lines] = self.scenery(assets, state, &view)?;
        let moving = self.triangles(assets, state, &view, &self.moving_objects(&assets.scene, state))?;
        let mut panes = self.present(state, |_, opacity| 0.0 < opacity && opacity < 1.0);
        let distance = |object: &usize| view.to_view(state.objects[*object].pose.position).z;
        panes.sort_by(|a, b| distance(b).total_cmp(&distance(a)));
        let glass = self.triangles(assets, state, &view, &panes)?;
        panes.retain(|&object| is_shaded && self.opacities[object] >= SHADING_OPACITY);
        let dark_glass = self.triangles(assets, state, &view, &panes)?;

        let least_radius = MIN_RADIUS * f64::from(samples);
        let in_view = SpriteSelection {
            view: &view.subdivided(samples),
            cut,
            least_radius,
            drops_hidden: !self.settings.is_flat,
        };
        let in_sun = SpriteSelection { view: &sun, least_radius: 0.0, ..in_view };
        let paints = &assets.paints;
        let (sprites, casters) = rayon::join(
            || in_view.sprites(&state.particles, |index| paints.particle(&state.particles.row(index))),
            || if is_shaded { in_sun.sprites(&state.particles, |_| 0) } else { Vec::new() },
        );

        let seen = DrawList {
            lens: optics.lens(&view, samples),
            scenery: &[&ground, &fixed, &lines],
            scenery_changed: std::mem::take(&mut self.scenery_is_new[0]),
            moving: &[&moving],
            sprites: &sprites,
        };
        let lit = DrawList {
            lens: optics.lens(&sun, 1),
            scenery: &[&ground, &fixed],
            moving: &[&moving, &dark_glass],
            sprites: &casters,
            ..seen
        };
        let canvas = match &mut self.canvas {
            Some(canvas) => canvas,
            none => none.insert(Canvas::new(&assets.gpu, &self.settings, is_shaded.then_some(sun.size))?),
        };
        canvas.draw(&seen, &glass, &lit, optics.sky())
    }

    /// The id and the depth of what is opaque at the centre of each pixel, with particles at their true size.
    pub fn data(&mut self, assets: &mut RenderAssets, state: &State) -> Result<(Vec<i32>, Vec<f32>)> {
        let optics = self.optics(assets, state);
        let Optics { view, cut, .. } = optics;
        let [ground, fixed, _] = self.scenery(assets, state, &view)?;
        let moving = self.triangles(assets, state, &view, &self.moving_objects(&assets.scene, state))?;
        let selection = SpriteSelection { view: &view, cut, least_radius: 0.0, drops_hidden: !self.settings.is_flat };
        let seen = DrawList {
            lens: optics.lens(&view, 1),
            scenery: &[&ground, &fixed],
            scenery_changed: std::mem::take(&mut self.scenery_is_new[1]),
            moving: &[&moving],
            sprites: &selection.sprites(&state.particles, |_| 0),
        };
        let canvas = match &mut self.data_canvas {
            Some(canvas) => canvas,
            none => none.insert(DataCanvas::new(&assets.gpu, &self.settings)?),
        };
        canvas.draw(&seen)
    }

    fn optics(&self, assets: &RenderAssets, state: &State) -> Optics {
        let view = self.camera.view(state);
        let texels = view.extent().element_product() * if self.settings.is_fine { 8.0 } else { 2.5 };
        let sun = self.camera.sun_view(state, texels.clamp(65_536.0, 3e7), largest_side(&assets.gpu));
        Optics { view, sun, cut: self.camera.given.cut, origin: assets.origin }
    }

    fn present(&self, state: &State, wanted: impl Fn(usize, f64) -> bool) -> Vec<usize> {
        (0..state.objects.len())
            .filter(|&object| state.objects[object].present && wanted(object, self.opacities[object]))
            .collect()
    }

    fn moving_objects(&self, scene: &PlacedScene, state: &State) -> Vec<usize> {
        self.present(state, |object, opacity| opacity == 1.0 && !scene.is_fixed(&scene.objects[object]))
    }

    fn triangles(&self, assets: &mut RenderAssets, state: &State, view: &View, objects: &[usize]) -> Result<Triangles> {
        let mut batch = TriangleBatch::new(assets.origin);
        for &object in objects {
            let (pose, tint, opacity) =
                (state.objects[object].pose, assets.paints.objects[object], self.opacities[object]);
            assets.objects.add(
                &mut batch,
                &assets.scene,
                ObjectInstance { object, pose, tint, opacity, pixel: self.camera.pixel_size() },
                view,
                self.camera.given.cut,
            );
        }
        Triangles::upload(&assets.gpu, &batch)
    }

    /// The ground, the fixed objects and the lines, made anew only if they would differ.
    fn scenery(&mut self, assets: &mut RenderAssets, state: &State, view: &View) -> Result<[Triangles; 3]> {
        let scene = &assets.scene;
        let objects = self.present(state, |object, opacity| opacity == 1.0 && scene.is_fixed(&scene.objects[object]));
        let focus = self.camera.focus(state);
        let scenery = match self.scenery.take() {
            Some(scenery) if self.camera.is_still() && scenery.objects == objects => scenery,
            old => {
                let ground = match old.filter(|old| old.focus == focus.center) {
                    Some(old) => old.ground,
                    None => self.ground(assets, state, view)?,
                };
                let mut lines = TriangleBatch::new(assets.origin);
                assets.domain.add_edges(&mut lines, &assets.scene, view);
                self.scenery_is_new = [true; 2];
                let (fixed, lines) =
                    (self.triangles(assets, state, view, &objects)?, Triangles::upload(&assets.gpu, &lines)?);
                Scenery { objects, focus: focus.center, ground, fixed, lines }
            }
        };
        let Scenery { ground, fixed, lines, .. } = self.scenery.insert(scenery);
        Ok([ground.clone(), fixed.clone(), lines.clone()])
    }

    fn ground(&self, assets: &RenderAssets, state: &State, view: &View) -> Result<Triangles> {
        let (focus, mut batch) = (self.camera.focus(state), TriangleBatch::new(assets.origin));
        assets.domain.add(&mut batch, &assets.scene, view, self.camera.pixel_size());
        if let Some(terrain) = &assets.terrain {
            // A camera that moves pays for the terrain in every frame.
            let budget = match (self.quality, self.camera.is_still()) {
                (Quality::Draft, false) => 200,
                (Quality::Normal, false) => 400,
                (Quality::Draft, true) => 520,
                (Quality::Normal, true) | (Quality::High, false) => 1100,
                (Quality::High, true) => 2100,
            };
            terrain.add(&mut batch, view, focus, budget, self.camera.given.cut);
        }
        Triangles::upload(&assets.gpu, &batch)
    }
}
