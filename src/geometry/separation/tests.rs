use std::f64::consts::TAU;
use std::sync::Arc;

use glam::{DQuat, DVec3};

use super::{Separation, Solid, planar_separation, separation};
use crate::geometry::testing::{CONVEX_KINDS, KINDS, Maker, TUBE, assert_near, box_corners, reach, scaled, torus};
use crate::geometry::{Mesh, Pose, Shape};

#[derive(Debug, Clone)]
struct Pair {
    a: Shape,
    pose_a: Pose,
    b: Shape,
    pose_b: Pose,
}

impl Pair {
    fn at(a: Shape, b: Shape, position_b: [f64; 3]) -> Self {
        Self { a, pose_a: Pose::IDENTITY, b, pose_b: Pose::at(position_b.into()) }
    }

    fn random(maker: &mut Maker, kinds: [usize; 2], spread: f64) -> Self {
        Self {
            a: maker.shape(kinds[0]),
            pose_a: maker.pose(spread),
            b: maker.shape(kinds[1]),
            pose_b: maker.pose(spread),
        }
    }

    fn measure(&self) -> Separation {
        separation(&self.a, self.pose_a, &self.b, self.pose_b, f64::INFINITY).unwrap()
    }

    fn measure_in_plane(&self) -> Separation {
        planar_separation(&self.a, self.pose_a, &self.b, self.pose_b, f64::INFINITY).unwrap()
    }

    fn gap(&self, direction: DVec3) -> f64 {
        -reach(&self.a, self.pose_a, direction) - reach(&self.b, self.pose_b, -direction)
    }

    /// The widest gap that a blind search over directions finds. No convex pair's signed distance is less.
    fn widest_gap(&self, maker: &mut Maker) -> f64 {
        let mut random = || DVec3::from([(); 3].map(|()| maker.random.between(-1.0, 1.0)));
        let mut best = (f64::NEG_INFINITY, DVec3::ZERO);
        for round in 0..1500 {
            let step = libm::pow(0.985, f64::from(round - 500));
            let direction = (best.1 + step * random()).normalize();
            if self.gap(direction) > best.0 {
                best = (self.gap(direction), direction);
            }
        }
        best.0
    }

    #[track_caller]
    fn assert_witnesses_on_surfaces(&self, found: Separation, within: f64) {
        assert_near(self.a.signed_distance(self.pose_a.to_local(found.point_a)), 0.0, within, (self, found));
        assert_near(self.b.signed_distance(self.pose_b.to_local(found.point_b)), 0.0, within, (self, found));
    }
}

/// `each` pairs of every two kinds.
fn cases(kinds: usize, each: usize, purpose: &str) -> impl Iterator<Item = (Maker, [usize; 2])> {
    (0..kinds * kinds * each).map(move |case| (Maker::new(case, purpose), [case / each % kinds, case / each / kinds]))
}

fn cylinder(radius_bottom: f64, radius_top: f64, height: f64) -> Shape {
    Shape::Cylinder { radius_bottom, radius_top, height }
}

fn cube(side: f64) -> Shape {
    Shape::Box { size: DVec3::splat(side) }
}

fn tube(radius: f64, height: f64, wall: f64) -> Shape {
    Shape::Tube { radius_bottom: radius, radius_top: radius, height, wall }
}

fn box_mesh(size: DVec3) -> Shape {
    Shape::Mesh(Arc::new(Mesh::hull(&box_corners(size)).unwrap()))
}

#[test]
fn no_direction_parts_a_convex_pair_better_than_the_normal() {
    for (mut maker, kinds) in cases(CONVEX_KINDS, 40, "convex") {
        let spread = [0.0, 0.001, 0.5, 1.0][maker.random.index(4)];
        let pair = Pair::random(&mut maker, kinds, spread);
        let found = pair.measure();
        assert_near(found.normal.length(), 1.0, 1e-12, &pair);
        assert_near(pair.gap(found.normal), found.distance, 1e-7, &pair);
        assert!(pair.widest_gap(&mut maker) <= found.distance + 1e-7, "{pair:?} {found:?}");
        pair.assert_witnesses_on_surfaces(found, 1e-4);
    }
}

#[test]
fn a_pair_moved_to_a_hairs_gap_or_overlap_has_that_distance() {
    for (mut maker, kinds) in cases(CONVEX_KINDS, 20, "hair") {
        let pair = Pair::random(&mut maker, kinds, 0.8);
        let found = pair.measure();
        let slack = 2.0 * (found.distance - pair.gap(found.normal)).abs();
        for hair in [1e-4, 1e-7, 0.0, -1e-7] {
            let mut moved = pair.clone();
            moved.pose_b.position += (hair - found.distance) * found.normal;
            let again = moved.measure();
            // An overlap may have a shorter way out than the way in.
            assert!(
                (hair - 1e-8..=hair.max(0.0) + 1e-8 + slack).contains(&again.distance),
                "{hair} {again:?} {moved:?}"
            );
            assert_near(moved.gap(again.normal), again.distance, 1e-6, &moved);
        }
    }
}

#[test]
fn swapping_moving_turning_and_scaling_a_pair_change_nothing() {
    for (mut maker, kinds) in cases(KINDS, 6, "invariance") {
        let pair = Pair::random(&mut maker, kinds, 1.2);
        let distance = pair.measure().distance;
        let swapped = Pair { a: pair.b.clone(), pose_a: pair.pose_b, b: pair.a.clone(), pose_b: pair.pose_a };
        let (far, by) = (maker.pose(1e5), [0.01, 100.0][maker.random.index(2)]);
        let moved = Pair { pose_a: far * pair.pose_a, pose_b: far * pair.pose_b, ..pair.clone() };
        let grow = |pose: Pose| Pose { position: by * pose.position, ..pose };
        let grown = Pair {
            a: scaled(&pair.a, by),
            pose_a: grow(pair.pose_a),
            b: scaled(&pair.b, by),
            pose_b: grow(pair.pose_b),
        };
        for other in [swapped.measure().distance, moved.measure().distance, grown.measure().distance / by] {
            match distance < 0.0 && kinds.iter().any(|&kind| kind >= CONVEX_KINDS) {
                // Among equally near pieces, rounding picks the one whose depth is measured.
                true => assert!(other < 1e-6, "{other} {distance} {pair:?}"),
                false => assert_near(other, distance, 1e-6, &pair),
            }
        }
    }
}

#[test]
fn within_cuts_off_exactly_at_the_distance() {
    for (mut maker, kinds) in cases(KINDS, 4, "within") {
        let pair = Pair::random(&mut maker, kinds, 1.5);
        let distance = pair.measure().distance;
        let within = |within: f64| separation(&pair.a, pair.pose_a, &pair.b, pair.pose_b, within);
        assert_near(within(distance.max(0.0) + 1e-5).unwrap().distance, distance, 1e-6, &pair);
        assert!(distance < 1e-5 || within(distance - 1e-5).is_none(), "{pair:?}");
    }
}

#[test]
fn a_centimetre_against_a_hundred_metres_is_right_to_a_millionth_of_the_centimetre() {
    for (mut maker, kinds) in cases(CONVEX_KINDS, 10, "sizes") {
        let mut pair = Pair::random(&mut maker, kinds, 0.0);
        (pair.a, pair.b) = (scaled(&pair.a, 100.0), scaled(&pair.b, 0.01));
        pair.pose_b.position = 300.0 * (maker.vector(-1.0, 1.0).normalize_or(DVec3::Z));
        let found = pair.measure();
        pair.pose_b.position += (maker.number(-1.0, 1.0) * 0.005 - found.distance) * found.normal;
        let found = pair.measure();
        assert_near(pair.gap(found.normal), found.distance, 1e-7, &pair);
        assert!(pair.widest_gap(&mut maker) <= found.distance + 1e-8, "{pair:?} {found:?}");
    }
}

#[test]
fn aligned_and_concentric_poses_match_theory() {
    let capsule = || Shape::Capsule { radius: 0.5, height: 2.0 };
    for (pair, wanted) in [
        (Pair::at(cube(2.0), cube(2.0), [0.0; 3]), -2.0),
        (Pair::at(cylinder(1.0, 1.0, 9.0), cylinder(0.5, 0.5, 9.0), [0.0; 3]), -1.5),
        (Pair::at(cylinder(1.0, 1.0, 9.0), cylinder(0.5, 0.5, 9.0), [3e-5, 4e-5, 0.0]), -1.49995),
        (Pair::at(cylinder(1.0, 0.0, 2.0), Shape::Sphere { radius: 0.1 }, [0.0; 3]), -0.1 - 0.2f64.sqrt()),
        (Pair::at(cylinder(1.0, 0.0, 2.0), cylinder(0.0, 1.0, 2.0), [0.0; 3]), -0.8f64.sqrt()),
        (Pair::at(capsule(), capsule(), [0.0, 0.0, 0.5]), -1.0),
        (Pair::at(capsule(), cylinder(1.0, 1.0, 4.0), [0.0; 3]), -1.5),
        (Pair::at(tube(1.0, 2.0, 0.1), cylinder(0.7, 0.7, 1.0), [0.0; 3]), 0.3),
        (Pair::at(tube(1.0, 2.0, 0.1), cylinder(0.7, 0.7, 1.0), [0.03, 0.04, 0.0]), 0.25),
        (Pair::at(tube(1.0, 2.0, 0.1), cylinder(1.02, 1.02, 1.0), [0.0; 3]), -0.02),
        (Pair::at(tube(1.0, 2.0, 0.1), cube(1.0), [0.1, 0.0, 0.0]), 1.0 - 0.61f64.sqrt()),
        (Pair::at(tube(1.0, 2.0, 0.1), tube(0.5, 1.0, 0.1), [0.06, 0.08, 0.0]), 0.3),
        (Pair::at(box_mesh(DVec3::splat(4.0)), cube(1.0), [1.0, 0.0, 0.0]), -1.5),
    ] {
        assert_near(pair.measure().distance, wanted, 1e-8, &pair);
    }
}

#[test]
fn things_that_just_touch_have_a_distance_of_zero_and_an_exact_normal() {
    let far = Pose { position: DVec3::new(1e4 + 0.1, -3e3, 0.7), rotation: DQuat::IDENTITY };
    for (pair, normal) in [
        (Pair::at(cube(0.2), cube(0.4), [0.0, 0.1, 0.3]), DVec3::Z),
        (Pair::at(cylinder(0.3, 0.3, 1.0), cylinder(0.2, 0.2, 1.0), [0.3, 0.4, 0.1]), DVec3::new(0.6, 0.8, 0.0)),
        (Pair::at(cylinder(0.3, 0.3, 1.0), cube(0.6), [0.6, 0.1, 0.2]), DVec3::X),
        (Pair::at(cylinder(0.3, 0.0, 1.0), cylinder(0.3, 0.3, 0.2), [0.1, 0.0, 0.6]), DVec3::Z),
        (Pair::at(tube(1.0, 1.0, 0.1), cube(0.4), [1.0, 0.0, 0.7]), DVec3::Z),
    ] {
        let found = separation(&pair.a, far * pair.pose_a, &pair.b, far * pair.pose_b, 0.0).unwrap();
        assert_eq!(found.distance, 0.0, "{pair:?}");
        assert!(found.normal.abs_diff_eq(normal, 1e-9), "{found:?} {pair:?}");
    }
}

#[test]
fn a_tube_is_as_far_as_the_nearest_of_its_thin_slices() {
    for (mut maker, [kind, _]) in cases(CONVEX_KINDS, 4, "tube") {
        let mut pair = Pair::random(&mut maker, [TUBE, kind], 0.7);
        pair.b = scaled(&pair.b, 0.5);
        let Shape::Tube { radius_bottom, radius_top, height, wall } = pair.a else { unreachable!() };
        let section =
            [(radius_bottom, -0.5), (radius_bottom + wall, -0.5), (radius_top, 0.5), (radius_top + wall, 0.5)];
        let to_slice = |turn: f64| {
            let pose = pair.pose_a * Pose { position: DVec3::ZERO, rotation: DQuat::from_rotation_z(TAU * turn) };
            let corners = section.map(|(radius, z)| pose.to_world(DVec3::new(radius, 0.0, z * height)));
            Solid::around(&corners, false).separation(&Solid::new(&pair.b, pair.pose_b, false), 9.0).unwrap().distance
        };
        let least = (0..400).map(|slice| to_slice(f64::from(slice) / 400.0)).fold(f64::INFINITY, f64::min);
        let found = pair.measure();
        assert!(found.distance <= least.max(0.0) + 1e-7, "{least} {found:?} {pair:?}");
        if found.distance > 0.0 {
            pair.assert_witnesses_on_surfaces(found, 1e-4);
        } else {
            assert!(least < 0.01, "{least} {found:?} {pair:?}");
        }
    }
}

#[test]
fn a_mesh_is_as_far_as_the_nearest_of_its_triangles() {
    let mesh = Arc::new(torus(1.0, 0.3, 12, 6));
    for (mut maker, [kind, _]) in cases(KINDS, 1, "mesh") {
        let pair = Pair { a: Shape::Mesh(mesh.clone()), ..Pair::random(&mut maker, [0, kind], 1.5) };
        let to_triangle = |index: usize| {
            let corners = mesh.triangle(index).map(|corner| pair.pose_a.to_world(corner));
            Solid::around(&corners, false).separation(&Solid::new(&pair.b, pair.pose_b, false), 99.0).unwrap().distance
        };
        let least = (0..mesh.triangles.len()).map(to_triangle).fold(f64::INFINITY, f64::min);
        let found = pair.measure();
        match least > 0.0 && found.distance > 0.0 {
            true => assert_near(found.distance, least, 1e-7, &pair),
            false => assert!(
                found.distance <= 0.0 && (least <= 0.0 || mesh.contains(pair.pose_a.to_local(pair.pose_b.position)))
            ),
        }
    }
}

#[test]
fn what_lies_wholly_inside_a_closed_mesh_touches_it_but_not_inside_an_open_one() {
    let Shape::Mesh(room) = box_mesh(DVec3::splat(20.0)) else { unreachable!() };
    let open = Shape::Mesh(Arc::new(Mesh::new(&room.vertices, &room.triangles[1..]).unwrap()));
    for kind in 0..KINDS {
        let mut maker = Maker::new(kind, "inside");
        let pair = Pair { a: Shape::Mesh(room.clone()), ..Pair::random(&mut maker, [0, kind], 1.0) };
        assert!(pair.measure().distance < -5.0, "{pair:?}");
        assert!(separation(&pair.b, pair.pose_b, &pair.a, pair.pose_a, 0.0).unwrap().distance < -5.0);
        assert!(Pair { a: open.clone(), ..pair }.measure().distance > 3.0);
    }
}

#[test]
fn in_the_plane_the_move_lies_in_the_plane() {
    for (mut maker, kinds) in cases(CONVEX_KINDS, 10, "planar") {
        let mut pair = Pair::random(&mut maker, kinds, 0.0);
        (pair.pose_a, pair.pose_b) = (maker.planar_pose(0.8), maker.planar_pose(0.8));
        let found = pair.measure_in_plane();
        assert_eq!([found.normal.z, found.point_a.z, found.point_b.z], [0.0; 3]);
        assert_near(pair.gap(found.normal), found.distance, 1e-8, &pair);
        let around = (0..720).map(|step| DQuat::from_rotation_z(TAU * f64::from(step) / 720.0) * DVec3::X);
        assert!(around.into_iter().all(|direction| pair.gap(direction) <= found.distance + 1e-9), "{pair:?}");
    }
}

#[test]
fn in_the_plane_a_tube_is_a_ring_and_a_mesh_is_its_slice() {
    let (doughnut, thin) =
        (Shape::Mesh(Arc::new(torus(2.0, 0.5, 4, 4))), Shape::Box { size: DVec3::new(1.0, 1.0, 0.01) });
    for (pair, wanted) in [
        (Pair::at(tube(1.0, 0.01, 0.3), Shape::Sphere { radius: 0.2 }, [1.1, 0.0, 0.0]), -0.3),
        (Pair::at(tube(1.0, 0.01, 0.3), thin.clone(), [0.1, 0.0, 0.0]), 1.0 - 0.61f64.sqrt()),
        (Pair::at(tube(1.0, 0.01, 0.3), thin.clone(), [0.4, 0.0, 0.0]), 1.0 - 1.06f64.sqrt()),
        (Pair::at(doughnut.clone(), thin.clone(), [0.0; 3]), 0.125f64.sqrt()),
        (Pair::at(doughnut, Shape::Sphere { radius: 0.1 }, [1.0, 1.0, 0.0]), -0.1 - 0.125f64.sqrt()),
        (Pair::at(box_mesh(DVec3::new(4.0, 4.0, 0.1)), thin, [1.0, 0.0, 0.0]), -1.5),
    ] {
        assert_near(pair.measure_in_plane().distance, wanted, 1e-7, &pair);
    }
}

#[test]
fn two_meshes_in_one_place_overlap_and_two_side_by_side_only_touch() {
    let at = |x: f64| Pair::at(box_mesh(DVec3::ONE), box_mesh(DVec3::ONE), [x, 0.0, 0.0]);
    assert!(at(0.0).measure().distance < -0.1 && at(0.0).measure_in_plane().distance < -0.1);
    assert_eq!([at(1.0).measure().distance, at(1.0).measure_in_plane().distance], [0.0; 2]);
}

#[test]
fn nearly_coaxial_round_sides_part_square_to_both_axes() {
    let mut pair = Pair::at(cylinder(1.0, 1.0, 4.0), Shape::Capsule { radius: 1.0, height: 0.5 }, [0.0; 3]);
    pair.pose_b.rotation = DQuat::from_axis_angle(DVec3::new(0.6, 0.8, 0.0), 1e-3);
    assert_near(pair.measure().distance, -2.0, 1e-12, &pair);
}
