//! The colours of the sun and the sky, in linear light.

use glam::Vec3;

use super::tint::{hex, linear_from_srgb};
use crate::scene::{Background, Color, Scene, Sky, Sun};

/// What a white surface gives back when it faces the sun, the sky and the ground, unless the scene sets them.
const SUNLIGHT: Vec3 = Vec3::new(0.78, 0.73, 0.65);
const SKYLIGHT: Vec3 = Vec3::new(0.47, 0.50, 0.57);
const BOUNCE: Vec3 = Vec3::new(0.32, 0.29, 0.25);
const FILL: f32 = 0.16;
const ZENITH: Color = hex(0x5b8fd6);
const HORIZON: Color = hex(0xdfe8f2);
/// A sky's light is this share of the mean of its two colours, which makes the default sky as bright as the usual
/// light.
const SKYLIGHT_SHARE: f32 = 0.88;

/// shaders/render/sky.glsl explains these.
#[derive(Debug, Clone, Copy)]
pub struct Lighting {
    pub sunlight: Vec3,
    pub skylight: Vec3,
    pub bounce: Vec3,
    pub fill: f32,
    pub zenith: Vec3,
    pub horizon: Vec3,
    pub haze: f32,
}

impl Lighting {
    pub fn of(scene: &Scene) -> Self {
        let settings = &scene.render;
        let usual = Self {
            sunlight: sunlight(settings.sun),
            skylight: SKYLIGHT,
            bounce: BOUNCE,
            fill: FILL,
            // Without a sky, polished things mirror a white room.
            zenith: SKYLIGHT,
            horizon: Vec3::ONE,
            haze: 0.0,
        };
        let lighting = settings.sky.map_or(usual, |sky| usual.under(sky));
        match settings.background {
            // Things then fade into the background, and mirror it.
            Some(Background::Plain(color)) if settings.sky.is_some() => {
                Self { zenith: linear(color), horizon: linear(color), ..lighting }
            }
            _ => lighting,
        }
    }

    fn under(self, sky: Sky) -> Self {
        let zenith = linear(sky.color.unwrap_or(ZENITH));
        let horizon = linear(sky.horizon.unwrap_or(HORIZON));
        let skylight = SKYLIGHT_SHARE * zenith.midpoint(horizon) * sky.strength.unwrap_or(1.0) as f32;
        // The lesser lights keep their proportion to the sky's, so that a dark sky gives dark shadows.
        let brightness = skylight.element_sum() / SKYLIGHT.element_sum();
        let haze = sky.haze.map_or(0.0, |distance| (distance.recip() as f32).min(f32::MAX));
        Self { skylight, bounce: brightness * BOUNCE, fill: brightness * FILL, zenith, horizon, haze, ..self }
    }
}

fn sunlight(sun: Sun) -> Vec3 {
    let light = sun.color.map_or(SUNLIGHT, |color| SUNLIGHT.max_element() * linear(color));
    light * sun.strength.unwrap_or(1.0) as f32
}

fn linear(Color(channels): Color) -> Vec3 {
    channels.map(linear_from_srgb).into()
}
