//! What new particles draw at random, apart from their places.

use std::f64::consts::TAU;

use glam::DVec3;

use crate::random::Random;
use crate::scene::{Dimensions, Launch, Sizes};
use crate::state::Particle;

/// A particle with its group's velocity and spin, and with no id or group yet.
pub fn launched(launch: Launch, position: DVec3, radius: f64) -> Particle {
    Particle { position, radius, velocity: launch.velocity, spin: launch.spin, ..Particle::default() }
}

/// Radii that follow the distribution as closely as so many can, in random order.
pub fn shuffled_radii(sizes: &Sizes, count: usize, random: &mut Random) -> Vec<f64> {
    let mut radii: Vec<f64> = sizes.quantiles(count).collect();
    // This is the Fisher-Yates shuffle. A library's might draw differently in a later version, and move every fill.
    for last in (1..count).rev() {
        radii.swap(last, random.index(last + 1));
    }
    radii
}

/// Adds the random part of each velocity.
pub fn spread_velocities(velocities: &mut [DVec3], launch: Launch, dimensions: Dimensions, random: &mut Random) {
    if launch.spread == 0.0 {
        return;
    }
    for velocity in velocities {
        for axis in 0..dimensions.count() {
            // By the Box-Muller transform, √(-2 ln u) cos 2πv is normal if u and v are uniform.
            let length = (-2.0 * libm::log(1.0 - random.unit())).sqrt();
            velocity[axis] += launch.spread * length * libm::cos(TAU * random.unit());
        }
    }
}
