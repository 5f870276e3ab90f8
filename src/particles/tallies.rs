//! The sums that the device keeps for each solid as whole numbers, and their units.

use bytemuck::{Pod, Zeroable};
use glam::{DVec3, I64Vec3};
use serde::{Deserialize, Serialize};

use super::features::substep_length;
use super::structs::Tally;
use crate::prepare::PreparedScene;
use crate::state::SensorTally;

/// The units are fitted to the smallest class of particles, but to none smaller than this share of the largest.
const MIN_RADIUS_SHARE: f64 = 0.05;
/// The counts in the most violent force on such a particle, and in its mass. A sum has 63 bits.
const COUNTS_PER_VIOLENT_FORCE: f64 = (1u64 << 36) as f64;
const COUNTS_PER_PARTICLE_MASS: f64 = (1u64 << 26) as f64;
/// A torque is summed as a force at a lever of this many radii.
const LEVER_RADII: f64 = 64.0;

#[derive(Debug, Clone, Copy)]
pub struct Units {
    pub per_newton: f32,
    pub per_kilogram: f32,
    /// A torque counts as a force at the reciprocal of this lever.
    pub inverse_lever: f32,
}

/// The shaders' `Tally`, with each pair of words as one integer.
#[derive(Debug, Clone, Copy, Default, Pod, Zeroable, Serialize, Deserialize)]
#[repr(C)]
pub struct SolidTally {
    /// This and the torque are summed over the substeps of the last step.
    force: [i64; 3],
    torque: [i64; 3],
    /// Only the device reads this, and only within a step.
    #[serde(skip)]
    hold: [i64; 6],
    passed: i64,
    passed_mass: i64,
}

const _: () = assert!(size_of::<SolidTally>() == size_of::<Tally>());

impl Units {
    pub fn new(scene: &PreparedScene, level_radii: &[f64]) -> Self {
        let largest = level_radii[0];
        let smallest = level_radii[level_radii.len() - 1];
        let radius = smallest.max(MIN_RADIUS_SHARE * largest);
        let masses = scene.groups.iter().map(|group| scene.materials[group.material].particle_mass(radius));
        let mass = masses.fold(f64::INFINITY, f64::min);
        let dt = substep_length(scene);
        // No stable contact pushes such a particle by its radius in one substep.
        let violent_force = mass * radius / (dt * dt);
        Self {
            per_newton: (COUNTS_PER_VIOLENT_FORCE / violent_force) as f32,
            per_kilogram: (COUNTS_PER_PARTICLE_MASS / mass) as f32,
            inverse_lever: (1.0 / (LEVER_RADII * radius)) as f32,
        }
    }

    /// Turns a force that has been summed over a step's substeps into its mean.
    fn mean_newtons_per_count(&self, substeps: u32) -> f64 {
        1.0 / (f64::from(self.per_newton) * f64::from(substeps))
    }
}

impl SolidTally {
    pub fn of_sensor(sensor: &SensorTally, units: &Units) -> Self {
        let passed_mass = (sensor.passed_mass * f64::from(units.per_kilogram)) as i64;
        Self { passed: sensor.passed as i64, passed_mass, ..Self::default() }
    }

    pub fn mean_force(&self, units: &Units, substeps: u32) -> DVec3 {
        I64Vec3::from(self.force).as_dvec3() * units.mean_newtons_per_count(substeps)
    }

    pub fn mean_torque(&self, units: &Units, substeps: u32) -> DVec3 {
        I64Vec3::from(self.torque).as_dvec3() * units.mean_newtons_per_count(substeps) / f64::from(units.inverse_lever)
    }

    pub fn passed(&self) -> u64 {
        self.passed as u64
    }

    pub fn passed_mass(&self, units: &Units) -> f64 {
        self.passed_mass as f64 / f64::from(units.per_kilogram)
    }
}
