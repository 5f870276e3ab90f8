mod emitters;
mod fills;
mod given;
mod large;
mod releases;

use glam::DVec3;

use crate::prepare::PreparedScene;
use crate::scene::Scene;
use crate::state::{GroupId, Particle};

fn all(scene: &PreparedScene) -> Vec<Particle> {
    scene.particles.columns.rows().collect()
}

fn of_group(scene: &PreparedScene, group: usize) -> Vec<Particle> {
    scene.particles.rows_of(GroupId::new(group)).collect()
}

/// The way from `a` to `b`, across a periodic side if that is shorter.
fn offset(a: &Particle, b: &Particle, scene: &Scene) -> DVec3 {
    let mut offset = b.position - a.position;
    for (axis, domain) in (0..3).filter_map(|axis| Some((axis, scene.domain.as_ref().filter(|d| d.is_periodic(axis))?)))
    {
        let period = domain.bounds.size()[axis];
        offset[axis] -= period * (offset[axis] / period).round();
    }
    offset
}

/// By brute force.
#[track_caller]
fn assert_apart(particles: &[Particle], scene: &Scene) {
    for (index, a) in particles.iter().enumerate() {
        for b in &particles[..index] {
            assert!(offset(a, b, scene).length() > a.radius + b.radius, "{a:?} overlaps {b:?}");
        }
    }
}
