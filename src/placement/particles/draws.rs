//! What new particles draw at random, apart from their places.

use std::f64::consts::TAU;

use glam::{DQuat, DVec3};

use crate::random::Random;
use crate::scene::{Dimensions, Group, Launch, Sizes};
use crate::state::Particle;

/// The particle with its group's velocity and spin.
pub fn launched(launch: Launch, particle: Particle) -> Particle {
    Particle { velocity: launch.velocity, spin: launch.spin, ..particle }
}

/// A rotation for each of so many grains, or none if they are plain spheres. Every rotation is equally likely.
pub fn rotations(group: &Group, count: usize, dimensions: Dimensions, random: &mut Random) -> Vec<DQuat> {
    if group.shape.is_none() {
        return Vec::new();
    }
    let mut draw = || {
        // A unit quaternion is a point on each of two circles, whose squared radii add up to 1 (Shoemake, 1992).
        let share = if dimensions == Dimensions::Two { 0.0 } else { random.unit() };
        let [(x, y), (z, w)] = [share, 1.0 - share].map(|square| {
            let (sine, cosine) = libm::sincos(TAU * random.unit());
            (square.sqrt() * sine, square.sqrt() * cosine)
        });
        DQuat::from_xyzw(x, y, z, w)
    };
    (0..count).map(|_| draw()).collect()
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
