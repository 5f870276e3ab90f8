//! Colours in the form that the shaders take.

use glam::Vec3;

use crate::scene::Color;

/// How a surface reflects light. The numbers are those of shaders/render/surface.glsl.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Finish {
    Background = 0,
    Matte = 1,
    Glossy = 2,
    Unlit = 3,
}

/// The square root of linear RGB, which blends evenly to the eye and keeps every sRGB colour apart in 10 bits.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Tint(Vec3);

pub const fn hex(rgb: u32) -> Color {
    Color([(rgb >> 16) as u8, (rgb >> 8) as u8, rgb as u8])
}

/// The transfer function of the sRGB standard.
pub fn linear_from_srgb(channel: u8) -> f32 {
    let value = f32::from(channel) / 255.0;
    if value <= 0.04045 { value / 12.92 } else { libm::powf((value + 0.055) / 1.055, 2.4) }
}

pub fn srgb_from_linear(value: f32) -> u8 {
    let curved = if value <= 0.003_130_8 { 12.92 * value } else { 1.055 * libm::powf(value, 1.0 / 2.4) - 0.055 };
    (255.0 * curved).round() as u8
}

/// The bits of a packed tint that hold a gloss: the two lowest of each channel, from red up.
pub fn gloss_bits(gloss: f64) -> u32 {
    let level = (63.0 * gloss).round() as u32;
    level & 3 | (level >> 2 & 3) << 10 | (level >> 4) << 20
}

impl From<Color> for Tint {
    fn from(Color(channels): Color) -> Self {
        Self(Vec3::from(channels.map(|channel| linear_from_srgb(channel).sqrt())))
    }
}

impl Tint {
    pub fn scaled(self, factor: f64) -> Self {
        Self(self.0 * factor as f32)
    }

    pub fn mixed(self, other: Self, share: f64) -> Self {
        Self(self.0.lerp(other.0, share.clamp(0.0, 1.0) as f32))
    }

    /// A tint that stands out from this one by `share`: darker if this one is light, and lighter if it is dark.
    pub fn set_off(self, share: f64) -> Self {
        const DARK_BLUE: Vec3 = Vec3::new(0.05, 0.08, 0.14);
        const MAX_DARK_SUM: f32 = 1.2;
        let is_light = self.0.element_sum() > MAX_DARK_SUM;
        let contrast = if is_light { DARK_BLUE } else { Vec3::ONE };
        self.mixed(Self(contrast), share)
    }

    /// Red, green and blue.
    pub fn channels(self) -> [f32; 3] {
        self.0.into()
    }

    /// The packed tint of an object. It holds a gloss only in a scene that sets `gloss`.
    pub fn packed_glossy(self, gloss: Option<f64>) -> u32 {
        let packed = self.packed(Finish::Glossy);
        gloss.map_or(packed, |gloss| packed & !gloss_bits(1.0) | gloss_bits(gloss))
    }

    /// Ten bits for each channel from red up, and the finish in the top two.
    pub fn packed(self, finish: Finish) -> u32 {
        let bits = (self.0.clamp(Vec3::ZERO, Vec3::ONE) * 1023.0 + 0.5).as_uvec3();
        bits.x | bits.y << 10 | bits.z << 20 | (finish as u32) << 30
    }
}
