//! A scene's colours for its particles, as the tables that the device reads.

use super::color_scale::ColorScale;
use super::device::{GroupPaint, Palette, Scale, ShadeBy};
use super::paints::{Paints, group_gloss};
use super::tint::{Finish, Tint, gloss_bits};
use crate::prepare::PreparedScene;
use crate::scene::ColorBy;

pub fn particle_palette(scene: &PreparedScene, paints: &Paints) -> Palette {
    let groups = paints.groups.iter().zip(&scene.groups).enumerate().map(|(index, (&(tint, speckle), group))| {
        let [red, green, blue] = tint.channels();
        let [gloss_mask, gloss] = group_gloss(scene, index).map_or([0; 2], |gloss| [1.0, gloss].map(gloss_bits));
        GroupPaint { red, green, blue, speckle: speckle as f32, is_fixed: group.fixed.into(), gloss_mask, gloss }
    });
    let scale = paints.scale.as_ref();
    let shade_by = if scale.is_some() { shade_by(scene.render.color_by) } else { ShadeBy::Nothing };
    let colors = scale.map_or(&[][..], ColorScale::colors);
    let line = scale.map(ColorScale::line).unwrap_or_default();
    let layers = match scale {
        Some(scale) if shade_by == ShadeBy::Layer => start_layers(scene, scale),
        _ => Vec::new(),
    };
    let emitted: u64 = scene.groups.iter().map(|group| scene.due_from(group)).sum();
    Palette {
        groups: groups.collect(),
        shade_by,
        scale: Scale {
            low: finite(line.low),
            share_at_low: finite(line.share_at_low),
            share_per_unit: finite(line.share_per_unit),
            shade_count: colors.len() as u32,
            placed_count: layers.len() as u32,
            emitted_count: emitted.max(1) as f32,
        },
        is_rooted: scale.is_some_and(|scale| scale.is_rooted),
        shades: colors.iter().map(|&color| Tint::from(color).packed(Finish::Glossy)).collect(),
        layers,
    }
}

/// The same scale with the high end of `widened`, whose low end is the same.
pub fn with_end(scale: Scale, widened: &ColorScale) -> Scale {
    Scale { share_per_unit: finite(widened.line().share_per_unit), ..scale }
}

fn shade_by(color_by: ColorBy) -> ShadeBy {
    match color_by {
        ColorBy::Paint => ShadeBy::Nothing,
        ColorBy::Speed => ShadeBy::Speed,
        ColorBy::Load => ShadeBy::Load,
        ColorBy::Size => ShadeBy::Size,
        ColorBy::Layer => ShadeBy::Layer,
        ColorBy::Fragment | ColorBy::Damage => ShadeBy::Bonds,
    }
}

/// The layer that each placed particle starts in, by id. The device does not keep where a particle started.
fn start_layers(scene: &PreparedScene, scale: &ColorScale) -> Vec<u8> {
    // Rounding decides the layer of a row that lies on the border of two. Image baselines were made with heights in
    // single precision, so that is kept.
    let heights = scene.particles.columns.position.iter().map(|position| position.dot(scene.dimensions.up()) as f32);
    heights.map(|height| scale.layer_at(height.into()) as u8).collect()
}

/// An infinity in the shader could give a share that is not a number.
fn finite(value: f64) -> f32 {
    (value as f32).clamp(f32::MIN, f32::MAX)
}
