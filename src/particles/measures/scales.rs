//! The units of the measures' sums.
//!
//! A sum has 63 bits. Its unit is fitted to the smallest grain, as far as the largest leaves room for that.

use crate::material::ContactModel;
use crate::prepare::PreparedScene;
use crate::scene::Group;

/// The counts in the weight of the smallest grain, and the most in the force that would squash the largest.
const COUNTS_PER_LEAST_FORCE: f64 = (1u64 << 24) as f64;
const MAX_COUNTS_PER_CRUSHING_FORCE: f64 = (1u64 << 52) as f64;
/// Without gravity, a grain counts as weighing this share of the force that would squash it.
const LEAST_FORCE_SHARE: f64 = 1e-9;
/// The counts in the mass of the smallest grain, and the most in that of the largest.
const COUNTS_PER_LEAST_MASS: f64 = (1u64 << 26) as f64;
const MAX_COUNTS_PER_MASS: f64 = (1u64 << 44) as f64;
/// No radius is more than this many units of length.
const MAX_RADIUS: f64 = 64.0;
/// A scene is taken to move by at least this many of its smallest radii in a substep.
const MIN_TYPICAL_TRAVEL: f64 = 1e-3;
const POWER_PER_SPEED: f64 = 16.0;

/// The first four are the shaders' `Scales`.
#[derive(Debug, Clone, Copy)]
pub struct Scales {
    pub per_speed: f32,
    pub per_length: f32,
    pub power: f32,
    pub per_runout: f32,
    pub per_newton: f32,
    pub per_kilogram: f32,
}

impl Scales {
    pub fn new(scene: &PreparedScene) -> Self {
        let least = |of: &dyn Fn(&Group, f64) -> f64| {
            scene.groups.iter().map(|group| of(group, group.radius_range.0)).fold(f64::INFINITY, f64::min)
        };
        let greatest = |of: &dyn Fn(&Group, f64) -> f64| {
            scene.groups.iter().map(|group| of(group, group.radius_range.1)).fold(0.0, f64::max)
        };
        let mass = |group: &Group, radius: f64| scene.materials[group.material].particle_mass(radius);
        let crushing = |group: &Group, radius: f64| match scene.contact.model {
            ContactModel::Hertz => scene.materials[group.material].youngs_modulus * radius * radius,
            ContactModel::Linear { stiffness } => stiffness * radius,
        };
        let weight = |group: &Group, radius: f64| match scene.gravity.length() {
            0.0 => LEAST_FORCE_SHARE * crushing(group, radius),
            gravity => gravity * mass(group, radius),
        };
        let length = least(&|_, radius| radius).max(greatest(&|_, radius| radius) / MAX_RADIUS);
        let substep = scene.dt / f64::from(scene.stepping.substeps);
        let speed = scene.stepping.expected_speed.max(MIN_TYPICAL_TRAVEL * least(&|_, radius| radius) / substep);
        let diagonal = scene.terrain.as_ref().map_or(1.0, |terrain| terrain.heightmap.size.length());
        let per_newton =
            f64::min(COUNTS_PER_LEAST_FORCE / least(&weight), MAX_COUNTS_PER_CRUSHING_FORCE / greatest(&crushing));
        Self {
            per_speed: speed.recip() as f32,
            per_length: length.recip() as f32,
            power: (POWER_PER_SPEED / speed) as f32,
            per_runout: diagonal.recip() as f32,
            per_newton: per_newton as f32,
            per_kilogram: f64::min(COUNTS_PER_LEAST_MASS / least(&mass), MAX_COUNTS_PER_MASS / greatest(&mass)) as f32,
        }
    }
}
