use std::f64::consts::PI;

use glam::{DMat3, DVec3};

use super::{Clump, ClumpSphere, SPHERE_INERTIA, ready};
use crate::random::Random;

fn sphere(center: [f64; 3], radius: f64) -> ClumpSphere {
    ClumpSphere { center: center.into(), radius }
}

fn volume(clump: &Clump) -> f64 {
    4.0 / 3.0 * PI * clump.given_radius.powi(3)
}

#[test]
fn two_spheres_lose_their_lens() {
    for apart in [0.01, 0.4, 1.0, 1.7, 2.0, 3.0] {
        let way = apart * DVec3::new(0.6, 0.8, 0.0);
        let clump = Clump::new(
            &[sphere([5.0, 0.0, 0.0], 1.0), ClumpSphere { center: 5.0 * DVec3::X + way, radius: 1.0 }],
            true,
        );
        let apart = apart.min(2.0);
        let lens = PI * (4.0 + apart) * (2.0 - apart).powi(2) / 12.0;
        let tolerance = if apart < 0.03 { 3e-3 } else { 2e-4 };
        assert!((volume(&clump) / (8.0 / 3.0 * PI - lens) - 1.0).abs() < tolerance, "{apart}");
        let shared = 2.0 * (0.5 * apart).acos() - 0.5 * apart * (4.0 - apart * apart).sqrt();
        assert!(
            (clump.area * PI * clump.given_radius.powi(2) / (2.0 * PI - shared) - 1.0).abs() < tolerance,
            "{apart}"
        );
    }
}

#[test]
fn hidden_and_repeated_spheres_add_nothing() {
    let outer = sphere([1.0, 2.0, 3.0], 2.0);
    let clump = Clump::new(&[sphere([1.0, 2.0, 3.0], 1.0), outer, outer, sphere([1.5, 2.0, 3.5], 0.5)], false);
    assert!((clump.given_radius - 2.0).abs() < 1e-9 && clump.moments.abs_diff_eq(DVec3::ONE, 1e-9), "{clump:?}");
}

#[test]
fn random_unions_have_the_moments_that_counting_points_gives() {
    let mut random = Random::new(1, "unions");
    for count in [3, 9] {
        let mut draw = || sphere([0; 3].map(|_| random.between(-1.0, 1.0)), random.between(0.4, 1.0));
        let clump = Clump::new(&Vec::from_iter((0..count).map(|_| draw())), false);
        let steps = 90;
        let cell = 2.0 * clump.reach / f64::from(steps);
        let point = |number: i32| {
            let index = DVec3::from([number % steps, number / steps % steps, number / (steps * steps)].map(f64::from));
            (index + 0.5) * cell - clump.reach
        };
        let is_inside = |point: &DVec3| clump.spheres.iter().any(|it| it.center.distance(*point) < it.radius);
        let inside: Vec<DVec3> = (0..steps.pow(3)).map(point).filter(is_inside).collect();
        let count = inside.len() as f64;
        assert!((count * cell.powi(3) / (4.0 / 3.0 * PI) - 1.0).abs() < 3e-3);
        assert!((inside.iter().sum::<DVec3>() / count).length() < 3e-3);
        let inertia = inside.iter().map(|&point| crate::geometry::inertia_of_point(clump.principal.inverse() * point));
        let inertia = inertia.sum::<DMat3>() / (count * SPHERE_INERTIA);
        assert!(inertia.abs_diff_eq(DMat3::from_diagonal(clump.moments), 0.01), "{inertia} {}", clump.moments);

        for sphere in &clump.spheres {
            let normal = DVec3::from([0; 3].map(|_| random.between(-1.0, 1.0))).normalize();
            let moment = (clump.principal.inverse() * sphere.center).cross(normal);
            let by_levers: f64 = clump.levers(sphere).iter().map(|lever| lever.dot(normal).powi(2)).sum();
            assert!((by_levers - moment.dot(moment / clump.moments) / SPHERE_INERTIA).abs() < 1e-9);
        }
    }
}

#[test]
fn an_ellipsoid_fills_most_of_its_outline_and_no_more() {
    for axes in [[1.5, 1.0, 0.75], [2.0, 1.0, 1.0], [2.0, 2.0, 1.0], [1.05, 1.0, 1.0], [4.0, 2.0, 1.0]].map(DVec3::from)
    {
        let spheres = ready::ellipsoid(axes, 64);
        let clump = Clump::new(&spheres, false);
        let filled = volume(&clump) / (4.0 / 3.0 * PI * axes.element_product());
        assert!((0.8..=1.0001).contains(&filled), "{axes}: {} spheres fill {filled}", spheres.len());
        assert!(clump.spheres[0].center.length() < 1e-6 && spheres.len() >= 3, "{axes}");
    }
}

#[test]
fn a_rock_is_one_piece_with_corners() {
    let mut random = Random::new(2, "rocks");
    for axes in [[1.3, 1.0, 0.8], [1.0, 1.0, 1.0], [1.3, 1.0, 0.0]].map(DVec3::from) {
        let spheres = ready::rock(axes, 12, &mut || random.unit());
        let overlaps = |a: &ClumpSphere, b: &ClumpSphere| a != b && a.center.distance(b.center) < a.radius + b.radius;
        assert!(spheres.len() == 12 && spheres.iter().all(|a| spheres.iter().any(|b| overlaps(a, b))), "{axes}");
        assert!(Clump::new(&spheres, axes.z == 0.0).reach > 1.2, "{axes}");
    }
}
