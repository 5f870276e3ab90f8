//! A hash of the whole state.

use glam::DVec3;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::{Xxh3, xxh3_64};

use super::numbers::plain;
use crate::placement::PlacedScene;
use crate::state::{Detail, SensorTally, State};

/// What a hash covers. Baselines store hashes, so each version's numbers and their order must stay as they are.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(transparent)]
pub struct HashVersion(u32);

impl HashVersion {
    /// Every object, known by its place in the scene, and every particle in the order of the ids.
    pub const FIRST: Self = Self(1);
    /// Objects are known by their names, and fixed ones count only while they are absent or particles push them. So
    /// scenery that nothing meets changes no hash. The device hashes and sums the particles.
    pub const LATEST: Self = Self(2);

    /// What a state must hold for its figures to be worked out.
    pub fn detail(self) -> Detail {
        if self == Self::FIRST { Detail::EveryParticle } else { Detail::Sums }
    }

    /// That of a file which does not say.
    pub(super) fn unstated() -> Self {
        Self::FIRST
    }
}

pub fn of_state(scene: &PlacedScene, state: &State, sensors: &[SensorTally], version: HashVersion) -> String {
    let mut hasher = Xxh3::new();
    let mut bytes = Vec::new();
    let mut add = |parts: &[&[f64]]| {
        bytes.clear();
        for &number in parts.iter().copied().flatten() {
            bytes.extend_from_slice(&plain(number).to_le_bytes());
        }
        hasher.update(&bytes);
    };
    for (index, (described, object)) in scene.objects.iter().zip(&state.objects).enumerate() {
        let is_pushed = object.particle_force != DVec3::ZERO || object.particle_torque != DVec3::ZERO;
        let identity = match version {
            HashVersion::FIRST if !object.present => continue,
            HashVersion::FIRST => index as f64,
            _ if scene.is_fixed(described) && object.present && !is_pushed => continue,
            // A float holds 53 bits exactly.
            _ => (xxh3_64(described.name.as_bytes()) >> 11) as f64,
        };
        add(&[&[identity]]);
        if !object.present {
            continue;
        }
        add(&[object.pose.position.as_ref(), object.pose.rotation.as_ref()]);
        add(&[object.velocity.as_ref(), object.spin.as_ref()]);
        add(&[object.particle_force.as_ref(), object.particle_torque.as_ref()]);
    }
    for joint in state.joints.iter().filter(|joint| joint.present) {
        add(&[&[joint.position, joint.speed], joint.force.as_ref(), joint.torque.as_ref()]);
    }
    if version == HashVersion::FIRST {
        for particle in state.particles.rows() {
            let scalars = [particle.id.into(), u32::from(particle.group).into(), particle.radius, particle.load];
            add(&[&scalars, particle.position.as_ref(), particle.velocity.as_ref(), particle.spin.as_ref()]);
        }
    } else if !scene.groups.is_empty() {
        add(&[&[(state.sums.hash >> 32) as u32, state.sums.hash as u32].map(f64::from)]);
    }
    for group in &state.groups {
        add(&[&[group.emitted as f64, group.removed as f64]]);
    }
    for tally in &state.bonds.tallies {
        add(&[&[tally.intact as f64, tally.broken as f64]]);
    }
    for sensor in sensors {
        add(&[&[sensor.inside as f64, sensor.inside_mass, sensor.passed as f64, sensor.passed_mass]]);
    }
    let contacts = state.contacts;
    let counts =
        [contacts.particle_particle, contacts.particle_terrain, contacts.particle_object, contacts.particle_wall];
    add(&[&counts.map(|count| count as f64), &[contacts.max_overlap]]);
    format!("{:016x}", hasher.digest())
}

#[cfg(test)]
mod tests {
    use glam::DVec3;

    use super::{HashVersion, of_state};
    use crate::prepare::testing::load;
    use crate::state::{Particle, State};

    fn hash_with_spin(z: f64) -> String {
        let particles = [Particle { spin: DVec3::new(1.0, 2.0, z), ..Particle::default() }].into_iter().collect();
        of_state(&load(serde_json::json!({})), &State { particles, ..State::default() }, &[], HashVersion::FIRST)
    }

    #[test]
    fn the_last_bit_counts_but_the_sign_of_zero_does_not() {
        assert_ne!(hash_with_spin(1.0), hash_with_spin(1.0 + f64::EPSILON));
        assert_eq!(hash_with_spin(0.0), hash_with_spin(-0.0));
    }
}
