mod emitters;
mod fills;
mod given;

use glam::DVec3;

use super::Seed;
use crate::scene::Scene;

fn all(scene: &Scene) -> Vec<Seed> {
    scene.groups.iter().flat_map(|group| group.placed.clone()).collect()
}

/// The way from `a` to `b`, across a periodic side if that is shorter.
fn offset(a: &Seed, b: &Seed, scene: &Scene) -> DVec3 {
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
fn assert_apart(seeds: &[Seed], scene: &Scene) {
    for (index, a) in seeds.iter().enumerate() {
        for b in &seeds[..index] {
            assert!(offset(a, b, scene).length() > a.radius + b.radius, "{a:?} overlaps {b:?}");
        }
    }
}
