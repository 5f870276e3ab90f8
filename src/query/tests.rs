use glam::{DQuat, DVec2, DVec3};

use super::{to_domain, to_terrain};
use crate::geometry::testing::{CONVEX_KINDS, KINDS, Maker, assert_near, reach};
use crate::geometry::{Bounds, Pose, Shape, Solid, blend, weights_in_triangle};
use crate::scene::{Domain, Side};
use crate::terrain::Heightmap;

/// From -16 to 16 m, with heights from x and y.
fn ground(columns: usize, rows: usize, mut height: impl FnMut(f64, f64) -> f64) -> Heightmap {
    let place = |index: usize| 32.0 * index as f64 / (columns - 1) as f64 - 16.0;
    let heights =
        (0..rows * columns).map(|index| height(place(index % columns), place(index / columns)) as f32).collect();
    Heightmap { columns, rows, heights, origin: DVec2::splat(-16.0), size: DVec2::splat(32.0) }
}

fn distance(shape: &Shape, pose: Pose, map: &Heightmap) -> f64 {
    to_terrain(shape, pose, map, f64::INFINITY).unwrap().distance
}

#[test]
fn an_even_slope_is_one_plane_at_any_resolution_and_depth() {
    for samples in [2, 17, 129] {
        for slope in [DVec2::ZERO, DVec2::new(0.5, -0.25)] {
            let (map, normal) =
                (ground(samples, samples, |x, y| slope.dot(DVec2::new(x, y))), (-slope).extend(1.0).normalize());
            for case in 0..8 * KINDS {
                let mut maker = Maker::new(case, "slope");
                let (shape, pose) = (maker.shape(case / 8), maker.pose(2.0));
                let found = to_terrain(&shape, pose, &map, 10.0).unwrap();
                assert_near(found.distance, -reach(&shape, pose, -normal), 1e-6, (samples, &shape, pose));
                assert!(found.normal.abs_diff_eq(-normal, 1e-4), "{found:?} {samples} {shape:?} {pose:?}");
                assert_near(found.point_b.dot(normal), 0.0, 1e-5, found);
            }
        }
    }
}

#[test]
fn a_profile_is_one_line_too() {
    let normal = DVec3::new(-0.5, 1.0, 0.0).normalize();
    for samples in [2, 257] {
        let map = ground(samples, 1, |x, _| 0.5 * x);
        for case in 0..20 * KINDS {
            let mut maker = Maker::new(case, "profile");
            let (shape, pose) = (maker.shape(case / 20), maker.planar_pose(2.0));
            let found = to_terrain(&shape, pose, &map, 10.0).unwrap();
            assert_near(found.distance, -reach(&shape, pose, -normal), 1e-6, (samples, &shape, pose));
            assert!(found.normal.abs_diff_eq(-normal, 1e-4), "{found:?}");
        }
    }
}

#[test]
fn rough_ground_is_as_far_as_its_nearest_triangle_and_a_graze_is_shallow() {
    for case in 0..30 * CONVEX_KINDS {
        let mut maker = Maker::new(case, "rough");
        let map = ground(33, 33, |_, _| maker.number(-0.7, 0.7));
        let (shape, mut pose) = (maker.shape(case / 30), maker.pose(1.0));
        pose.position.z += 4.0;
        let cells = (10..22).flat_map(|column| (10..22).map(move |row| (column, row)));
        let triangles = cells.flat_map(|(column, row)| map.triangles(column, row)).flatten();
        let solid = Solid::new(&shape, pose, false);
        let to_each =
            triangles.map(|corners| solid.separation(&Solid::around(&corners, false), 99.0).unwrap().distance);
        let found = to_terrain(&shape, pose, &map, 10.0).unwrap();
        assert_near(found.distance, to_each.fold(f64::INFINITY, f64::min), 1e-6, (case, &shape, pose));
        for depth in [0.0, 1e-3, 0.03] {
            let sunk = Pose { position: pose.position + (found.distance + depth) * found.normal, ..pose };
            let got = distance(&shape, sunk, &map);
            assert!(got <= 1e-6 - 0.01 * depth && got >= -1.5 * depth - 1e-6, "{got} at {depth} in case {case}");
        }
    }
}

#[test]
fn a_plank_over_a_ridge_or_a_cliff_is_only_as_deep_as_it_cuts() {
    let plank = Shape::Box { size: DVec3::new(8.0, 0.2, 0.2) };
    for samples in [3, 33, 513] {
        let ridge = ground(samples, samples, |x, _| -0.5 * x.abs());
        for (roll, half_height) in [(0.0, 0.1), (45f64, 0.02f64.sqrt())] {
            let rotation = DQuat::from_rotation_x(roll.to_radians());
            let pose = Pose { position: DVec3::new(0.3, 0.0, half_height - 0.05), rotation };
            assert_near(distance(&plank, pose, &ridge), -0.05, 1e-6, (samples, roll));
        }
        let rotation = DQuat::from_rotation_y(0.2);
        let tipping = Pose { position: rotation * DVec3::new(1.0, 0.0, 0.07), rotation };
        assert_near(distance(&plank, tipping, &ground(samples, samples, |x, _| -x.max(0.0))), -0.03, 1e-6, samples);
    }
}

#[test]
fn a_ball_meets_peaks_valleys_holes_and_edges() {
    let ball = Shape::Sphere { radius: 1.0 };
    let peak = ground(33, 33, |x, y| if x == 0.0 && y == 0.0 { 3.0 } else { 0.0 });
    let valley = ground(33, 33, |x, _| x.abs());
    let holed = ground(33, 33, |x, y| if x.abs() < 3.0 && y.abs() < 3.0 { f64::NAN } else { 0.0 });
    for (map, place, wanted) in [
        (&peak, [0.0, 0.0, 3.75], -0.25),
        (&peak, [0.0, 0.0, 5.0], 1.0),
        (&valley, [0.0, 0.3, 1.0], 0.5f64.sqrt() - 1.0),
        (&holed, [0.5, 0.0, -4.0], 1.5),
        (&holed, [2.7, 0.0, 0.4], -0.5),
        (&holed, [15.5, 0.0, -7.0], -8.0),
        (&holed, [19.0, 0.0, 4.0], 4.0),
        (&holed, [16.9, 0.0, -3.0], -0.1),
    ] {
        assert_near(distance(&ball, Pose::at(place.into()), map), wanted, 1e-7, place);
    }
    assert_eq!(to_terrain(&ball, Pose::at(DVec3::ZERO), &holed, 0.0), None);
}

#[test]
fn a_crate_placed_on_the_written_height_touches() {
    let (map, shape) = (ground(5, 5, |_, _| 812.3), Shape::Box { size: DVec3::ONE });
    assert_eq!(to_terrain(&shape, Pose::at(DVec3::new(1.0, 2.0, 812.8)), &map, 0.0).unwrap().distance, 0.0);
    assert_eq!(to_terrain(&shape, Pose::at(DVec3::new(1.0, 2.0, 812.801)), &map, 0.0), None);
}

#[test]
fn only_walls_of_the_domain_count() {
    let sides = [[Side::Periodic; 2], [Side::Wall; 2], [Side::Wall, Side::Open]];
    let domain = Domain { bounds: Bounds { min: DVec3::ZERO, max: DVec3::splat(10.0) }, sides };
    let at = |place: [f64; 3]| to_domain(&Shape::Sphere { radius: 1.0 }, Pose::at(place.into()), &domain, 0.5);
    assert_eq!(at([0.0, 5.0, 10.0]), None);
    let found = at([5.0, 9.25, 1.25]).unwrap();
    assert_eq!((found.distance, found.normal, found.point_b), (-0.25, DVec3::Y, DVec3::new(5.0, 10.0, 1.25)));
}

#[test]
fn a_ball_deep_in_rough_ground_is_as_far_as_its_centre_less_its_radius() {
    for case in 0..20 {
        let mut maker = Maker::new(case, "ball");
        let map = ground(33, 33, |_, _| maker.number(-0.7, 0.7));
        let center = maker.vector(-1.0, 1.0).with_z(1.0);
        let triangles = (0..32 * 32).flat_map(|cell| map.triangles(cell % 32, cell / 32)).flatten();
        let to_each = triangles.map(|corners| blend(corners, weights_in_triangle(corners, center)).distance(center));
        let got = distance(&Shape::Sphere { radius: 6.0 }, Pose::at(center), &map);
        assert_near(got, to_each.fold(f64::INFINITY, f64::min) - 6.0, 1e-6, case);
    }
}
