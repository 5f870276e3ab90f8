//! One camera's pictures over a run.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::DVec3;
use image::RgbaImage;

use super::bounding_sphere::BoundingSphere;
use super::device::{
    Canvas, CanvasSettings, DataCanvas, DrawList, GroundImage, Optics, SpriteMaker, Tally, Triangles, largest_side,
};
use super::fitted_camera::{FittedCamera, Shot};
use super::forecast::Forecast;
use super::glass;
use super::lighting::Lighting;
use super::moment::Moment;
use super::paints::{Paints, object_gloss};
use super::scenery::{DomainScenery, ObjectInstance, ObjectScenery, Skin, TerrainScenery, TriangleBatch};
use super::shown::ShownMeasures;
use super::shutter::{self, Exposure};
use super::sprites::FrameSprites;
use super::sun_view::{sun_from_world, sun_view};
use super::tint::Finish;
use crate::error::{Error, Result};
use crate::geometry::Bounds;
use crate::gpu::Gpu;
use crate::prepare::PreparedScene;
use crate::scene::{Dimensions, MeasureKind, Quality, Scene, Target};
use crate::state::{ObjectId, ObjectState, State};

/// No particle is drawn with a smaller radius than this, in pixels, or it would flicker in and out of sight.
const MIN_RADIUS: f64 = 0.7;
/// Larger frames get fewer samples a pixel. Each takes about 28 bytes, or 32 in the GPU build.
const MAX_SAMPLES: u64 = 80_000_000;
/// Glass casts a shadow from this opacity up.
const SHADING_OPACITY: f64 = 0.5;
/// The shadow map's texels for each pixel of the frame, at high quality and otherwise.
const FINE_SHADOW_TEXELS: f64 = 8.0;
const SHADOW_TEXELS: f64 = 2.5;
const MIN_SHADOW_MAP_TEXELS: f64 = 65_536.0;
const MAX_SHADOW_MAP_TEXELS: f64 = 3e7;

type Skins<'a> = BTreeMap<ObjectId, Skin<'a>>;

/// What all the cameras of a run share.
pub struct RenderAssets {
    pub gpu: Gpu,
    pub scene: Arc<PreparedScene>,
    pub paints: Paints,
    pub lighting: Lighting,
    /// None if the scene has no group of particles.
    pub sprite_maker: Option<SpriteMaker>,
    /// The point that vertices are measured from. It lies near them, so that single precision is enough.
    pub origin: DVec3,
    pub domain: DomainScenery,
    pub terrain: Option<TerrainScenery>,
    pub ground_image: Option<GroundImage>,
    pub objects: ObjectScenery,
}

/// Draws with one camera, and keeps what that camera can use again in the next frame.
pub struct CameraRenderer {
    pub camera: FittedCamera,
    quality: Quality,
    settings: CanvasSettings,
    /// One entry for each of the scene's objects.
    opacities: Vec<f64>,
    /// One for each object as well: whether it is part of the scenery, since neither its place nor its colours change.
    is_steady: Vec<bool>,
    canvas: Option<Canvas>,
    data_canvas: Option<DataCanvas>,
    scenery: Option<Scenery>,
    /// Whether the canvas has yet to draw the present scenery.
    canvas_is_stale: bool,
    data_canvas_is_stale: bool,
}

/// The objects and the camera at one instant of a frame.
struct Glimpse<'a> {
    /// How long after the frame's own time it lies, in s.
    delay: f64,
    objects: &'a [ObjectState],
    shot: Shot,
}

/// What does not move. Clones share their triangles.
#[derive(Clone)]
struct Scenery {
    /// The objects in `fixed`.
    objects: Vec<ObjectId>,
    /// The part of the world that `ground` was made for.
    focus: BoundingSphere,
    ground: Triangles,
    fixed: Triangles,
    /// They cast no shadow, and are not in data images.
    lines: Triangles,
}

impl CameraRenderer {
    pub fn new(assets: &RenderAssets, forecast: &Forecast, camera: FittedCamera, quality: Quality) -> Result<Self> {
        let view = camera.first_shot().view;
        let samples = samples_per_side(&assets.gpu, view.size, quality)?;
        let opacities = glass::opacities(&assets.scene, forecast, &view, camera.given.cut.is_some());
        let is_flat = assets.scene.dimensions == Dimensions::Two;
        let given = &assets.scene.render;
        let settings = CanvasSettings {
            size: view.size,
            samples,
            background: assets.paints.background.packed(Finish::Background),
            is_transparent: given.is_transparent(),
            shows_sky: given.sky.is_some() && given.background.is_none(),
            has_haze: assets.lighting.haze > 0.0,
            has_gloss: given.gloss.is_some(),
            has_ground_image: assets.ground_image.is_some(),
            is_flat,
            is_fine: quality == Quality::High,
            is_flying: camera.given.path.is_some(),
            has_cut: camera.given.cut.is_some(),
            has_glass: opacities.iter().any(|&opacity| is_translucent(opacity)),
            is_draped: !is_flat && shown_kinds(&assets.scene).any(|kind| matches!(kind, MeasureKind::Map(..))),
            keeps_scenery: camera.given.is_still(),
        };
        Ok(Self {
            camera,
            quality,
            settings,
            opacities,
            is_steady: steady_objects(&assets.scene),
            canvas: None,
            data_canvas: None,
            scenery: None,
            canvas_is_stale: true,
            data_canvas_is_stale: true,
        })
    }

    /// With straight alpha, which is 255 throughout unless the background is transparent.
    pub fn picture(&mut self, assets: &mut RenderAssets, moment: Moment, shown: &ShownMeasures) -> Result<RgbaImage> {
        let state = moment.state;
        let now = self.glimpse(state);
        let scenery = self.scenery(assets, &now)?;
        let delays = shutter::delays(&assets.scene, self.quality);
        if delays.len() == 1 {
            return self.sharp_picture(assets, moment, shown, &scenery, &now);
        }
        let mut exposure = Exposure::new(self.settings.size);
        for delay in delays {
            let objects = &shutter::objects_after(&assets.scene, state, delay);
            let glimpse = Glimpse { delay, objects, shot: self.camera.shot(state.time + delay, objects) };
            exposure.add(&self.sharp_picture(assets, moment, shown, &scenery, &glimpse)?);
        }
        Ok(exposure.mean())
    }

    fn sharp_picture(
        &mut self,
        assets: &mut RenderAssets,
        moment: Moment,
        shown: &ShownMeasures,
        Scenery { ground, fixed, lines, .. }: &Scenery,
        glimpse: &Glimpse,
    ) -> Result<RgbaImage> {
        let optics = self.optics(assets, glimpse);
        let Optics { view, sun, .. } = optics;
        let is_shaded = self.quality != Quality::Draft && !self.settings.is_flat;
        let samples = self.settings.samples;
        let moving = self.triangles(assets, glimpse, &self.moving_objects(glimpse), &shown.skins)?;

        // Glass is blended, so it is drawn from far to near.
        let mut panes = self.present(glimpse, |_, opacity| is_translucent(opacity));
        let distance = |object: &ObjectId| view.to_view(glimpse.objects[*object].pose.position).z;
        panes.sort_by(|a, b| distance(b).total_cmp(&distance(a)));
        let pane_skins = self.opened_skins(&assets.scene, glimpse, &panes, &shown.skins);
        let glass = self.triangles(assets, glimpse, &panes, &pane_skins)?;
        panes.retain(|&object| is_shaded && self.opacities[object] >= SHADING_OPACITY);
        let dark_glass = self.triangles(assets, glimpse, &panes, &Skins::new())?;

        // These colours cast no shadow, since they lie on what casts none.
        let mut colors = TriangleBatch::new(assets.origin);
        shown.add_to(&mut colors, &assets.scene, &view);
        for &pane in pane_skins.keys() {
            self.instance(assets, glimpse, pane, &pane_skins).add_colors(&mut colors, &view, assets.scene.dimensions);
        }
        let colors = Triangles::upload(&assets.gpu, &colors)?;
        let drape = shown.drape.as_ref().filter(|_| self.settings.is_draped);

        let clearings = shown.clearings(&view);
        let particles = self.sprites(assets, moment, glimpse, &optics, &clearings);
        let least_radius = MIN_RADIUS * f64::from(samples);
        let [sprites, casters] =
            particles.seen_and_lit(&view.subdivided(samples), least_radius, is_shaded.then_some(&sun))?;

        let seen = DrawList {
            lens: optics.lens(&view, samples),
            scenery: &[ground, fixed, lines],
            scenery_changed: std::mem::take(&mut self.canvas_is_stale),
            moving: &[&moving, &colors],
            sprites: &sprites,
        };
        let lit = DrawList {
            lens: optics.lens(&sun, 1),
            scenery: &[ground, fixed],
            moving: &[&moving, &dark_glass],
            sprites: &casters,
            ..seen
        };
        let canvas = match &mut self.canvas {
            Some(canvas) => canvas,
            none => none.insert(Canvas::new(&assets.gpu, &self.settings, is_shaded.then_some(sun.size))?),
        };
        let image = assets.ground_image.as_ref();
        let map = drape.map(|drape| drape.ground_colors(&view));
        canvas.draw(&seen, &glass, &lit, optics.sky(&assets.lighting, image), map.as_ref(), image)
    }

    /// Counts the particles in the frame against the colour scale, if that is one that can be widened.
    pub fn tally(&self, assets: &RenderAssets, moment: Moment) -> Result<Option<Tally>> {
        let glimpse = &self.glimpse(moment.state);
        self.sprites(assets, moment, glimpse, &self.optics(assets, glimpse), &[]).tally()
    }

    /// The id and the depth of what is opaque at the centre of each pixel, with particles at their true size.
    pub fn data(&mut self, assets: &mut RenderAssets, moment: Moment) -> Result<(Vec<i32>, Vec<f32>)> {
        let glimpse = &self.glimpse(moment.state);
        let optics = self.optics(assets, glimpse);
        let view = optics.view;
        let Scenery { ground, fixed, .. } = self.scenery(assets, glimpse)?;
        let moving = self.triangles(assets, glimpse, &self.moving_objects(glimpse), &Skins::new())?;
        let [sprites, _] = self.sprites(assets, moment, glimpse, &optics, &[]).seen_and_lit(&view, 0.0, None)?;
        let seen = DrawList {
            lens: optics.lens(&view, 1),
            scenery: &[&ground, &fixed],
            scenery_changed: std::mem::take(&mut self.data_canvas_is_stale),
            moving: &[&moving],
            sprites: &sprites,
        };
        let canvas = match &mut self.data_canvas {
            Some(canvas) => canvas,
            none => none.insert(DataCanvas::new(&assets.gpu, &self.settings)?),
        };
        canvas.draw(&seen)
    }

    fn glimpse<'a>(&self, state: &'a State) -> Glimpse<'a> {
        Glimpse { delay: 0.0, objects: &state.objects, shot: self.camera.shot(state.time, &state.objects) }
    }

    fn optics(&self, assets: &RenderAssets, glimpse: &Glimpse) -> Optics {
        let Shot { view, focus, .. } = glimpse.shot;
        let per_pixel = if self.settings.is_fine { FINE_SHADOW_TEXELS } else { SHADOW_TEXELS };
        let texels = (view.extent().element_product() * per_pixel).clamp(MIN_SHADOW_MAP_TEXELS, MAX_SHADOW_MAP_TEXELS);
        let sun_from_world = sun_from_world(&self.camera, assets.scene.render.sun);
        let sun = sun_view(&self.camera, sun_from_world, focus, texels, largest_side(&assets.gpu));
        Optics { view, sun, cut: self.camera.given.cut, origin: assets.origin, delay: glimpse.delay }
    }

    fn sprites<'a>(
        &self,
        assets: &'a RenderAssets,
        moment: Moment<'a>,
        glimpse: &Glimpse,
        optics: &'a Optics,
        clearings: &'a [Bounds],
    ) -> FrameSprites<'a> {
        FrameSprites {
            particles: assets.sprite_maker.as_ref().zip(moment.particles),
            build: assets.gpu.shader_build,
            optics,
            clearings,
            anchor: glimpse.shot.focus.center,
            is_flat: self.settings.is_flat,
        }
    }

    /// The objects that are present and `wanted`, which is given each one's id and opacity.
    fn present(&self, glimpse: &Glimpse, wanted: impl Fn(ObjectId, f64) -> bool) -> Vec<ObjectId> {
        ObjectId::all(glimpse.objects.len())
            .filter(|&object| glimpse.objects[object].present && wanted(object, self.opacities[object]))
            .collect()
    }

    fn moving_objects(&self, glimpse: &Glimpse) -> Vec<ObjectId> {
        self.present(glimpse, |object, opacity| opacity == 1.0 && !self.is_steady[object])
    }

    /// The skins of those of the `panes` that have one, as they are drawn on glass.
    fn opened_skins<'a>(
        &self,
        scene: &PreparedScene,
        glimpse: &Glimpse,
        panes: &[ObjectId],
        skins: &Skins<'a>,
    ) -> Skins<'a> {
        let opened = |&pane: &ObjectId| {
            let skin = skins.get(&pane)?;
            let opened = || skin.opened(&scene.objects[pane].shape, glimpse.objects[pane].pose, &glimpse.shot.view);
            Some((pane, if self.settings.is_flat { skin.clone() } else { opened() }))
        };
        panes.iter().filter_map(opened).collect()
    }

    fn instance<'a>(
        &self,
        assets: &RenderAssets,
        glimpse: &Glimpse,
        object: ObjectId,
        skins: &'a Skins,
    ) -> ObjectInstance<'a> {
        ObjectInstance {
            object,
            pose: glimpse.objects[object].pose,
            tint: assets.paints.objects[object],
            opacity: self.opacities[object],
            gloss: object_gloss(&assets.scene, object),
            pixel: glimpse.shot.pixel,
            skin: skins.get(&object),
        }
    }

    fn triangles(
        &self,
        assets: &mut RenderAssets,
        glimpse: &Glimpse,
        objects: &[ObjectId],
        skins: &Skins,
    ) -> Result<Triangles> {
        let view = &glimpse.shot.view;
        let mut batch = TriangleBatch::new(assets.origin);
        for &object in objects {
            let instance = self.instance(assets, glimpse, object, skins);
            assets.objects.add(&mut batch, &assets.scene, instance, view, self.camera.given.cut);
            if !is_translucent(instance.opacity) {
                instance.add_colors(&mut batch, view, assets.scene.dimensions);
            }
        }
        Triangles::upload(&assets.gpu, &batch)
    }

    /// The ground, the fixed objects and the lines, made anew only if they would differ.
    fn scenery(&mut self, assets: &mut RenderAssets, glimpse: &Glimpse) -> Result<Scenery> {
        let objects = self.present(glimpse, |object, opacity| opacity == 1.0 && self.is_steady[object]);
        let focus = glimpse.shot.focus;
        let ground = match &self.scenery {
            Some(old) if self.camera.given.is_still() && old.objects == objects => return Ok(old.clone()),
            Some(old) if old.focus == focus => old.ground.clone(),
            _ => {
                // The old terrain's memory is given back before the new one takes any.
                self.scenery = None;
                self.ground(assets, glimpse)?
            }
        };
        let fixed = self.triangles(assets, glimpse, &objects, &Skins::new())?;
        let mut edges = TriangleBatch::new(assets.origin);
        assets.domain.add_edges(&mut edges, &assets.scene, &glimpse.shot.view);
        let lines = Triangles::upload(&assets.gpu, &edges)?;
        self.canvas_is_stale = true;
        self.data_canvas_is_stale = true;
        Ok(self.scenery.insert(Scenery { objects, focus, ground, fixed, lines }).clone())
    }

    fn ground(&self, assets: &RenderAssets, glimpse: &Glimpse) -> Result<Triangles> {
        let view = &glimpse.shot.view;
        let mut batch = TriangleBatch::new(assets.origin);
        assets.domain.add(&mut batch, &assets.scene, view, glimpse.shot.pixel);
        if let Some(terrain) = &assets.terrain {
            let budget = terrain_budget(self.quality, self.camera.given.is_still());
            terrain.add(&mut batch, view, glimpse.shot.focus, budget, self.camera.given.cut);
        }
        Triangles::upload(&assets.gpu, &batch)
    }
}

fn shown_kinds(scene: &Scene) -> impl Iterator<Item = &MeasureKind> {
    scene.render.show.iter().map(|shown| &scene.measures[shown.measure].kind)
}

/// For each object, whether it is fixed and shows no measure.
fn steady_objects(scene: &PreparedScene) -> Vec<bool> {
    let mut is_steady: Vec<bool> = scene.objects.iter().map(|object| scene.is_fixed(object)).collect();
    for kind in shown_kinds(scene) {
        if let MeasureKind::Surface(Target::Objects(family), _) = kind {
            family.iter().for_each(|&object| is_steady[object] = false);
        }
    }
    is_steady
}

fn is_translucent(opacity: f64) -> bool {
    0.0 < opacity && opacity < 1.0
}

/// The samples along one side of a pixel: as many as the quality asks for, or the most that fit on the device.
fn samples_per_side(gpu: &Gpu, [width, height]: [u32; 2], quality: Quality) -> Result<u32> {
    let wanted = match quality {
        Quality::Draft => 1,
        Quality::Normal => 2,
        Quality::High => 3,
    };
    let largest = largest_side(gpu);
    let fits = |&samples: &u32| {
        let total = u64::from(width * samples) * u64::from(height * samples);
        width.max(height) * samples <= largest && total <= MAX_SAMPLES
    };
    (1..=wanted).rev().find(fits).ok_or_else(|| {
        Error::Run(format!("this device draws at most {largest} pixels along a side. Choose a smaller --size"))
    })
}

/// The most rows and columns of the terrain that are drawn. A camera that moves pays for them in every frame.
fn terrain_budget(quality: Quality, is_still: bool) -> usize {
    match (quality, is_still) {
        (Quality::Draft, false) => 200,
        (Quality::Normal, false) => 400,
        (Quality::Draft, true) => 520,
        (Quality::Normal, true) | (Quality::High, false) => 1100,
        (Quality::High, true) => 2100,
    }
}
