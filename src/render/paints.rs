//! The colour of each object and group of particles.

use super::color_scale::ColorScale;
use super::forecast::Forecast;
use super::tint::{Tint, hex};
use crate::prepare::PreparedScene;
use crate::scene::{Background, Color, Dimensions, Role, Scene};
use crate::state::ObjectId;

pub const BACKGROUND: Color = hex(0xf6f7f9);
const GROUPS: [Color; 6] = [hex(0xebbb6b), hex(0x4a8bd0), hex(0xcf5b47), hex(0x4fa888), hex(0x9673c4), hex(0x8a6a50)];
const MOVERS: [Color; 6] = [hex(0xd9482f), hex(0x2f76cc), hex(0x1fa08a), hex(0x8a5cc9), hex(0xe8822a), hex(0xd4508f)];
const FIXED: Color = hex(0x9aa5b4);
const SENSOR: Color = hex(0x22a7c9);
const COLLECTABLE: Color = hex(0xffc21a);
const SINK: Color = hex(0xd6456b);
/// How much brightness varies from particle to particle.
const SPECKLE: f64 = 0.2;
/// Beside a measure's colours, the built-in ones fade this far towards grey, so that they are not taken for values.
const FADE: f64 = 0.75;
const FADED: Color = hex(0xc8c8c8);
/// In a scene that sets `gloss`, whatever it leaves out has this. It looks like the finish of other scenes.
const GLOSS: f64 = 0.3;

pub struct Paints {
    pub background: Tint,
    pub objects: Vec<Tint>,
    /// Each group's tint and speckle.
    pub groups: Vec<(Tint, f64)>,
    pub scale: Option<ColorScale>,
}

impl Paints {
    pub fn new(scene: &PreparedScene, forecast: &Forecast) -> Self {
        let settings = &scene.render;
        let fade = if settings.show.is_empty() { 0.0 } else { FADE };
        let faded = |color: Color| Tint::from(color).mixed(FADED.into(), fade);
        let mut palette = settings.palette.iter().copied().map(Tint::from).cycle();
        let mut group_colors = GROUPS.map(faded).into_iter().cycle();
        let mut mover_colors = MOVERS.map(faded).into_iter().cycle();
        let groups = scene.groups.iter().map(|group| {
            let color = group.paint.map(Tint::from).or_else(|| palette.next());
            let is_plain = color.is_some() && scene.dimensions == Dimensions::Two;
            let color = color.or_else(|| if group.fixed { None } else { group_colors.next() });
            (color.unwrap_or(FIXED.into()), settings.speckle.unwrap_or(if is_plain { 0.0 } else { SPECKLE }))
        });
        let groups = groups.collect();
        let mut objects: Vec<Tint> = Vec::new();
        for object in &scene.objects {
            let parent = object.parent.filter(|&parent| scene.objects[parent].role == Role::Solid);
            objects.push(match (object.paint, object.role, parent) {
                (Some(paint), ..) => paint.into(),
                (None, Role::Sensor, _) => SENSOR.into(),
                (None, Role::Collectable, _) => COLLECTABLE.into(),
                (None, Role::Sink, _) => SINK.into(),
                (None, Role::Solid, Some(parent)) => objects[parent],
                (None, Role::Solid, None) => {
                    let built_in = || if scene.is_fixed(object) { None } else { mover_colors.next() };
                    palette.next().or_else(built_in).unwrap_or(FIXED.into())
                }
            });
        }
        Self {
            background: match settings.background {
                Some(Background::Plain(color)) => color.into(),
                Some(Background::Transparent) | None => BACKGROUND.into(),
            },
            objects,
            groups,
            scale: ColorScale::of(scene, forecast),
        }
    }
}

/// None unless the scene sets `gloss`. An object that it does not name takes its parent's.
pub fn object_gloss(scene: &PreparedScene, object: ObjectId) -> Option<f64> {
    let given = &scene.render.gloss.as_ref()?.objects;
    let mut family = std::iter::successors(Some(object), |&member| scene.objects[member].parent);
    Some(family.find_map(|member| given[member]).unwrap_or(GLOSS))
}

/// None unless the scene sets `gloss`.
pub fn group_gloss(scene: &Scene, group: usize) -> Option<f64> {
    Some(scene.render.gloss.as_ref()?.groups[group].unwrap_or(GLOSS))
}
