use std::f64::consts::PI;
use std::sync::Arc;

use glam::{DMat3, DVec3};

use super::testing::{KINDS, Maker, assert_near, box_corners, torus};
use super::{Bounds, Mesh, Pose, Shape, build_tree, overlapping};

fn cube(side: f64, center: DVec3) -> Mesh {
    Mesh::hull(&box_corners(DVec3::splat(side)).map(|corner| corner + center)).unwrap()
}

fn triangles(mesh: &Mesh) -> Vec<[DVec3; 3]> {
    (0..mesh.triangles.len()).map(|index| mesh.triangle(index)).collect()
}

fn flipped(triangles: &[[DVec3; 3]]) -> Vec<[DVec3; 3]> {
    triangles.iter().map(|&[a, b, c]| [a, c, b]).collect()
}

/// From triangles that share no vertex, as in an STL file.
fn soup(triangles: &[[DVec3; 3]]) -> Mesh {
    let corners: Vec<_> = (0..triangles.len() as u32).map(|index| [0, 1, 2].map(|corner| 3 * index + corner)).collect();
    Mesh::new(triangles.as_flattened(), &corners).unwrap()
}

/// None if it is open.
fn volume(mesh: Mesh) -> Option<f64> {
    mesh.closed.then(|| (Shape::Mesh(Arc::new(mesh)).mass_properties().volume * 1e6).round() / 1e6)
}

#[test]
fn mass_properties_match_a_count_of_points_inside() {
    const STEPS: usize = 150_000;
    for kind in 0..KINDS {
        let shape = Maker::new(2 * kind, "mass").shape(kind);
        let (bounds, mass) = (shape.bounds(Pose::IDENTITY), shape.mass_properties());
        let weight = bounds.size().element_product() / STEPS as f64;
        // Steps of these irrational lengths fill a box evenly.
        let stride = DVec3::new(0.8191725133961645, 0.6710436067037893, 0.5497004779019703);
        let points = (0..STEPS).map(|step| bounds.min + bounds.size() * (stride * step as f64).fract());
        let (mut volume, mut moment, mut inertia) = (0.0, DVec3::ZERO, DMat3::ZERO);
        for arm in points.filter(|&point| shape.signed_distance(point) < 0.0).map(|point| point - mass.center) {
            volume += weight;
            moment += weight * arm;
            inertia += (DMat3::IDENTITY * arm.length_squared()
                - DMat3::from_cols(arm * arm.x, arm * arm.y, arm * arm.z))
                * weight;
        }
        assert_near(volume / mass.volume, 1.0, 0.005, &shape);
        assert_near(moment.length() / volume, 0.0, 0.005, &shape);
        assert!(
            inertia.abs_diff_eq(mass.inertia, 0.005 * (mass.inertia.x_axis.x + mass.inertia.z_axis.z)),
            "{inertia} {mass:?}"
        );
    }
}

#[test]
fn a_cone_a_ball_and_a_sheet_have_their_textbook_inertia() {
    let cone = Shape::Cylinder { radius_bottom: 2.0, radius_top: 0.0, height: 3.0 }.mass_properties();
    assert_near(cone.volume, 4.0 * PI, 1e-12, "cone");
    assert_near(cone.center.z, -0.75, 1e-12, "cone");
    assert_near(cone.inertia.z_axis.z / cone.volume, 0.3 * 4.0, 1e-12, "cone");
    assert_near(cone.inertia.x_axis.x / cone.volume, 3.0 / 20.0 * 4.0 + 3.0 / 80.0 * 9.0, 1e-12, "cone");
    let ball = Shape::Sphere { radius: 2.0 }.mass_properties();
    assert!(ball.inertia.abs_diff_eq(DMat3::IDENTITY * (0.4 * 4.0 * 32.0 / 3.0 * PI), 1e-12));
    let corners = &box_corners(DVec3::new(3.0, 4.0, 0.0))[..4];
    let sheet = Shape::Mesh(Arc::new(Mesh::new(corners, &[[0, 1, 3], [0, 3, 2]]).unwrap())).mass_properties();
    assert_near(sheet.volume, 12.0 * 0.05, 1e-12, "sheet");
    assert_near(sheet.inertia.z_axis.z / sheet.volume, 25.0 / 12.0, 1e-12, "sheet");
}

#[test]
fn the_hull_of_a_turned_lattice_has_eight_corners() {
    for case in 0..200 {
        let mut maker = Maker::new(case, "lattice");
        let pose = maker.pose(100.0);
        let lattice = (0..2 * 125).map(|index| DVec3::from([1, 5, 25].map(|stride| f64::from(index / stride % 5))));
        let mut points: Vec<DVec3> = lattice.map(|point| pose.to_world(0.1 * point)).collect();
        (1..points.len()).for_each(|index| points.swap(index, maker.random.index(index + 1)));
        let hull = Mesh::hull(&points).unwrap();
        assert_eq!((hull.vertices.len(), hull.triangles.len(), volume(hull)), (8, 12, Some(0.064)), "case {case}");
    }
}

#[test]
fn a_hull_holds_all_its_points_and_reaches_as_far() {
    for case in 0..20 {
        let mut maker = Maker::new(case, "cloud");
        let points: Vec<DVec3> = (0..1000).map(|_| maker.vector(-1.0, 1.0).clamp_length_max(0.9)).collect();
        let hull = Shape::Hull(Arc::new(Mesh::hull(&points).unwrap()));
        assert!(points.iter().all(|&point| hull.signed_distance(point) < 1e-6));
        for direction in [(); 20].map(|()| maker.vector(-1.0, 1.0)) {
            let furthest = points.iter().map(|point| point.dot(direction)).fold(f64::MIN, f64::max);
            assert_near(hull.support(direction).dot(direction), furthest, 1e-6, case);
        }
    }
}

#[test]
fn points_in_one_plane_have_no_hull() {
    let pose = Maker::new(0, "flat").pose(3.0);
    let flat = box_corners(DVec3::new(1.0, 2.0, 0.0)).map(|corner| pose.to_world(corner));
    assert!([&flat[..], &flat[..2], &[DVec3::X; 5], &[]].iter().all(|points| Mesh::hull(points).is_none()));
}

#[test]
fn a_soup_of_flipped_repeated_and_empty_triangles_becomes_the_same_solid() {
    let clean = torus(1.0, 0.3, 12, 6);
    for case in 0..10 {
        let (mut maker, mut messy) = (Maker::new(case, "soup"), triangles(&clean));
        messy.extend_from_within(..case);
        messy.push([DVec3::X, DVec3::X, DVec3::Y]);
        for triangle in &mut messy {
            triangle.swap(0, usize::from(maker.random.index(9) < case));
            *triangle = triangle.map(|corner| corner + 1e-8 * maker.vector(-1.0, 1.0));
        }
        let mesh = soup(&messy);
        assert_eq!((mesh.vertices.len(), mesh.triangles.len()), (72, 144));
        assert_eq!(volume(mesh), volume(clean.clone()));
    }
}

#[test]
fn parts_cavities_and_sheets_are_told_apart() {
    let (big, small) = (triangles(&cube(2.0, DVec3::ZERO)), triangles(&cube(1.0, DVec3::ZERO)));
    let (apart, adjoining) = (triangles(&cube(1.0, DVec3::splat(5.0))), triangles(&cube(2.0, 2.0 * DVec3::X)));
    let hollow = [big.clone(), flipped(&small)].concat();
    for (what, triangles, wanted) in [
        ("a cavity", hollow.clone(), Some(7.0)),
        ("a cavity, inside out", flipped(&hollow), Some(7.0)),
        ("one part inside out", [big.clone(), flipped(&apart)].concat(), Some(9.0)),
        ("a shared face", [big.clone(), adjoining].concat(), Some(16.0)),
        ("both sides of every face", [big.clone(), flipped(&big)].concat(), Some(8.0)),
        ("a missing triangle", big[1..].to_vec(), None),
        ("both sides of a sheet", [big[..3].to_vec(), flipped(&big[..3])].concat(), None),
    ] {
        assert_eq!(volume(soup(&triangles)), wanted, "{what}");
    }
}

#[test]
fn rays_through_edges_and_corners_still_find_the_inside() {
    let tips: Vec<DVec3> = DVec3::AXES.into_iter().flat_map(|axis| [4.5 * axis, -4.5 * axis]).collect();
    let octahedron = Mesh::hull(&tips).unwrap();
    for point in
        (0..11 * 11 * 11).map(|index| DVec3::from([1, 11, 121].map(|stride| f64::from(index / stride % 11 - 5))))
    {
        assert_eq!(octahedron.contains(point), point.abs().element_sum() < 4.5, "{point}");
    }
}

#[test]
fn the_tree_finds_the_same_boxes_as_brute_force() {
    let mut maker = Maker::new(1, "tree");
    let boxes: Vec<Bounds> =
        (0..300).map(|_| Bounds::around(maker.vector(-4.0, 4.0), maker.vector(0.0, 1.0))).collect();
    let tree = build_tree(&boxes);
    for &region in &boxes {
        let mut found: Vec<usize> = overlapping(&tree, region).collect();
        found.sort_unstable();
        assert_eq!(found, (0..boxes.len()).filter(|&index| boxes[index].overlaps(region)).collect::<Vec<_>>());
    }
}

#[test]
fn samples_lie_on_the_surface_and_each_level_keeps_the_last_and_halves_the_spacing() {
    let nearest =
        |samples: &[DVec3], point: DVec3| samples.iter().map(|sample| sample.distance(point)).fold(f64::MAX, f64::min);
    for kind in 0..KINDS {
        let shape = Maker::new(0, "samples").shape(kind);
        let levels = [0, 1, 2, 3, 4].map(|level| shape.surface_samples(level, false).unwrap());
        assert!(levels[4].iter().all(|&sample| shape.signed_distance(sample).abs() < 1e-12), "{shape:?}");
        for level in 0..4 {
            assert!(levels[level].iter().all(|&sample| nearest(&levels[level + 1], sample) < 1e-12), "{shape:?}");
            let widest = levels[4].iter().map(|&point| nearest(&levels[level], point)).fold(0.0, f64::max);
            assert!(widest <= 2.0 * shape.bounding_radius() / f64::from(1 << level), "{widest} at {level}: {shape:?}");
        }
    }
}

#[test]
fn level_zero_is_only_the_corners() {
    let count =
        |kind: usize, planar: bool| Maker::new(0, "corners").shape(kind).surface_samples(0, planar).unwrap().len();
    assert_eq!([0, 1, 2, 3, 5, 8].map(|kind| count(kind, false)), [6, 8, 10, 8, 5, 16]);
    assert_eq!([0, 1, 8].map(|kind| count(kind, true)), [4, 4, 8]);
    let outline = Shape::Hull(Arc::new(cube(2.0, DVec3::ZERO))).surface_samples(0, true).unwrap();
    assert!(!outline.is_empty() && outline.iter().all(|sample| sample.abs() == DVec3::new(1.0, 1.0, 0.0)));
}
