//! Smooth lines, dots, panels and text on a finished picture.

use std::sync::LazyLock;

use ab_glyph::{Font, FontRef, ScaleFont};
use glam::DVec2;
use image::RgbaImage;

use super::tint::hex;
use crate::scene::Color;

pub const INK: Color = hex(0x1f2530);
pub const PAPER: Color = hex(0xffffff);
pub const PANEL_OPACITY: f64 = 0.82;

static FONT: LazyLock<FontRef> =
    LazyLock::new(|| FontRef::try_from_slice(dejavu::sans::regular()).expect("the built-in font is valid"));

/// Places are in pixels from the top left corner.
pub struct Pen<'a>(pub &'a mut RgbaImage);

pub fn text_width(text: &str, height: f64) -> f64 {
    let font = FONT.as_scaled(height as f32);
    text.chars().map(|letter| f64::from(font.h_advance(font.glyph_id(letter)))).sum()
}

impl Pen<'_> {
    /// A line with round ends, so that one of no length is a dot.
    pub fn line(&mut self, from: DVec2, to: DVec2, width: f64, color: Color) {
        let along = to - from;
        // A line that is thinner than a pixel is drawn one pixel wide, and fainter. Its edge fades over one pixel.
        let reach = 0.5 * width.max(1.0) + 0.5;
        let opacity = width.min(1.0);
        self.fill(from.min(to) - reach, from.max(to) + reach, |place| {
            let share = ((place - from).dot(along) / along.length_squared().max(1e-12)).clamp(0.0, 1.0);
            let distance = place.distance(from + share * along);
            (color, (reach - distance).min(opacity))
        });
    }

    /// A box with round corners, whose colour may change from left (0) to right (1).
    pub fn panel(&mut self, low: DVec2, high: DVec2, rounding: f64, opacity: f64, color: impl Fn(f64) -> Color) {
        let middle = 0.5 * (low + high);
        let half = 0.5 * (high - low);
        self.fill(low - 1.0, high + 1.0, |place| {
            // The distance from a box that is smaller by `rounding` on each side, less `rounding`.
            let outside = ((place - middle).abs() - half + rounding).max(DVec2::ZERO).length() - rounding;
            (color((place.x - low.x) / (high.x - low.x)), opacity * (0.5 - outside).min(1.0))
        });
    }

    /// One line of text, from its top left corner.
    pub fn text(&mut self, corner: DVec2, text: &str, height: f64, color: Color) {
        let font = FONT.as_scaled(height as f32);
        let mut caret = ab_glyph::point(corner.x as f32, (corner.y as f32 + font.ascent()).round());
        for letter in text.chars() {
            let glyph = font.glyph_id(letter).with_scale_and_position(font.scale(), caret);
            caret.x += font.h_advance(glyph.id);
            let Some(outline) = font.outline_glyph(glyph) else { continue };
            let first = outline.px_bounds().min;
            outline.draw(|x, y, cover| {
                self.blend(i64::from(x) + first.x as i64, i64::from(y) + first.y as i64, color, cover.into());
            });
        }
    }

    /// `paint` gives the colour at the centre of a pixel, and how much of the pixel that colour covers.
    fn fill(&mut self, low: DVec2, high: DVec2, paint: impl Fn(DVec2) -> (Color, f64)) {
        let size = DVec2::new(self.0.width().into(), self.0.height().into());
        let low = low.max(DVec2::ZERO).as_i64vec2();
        let high = high.min(size).ceil().as_i64vec2();
        for y in low.y..high.y {
            for x in low.x..high.x {
                let (color, cover) = paint(DVec2::new(x as f64, y as f64) + 0.5);
                self.blend(x, y, color, cover);
            }
        }
    }

    fn blend(&mut self, x: i64, y: i64, Color(color): Color, cover: f64) {
        let (Ok(x), Ok(y)) = (u32::try_from(x), u32::try_from(y)) else { return };
        let Some(pixel) = self.0.get_pixel_mut_checked(x, y) else { return };
        if cover.is_nan() || cover <= 0.0 {
            return;
        }
        // Alpha is straight, so the new colour counts for its share of all that is opaque in the pixel afterwards.
        let [old_color @ .., alpha] = &mut pixel.0;
        let cover = cover.min(1.0);
        let opacity = 1.0 - (1.0 - cover) * (1.0 - f64::from(*alpha) / 255.0);
        let share = (cover / opacity).min(1.0);
        for (old, new) in old_color.iter_mut().zip(color) {
            *old = (f64::from(*old) + share * (f64::from(new) - f64::from(*old)) + 0.5) as u8;
        }
        *alpha = (255.0 * opacity).round() as u8;
    }
}
