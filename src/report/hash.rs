//! A hash of the whole state.

use xxhash_rust::xxh3::Xxh3;

use super::numbers::plain;
use crate::state::State;

pub fn of_state(state: &State) -> String {
    let mut hasher = Xxh3::new();
    let mut bytes = Vec::new();
    let mut add = |parts: &[&[f64]]| {
        bytes.clear();
        for &number in parts.iter().copied().flatten() {
            bytes.extend_from_slice(&plain(number).to_le_bytes());
        }
        hasher.update(&bytes);
    };
    // Baselines store this hash, so the numbers and their order must stay as they are.
    for (index, object) in state.objects.iter().enumerate().filter(|(_, object)| object.present) {
        add(&[&[index as f64], object.pose.position.as_ref(), object.pose.rotation.as_ref()]);
        add(&[object.velocity.as_ref(), object.spin.as_ref()]);
        add(&[object.particle_force.as_ref(), object.particle_torque.as_ref()]);
    }
    for particle in state.particles.rows() {
        let scalars = [particle.id.into(), u32::from(particle.group).into(), particle.radius, particle.load];
        add(&[&scalars, particle.position.as_ref(), particle.velocity.as_ref(), particle.spin.as_ref()]);
    }
    for group in &state.groups {
        add(&[&[group.emitted as f64, group.removed as f64]]);
    }
    for sensor in &state.sensors {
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

    use super::of_state;
    use crate::state::{Particle, State};

    fn hash_with_spin(z: f64) -> String {
        let particles = [Particle { spin: DVec3::new(1.0, 2.0, z), ..Particle::default() }].into_iter().collect();
        of_state(&State { particles, ..State::default() })
    }

    #[test]
    fn the_last_bit_counts_but_the_sign_of_zero_does_not() {
        assert_ne!(hash_with_spin(1.0), hash_with_spin(1.0 + f64::EPSILON));
        assert_eq!(hash_with_spin(0.0), hash_with_spin(-0.0));
    }
}
