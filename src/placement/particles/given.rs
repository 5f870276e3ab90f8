//! Completing the particles of a list or a table: their missing radii, and their places on the ground and in a period.

use glam::DVec3;

use super::draws::shuffled_radii;
use super::resting::clear_of_ground;
use crate::geometry::ClumpSphere;
use crate::random::Random;
use crate::scene::{Domain, GivenParticles, Group, Scene};
use crate::state::Particle;

pub fn of_group(group: &Group, given: &GivenParticles, scene: &Scene) -> impl Iterator<Item = Particle> {
    let mut random = Random::new(scene.seed, &format!("radii of {}", group.name));
    let missing_radii = match &given.sizes {
        Some(sizes) => shuffled_radii(sizes, given.count_without_radius(), &mut random),
        None => Vec::new(),
    };
    let mut missing_radii = missing_radii.into_iter();
    given.particles.rows().map(move |mut particle| {
        if particle.radius == GivenParticles::NO_RADIUS {
            particle.radius = missing_radii.next().expect("a group with missing radii has sizes");
        }
        if given.clears_ground
            && let Some(terrain) = &scene.terrain
        {
            let map = &terrain.heightmap;
            let lift = |sphere: ClumpSphere| {
                (clear_of_ground(map, sphere.center, sphere.radius) - sphere.center).dot(map.up())
            };
            particle.position = match group.shape {
                Some(_) => particle.position + map.up() * group.spheres_of(particle).map(lift).fold(0.0, f64::max),
                None => clear_of_ground(map, particle.position, particle.radius),
            };
        }
        if let Some(domain) = &scene.domain {
            particle.position = wrapped(particle.position, domain);
        }
        particle
    })
}

/// The periodic image of a position that lies in the domain. One that lies there already keeps its bits.
fn wrapped(mut position: DVec3, domain: &Domain) -> DVec3 {
    for axis in (0..3).filter(|&axis| domain.is_periodic(axis)) {
        let low = domain.bounds.min[axis];
        let high = domain.bounds.max[axis];
        if !(low..high).contains(&position[axis]) {
            position[axis] = low + (position[axis] - low).rem_euclid(high - low);
        }
    }
    position
}
