//! What a sample holds of the particles, in place of the particles themselves.

use glam::DVec3;

#[derive(Debug, Clone, Default, PartialEq)]
pub struct ParticleSums {
    /// One entry for each of the scene's particle groups.
    pub groups: Vec<GroupSums>,
    /// It covers every bit of every particle.
    pub hash: u64,
}

/// The means are weighted by mass, and are 0 in an empty group.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct GroupSums {
    pub count: u64,
    /// How many centres lie under the ground.
    pub below_ground: u64,
    /// How many have no ground straight under or over them.
    pub off_map: u64,
    pub mass: f64,
    pub kinetic_energy: f64,
    pub rotational_energy: f64,
    pub max_speed: f64,
    /// The same without those that are falling below all that could stop them.
    pub max_speed_in_reach: f64,
    pub center_of_mass: DVec3,
    pub mean_velocity: DVec3,
    pub mean_spin: DVec3,
}
