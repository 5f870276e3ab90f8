//! The seeded tilt of rough ground. `shaders/particles/roughness.glsl` has the same field for particles.
//!
//! Each point of a square lattice has a random vector, and the tilt at a place is a smooth blend of the four around it.
//! It has to be smooth, or rocks that start side by side would meet the same tilts all the way down.

use glam::{DQuat, DVec2, DVec3, IVec2, UVec2, UVec3};

use crate::material::{MaterialId, Materials};
use crate::random::Random;

/// The farthest that a place may lie from the lattice's origin, in its spacings. An f32 still resolves them there.
pub const MAX_BUMPS_ACROSS: f64 = 1e6;

/// A rock that is slower than this share of √(g r) feels less and less of the tilt, so that it can come to rest.
pub const CREEP_SHARE: f64 = 0.1;

/// The crest of a bump is taken to have a curvature of this times its slope, over the roughness length. A rock that is
/// too fast to follow that takes off.
pub const CREST_CURVATURE: f64 = 3.0;

/// Each component of a lattice point's vector is one of this many even steps.
const STEPS: u32 = 1024;

#[derive(Debug, Clone, PartialEq)]
pub struct Bumps {
    pub seed: u32,
    /// One for each material.
    pub scales: Vec<BumpScale>,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct BumpScale {
    /// The tangent of half the roughness angle.
    pub half_tangent: f64,
    /// One over the roughness length.
    pub per_metre: f64,
}

impl Bumps {
    pub fn new(scene_seed: u64, materials: &Materials) -> Self {
        let scales = materials.iter().map(|material| BumpScale {
            half_tangent: libm::tan(0.5 * material.roughness.angle),
            per_metre: material.roughness.length.recip(),
        });
        Self { seed: Random::new(scene_seed, "roughness").index(u32::MAX as usize) as u32, scales: scales.collect() }
    }

    /// The rotation that tilts ground with this normal at a place. None if the material is smooth. The tilt of a
    /// profile stays in the profile's plane.
    pub fn tilt(&self, material: MaterialId, place: DVec2, normal: DVec3, is_profile: bool) -> Option<DQuat> {
        let scale = self.scales[u32::from(material) as usize];
        if scale.half_tangent == 0.0 {
            return None;
        }
        let lean = self.lean_at(place * scale.per_metre) * scale.half_tangent;
        let axis = normal.cross(if is_profile { lean.with_z(0.0) } else { lean });
        Some(DQuat::from_vec4(axis.extend(1.0)).normalize())
    }

    /// The random field at a place, in lattice spacings. Each component has a mean of 0 and a variance of 1 everywhere.
    fn lean_at(&self, place: DVec2) -> DVec3 {
        let cell = place.floor();
        let within = place - cell;
        // The smoothstep weights of the far and the near lattice point along each axis.
        let far = within * within * (3.0 - 2.0 * within);
        let near = 1.0 - far;
        let at = |east: i32, north: i32| self.lattice_vector(cell.as_ivec2().wrapping_add(IVec2::new(east, north)));
        let blend = (at(0, 0) * near.x + at(1, 0) * far.x) * near.y + (at(0, 1) * near.x + at(1, 1) * far.x) * far.y;
        blend / (near * near + far * far).element_product().sqrt()
    }

    fn lattice_vector(&self, point: IVec2) -> DVec3 {
        let spread = point.as_uvec2().wrapping_mul(UVec2::new(0x9e37_79b1, 0x85eb_ca77));
        let mut bits = spread.x.wrapping_add(spread.y).wrapping_add(self.seed);
        // After these steps, every bit depends on all of the others.
        bits = (bits ^ bits >> 16).wrapping_mul(0x7feb_352d);
        bits = (bits ^ bits >> 15).wrapping_mul(0x846c_a68b);
        bits ^= bits >> 16;
        let steps = UVec3::new(bits, bits / STEPS, bits / (STEPS * STEPS)) % STEPS;
        // An even spread over a width of √12 has a variance of 1.
        (steps.as_dvec3() - 0.5 * f64::from(STEPS - 1)) * (12f64.sqrt() / f64::from(STEPS))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::material::{Material, Roughness};

    #[test]
    fn the_tilt_has_the_given_deviation_on_any_slope_and_is_forgotten_within_two_lengths() {
        let roughness = Roughness { angle: 0.1, length: 0.5 };
        let materials = Materials::new(vec![Material { roughness, ..Material::default() }]);
        for seed in 0..4 {
            let (bumps, mut random) = (Bumps::new(seed, &materials), Random::new(seed, "places"));
            let normal = DVec3::new(random.between(-3.0, 3.0), random.between(-3.0, 3.0), 1.0).normalize();
            let along = normal.any_orthonormal_vector();
            let tilt =
                |place| (bumps.tilt(MaterialId::DEFAULT, place, normal, false).unwrap() * normal).dot(along).asin();
            let places: Vec<DVec2> = (0..20_000).map(|_| 900.0 * DVec2::new(random.unit(), random.unit())).collect();
            let mean = |term: &dyn Fn(DVec2) -> f64| places.iter().map(|&place| term(place)).sum::<f64>() / 20_000.0;
            let correlation = |gap: f64| mean(&|place| tilt(place) * tilt(place + gap * DVec2::X)) / 0.01;
            assert!(mean(&tilt).abs() < 0.003);
            assert!((correlation(0.0) - 1.0).abs() < 0.04 && correlation(0.02) > 0.95 && correlation(1.0).abs() < 0.03);
        }
    }
}
