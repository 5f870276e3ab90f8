//! Rays against the exact distances to each shape.

use glam::DVec3;

use super::Ray;
use crate::geometry::testing::{KINDS, Maker};
use crate::geometry::{Mesh, Shape};

const ROUNDING: f64 = 1e-7;

/// Whether the ray crosses the surface before it has gone a distance, as closely spaced signed distances show it.
fn changes_side_within(shape: &Shape, ray: Ray, distance: f64) -> bool {
    let depths = (0..200).map(|step| shape.signed_distance(ray.at(distance * f64::from(step) / 200.0)));
    let (low, high) = depths.fold((0.0_f64, 0.0_f64), |(low, high), depth| (low.min(depth), high.max(depth)));
    low < -ROUNDING && high > ROUNDING
}

#[test]
fn a_ray_stops_on_the_surface_and_has_crossed_none_before() {
    let mut hits = [0; KINDS];
    for case in 0..400 {
        let mut maker = Maker::new(case, "rays");
        let kind = case / 2 % KINDS;
        let shape = maker.shape(kind);
        for _ in 0..20 {
            let origin = maker.vector(-2.0, 2.0);
            // Snapped rays run along faces, and through edges, corners and tips.
            let Some(direction) = (maker.vector(-0.7, 0.7) - origin).try_normalize() else { continue };
            let ray = Ray { origin, direction };
            let crossing = shape.first_crossing(ray);
            let free_way = crossing.map_or(8.0, |crossing| crossing.distance);
            assert!(!changes_side_within(&shape, ray, free_way), "{ray:?} passes through {shape:?}");
            let Some(crossing) = crossing else { continue };
            hits[kind] += 1;
            let point = ray.at(crossing.distance);
            assert!(shape.signed_distance(point).abs() < ROUNDING, "{ray:?} stops off {shape:?}");
            assert!((crossing.normal.length() - 1.0).abs() < ROUNDING, "{ray:?} on {shape:?}");
            if !maker.snapped {
                let outside = shape.signed_distance(point + 1e-6 * crossing.normal);
                assert!((outside - 1e-6).abs() < 1e-10, "{ray:?} has the wrong normal on {shape:?}");
            }
        }
    }
    assert!(hits.iter().all(|&count| count > 100), "{hits:?}");
}

#[test]
fn no_ray_from_inside_a_hull_slips_out_through_a_corner_or_an_edge() {
    for case in 0..40 {
        let mut maker = Maker::new(case, "watertight");
        let mesh = Mesh::hull(&[(); 30].map(|()| maker.vector(-1.0, 1.0))).unwrap();
        let origin = mesh.vertices.iter().sum::<DVec3>() / mesh.vertices.len() as f64;
        let corners = (0..mesh.triangles.len()).map(|index| mesh.triangle(index));
        let targets: Vec<DVec3> = corners.flat_map(|[a, b, _]| [a, a.midpoint(b)]).collect();
        let shape = Shape::Hull(mesh.into());
        for target in targets {
            let crossing = shape.first_crossing(Ray { origin, direction: (target - origin).normalize() });
            assert!((crossing.unwrap().distance - target.distance(origin)).abs() < 1e-12);
        }
    }
}

#[test]
fn a_ray_from_far_away_finds_a_small_cone_to_the_last_digits_of_its_distance() {
    let cone = Shape::Cylinder { radius_bottom: 0.002, radius_top: 0.0, height: 0.002 };
    let crossing = cone.first_crossing(Ray { origin: -1e5 * DVec3::X, direction: DVec3::X }).unwrap();
    assert!((crossing.distance - (1e5 - 0.001)).abs() < 1e-10, "{crossing:?}");
}
