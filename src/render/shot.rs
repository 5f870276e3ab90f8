//! One camera's pictures over a run.

use std::sync::Arc;

use glam::DVec3;
use image::RgbImage;

use super::device::{Canvas, Contents, DataCanvas, Optics, Setup, Triangles, largest_side};
use super::forecast::Forecast;
use super::glass;
use super::paints::Paints;
use super::rig::Rig;
use super::scenery::{Batch, Figure, Ground, Models, Stage};
use super::sprites::Selection;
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
pub struct Set {
    pub gpu: Gpu,
    pub scene: Arc<PreparedScene>,
    pub paints: Paints,
    pub origin: DVec3,
    pub stage: Stage,
    pub ground: Option<Ground>,
    pub models: Models,
}

pub struct Shot {
    pub rig: Rig,
    quality: Quality,
    setup: Setup,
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

impl Shot {
    pub fn new(set: &Set, forecast: &Forecast, rig: Rig, quality: Quality) -> Result<Self> {
        let view = rig.first_view();
        let ([width, height], largest) = (view.size, largest_side(&set.gpu));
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
        let opacities = glass::opacities(&set.scene, forecast, &view, rig.camera.cut.is_some());
        let setup = Setup {
            size: view.size,
            samples,
            background: set.paints.background.packed(Finish::Background),
            is_flat: set.scene.dimensions == Dimensions::Two,
            is_fine: quality == Quality::High,
            has_cut: rig.camera.cut.is_some(),
            has_glass: opacities.iter().any(|&opacity| 0.0 < opacity && opacity < 1.0),
            keeps_scenery: rig.is_still(),
        };
        Ok(Self {
            rig,
            quality,
            setup,
            opacities,
            canvas: None,
            data_canvas: None,
            scenery: None,
            scenery_is_new: [true; 2],
        })
    }

    pub fn picture(&mut self, set: &mut Set, state: &State) -> Result<RgbImage> {
        let optics = self.optics(set, state);
        let Optics { view, sun, cut, .. } = optics;
        let is_shaded = self.quality != Quality::Draft && !self.setup.is_flat;
        let samples = self.setup.samples;
        let [ground, fixed, lines] = self.scenery(set, state, &view)?;
        let moving = self.triangles(set, state, &view, &self.moving_objects(&set.scene, state))?;
        let mut panes = self.present(state, |_, opacity| 0.0 < opacity && opacity < 1.0);
        let distance = |object: &usize| view.to_view(state.objects[*object].pose.position).z;
        panes.sort_by(|a, b| distance(b).total_cmp(&distance(a)));
        let glass = self.triangles(set, state, &view, &panes)?;
        panes.retain(|&object| is_shaded && self.opacities[object] >= SHADING_OPACITY);
        let dark_glass = self.triangles(set, state, &view, &panes)?;

        let least_radius = MIN_RADIUS * f64::from(samples);
        let in_view =
            Selection { view: &view.subdivided(samples), cut, least_radius, drops_hidden: !self.setup.is_flat };
        let in_sun = Selection { view: &sun, least_radius: 0.0, ..in_view };
        let paints = &set.paints;
        let (sprites, casters) = rayon::join(
            || in_view.sprites(&state.particles, |index| paints.particle(&state.particles.row(index))),
            || if is_shaded { in_sun.sprites(&state.particles, |_| 0) } else { Vec::new() },
        );

        let seen = Contents {
            lens: optics.lens(&view, samples),
            scenery: &[&ground, &fixed, &lines],
            scenery_changed: std::mem::take(&mut self.scenery_is_new[0]),
            moving: &[&moving],
            sprites: &sprites,
        };
        let lit = Contents {
            lens: optics.lens(&sun, 1),
            scenery: &[&ground, &fixed],
            moving: &[&moving, &dark_glass],
            sprites: &casters,
            ..seen
        };
        let canvas = match &mut self.canvas {
            Some(canvas) => canvas,
            none => none.insert(Canvas::new(&set.gpu, &self.setup, is_shaded.then_some(sun.size))?),
        };
        canvas.draw(&seen, &glass, &lit, optics.sky())
    }

    /// The id and the depth of what is opaque at the centre of each pixel, with particles at their true size.
    pub fn data(&mut self, set: &mut Set, state: &State) -> Result<(Vec<i32>, Vec<f32>)> {
        let optics = self.optics(set, state);
        let Optics { view, cut, .. } = optics;
        let [ground, fixed, _] = self.scenery(set, state, &view)?;
        let moving = self.triangles(set, state, &view, &self.moving_objects(&set.scene, state))?;
        let selection = Selection { view: &view, cut, least_radius: 0.0, drops_hidden: !self.setup.is_flat };
        let seen = Contents {
            lens: optics.lens(&view, 1),
            scenery: &[&ground, &fixed],
            scenery_changed: std::mem::take(&mut self.scenery_is_new[1]),
            moving: &[&moving],
            sprites: &selection.sprites(&state.particles, |_| 0),
        };
        let canvas = match &mut self.data_canvas {
            Some(canvas) => canvas,
            none => none.insert(DataCanvas::new(&set.gpu, &self.setup)?),
        };
        canvas.draw(&seen)
    }

    fn optics(&self, set: &Set, state: &State) -> Optics {
        let view = self.rig.view(state);
        let texels = view.extent().element_product() * if self.setup.is_fine { 8.0 } else { 2.5 };
        let sun = self.rig.sun_view(state, texels.clamp(65_536.0, 3e7), largest_side(&set.gpu));
        Optics { view, sun, cut: self.rig.camera.cut, origin: set.origin }
    }

    fn present(&self, state: &State, wanted: impl Fn(usize, f64) -> bool) -> Vec<usize> {
        (0..state.objects.len())
            .filter(|&object| state.objects[object].present && wanted(object, self.opacities[object]))
            .collect()
    }

    fn moving_objects(&self, scene: &PlacedScene, state: &State) -> Vec<usize> {
        self.present(state, |object, opacity| opacity == 1.0 && !scene.is_fixed(&scene.objects[object]))
    }

    fn triangles(&self, set: &mut Set, state: &State, view: &View, objects: &[usize]) -> Result<Triangles> {
        let mut batch = Batch::new(set.origin);
        for &object in objects {
            let (pose, tint, opacity) =
                (state.objects[object].pose, set.paints.objects[object], self.opacities[object]);
            set.models.add(
                &mut batch,
                &set.scene,
                Figure { object, pose, tint, opacity, pixel: self.rig.pixel_size() },
                view,
                self.rig.camera.cut,
            );
        }
        Triangles::upload(&set.gpu, &batch)
    }

    /// The ground, the fixed objects and the lines, made anew only if they would differ.
    fn scenery(&mut self, set: &mut Set, state: &State, view: &View) -> Result<[Triangles; 3]> {
        let scene = &set.scene;
        let objects = self.present(state, |object, opacity| opacity == 1.0 && scene.is_fixed(&scene.objects[object]));
        let focus = self.rig.focus(state);
        let scenery = match self.scenery.take() {
            Some(scenery) if self.rig.is_still() && scenery.objects == objects => scenery,
            old => {
                let ground = match old.filter(|old| old.focus == focus.center) {
                    Some(old) => old.ground,
                    None => self.ground(set, state, view)?,
                };
                let mut lines = Batch::new(set.origin);
                set.stage.add_edges(&mut lines, &set.scene, view);
                self.scenery_is_new = [true; 2];
                let (fixed, lines) =
                    (self.triangles(set, state, view, &objects)?, Triangles::upload(&set.gpu, &lines)?);
                Scenery { objects, focus: focus.center, ground, fixed, lines }
            }
        };
        let Scenery { ground, fixed, lines, .. } = self.scenery.insert(scenery);
        Ok([ground.clone(), fixed.clone(), lines.clone()])
    }

    fn ground(&self, set: &Set, state: &State, view: &View) -> Result<Triangles> {
        let (focus, mut batch) = (self.rig.focus(state), Batch::new(set.origin));
        set.stage.add(&mut batch, &set.scene, view, self.rig.pixel_size());
        if let Some(ground) = &set.ground {
            // A camera that moves pays for the terrain in every frame.
            let budget = match (self.quality, self.rig.is_still()) {
                (Quality::Draft, false) => 200,
                (Quality::Normal, false) => 400,
                (Quality::Draft, true) => 520,
                (Quality::Normal, true) | (Quality::High, false) => 1100,
                (Quality::High, true) => 2100,
            };
            ground.add(&mut batch, view, focus, budget, self.rig.camera.cut);
        }
        Triangles::upload(&set.gpu, &batch)
    }
}
