//! The colour of each object and particle.

use std::sync::Arc;

use super::color_scale::ColorScale;
use super::forecast::Forecast;
use super::tint::{Finish, Tint, hex};
use crate::prepare::PreparedScene;
use crate::scene::{Color, ColorBy, Dimensions, Role};
use crate::state::Particle;

const BACKGROUND: Color = hex(0xf6f7f9);
const GROUPS: [Color; 6] = [hex(0xebbb6b), hex(0x4a8bd0), hex(0xcf5b47), hex(0x4fa888), hex(0x9673c4), hex(0x8a6a50)];
const MOVERS: [Color; 6] = [hex(0xd9482f), hex(0x2f76cc), hex(0x1fa08a), hex(0x8a5cc9), hex(0xe8822a), hex(0xd4508f)];
const FIXED: Color = hex(0x9aa5b4);
const SENSOR: Color = hex(0x22a7c9);
const COLLECTABLE: Color = hex(0xffc21a);
const SINK: Color = hex(0xd6456b);
/// How much brightness varies from particle to particle, and the share of particles that it darkens.
const SPECKLE: f64 = 0.2;
const DARKENED_SHARE: f64 = 0.6;

pub struct Paints {
    scene: Arc<PreparedScene>,
    pub background: Tint,
    pub objects: Vec<Tint>,
    /// Each group's tint and speckle.
    groups: Vec<(Tint, f64)>,
    pub scale: Option<ColorScale>,
    /// The starting height of each placed particle, by id, when colour shows layers.
    start_heights: Vec<f32>,
    /// How many particles the run is due to emit.
    emitted: u64,
}

impl Paints {
    pub fn new(scene: &Arc<PreparedScene>, forecast: &Forecast) -> Self {
        let settings = &scene.render;
        let mut palette = settings.palette.iter().copied().cycle();
        let mut group_colors = GROUPS.into_iter().cycle();
        let mut mover_colors = MOVERS.into_iter().cycle();
        let groups = scene.groups.iter().map(|group| {
            let color = group.paint.or_else(|| palette.next());
            let is_plain = color.is_some() && scene.dimensions == Dimensions::Two;
            let color = color.or_else(|| if group.fixed { None } else { group_colors.next() }).unwrap_or(FIXED);
            (color.into(), settings.speckle.unwrap_or(if is_plain { 0.0 } else { SPECKLE }))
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
                    palette.next().or_else(built_in).unwrap_or(FIXED).into()
                }
            });
        }
        let placed = scene.particles.columns.position.iter();
        let heights = placed.map(|position| position.dot(scene.dimensions.up()) as f32);
        Self {
            scene: scene.clone(),
            background: settings.background.unwrap_or(BACKGROUND).into(),
            objects,
            groups,
            scale: ColorScale::of(scene, forecast),
            start_heights: if settings.color_by == ColorBy::Layer { heights.collect() } else { Vec::new() },
            emitted: scene.groups.iter().map(|group| scene.due_from(group)).sum(),
        }
    }

    /// A particle's packed tint.
    pub fn particle(&self, particle: &Particle) -> u32 {
        let tint = match &self.scale {
            Some(scale) if !self.scene.groups[particle.group].fixed => scale.tint(self.share(scale, particle)),
            _ => self.speckled(particle),
        };
        tint.packed(Finish::Glossy)
    }

    /// The tint of a particle's group, made a little lighter or darker by its id.
    fn speckled(&self, particle: &Particle) -> Tint {
        let (tint, speckle) = self.groups[particle.group];
        let noise = xxhash_rust::xxh3::xxh3_64(&particle.id.to_le_bytes()) as u8;
        tint.scaled(1.0 + speckle * (f64::from(noise) / 255.0 - DARKENED_SHARE))
    }

    fn share(&self, scale: &ColorScale, particle: &Particle) -> f64 {
        match self.scene.render.color_by {
            ColorBy::Speed => scale.share(particle.velocity.length()),
            ColorBy::Load => scale.share(particle.load),
            ColorBy::Size | ColorBy::Paint => scale.share(particle.radius),
            ColorBy::Layer => match self.start_heights.get(particle.id as usize) {
                Some(&height) => scale.share(height.into()),
                // What is poured later lies higher.
                None => (particle.id as usize - self.start_heights.len()) as f64 / self.emitted.max(1) as f64,
            },
        }
    }
}
