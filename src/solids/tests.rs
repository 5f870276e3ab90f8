use glam::{DVec2, DVec3, Vec4};
use serde_json::json;

use super::interface::probe::{self, PROBES_BINDING, Probe, TERRAIN, WORKGROUP_SIZE};
use super::{DeviceGround, DeviceShapes};
use crate::geometry::Shape;
use crate::gpu::{Binding, Commands, Gpu, Kernel};
use crate::random::Random;
use crate::terrain::Heightmap;

/// What the device finds for each point: whether it is inside, and its touches as normals and distances, nearest first.
fn probe_all(
    shapes: &[Shape],
    map: Option<&Heightmap>,
    reach: f64,
    points: &[(i32, DVec3)],
) -> Vec<(bool, Vec<(DVec3, f64)>)> {
    let gpu = Gpu::validated();
    let shapes = DeviceShapes::new(&gpu, shapes, false, f64::INFINITY).unwrap();
    let ground = DeviceGround::new(&gpu, map, None).unwrap();
    let pack = |&(target, point): &(i32, DVec3)| Probe {
        point: point.extend(reach).as_vec4().into(),
        found: [[0.0; 4]; 32],
        target,
        inside: 0,
        unused: [0; 2],
    };
    let probes = gpu.upload(&points.iter().map(pack).collect::<Vec<_>>()).unwrap();
    let bindings = [&shapes.bindings[..], &ground.bindings, &[Binding::buffer(PROBES_BINDING, &probes)]].concat();
    let pass = Kernel::new(&gpu, probe::SPIRV, &shapes.constants).unwrap().bind(&gpu, &bindings).unwrap();
    let mut commands = Commands::begin(&gpu).unwrap();
    commands.dispatch(&pass, (points.len() as u32).div_ceil(WORKGROUP_SIZE)).unwrap();
    commands.submit().unwrap().wait().unwrap();
    let unpack = |probe: Probe| {
        let touches =
            probe.found.iter().filter(|touch| touch[3] < reach as f32).map(|&touch| Vec4::from(touch).as_dvec4());
        let mut touches: Vec<(DVec3, f64)> = touches.map(|touch| (touch.truncate(), touch.w)).collect();
        touches.sort_by(|a, b| a.1.total_cmp(&b.1));
        (probe.inside != 0, touches)
    };
    gpu.download(&probes).unwrap().into_iter().map(unpack).collect()
}

fn map(columns: usize, size: DVec2, heights: Vec<f32>) -> Heightmap {
    Heightmap { columns, rows: heights.len() / columns, heights, origin: DVec2::ZERO, size }
}

#[test]
fn every_shape_is_as_near_on_the_device_as_on_the_host() {
    let specs = [
        json!({"type": "sphere", "radius": 0.7}),
        json!({"type": "box", "size": [1.5, 0.4, 1]}),
        json!({"type": "capsule", "radius": 0.3, "height": 1}),
        json!({"type": "cylinder", "radius_bottom": 0.9, "radius_top": 0.4, "height": 1}),
        json!({"type": "cylinder", "radius_bottom": 0, "radius_top": 0.8, "height": 1.5}),
        json!({"type": "tube", "radius_bottom": 0.2, "radius_top": 0.7, "height": 1, "wall": 0.2}),
        json!({"type": "hull", "points": [[-1, -1, -1], [1, -0.5, -0.5], [0, 1, -0.6], [0.1, 0, 1], [0.8, 0.7, 0.2]]}),
    ];
    let objects: Vec<_> = specs
        .iter()
        .enumerate()
        .map(|(k, shape)| json!({"name": format!("s{k}"), "shape": shape, "position": [0, 0, 0]}))
        .collect();
    let shapes: Vec<Shape> = crate::scene::testing::load(json!({"objects": objects}))
        .listed
        .objects
        .into_iter()
        .map(|object| object.shape)
        .collect();
    let mut random = Random::new(1, "points");
    let points: Vec<(i32, DVec3)> =
        (0..3500).map(|k| (k % 7, DVec3::ZERO.map(|_| random.between(-1.1, 1.1)))).collect();
    for (&(k, point), (inside, touches)) in points.iter().zip(probe_all(&shapes, None, 3.0, &points)) {
        let (shape, (normal, distance)) = (&shapes[k as usize], touches[0]);
        let wanted = shape.signed_distance(point);
        let unsigned = matches!(shape, Shape::Hull(_));
        assert!(
            (distance - if unsigned { wanted.abs() } else { wanted }).abs() < 1e-5,
            "{k} at {point}: {distance}, not {wanted}"
        );
        assert!(
            shape.signed_distance(point - normal * distance).abs() < 1e-5,
            "{k} at {point}: the normal leads off the surface"
        );
        assert_eq!(inside, wanted < 0.0, "{k} at {point}");
    }
}

#[test]
fn the_nearest_ground_is_that_of_a_brute_force_search() {
    let mut random = Random::new(2, "ground");
    let mut rough = map(7, DVec2::new(3.0, 2.0), (0..42).map(|_| random.between(0.0, 0.6) as f32).collect());
    rough.heights[17] = f32::NAN;
    // Points a 60th of a cell apart on every triangle.
    let triangles = (0..30).flat_map(|cell| rough.triangles(cell % 6, cell / 6)).flatten();
    let lattice = |[a, b, c]: [DVec3; 3]| {
        (0..=60)
            .flat_map(move |i| (0..=60 - i).map(move |j| a + ((b - a) * f64::from(i) + (c - a) * f64::from(j)) / 60.0))
    };
    let surface: Vec<DVec3> = triangles.flat_map(lattice).collect();
    let points: Vec<_> = (0..150)
        .map(|_| (TERRAIN, DVec3::new(random.between(-0.3, 3.3), random.between(-0.3, 2.3), random.between(0.0, 1.0))))
        .collect();
    for (&(_, point), (inside, touches)) in points.iter().zip(probe_all(&[], Some(&rough), 2.0, &points)) {
        let nearest = surface.iter().map(|sample| sample.distance(point)).fold(f64::INFINITY, f64::min);
        assert!((-1e-5..0.01).contains(&(nearest - touches[0].1)), "at {point}: {}, not {nearest}", touches[0].1);
        assert_eq!(inside, rough.height_under(point).is_some_and(|height| point.z <= height), "at {point}");
    }
}

/// The walk rules triangles out by a rough bound, which must never drop one that a ball only just touches.
#[test]
fn a_ball_that_grazes_the_ground_finds_it_on_any_cells() {
    let mut random = Random::new(3, "grazing");
    // Cells are far larger than the ball, long and narrow, on cliffs, and far smaller.
    for (size, relief) in [([900.0, 700.0], 200.0), ([9.0, 0.7], 0.3), ([1.0, 1.0], 5.0), ([0.3, 0.4], 0.02)] {
        let mut ground = map(9, size.into(), (0..72).map(|_| random.between(0.0, relief) as f32).collect());
        ground.heights[31] = f32::NAN;
        let triangles: Vec<_> = (0..56).flat_map(|cell| ground.triangles(cell % 8, cell / 8)).flatten().collect();
        // Each ball reaches a hundredth of its radius past a corner, an edge or a face, from any side.
        let grazing = |k: usize| {
            let [a, b, c] = triangles[k % triangles.len()];
            let on_edge = a.lerp(b, random.between(-0.5, 1.5).clamp(0.0, 1.0));
            let spot = on_edge.lerp(c, random.between(-0.5, 1.5).clamp(0.0, 1.0));
            let side = DVec3::from([0; 3].map(|_| random.between(-1.0, 1.0))) + (b - a).cross(c - a).normalize();
            (TERRAIN, spot + 0.099 * side.normalize())
        };
        let points: Vec<_> = (0..2000).map(grazing).collect();
        for (&(_, point), (_, touches)) in points.iter().zip(probe_all(&[], Some(&ground), 0.1, &points)) {
            assert!(touches.first().is_some_and(|touch| touch.1 < 0.0993), "{touches:?} at {point} on {size:?}");
        }
    }
}

#[test]
fn a_tilted_plane_gives_one_touch_whatever_the_cell_size() {
    let mut random = Random::new(3, "plane");
    for columns in [2, 9, 201] {
        let height = |k: usize| (0.5 * (k % columns) as f64 + 0.25 * (k / columns) as f64) / (columns - 1) as f64;
        let plane = map(columns, DVec2::ONE, (0..columns * columns).map(|k| height(k) as f32).collect());
        let normal = DVec3::new(-0.5, -0.25, 1.0).normalize();
        let mut above = || {
            let (x, y) = (random.between(0.2, 0.8), random.between(0.2, 0.8));
            (TERRAIN, DVec3::new(x, y, 0.5 * x + 0.25 * y) + 0.098 * normal)
        };
        for (_, touches) in probe_all(&[], Some(&plane), 0.1, &(0..200).map(|_| above()).collect::<Vec<_>>()) {
            assert_eq!(touches.len(), 1, "{columns} columns: {touches:?}");
            assert!(touches[0].0.distance(normal) < 2e-3 && (touches[0].1 - 0.098).abs() < 1e-6, "{touches:?}");
        }
    }
}

#[test]
fn a_groove_gives_a_touch_on_each_side() {
    let groove = map(3, DVec2::splat(2.0), [1.0, 0.0, 1.0].repeat(3));
    let found = probe_all(&[], Some(&groove), 0.3, &[(TERRAIN, DVec3::new(1.0, 0.98, 0.29 * 2f64.sqrt()))]);
    let touches = &found[0].1;
    assert_eq!(touches.len(), 2);
    assert!((touches[0].0 + touches[1].0).distance(DVec3::Z * 2f64.sqrt()) < 1e-5);
    assert!(touches.iter().all(|touch| (touch.1 - 0.29).abs() < 1e-6));
}
