//! Seeded hills.

use glam::DVec2;
use rayon::prelude::*;

use crate::random::Random;

/// The noise repeats after this many wavelengths.
const LATTICE: usize = 256;
/// How much finer each layer is than the last. At exactly 2, their lattices would line up.
const LACUNARITY: f64 = 2.03;
/// The cosine and sine of the angle between one layer and the next, which hides the lattice.
const TURN: DVec2 = DVec2::new(0.8, 0.6);
/// How strongly a layer's slope damps the layers after it.
const EROSION: f64 = 0.7;
/// A finer layer would fall between the samples.
const MIN_CELLS_PER_WAVELENGTH: f64 = 2.0;

/// Layers of gradient noise, each about half the size of the last. A layer is damped where those before it are steep,
/// which leaves smooth flanks between detailed crests and valley floors, as erosion does.
#[derive(Debug, Clone)]
pub struct Hills {
    /// The distance between the largest hills.
    pub wavelength: f64,
    pub octaves: u32,
    /// The height of each layer over that of the last.
    pub roughness: f64,
}

impl Hills {
    /// Heights from 0 to 1, row by row from the north.
    pub fn samples(&self, mut random: Random, columns: usize, rows: usize, spacing: DVec2) -> Vec<f32> {
        let direction = |_| DVec2::from(libm::sincos(random.between(0.0, std::f64::consts::TAU)));
        let gradients: Vec<DVec2> = (0..LATTICE * LATTICE).map(direction).collect();
        let start = DVec2::new(random.unit(), random.unit()) * LATTICE as f64;
        let height = |index: usize| {
            let place = DVec2::new((index % columns) as f64, (rows - 1 - index / columns) as f64) * spacing;
            self.height(&gradients, start + place / self.wavelength, self.wavelength / spacing.x) as f32
        };
        let mut heights: Vec<f32> = (0..columns * rows).into_par_iter().map(height).collect();
        let (low, high) = heights.iter().fold((f32::MAX, f32::MIN), |(low, high), &h| (low.min(h), high.max(h)));
        heights.iter_mut().for_each(|height| *height = (*height - low) / (high - low).max(f32::MIN_POSITIVE));
        heights
    }

    /// `cells` is the number of the grid's cells in one wavelength.
    fn height(&self, gradients: &[DVec2], mut place: DVec2, mut cells: f64) -> f64 {
        let mut height = 0.0;
        let mut weight = 1.0;
        let mut slope = DVec2::ZERO;
        for _ in 0..self.octaves {
            let (value, gradient) = gradient_noise(gradients, place);
            height += weight * value / (1.0 + slope.length_squared());
            slope = TURN.rotate(slope + EROSION * gradient);
            place = LACUNARITY * TURN.rotate(place);
            weight *= self.roughness;
            cells /= LACUNARITY;
            if cells < MIN_CELLS_PER_WAVELENGTH {
                break;
            }
        }
        height
    }
}

/// Perlin's noise and its gradient. Each corner of a lattice cell has a ramp, and the four ramps are blended.
fn gradient_noise(gradients: &[DVec2], place: DVec2) -> (f64, DVec2) {
    let cell = place.floor();
    let t = place - cell;
    // 6t⁵ − 15t⁴ + 10t³ goes from 0 to 1 with no slope or curvature at either end. Its derivative is 30t² (t − 1)².
    let fade = t * t * t * (t * (t * 6.0 - 15.0) + 10.0);
    let fade_rate = 30.0 * t * t * (t * (t - 2.0) + 1.0);
    let mut value = 0.0;
    let mut slope = DVec2::ZERO;
    for corner in [DVec2::ZERO, DVec2::X, DVec2::Y, DVec2::ONE] {
        let wrap = |coordinate: f64| (coordinate as i64).rem_euclid(LATTICE as i64) as usize;
        let gradient = gradients[wrap(cell.y + corner.y) * LATTICE + wrap(cell.x + corner.x)];
        // Along each axis, the near corner's share is 1 − fade and the far corner's is fade.
        let sign = 2.0 * corner - 1.0;
        let share = 1.0 - corner + sign * fade;
        let ramp = gradient.dot(t - corner);
        value += share.x * share.y * ramp;
        // The product rule.
        slope += share.x * share.y * gradient + sign * fade_rate * DVec2::new(share.y, share.x) * ramp;
    }
    (value, slope)
}
