//! Independent rocks on ground of several types, as particles and as objects.
//!
//! Every scene with particles here comes from [`scene`], so that all of them share one set of compiled shaders.

use glam::{DVec2, DVec3};
use serde_json::{Value, json};

use crate::support::{Lab, assert_near, events, numbers};

const G: f64 = 9.81;
const RADIUS: f64 = 0.5;

/// The ground is 200 m square. Its western half is of the material `west`, and its eastern half of `east`.
/// There is an independent group "grain" and an ordinary one, whose one particle is far away unless a test moves it.
fn scene(lab: &Lab, west: Value, east: Value, places: &[[f64; 3]]) -> Value {
    lab.write("soil.asc", "ncols 2\nnrows 2\nxllcorner 0\nyllcorner 0\ncellsize 100\n1 2\n1 3\n");
    lab.write(
        "rocks.csv",
        format!("x,y,z\n{}", places.iter().map(|[x, y, z]| format!("{x},{y},{z}\n")).collect::<String>()),
    );
    let classes = json!({"1": "west", "2": "corner", "3": "east"});
    json!({
        "dt": 0.02, "report": {"every": 5},
        "materials": {"default": {"friction": 1, "restitution": 1, "youngs_modulus": 1e8}, "west": west, "east": east,
                      "corner": {"roughness": 5, "rolling_friction": 1, "restitution": 0.01}},
        "terrain": {"heights": [[0, 0], [0, 0]], "size": [200, 200],
                    "ground": {"file": "soil.asc", "classes": classes}},
        "objects": [{"name": "ball", "shape": {"type": "sphere", "radius": RADIUS}, "motion": "dynamic",
                     "above_ground": true, "meets_particles": false, "reports_with": [],
                     "copies": {"file": "rocks.csv", "independent": true}}],
        "particles": [{"name": "grain", "independent": true, "radius": RADIUS, "file": "rocks.csv",
                       "above_ground": true},
                      {"name": "other", "radius": RADIUS, "positions": [[190, 190, RADIUS]]}],
    })
}

fn launch(scene: &mut Value, velocity: [f64; 3]) {
    scene["objects"][0]["velocity"] = json!(velocity);
    scene["particles"][0]["velocity"] = json!(velocity);
}

fn vector(value: &Value) -> DVec3 {
    DVec3::from_slice(&numbers(value))
}

/// The position and the velocity of each grain at the end, and those of each ball.
fn rocks(lab: &Lab, report: &Value) -> [Vec<[DVec3; 2]>; 2] {
    let table = lab.text(&format!("out/particles/{:06}.csv", report["final"]["step"].as_u64().unwrap()));
    let mut lines = table.lines().map(|line| line.split(',').collect::<Vec<_>>());
    let names = lines.next().unwrap();
    let column = |row: &[&str], name| row[names.iter().position(|&it| it == name).unwrap()].parse::<f64>().unwrap();
    let of_grain =
        |row: Vec<&str>| [["x", "y", "z"], ["vx", "vy", "vz"]].map(|it| it.map(|name| column(&row, name)).into());
    let grains: Vec<[DVec3; 2]> = lines.filter(|row| column(row, "group") == 0.0).map(of_grain).collect();
    let of_ball =
        |number| ["position", "velocity"].map(|key| vector(&report["final"]["objects"][format!("ball-{number}")][key]));
    let balls = (1..=grains.len()).map(of_ball).collect();
    [grains, balls]
}

fn run(lab: &Lab, scene: &Value) -> Value {
    lab.run_with_frames(scene, &["--no-frames", "--export", "csv"])
}

/// For each kilogram, without spin.
fn energy([position, velocity]: [DVec3; 2]) -> f64 {
    G * position.z + 0.5 * velocity.length_squared()
}

fn deviation(values: impl Iterator<Item = f64> + Clone) -> f64 {
    let count = values.clone().count() as f64;
    let mean = values.clone().sum::<f64>() / count;
    (values.map(|value| (value - mean).powi(2)).sum::<f64>() / count).sqrt()
}

#[test]
fn each_type_of_ground_has_its_own_friction_and_restitution() {
    let lab = Lab::new();
    let (west, east) = (json!({"friction": 0.01, "restitution": 0.16}), json!({"friction": 0.09, "restitution": 0.64}));
    let mut sliding = scene(&lab, west.clone(), east.clone(), &[[99.0, 10.0, RADIUS], [101.0, 10.0, RADIUS]]);
    launch(&mut sliding, [0.0, 8.0, 0.0]);
    sliding["steps"] = 25.into();
    for rocks in rocks(&lab, &run(&lab, &sliding)) {
        let frictions: Vec<f64> = rocks.iter().map(|[_, velocity]| (8.0 - velocity.y) / (0.5 * G)).collect();
        assert_near(&json!(frictions), &[0.1, 0.3], 0.01);
    }

    let mut bouncing = scene(&lab, west, east, &[[99.0, 10.0, 1.0], [101.0, 10.0, 1.0]]);
    launch(&mut bouncing, [0.0, 0.0, -5.0]);
    (bouncing["steps"], bouncing["gravity"]) = (json!(10), json!([0, 0, 0]));
    for rocks in rocks(&lab, &run(&lab, &bouncing)) {
        assert_near(&json!(rocks.iter().map(|[_, velocity]| velocity.z / 5.0).collect::<Vec<_>>()), &[0.4, 0.8], 0.02);
    }
}

#[test]
fn a_drop_on_rough_ground_is_a_reflection_off_the_same_tilted_plane_for_grains_and_objects() {
    let lab = Lab::new();
    let places: Vec<[f64; 3]> =
        (0..400).map(|k| [5.0 + 3.3 * f64::from(k % 20), 5.0 + 3.7 * f64::from(k / 20), 1.0]).collect();
    let mut scene = scene(&lab, json!({"friction": 0, "roughness": 6, "roughness_length": 2}), json!({}), &places);
    launch(&mut scene, [0.0, 0.0, -5.0]);
    (scene["steps"], scene["gravity"]) = (json!(10), json!([0, 0, 0]));
    let [grains, balls] = rocks(&lab, &run(&lab, &scene));
    for ([_, grain], [_, ball]) in grains.iter().zip(&balls) {
        assert!((ball.length() - 5.0).abs() < 1e-9 && (grain.length() - 5.0).abs() < 0.01, "{grain} and {ball}");
        assert!(grain.distance(*ball) < 0.15, "{grain} and {ball}");
    }
    // The normal of a mirror lies halfway between the ways in and out.
    let tilts = balls.iter().map(|[_, velocity]| (*velocity + 5.0 * DVec3::Z).normalize().truncate().map(f64::asin));
    let in_degrees = |axis: DVec2| deviation(tilts.clone().map(|tilt| tilt.dot(axis).to_degrees()));
    assert_near(&json!(DVec2::AXES.map(in_degrees)), &[6.0, 6.0], 0.6);
}

/// Rocks that are released within 3 cm of each other, above a slope of 30° that ends in a plain.
fn hillside(lab: &Lab, roughness: f64, seed: u64) -> Value {
    let places: Vec<[f64; 3]> =
        (0..24).map(|k| [2.0 + 0.001 * f64::from(k), 50.0 + 0.001 * f64::from(k * 7 % 24), 2.0]).collect();
    let talus = json!({"friction": 0.5, "restitution": 0.16, "rolling_friction": 0.3, "roughness": roughness});
    let mut scene = scene(lab, talus, json!({}), &places);
    let profile = [14.4, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0];
    scene["terrain"]["heights"] = json!([profile, profile]);
    (scene["steps"], scene["stop_at_rest"], scene["seed"]) = (json!(1500), json!(true), json!(seed));
    scene["materials"]["default"]["youngs_modulus"] = 1e7.into();
    scene
}

#[test]
fn rough_ground_spreads_rocks_out_and_lets_them_rest() {
    let lab = Lab::new();
    for (roughness, seed) in [(0.0, 0), (12.0, 1), (12.0, 2)] {
        let report = run(&lab, &hillside(&lab, roughness, seed));
        assert!(report["final"]["step"].as_u64().unwrap() < 1500, "seed {seed} does not come to rest");
        for rocks in rocks(&lab, &report) {
            let spread = deviation(rocks.iter().map(|[position, _]| position.y));
            assert!(if roughness > 0.0 { spread > 0.3 } else { spread < 0.01 }, "seed {seed}: {spread} m");
        }
        let energies = report["samples"].as_array().unwrap().iter().map(|sample| {
            let [position, velocity, spin] =
                ["position", "velocity", "spin"].map(|key| vector(&sample["objects"]["ball-1"][key]));
            energy([position, velocity]) + 0.2 * (RADIUS * spin).length_squared()
        });
        assert!(energies.is_sorted_by(|earlier, later| *later < earlier + 1e-6), "seed {seed} gains energy");
    }
}

#[test]
fn rough_ground_adds_no_energy_even_if_it_takes_none_away() {
    let lab = Lab::new();
    let places: Vec<[f64; 3]> = (0..100).map(|k| [45.0 + f64::from(k % 10), 45.0 + f64::from(k / 10), 2.0]).collect();
    for (seed, roughness) in [(1, 8), (2, 25)] {
        let mut scene = scene(&lab, json!({"friction": 0, "roughness": roughness}), json!({}), &places);
        (scene["steps"], scene["seed"]) = (json!(200), json!(seed));
        let [grains, balls] =
            rocks(&lab, &run(&lab, &scene)).map(|rocks| rocks.into_iter().map(energy).fold(0.0, f64::max));
        // On smooth ground too, the substeps leave a grain's bounces out by about a thousandth.
        assert!((0.9..1.003).contains(&(grains / (2.0 * G))), "seed {seed}: {grains} J/kg");
        assert!((0.9..1.0 + 1e-9).contains(&(balls / (2.0 * G))), "seed {seed}: {balls} J/kg");
    }
}

#[test]
fn rough_ground_is_the_same_with_both_builds_of_the_shaders_and_through_a_resume() {
    let lab = Lab::new();
    let mut scene = hillside(&lab, 12.0, 1);
    scene["steps"] = 200.into();
    lab.run(&scene, &["--checkpoint-every", "130"]);
    lab.call(&["run", "scene.json", "--no-frames", "--out", "resumed", "--resume", "out/checkpoints/000130.scree"])
        .exits(0);
    assert!(lab.read("resumed/report.json") == lab.read("out/report.json"));
}

#[test]
fn independent_grains_pass_through_each_other_and_strike_another_group() {
    let lab = Lab::new();
    let mut scene = scene(&lab, json!({}), json!({}), &[[50.0, 50.0, 5.0]]);
    lab.write(
        "grains.csv",
        format!("x,y,z,vx\n50,50,5,4\n{}{}", "20,20,5,4\n".repeat(10_000), "22,20,5,-4\n".repeat(10_000)),
    );
    scene["particles"][0]["file"] = "grains.csv".into();
    scene["particles"][1]["positions"] = json!([[52, 50, 5]]);
    (scene["steps"], scene["gravity"]) = (json!(25), json!([0, 0, 0]));
    let end = &lab.run_with_frames(&scene, &["--no-frames"])["final"]["particles"];
    // Equal, elastic spheres swap their velocities. All the others keep theirs.
    assert_near(&end["other"]["mean_velocity"], &[4.0, 0.0, 0.0], 0.02);
    let mass = numbers(&end["other"]["mass"])[0];
    assert_near(&end["grain"]["kinetic_energy"], &[20_000.0 * 8.0 * mass], mass);
}

#[test]
fn the_contacts_of_a_mixed_crowd_are_those_that_brute_force_finds() {
    let lab = Lab::new();
    // The multiples of irrational numbers, less their whole parts, fill a cube evenly.
    let place = |k: u32| 10.0 + 9.0 * (f64::from(k) * DVec3::new(2.0, 3.0, 5.0).map(f64::sqrt)).fract();
    let [independent, ordinary] = [0..1500, 1500..1900].map(|numbers| numbers.map(place).collect::<Vec<DVec3>>());
    let mut scene = scene(&lab, json!({}), json!({}), &independent.iter().map(DVec3::to_array).collect::<Vec<_>>());
    (scene["particles"][1]["positions"], scene["objects"], scene["steps"]) = (json!(ordinary), json!([]), json!(0));
    let partners_of = |(index, own): (usize, &DVec3)| {
        independent.iter().chain(&ordinary[..index]).filter(|other| own.distance(**other) < 2.0 * RADIUS).count()
    };
    let pairs: usize = ordinary.iter().enumerate().map(partners_of).sum();
    assert!(pairs > 1000);
    assert_eq!(lab.run_with_frames(&scene, &["--no-frames"])["final"]["contacts"]["particle_particle"], pairs);
}

#[test]
fn an_independent_object_goes_its_own_way_and_still_meets_what_else_there_is() {
    let lab = Lab::new();
    let scene = |count: u32| {
        json!({
            "steps": 60, "dt": 0.02, "terrain": {"heights": [[4, 0], [4, 0]], "size": [20, 20]},
            "objects": [{"name": "gate", "shape": {"type": "box", "size": [0.1, 20, 20]}, "position": [7, 10, 0],
                         "sensor": true}],
            "scatter": [{"name": "rock", "count": count, "kinds": ["rock"], "independent": true, "motion": "dynamic",
                         "polygon": [[5, 9], [6, 9], [5, 10]], "height": [1, 1.5],
                         "tumbled": true, "velocity": [4, 0, 0]}],
        })
    };
    let (alone, crowd) = (lab.run(&scene(1), &[]), lab.run(&scene(60), &[]));
    assert_eq!(alone["final"]["objects"]["rock-1"], crowd["final"]["objects"]["rock-1"]);
    let is_rock = |name: &Value| name.as_str().unwrap().starts_with("rock");
    assert!(crowd["events"].as_array().unwrap().iter().all(|event| !(is_rock(&event["a"]) && is_rock(&event["b"]))));
    for name in (1..=60).map(|number| format!("rock-{number}")) {
        let start = vector(&crowd["samples"][0]["objects"][&name]["position"]);
        assert!(start.x >= 5.0 && start.y >= 9.0 && start.x + start.y <= 15.0);
        assert!(
            !events(&crowd, "enter", "gate", &name).is_empty() && !events(&crowd, "begin", "terrain", &name).is_empty()
        );
    }
}

#[test]
fn a_run_out_goes_on_through_a_periodic_side_and_lost_rocks_end_no_run() {
    let lab = Lab::new();
    let ball = json!({"name": "ball", "shape": {"type": "sphere", "radius": 0.2}, "position": [8, 2, 3], "velocity": [6, 0, 0], "motion": "dynamic"});
    let mut scene = json!({
        "dt": 0.05, "steps": 20, "gravity": [0, 0, 0], "terrain": {"heights": [[0, 0], [0, 0]], "size": [10, 10]},
        "domain": {"min": [0, 0, -1], "max": [10, 10, 10], "sides": {"x": "periodic"}}, "objects": [ball],
        "particles": [{"name": "grain", "independent": true, "radius": 0.2, "positions": [[8, 7, 3]], "velocity": [6, 0, 0]}],
        "measures": [{"name": "map", "type": "map"}],
    });
    let map = &lab.run_with_frames(&scene, &["--no-frames"])["final"]["measures"]["map"];
    assert_near(&json!([map["on_map"], map["mean_runout"], map["max_runout"]]), &[2.0, 6.0, 6.0], 1e-4);

    (scene["gravity"], scene["domain"], scene["steps"], scene["stop_at_rest"]) =
        (Value::Null, Value::Null, 400.into(), true.into());
    scene["changes"] = json!([{"at": 0.1, "set": {"materials.default.friction": 0.4}}]);
    let end = &lab.run_with_frames(&scene, &["--no-frames"])["final"];
    assert!(end["step"].as_u64() < Some(100) && end["measures"]["map"]["off_map"] == 2, "{end}");
}
