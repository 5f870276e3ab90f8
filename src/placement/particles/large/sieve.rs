//! A rough test of many balls at once, in single precision. It passes every ball that is near, and few others.

use glam::{DVec3, Vec3};

use super::bits::set_bits;
use crate::placement::particles::ball::Ball;

/// So many balls are tested together, which is more than most rows of cells hold.
pub const LANES: usize = 16;

/// Rounding changes a distance by less than this share of the largest coordinate.
const ROUNDING: f32 = 8.0 * f32::EPSILON;

/// Which of some consecutive balls have passed, as one bit for each.
#[derive(Clone, Copy)]
pub struct Hits {
    pub first: u32,
    pub bits: u16,
}

/// The centres and radii as columns, which compile to vector instructions.
pub struct Sieve {
    origin: DVec3,
    /// The columns of x, y, z and the radius, each with spare lanes at its end.
    columns: [Vec<f32>; 4],
    margin: f32,
}

/// A point and a reach, as a sieve sees them.
#[derive(Clone, Copy)]
pub struct Probe {
    point: Vec3,
    reach: f32,
}

impl Sieve {
    pub fn new(balls: &[Ball]) -> Self {
        let origin = balls.first().map_or(DVec3::ZERO, |ball| ball.position);
        let mut columns = [(); 4].map(|_| vec![0.0; balls.len() + LANES]);
        let [xs, ys, zs, radii] = &mut columns;
        let mut extent = Vec3::ZERO;
        for (index, ball) in balls.iter().enumerate() {
            let center = (ball.position - origin).as_vec3();
            extent = extent.max(center.abs());
            xs[index] = center.x;
            ys[index] = center.y;
            zs[index] = center.z;
            radii[index] = ball.radius as f32;
        }
        Self { origin, columns, margin: ROUNDING * extent.max_element() }
    }

    #[inline(always)]
    pub fn probe(&self, point: DVec3, reach: f64) -> Probe {
        Probe { point: (point - self.origin).as_vec3(), reach: reach as f32 + self.margin }
    }

    /// Tests up to [`LANES`] of the `count` balls from `first` on.
    #[inline(always)]
    pub fn hits(&self, Probe { point, reach }: Probe, first: usize, count: usize) -> Hits {
        let [xs, ys, zs, radii] = &self.columns;
        let (xs, ys, zs, radii) = (lanes(xs, first), lanes(ys, first), lanes(zs, first), lanes(radii, first));
        let mut bits = 0u32;
        for lane in 0..LANES {
            let x = xs[lane] - point.x;
            let y = ys[lane] - point.y;
            let z = zs[lane] - point.z;
            let limit = radii[lane] + reach;
            bits |= u32::from(x * x + y * y + z * z < limit * limit) << lane;
        }
        let asked = (1 << count.min(LANES)) - 1;
        Hits { first: first as u32, bits: (bits & asked) as u16 }
    }
}

impl Hits {
    pub fn indices(self) -> impl Iterator<Item = usize> {
        set_bits(self.bits.into()).map(move |lane| self.first as usize + lane)
    }
}

#[inline(always)]
fn lanes(column: &[f32], first: usize) -> &[f32; LANES] {
    column[first..first + LANES].try_into().expect("the range has that length")
}
