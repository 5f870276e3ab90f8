//! Clumps, against the mechanics of rigid bodies and against brute force.
//!
//! Most scenes have walls and nothing else, so that they use the same shaders.

use std::collections::BTreeMap;
use std::f64::consts::PI;

use glam::{DMat3, DQuat, DVec3};
use serde_json::{Value, json};

use crate::measures::table;
use crate::mechanics::{G, number, samples, vector};
use crate::support::{Lab, assert_near};

const RADIUS: f64 = 0.01;
const BALL: f64 = 2500.0 * 4.0 / 3.0 * PI * RADIUS * RADIUS * RADIUS;

pub type Row = BTreeMap<String, f64>;

pub fn three(row: &Row, prefix: &str) -> DVec3 {
    ["x", "y", "z"].map(|axis| row[&format!("{prefix}{axis}")]).into()
}

fn rotation(row: &Row) -> DQuat {
    DQuat::from_vec4(three(row, "q").extend(row["qw"]))
}

pub fn grains_at(lab: &Lab, step: u64) -> Vec<Row> {
    table(lab, &format!("out/particles/{step:06}.csv"))
}

fn row_of(count: u32, spacing: f64) -> Value {
    json!({"spheres": Vec::from_iter((0..count).map(|k| [f64::from(k) * spacing, 0.0, 0.0, RADIUS]))})
}

/// The centres and radii of the spheres of each grain, from an export and from what `inspect` says of the shapes.
fn spheres(lab: &Lab, grains: &[Row]) -> Vec<Vec<(DVec3, f64)>> {
    let facts = lab.call(&["inspect", "scene.json", "--json"]).exits(0).json();
    let groups: Vec<&Value> = facts["particles"].as_object().unwrap().values().collect();
    let of_grain = |grain: &Row| {
        let own = serde_json::from_value(groups[grain["group"] as usize]["shape"]["spheres"].clone());
        let own: Vec<[f64; 4]> = own.unwrap_or(vec![[0.0, 0.0, 0.0, 1.0]]);
        let placed = |[x, y, z, radius]: [f64; 4]| {
            (three(grain, "") + rotation(grain) * DVec3::new(x, y, z) * grain["radius"], radius * grain["radius"])
        };
        own.into_iter().map(placed).collect()
    };
    grains.iter().map(of_grain).collect()
}

/// Between spheres of different grains, with x periodic.
fn touching_pairs(grains: &[Vec<(DVec3, f64)>], period: f64) -> usize {
    let touch = |(a, of_a): &(DVec3, f64), (b, of_b): &(DVec3, f64)| {
        let way = *a - *b;
        way.with_x(way.x - period * (way.x / period).round()).length() < of_a + of_b
    };
    let between = |a: &Vec<_>, b: &Vec<_>| a.iter().map(|a| b.iter().filter(|b| touch(a, b)).count()).sum::<usize>();
    grains.iter().enumerate().map(|(index, a)| grains[..index].iter().map(|b| between(a, b)).sum::<usize>()).sum()
}

#[test]
fn a_clump_rebounds_with_its_restitution_however_it_lands() {
    let plate = json!({"spheres": Vec::from_iter((0..9).map(|k| [f64::from(k % 3) * 0.015, f64::from(k / 3) * 0.015, 0.0, RADIUS]))});
    let tilts = [25.0, 60.0, 90.0];
    let mut groups =
        vec![("flat-dimer", row_of(2, 0.02), 0.0), ("flat-rod", row_of(5, 0.01), 0.0), ("plate", plate, 0.0)];
    groups.extend(["low", "high", "upright"].into_iter().zip(tilts).map(|(name, tilt)| (name, row_of(2, 0.02), tilt)));
    let group = |((name, shape, tilt), place): ((&str, Value, f64), i32)| {
        let height = RADIUS * (1.01 + tilt.to_radians().sin());
        json!({"name": name, "shape": shape, "rotation": [0, tilt, 0], "positions": [[0.1 * f64::from(place), 0.5, height]],
               "velocity": [0, 0, -1]})
    };
    let scene = json!({
        "dt": 1e-4, "steps": 8, "gravity": [0, 0, 0], "domain": {"min": [0, 0, 0], "max": [1, 1, 1]},
        "materials": {"default": {"youngs_modulus": 1e10, "friction": 0, "restitution": 0.4}},
        "particles": Vec::from_iter(groups.into_iter().zip(1..).map(group)),
    });
    let end = &Lab::new().run(&scene, &[])["final"]["particles"];
    for name in ["flat-dimer", "flat-rod", "plate"] {
        assert_near(&end[name]["mean_velocity"], &[0.0, 0.0, 0.4], 0.015);
    }
    for (name, tilt) in ["low", "high", "upright"].into_iter().zip(tilts) {
        let lever = RADIUS * tilt.to_radians().cos();
        let turning = lever / (1.4 * RADIUS * RADIUS);
        let impulse = 1.4 / (1.0 + turning * lever);
        assert_near(&end[name]["mean_velocity"], &[0.0, 0.0, impulse - 1.0], 0.01);
        assert_near(&end[name]["mean_spin"], &[0.0, -impulse * turning, 0.0], 0.7);
        assert_near(&end[name]["mass"], &[2.0 * BALL], 1e-9);
    }
}

#[test]
fn free_clumps_turn_as_euler_says_however_slowly() {
    let dimer = |name: &str, x: f64, spin: [f64; 3]| json!({"name": name, "shape": row_of(2, 0.02), "positions": [[x, 0.5, 0.5]], "spin": spin});
    let pebble = json!({"name": "pebble", "shape": {"type": "ellipsoid"}, "radius": 0.02, "positions": [[0.6, 0.5, 0.5]],
                        "spin": [0.1, 20, 0.1]});
    let scene = json!({
        "dt": 0.01, "steps": 150, "substeps": 40, "gravity": [0, 0, 0], "domain": {"min": [0, 0, 0], "max": [1, 1, 1]},
        "materials": {"default": {"youngs_modulus": 1e5}}, "report": {"every": 150},
        "particles": [dimer("top", 0.2, [30.0, 10.0, 0.0]), dimer("slow", 0.4, [0.0, 0.0, 1e-4]), pebble],
    });
    let lab = Lab::new();
    let report = lab.run(&scene, &["--export", "csv"]);
    let [top, slow, pebble] = &grains_at(&lab, 150)[..] else { panic!() };
    let momentum = DVec3::new(0.4 * 30.0, 1.4 * 10.0, 0.0);
    let axis = DQuat::from_scaled_axis(1.5 * momentum / 1.4) * DVec3::X;
    assert!((rotation(top) * DVec3::X).distance(axis) < 1e-3, "{top:?}");
    assert!((2.0 * slow["qz"] / 1.5e-4 - 1.0).abs() < 0.05, "{slow:?}");

    // It was spun about its middle axis, so it has flipped over, with the same energy and angular momentum.
    assert!((rotation(pebble) * DVec3::Y).y < -0.9, "{pebble:?}");
    let facts = lab.call(&["inspect", "scene.json", "--json"]).json();
    let moments = DMat3::from_diagonal(vector(&facts["particles"]["pebble"]["shape"]["moments_of_inertia"]));
    let momentum = rotation(pebble) * (moments * (rotation(pebble).inverse() * three(pebble, "w")));
    assert!(momentum.distance(moments * DVec3::new(0.1, 20.0, 0.1)) < 1e-4, "{momentum}");
    let energy = 0.5 * 8.0 * BALL * 0.02 * 0.02 * momentum.dot(three(pebble, "w"));
    for sample in samples(&report) {
        assert_near(&sample["particles"]["pebble"]["rotational_energy"], &[energy], 1e-4 * energy);
    }
}

#[test]
fn an_elastic_gas_of_clumps_keeps_its_energy_and_shares_it_with_their_turning() {
    let space = json!({"min": [0, 0, 0], "max": [0.16, 0.16, 0.16]});
    let scene = json!({
        "steps": 40, "gravity": [0, 0, 0], "domain": space,
        "materials": {"default": {"youngs_modulus": 3e7, "friction": 0, "restitution": 1}},
        "particles": [{"name": "gas", "shape": {"type": "rock", "count": 5}, "radius": [0.008, 0.012], "count": 120,
                       "velocity_spread": 0.4, "fill": space}],
    });
    let report = Lab::new().run(&scene, &[]);
    let energies =
        |sample: &Value| ["kinetic_energy", "rotational_energy"].map(|key| number(&sample["particles"]["gas"][key]));
    let ([start, _], [moving, turning]) = (energies(&samples(&report)[0]), energies(&report["final"]));
    assert!(
        (0.97..1.002).contains(&((moving + turning) / start)) && (0.7..1.4).contains(&(turning / moving)),
        "{moving} {turning}"
    );
}

#[test]
fn dense_fills_of_clumps_and_spheres_overlap_nothing() {
    let lab = Lab::new();
    for (size, up) in [(&[0.16, 0.14, 0.16][..], 2), (&[0.4, 0.3], 1)] {
        let space = json!({"min": vec![0; size.len()], "max": size});
        let share = if up == 2 { 0.17 } else { 0.23 };
        let fill = |name: &str, shape: Value| json!({"name": name, "shape": shape, "radius": [0.009, 0.012], "volume_fraction": share, "fill": space});
        let mut domain = space.clone();
        domain["sides"] = json!({"x": "periodic"});
        let scene = json!({
            "dimensions": size.len(), "steps": 0, "domain": domain,
            "particles": [fill("a", json!({"type": "pellet", "length": 3})), fill("b", json!({"type": "rock", "count": 6})), fill("c", Value::Null)],
        });
        let report = lab.run_with_frames(&scene, &["--no-frames", "--export", "csv"]);
        let grains = grains_at(&lab, 0);
        let spheres = spheres(&lab, &grains);
        assert_eq!(touching_pairs(&spheres, size[0]), 0);
        assert!(spheres.iter().flatten().all(|(center, radius)| (*radius..size[up] - radius).contains(&center[up])));
        assert_near(&report["final"]["contacts"]["max_overlap"], &[0.0], 0.0);
        let pellets = grains.iter().filter(|grain| grain["group"] == 0.0).map(|grain| rotation(grain) * DVec3::X);
        let mean_square = pellets.clone().map(|axis| axis.y * axis.y).sum::<f64>() / pellets.count() as f64;
        assert!((mean_square - 1.0 / size.len() as f64).abs() < 0.12, "{mean_square}");
    }
}

#[test]
fn clumps_are_emitted_counted_measured_and_removed_whole() {
    let scene = json!({
        "steps": 100, "report": {"every": 20},
        "domain": {"min": [0, 0, 0], "max": [0.12, 0.4, 0.3], "sides": {"x": "periodic"}},
        "materials": {"default": {"youngs_modulus": 5e5}},
        "objects": [
            {"name": "gate", "shape": {"type": "box", "size": [0.12, 0.4, 0.002]}, "position": [0.06, 0.2, 0.15], "sensor": true},
            {"name": "wall", "shape": {"type": "box", "size": [0.12, 0.01, 0.3]}, "position": [0.06, 0.15, 0.15]},
            {"name": "drain", "shape": {"type": "box", "size": [0.12, 0.24, 0.04]}, "position": [0.06, 0.28, 0.02], "sink": true},
        ],
        "particles": [
            {"name": "bed", "shape": {"type": "rock", "count": 4}, "radius": 0.01, "count": 80,
             "fill": {"min": [0, 0, 0], "max": [0.12, 0.145, 0.05]}},
            {"name": "rain", "shape": {"spheres": [[0, 0, 0, 1], [2.5, 0, 0, 1]]}, "radius": [0.008, 0.01], "count": 30, "velocity": [0.3, 0, -1],
             "emit": {"region": {"min": [0, 0.2, 0.2], "max": [0.12, 0.4, 0.3]}, "rate": 150}},
        ],
        "measures": [
            {"name": "floor", "type": "load", "of": "domain.z.low"},
            {"name": "wall", "type": "barrier", "of": "wall"},
            {"name": "gate", "type": "barrier", "of": "gate"},
            {"name": "all", "type": "bulk"},
        ],
    });
    let lab = Lab::new();
    let report = lab.run(&scene, &["--export", "csv", "--checkpoint-every", "30"]);
    let end = &report["final"];
    let counts =
        [&end["particles"]["rain"]["removed"], &end["sensors"]["gate"]["passed"], &end["sensors"]["drain"]["passed"]];
    assert_near(&json!([counts[0], counts[1], counts[2], end["measures"]["gate"]["count"]]), &[30.0; 4], 0.0);
    assert_near(&end["measures"]["all"]["count"]["bed"], &[80.0], 0.0);
    let mut arrivals: Vec<u64> = table(&lab, "out/measures/wall.csv").iter().map(|row| row["id"] as u64).collect();
    arrivals.sort_unstable();
    assert!(arrivals.len() > 5 && arrivals.windows(2).all(|pair| pair[0] != pair[1]), "{arrivals:?}");

    let grains = grains_at(&lab, 100);
    let pairs = touching_pairs(&spheres(&lab, &grains), 0.12) as f64;
    assert_near(&end["contacts"]["particle_particle"], &[pairs], 0.005 * pairs);
    // At rest, the vertical stress times the volume is the grains' weight times their height, less what walls bear.
    let moment = 80.0 * BALL * G * number(&end["particles"]["bed"]["center_of_mass"][2]);
    let found = number(&end["measures"]["all"]["stress"][2][2]) * 0.12 * 0.4 * 0.3;
    let on_floor = -number(&end["measures"]["floor"]["force"][2]) / (80.0 * BALL * G);
    assert!(
        (0.8..1.001).contains(&on_floor) && (on_floor - 0.1..1.01).contains(&(found / moment)),
        "{on_floor} {found} {moment}"
    );

    lab.call(&["run", "scene.json", "--no-frames", "--out", "resumed", "--resume", "out/checkpoints/000030.scree"])
        .exits(0);
    assert!(lab.read("resumed/report.json") == lab.read("out/report.json"));
}

#[test]
fn an_export_of_clumps_reads_back() {
    let lab = Lab::new();
    let space = json!({"min": [0, 0, 0], "max": [0.1, 0.1, 0.1]});
    lab.write("shape.csv", "x;y;z;diameter (mm)\n0;0;0;20\n0,012;0;0;16\n0;0,011;0,003;12\n");
    let mut scene = json!({
        "steps": 0, "domain": space,
        "particles": [{"name": "a", "shape": {"file": "shape.csv"}, "count": 20, "spin": [1, 2, 3], "fill": space}],
    });
    lab.run_with_frames(&scene, &["--no-frames", "--export", "csv"]);
    let first = grains_at(&lab, 0);
    lab.write("start.csv", lab.read("out/particles/000000.csv"));
    scene["particles"] = json!([{"name": "a", "shape": {"file": "shape.csv"}, "file": "start.csv"}]);
    lab.run_with_frames(&scene, &["--no-frames", "--export", "csv"]);
    for (first, second) in first.iter().zip(grains_at(&lab, 0)) {
        assert!(first.iter().all(|(key, value)| (second[key] - value).abs() < 1e-5), "{first:?} {second:?}");
    }
}

#[test]
fn mistakes_in_a_shape_name_their_key_and_their_mend() {
    let lab = Lab::new();
    let refuses = |more: Value, words: &[&str]| {
        let mut group = json!({"name": "a", "radius": 0.01, "positions": [[0, 0, 0]]});
        group.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
        lab.refuses(&json!({"steps": 0, "particles": [group]}), words);
    };
    refuses(json!({"shape": {}}), &["particles.a.shape", "exactly one of"]);
    refuses(json!({"shape": row_of(1, 0.01)}), &["shape.spheres", "at least 2"]);
    refuses(json!({"shape": row_of(65, 0.01)}), &["65 spheres", "64"]);
    refuses(json!({"shape": row_of(2, 20.0)}), &["far apart", "one unit"]);
    refuses(json!({"shape": {"spheres": [[0, 0, 1], [1, 0, 1]]}}), &["shape.spheres.0", "four numbers"]);
    refuses(json!({"shape": {"type": "rock", "length": 2}}), &["shape.length", "pellet"]);
    refuses(json!({"shape": {"type": "ellipsoid", "axes": [1, 2, 3]}}), &["shape.axes", "longest first"]);
    refuses(json!({"shape": {"type": "pellet"}, "radius": null}), &["needs a `radius`"]);
    refuses(json!({"rotation": [0, 0, 90]}), &["rotation", "`shape`"]);
    let crowded = json!({"shape": {"type": "pellet", "length": 12}, "positions": null, "volume_fraction": 0.4,
                         "fill": {"min": [0, 0, 0], "max": [0.08, 0.08, 0.08]}});
    refuses(crowded, &["volume_fraction", "do not fit", "would"]);
}
