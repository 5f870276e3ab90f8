//! How many particles a second can leave an emitter's region, and the words to advise that rate.

use glam::DVec3;

use crate::scene::{EmitterSettings, Group, Scene};

/// An emitter keeps up while its stream is this dense, as a share of what dropping spheres at random soon reaches.
const STEADY_SHARE: f64 = 0.8;

#[derive(Debug, Clone)]
pub struct Throughput {
    /// How often in a second the particles' velocity and gravity take them all the way through the region.
    crossings: f64,
    mean_mass: f64,
}

impl Throughput {
    /// `size` is that of the part of the region which the particles fill.
    pub fn new(size: DVec3, group: &Group, settings: &EmitterSettings, scene: &Scene) -> Self {
        let crossings_along = |axis: usize| {
            let velocity = group.launch.velocity[axis];
            let gravity = scene.gravity[axis];
            let gain = if velocity == 0.0 { gravity.abs() } else { gravity * velocity.signum() };
            // Under a steady acceleration, the mean speed is halfway between the first and the last.
            let last_speed = (velocity * velocity + 2.0 * gain * size[axis]).max(0.0).sqrt();
            velocity.abs().midpoint(last_speed) / size[axis]
        };
        Self {
            crossings: (0..scene.dimensions.count()).map(crossings_along).fold(0.0, f64::max),
            mean_mass: scene.materials[group.material].particle_mass(1.0) * settings.sizes.mean_power(3),
        }
    }

    /// False if only fields or collisions can take particles out of the region.
    pub fn clears(&self) -> bool {
        self.crossings > 0.0
    }

    /// The particles a second for a region with so many places, which is filled once in each step at most.
    pub fn steady_rate(&self, places: usize, dt: f64) -> f64 {
        let fills = if self.clears() { self.crossings.min(dt.recip()) } else { dt.recip() };
        STEADY_SHARE * places as f64 * fills
    }

    /// Starts a sentence that advises a rate, in both of the ways that a scene can give it.
    pub fn lower_to(&self, rate: f64) -> String {
        format!("Lower `rate` to {} (or `mass_rate` to {})", rounded_down(rate), rounded_down(rate * self.mean_mass))
    }
}

/// A value rounded down to two significant digits.
fn rounded_down(value: f64) -> String {
    if !value.is_normal() {
        return value.to_string();
    }
    let exponent = libm::log10(value).floor() - 1.0;
    let unit = libm::exp10(exponent);
    format!("{:.*}", (-exponent).max(0.0) as usize, (value / unit).floor() * unit)
}
