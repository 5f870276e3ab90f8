//! The `render` section.

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::color_map::ColorMap;
use super::context::Context;
use super::fault::{Checked, Fault, Within, between, only_for};
use super::render_camera::{self, Camera, CameraSpec};
use super::render_gloss::{Gloss, GlossSpec};
use super::render_light::{Background, Sky, Sun};
use super::render_show::{self, ShowSpec, Shown};
use super::roster::Roster;
use super::values::{Color, Dimensions};
use crate::geometry::MAX_SAMPLE_LEVEL;

/// The most pixels along either side of a frame.
pub const MAX_FRAME_SIDE: u32 = 8192;

const DEFAULT_EVERY: u64 = 8;
const DEFAULT_SIZE: [u32; 2] = [1280, 720];

/// The range of a video's frame rate.
const MIN_FPS: f64 = 1.0;
const MAX_FPS: f64 = 120.0;

/// By default a video plays in real time, as far as that takes a rate in this range.
const MIN_DEFAULT_FPS: f64 = 10.0;
const MAX_DEFAULT_FPS: f64 = 60.0;

/// The longest that the shutter may stay open, in s, and the most pictures that a frame may be the mean of.
const MAX_SHUTTER: f64 = 100.0;
const MAX_SHUTTER_SAMPLES: f64 = 256.0;

#[derive(Debug, Clone, PartialEq)]
pub struct RenderSettings {
    pub every: u64,
    pub size: [u32; 2],
    pub quality: Quality,
    pub fps: f64,
    pub background: Option<Background>,
    pub sun: Sun,
    pub sky: Option<Sky>,
    pub gloss: Option<Gloss>,
    pub contours: Option<bool>,
    /// In s. At 0 nothing is blurred.
    pub shutter: f64,
    pub shutter_samples: Option<u32>,
    pub palette: Vec<Color>,
    pub speckle: Option<f64>,
    pub color_by: ColorBy,
    pub color_map: ColorMap,
    pub color_range: Option<[f64; 2]>,
    pub legend: bool,
    pub show: Vec<Shown>,
    pub particles: bool,
    /// One entry for each of the scene's objects.
    pub opacity: Vec<Option<f64>>,
    pub outline_domain: Option<bool>,
    /// At least one.
    pub cameras: Vec<Camera>,
    pub overlays: Vec<Overlay>,
    pub vertex_level: Option<u32>,
    pub depth: bool,
    pub ids: bool,
}

/// How much work goes into a frame.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Quality {
    /// No anti-aliasing, shadows or ambient occlusion.
    Draft,
    /// 4 samples a pixel, shadows and ambient occlusion.
    #[default]
    Normal,
    /// 9 samples a pixel, with finer shadows, occlusion and terrain.
    High,
}

/// What a particle's colour shows.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum ColorBy {
    /// Its group's paint.
    #[default]
    Paint,
    /// Its speed, in m/s.
    Speed,
    /// Its radius, in m.
    Size,
    /// The sum of the normal forces on it, in N.
    Load,
    /// The height at which it started, in m.
    Layer,
    /// The fragment that its bonds join it to.
    Fragment,
    /// The share of its bonds that have broken.
    Damage,
}

/// Something drawn over the picture.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Overlay {
    /// The time and the step.
    Time,
    /// Each object's name.
    Names,
    /// The points and normals at which objects touch.
    Contacts,
    /// Each joint's anchor, with a line to each of its objects.
    Joints,
    /// A line along each contact of a particle, whose width shows the force.
    ParticleContacts,
    /// The vertex test's samples on each object that moves.
    Vertices,
}

/// How frames are drawn. Nothing here changes the result.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct RenderSpec {
    /// The number of steps from one frame to the next. Default 8.
    every: Option<u64>,
    /// A frame's width and height in pixels, each from 1 to 8192. Default [1280, 720].
    size: Option<[u32; 2]>,
    /// How much work goes into a frame. Default "normal".
    quality: Option<Quality>,
    /// The frame rate of a video, from 1 to 120. Default: the rate that plays in real time, limited to between 10 and
    /// 60.
    fps: Option<f64>,
    /// The colour behind everything, or "transparent". Default: the `sky` if there is one, and otherwise "#f6f7f9".
    background: Option<Background>,
    /// The light that casts shadows. 3D only. Default: high up, to the camera's left.
    sun: Option<Sun>,
    /// A sky that lights the scene and is drawn behind it. 3D only. Default: none, and a pale light from above.
    sky: Option<Sky>,
    /// The gloss, from 0 (matte) to 1 (polished). It is one number for all objects and particles, or numbers by the
    /// name of an object or a group. 3D only. Default 0.3.
    gloss: Option<GlossSpec>,
    /// Whether the terrain has contour lines, or a grid if it is level. 3D only. Default true, unless it has an
    /// `image`.
    contours: Option<bool>,
    /// How long the shutter is open for each frame, from 0 to 100 s. It blurs what moves. Default 0.
    shutter: Option<f64>,
    /// How many pictures a blurred frame is the mean of, from 2 to 256. Default 4, 8 or 16, by `quality`.
    shutter_samples: Option<u32>,
    /// Colours that particle groups, then objects, take in turn if they have no `paint`. Default: a built-in palette.
    palette: Option<Vec<Color>>,
    /// How much brightness varies from particle to particle, from 0 to 1. Default 0.2, or 0 for a painted group in 2D.
    speckle: Option<f64>,
    /// What a particle's colour shows. Default "paint".
    color_by: Option<ColorBy>,
    /// The colour map for `color_by`. Default "viridis".
    color_map: Option<ColorMap>,
    /// The values at the two ends of a linear colour scale, in the quantity's unit. Default: estimated from the scene.
    color_range: Option<[f64; 2]>,
    /// Whether `color_by` and each entry of `show` come with a legend. Default true.
    legend: Option<bool>,
    /// Up to 8 measures that frames show in colour: surfaces, a map and grids. Default: none.
    #[serde(default)]
    show: Vec<ShowSpec>,
    /// Whether particles are drawn. Without them, a surface or a map that they cover can be seen. Default true.
    particles: Option<bool>,
    /// Opacity by object name, from 0 (not drawn) to 1. By default, sensors and what hides particles are translucent.
    #[serde(default)]
    opacity: IndexMap<String, f64>,
    /// Whether the domain's edges are drawn in 3D. Default true, unless there is a terrain or it is open all round.
    outline_domain: Option<bool>,
    /// The scene's only camera. By default it frames the action by itself.
    camera: Option<CameraSpec>,
    /// Up to 16 cameras, in place of `camera`. The first writes to frames/, and the others to frames/NAME/.
    cameras: Option<Vec<CameraSpec>>,
    /// What is drawn over the picture. Default: nothing.
    #[serde(default)]
    overlays: Vec<Overlay>,
    /// The level of the `vertices` overlay, from 0 to 8. Default: the highest that a sensor uses, or 1.
    vertex_level: Option<u32>,
    /// Whether each frame comes with a depth image, in m, and the camera's matrices. Default false.
    #[serde(default)]
    depth: bool,
    /// Whether each frame comes with an id image and the camera's matrices. Default false.
    #[serde(default)]
    ids: bool,
}

/// Checks a frame's width and height.
pub fn frame_size(size: [u32; 2]) -> Result<[u32; 2], String> {
    if size.iter().all(|side| (1..=MAX_FRAME_SIDE).contains(side)) {
        return Ok(size);
    }
    let [width, height] = size;
    Err(format!("is {width}×{height}, but each side must be from 1 to {MAX_FRAME_SIDE} pixels"))
}

impl RenderSettings {
    pub fn is_transparent(&self) -> bool {
        self.background == Some(Background::Transparent)
    }
}

impl RenderSpec {
    pub fn resolve(&self, context: &Context, roster: &Roster) -> Checked<RenderSettings> {
        let every = self.every.unwrap_or(DEFAULT_EVERY);
        if every == 0 {
            return Err(Fault::at("every", "is 0, but must be 1 or more. To draw nothing, run with --no-frames"));
        }
        if self.palette.as_ref().is_some_and(Vec::is_empty) {
            return Err(Fault::at("palette", "is empty. Give it a colour, or remove it"));
        }
        if self.color_range.is_some_and(|[low, high]| low >= high) {
            return Err(Fault::at("color_range", "must be [low, high], with low below high"));
        }
        if let Some(level) = self.vertex_level {
            between("vertex_level", level.into(), 0.0, MAX_SAMPLE_LEVEL.into())?;
        }
        if let Some(samples) = self.shutter_samples {
            between("shutter_samples", samples.into(), 2.0, MAX_SHUTTER_SAMPLES)?;
        }
        self.refuse_idle_keys(context.dimensions)?;
        let real_time_fps = 1.0 / (context.dt * every as f64);
        let fps = self.fps.unwrap_or(real_time_fps.clamp(MIN_DEFAULT_FPS, MAX_DEFAULT_FPS));
        Ok(RenderSettings {
            every,
            size: frame_size(self.size.unwrap_or(DEFAULT_SIZE)).map_err(|message| Fault::at("size", message))?,
            quality: self.quality.unwrap_or_default(),
            fps: between("fps", fps, MIN_FPS, MAX_FPS)?,
            background: self.background,
            sun: self.sun.unwrap_or_default().checked().within("sun")?,
            sky: self.sky.map(Sky::checked).transpose().within("sky")?,
            gloss: self.gloss.as_ref().map(|gloss| gloss.resolve(roster)).transpose()?,
            contours: self.contours,
            shutter: between("shutter", self.shutter.unwrap_or(0.0), 0.0, MAX_SHUTTER)?,
            shutter_samples: self.shutter_samples,
            palette: self.palette.clone().unwrap_or_default(),
            speckle: self.speckle.map(|speckle| between("speckle", speckle, 0.0, 1.0)).transpose()?,
            color_by: self.color_by.unwrap_or_default(),
            color_map: self.color_map.unwrap_or_default(),
            color_range: self.color_range,
            legend: self.legend.unwrap_or(true),
            show: render_show::resolve_all(&self.show, roster.measures, context.dimensions).within("show")?,
            particles: self.particles.unwrap_or(true),
            opacity: self.opacities(roster).within("opacity")?,
            outline_domain: self.outline_domain,
            cameras: self.cameras(context, roster)?,
            overlays: self.overlays.clone(),
            vertex_level: self.vertex_level,
            depth: self.depth,
            ids: self.ids,
        })
    }

    fn refuse_idle_keys(&self, dimensions: Dimensions) -> Checked<()> {
        let is_3d = dimensions == Dimensions::Three;
        let lit = "3D scenes, since 2D ones are drawn in flat colours. Remove it";
        only_for([
            ("sun", self.sun.is_some(), is_3d, lit),
            ("sky", self.sky.is_some(), is_3d, lit),
            ("gloss", self.gloss.is_some(), is_3d, lit),
            ("contours", self.contours.is_some(), is_3d, lit),
            (
                "shutter_samples",
                self.shutter_samples.is_some(),
                self.shutter.is_some(),
                "blurred frames. Set `shutter` too, to 0 if nothing is to be blurred",
            ),
        ])
    }

    fn opacities(&self, roster: &Roster) -> Checked<Vec<Option<f64>>> {
        let mut opacities = vec![None; roster.objects.len()];
        for (name, &opacity) in &self.opacity {
            let object = roster.find_object(name).within(name)?;
            opacities[object] = Some(between(name, opacity, 0.0, 1.0)?);
        }
        Ok(opacities)
    }

    fn cameras(&self, context: &Context, roster: &Roster) -> Checked<Vec<Camera>> {
        match (&self.camera, &self.cameras) {
            (Some(_), Some(_)) => Err(Fault::at("cameras", "cannot go with `camera`. Move that one into this list")),
            (Some(camera), None) => Ok(vec![camera.resolve(context, roster).within("camera")?]),
            (None, Some(cameras)) => render_camera::resolve_all(cameras, context, roster).within("cameras"),
            (None, None) => Ok(vec![Camera::default()]),
        }
    }
}
