//! Particles among objects, sensors, fields and emitters.

use std::f64::consts::PI;

use serde_json::{Value, json};

use crate::support::{Done, Lab, assert_near, numbers};

const SOFT: f64 = 1e6;

fn mass(radius: f64) -> f64 {
    2500.0 * 4.0 / 3.0 * PI * radius * radius * radius
}

fn grain(name: &str, radius: f64, position: Value, velocity: Value) -> Value {
    json!({"name": name, "radius": radius, "positions": [position], "velocity": velocity})
}

#[test]
fn a_grain_rests_on_every_shape_and_weighs_on_it() {
    let cube: Vec<[f64; 3]> = (0..8).map(|k| [1, 2, 4].map(|bit| if k & bit == 0 { -0.5 } else { 0.5 })).collect();
    let tops = [
        (json!({"type": "sphere", "radius": 0.5}), 0.6),
        (json!({"type": "box", "size": [1, 1, 1]}), 0.6),
        (json!({"type": "capsule", "radius": 0.25, "height": 0.5}), 0.6),
        (json!({"type": "cylinder", "radius_bottom": 0.5, "radius_top": 0.25, "height": 1}), 0.6),
        (json!({"type": "hull", "points": cube}), 0.6),
        // A funnel of 45° whose tip would lie at -0.3 holds the grain on two sides.
        (
            json!({"type": "tube", "radius_bottom": 0.05, "radius_top": 0.55, "height": 0.5, "wall": 0.05}),
            -0.3 + 0.1 * 2f64.sqrt(),
        ),
    ];
    let objects: Vec<Value> = tops
        .iter()
        .zip(0..)
        .map(|((shape, _), k)| json!({"name": format!("o{k}"), "shape": shape, "position": [2 * k, 0, 0]}))
        .collect();
    let grains: Vec<Value> = tops
        .iter()
        .zip(0..)
        .map(|((_, top), k)| grain(&format!("g{k}"), 0.1, json!([2 * k, 0, top + 0.002]), json!([0, 0, 0])))
        .collect();
    let end = &Lab::new().run(&json!({"dt": 0.01, "steps": 40, "objects": objects, "particles": grains}), &[])["final"];
    for ((_, top), k) in tops.iter().zip(0..) {
        assert_near(&end["particles"][format!("g{k}")]["center_of_mass"], &[f64::from(2 * k), 0.0, top - 0.001], 0.001);
        assert_near(&end["objects"][format!("o{k}")]["particle_force"], &[0.0, 0.0, -9.81 * mass(0.1)], 0.5);
    }
    assert_eq!(end["contacts"]["particle_object"], 6);
}

#[test]
fn a_glancing_hit_on_a_free_plank_conserves_both_momenta() {
    let end = &Lab::new().run(
        &json!({
            "steps": 40, "gravity": [0, 0, 0],
            "objects": [{"name": "plank", "shape": {"type": "box", "size": [0.1, 1, 0.1]}, "position": [0, 0, 0], "motion": "dynamic"}],
            "particles": [grain("stone", 0.1, json!([-0.2, 0.4, 0]), json!([2, 0.5, 0]))],
        }),
        &[],
    )["final"];
    let (plank, stone) = (&end["objects"]["plank"], &end["particles"]["stone"]);
    let bodies = [
        (25.0, 25.0 * 1.01 / 12.0, [&plank["position"], &plank["velocity"], &plank["spin"]].map(numbers)),
        (
            mass(0.1),
            0.004 * mass(0.1),
            [&stone["center_of_mass"], &stone["mean_velocity"], &stone["mean_spin"]].map(numbers),
        ),
    ];
    type Part = fn(f64, f64, &[Vec<f64>; 3]) -> f64;
    let total = |part: Part| bodies.iter().map(|(mass, inertia, state)| part(*mass, *inertia, state)).sum::<f64>();
    assert_near(
        &json!([total(|m, _, [_, v, _]| m * v[0]), total(|m, _, [_, v, _]| m * v[1])]),
        &[2.0 * mass(0.1), 0.5 * mass(0.1)],
        1e-3,
    );
    assert_near(&json!(total(|m, i, [p, v, w]| m * (p[0] * v[1] - p[1] * v[0]) + i * w[2])), &[-0.9 * mass(0.1)], 0.03);
    assert!(numbers(&plank["spin"])[2] < -1.0, "{plank}");
}

#[test]
fn a_light_tray_on_the_floor_takes_a_heavy_blow_without_sinking() {
    let report = Lab::new().run(
        &json!({
            "dt": 0.01, "steps": 130, "report": {"every": 1}, "domain": {"min": [-1, -1, 0], "max": [1, 1, 2]}, "materials": {"foam": {"density": 100}},
            "objects": [{"name": "tray", "shape": {"type": "box", "size": [0.6, 0.6, 0.05]}, "position": [0, 0, 0.025], "motion": "dynamic", "material": "foam"}],
            "particles": [grain("rock", 0.15, json!([0.05, 0, 0.25]), json!([0, 0, -1.5]))],
        }),
        &[],
    );
    let heights =
        report["samples"].as_array().unwrap().iter().map(|sample| numbers(&sample["objects"]["tray"]["position"])[2]);
    assert!(heights.fold(f64::INFINITY, f64::min) > 0.023);
    assert_near(&report["final"]["particles"]["rock"]["center_of_mass"][2], &[0.2], 0.004);
    assert_near(&report["final"]["objects"]["tray"]["particle_force"][2], &[-9.81 * mass(0.15)], 10.0);
}

#[test]
fn a_paddle_on_a_path_sends_a_grain_off_at_one_plus_e_times_its_speed() {
    let path = json!([{"time": 0, "position": [0, 0]}, {"time": 1, "position": [1, 0]}]);
    let report = Lab::new().run(
        &json!({
            "dimensions": 2, "steps": 60, "gravity": [0, 0], "materials": {"default": {"restitution": 0.6}},
            "objects": [{"name": "paddle", "shape": {"type": "rect", "size": [0.1, 1]}, "path": path}],
            "particles": [grain("ball", 0.05, json!([0.25, 0.1]), json!([0, 0]))],
        }),
        &[],
    );
    assert_near(&report["final"]["particles"]["ball"]["mean_velocity"], &[1.6, 0.0], 0.01);
}

#[test]
fn every_emitted_grain_is_present_or_removed_and_the_sensor_sees_each_once() {
    let slab = |name: &str, role: &str, height: f64| json!({"name": name, "shape": {"type": "rect", "size": [9, 0.2]}, "position": [0, height], role: true});
    let report = Lab::new().run(
        &json!({
            "dimensions": 2, "dt": 0.02, "steps": 50, "report": {"every": 5}, "materials": {"default": {"youngs_modulus": SOFT}},
            "objects": [slab("meter", "sensor", 0.6), slab("drain", "sink", 0.0)],
            "particles": [{"name": "rain", "radius": 0.02, "count": 200, "velocity": [0, -2], "emit": {"region": {"min": [-1, 1], "max": [1, 1.2]}, "rate": 400}}],
        }),
        &[],
    );
    for sample in report["samples"].as_array().unwrap() {
        let [emitted, count, removed] =
            ["emitted", "count", "removed"].map(|key| sample["particles"]["rain"][key].as_u64().unwrap());
        assert_eq!(emitted, count + removed);
        assert_eq!(emitted, (8 * sample["step"].as_u64().unwrap()).min(200));
        assert_eq!(sample["sensors"]["drain"]["passed"], removed);
    }
    let end = &report["final"];
    assert_eq!((&end["particles"]["rain"]["count"], &end["sensors"]["meter"]["passed"]), (&json!(0), &json!(200)));
    assert_near(&end["sensors"]["meter"]["passed_mass"], &[200.0 * mass(0.02)], 1e-4);
}

#[test]
fn an_emitter_outgrows_its_first_buffers_and_keeps_ids_in_order() {
    let region = json!({"min": [0, 0], "max": [150, 1]});
    let scene = json!({
        "dimensions": 2, "dt": 0.05, "steps": 24, "gravity": [0, 0], "contact": {"model": "linear", "stiffness": 5e3},
        "particles": [{"name": "stream", "radius": 0.1, "velocity": [0, 20], "emit": {"region": region, "rate": 15_000}}],
    });
    let lab = Lab::new();
    assert_eq!(lab.run(&scene, &["--export", "csv"])["final"]["particles"]["stream"]["count"], 18_000);
    let table = lab.text("out/particles/000024.csv");
    assert!(table.lines().skip(1).zip(0..).all(|(row, id)| row.starts_with(&format!("{id},"))));
}

#[test]
fn fields_accelerate_as_their_formulas_say() {
    let local =
        |kind: &str, x: f64| json!({"type": kind, "position": [x, 0], "radius": 4, "strength": 2, "from": 0.05});
    let report = Lab::new().run(
        &json!({
            "dimensions": 2, "dt": 0.01, "steps": 10, "gravity": [0, 0], "materials": {"default": {"youngs_modulus": SOFT}},
            "fields": [local("attract", 0.0), local("repel", 10.0), local("swirl", 20.0), {"type": "wind", "position": [30, 0], "radius": 4, "velocity": [0, 1], "rate": 8}],
            "particles": (0..5).map(|k| grain(&format!("g{k}"), 0.1, json!([10 * k + 1, 0]), json!([0, 0]))).collect::<Vec<_>>(),
        }),
        &[],
    );
    let gained = 2.0 * 0.75 * 0.05;
    let wanted = [[-gained, 0.0], [gained, 0.0], [0.0, gained], [0.0, 1.0 - libm::exp(-0.6)], [0.0, 0.0]];
    for (velocity, k) in wanted.iter().zip(0..) {
        assert_near(&report["final"]["particles"][format!("g{k}")]["mean_velocity"], velocity, 0.002);
    }
}

#[test]
fn grains_fall_through_a_hole_and_off_the_edge_and_not_through_the_ground() {
    let report = Lab::new().run(
        &json!({
            "dimensions": 2, "dt": 0.01, "steps": 80, "terrain": {"heights": [[0, 0, null, 0, 0]], "size": [4]},
            "materials": {"default": {"youngs_modulus": SOFT, "restitution": 0.05}},
            "particles": [
                grain("hole", 0.05, json!([2, 0.1]), json!([0, 0])), grain("edge", 0.05, json!([4.1, 0.1]), json!([0, 0])),
                grain("under", 0.05, json!([2.6, -0.2]), json!([1, 0])), grain("shot", 0.05, json!([0.5, 0.1]), json!([0, -30])),
            ],
        }),
        &[],
    );
    let height = |name: &str| &report["final"]["particles"][name]["center_of_mass"][1];
    let fall = 0.5 * 9.81 * 0.64;
    assert_near(
        &json!([height("hole"), height("edge"), height("under")]),
        &[0.1 - fall, 0.1 - fall, -0.2 - fall],
        1e-3,
    );
    assert!(height("shot").as_f64().unwrap() > 0.045);
}

#[test]
fn a_grain_crushed_by_a_press_is_reported() {
    let path = json!([{"time": 0, "position": [0, 1.1]}, {"time": 0.1, "position": [0, 0.99]}]);
    let lab = Lab::new();
    lab.scene(
        "scene.json",
        &json!({
            "dimensions": 2, "steps": 20, "domain": {"min": [-1, 0], "max": [1, 3]},
            "objects": [{"name": "press", "shape": {"type": "rect", "size": [1, 2]}, "path": path}],
            "particles": [grain("nut", 0.05, json!([0, 0.05]), json!([0, 0]))],
        }),
    );
    lab.call(&["run", "scene.json", "--no-frames"]).complains(&["overlap", "youngs_modulus"]);
}

#[test]
fn scree_shaders_picks_a_build_and_refuses_any_other_value() {
    let lab = Lab::new();
    let falling = grain("stone", 0.1, json!([0, 0, 0]), json!([0, 0, 0]));
    lab.scene("scene.json", &json!({"steps": 2, "particles": [falling]}));
    let run_with = |value: &str| {
        let mut command = lab.command(&["run", "scene.json", "--out", value, "--no-frames"]);
        Done::of(command.env("SCREE_SHADERS", value).output().unwrap())
    };
    run_with("gpu").exits(0);
    run_with("fast").exits(2).complains(&["SCREE_SHADERS", "\"fast\"", "\"gpu\"", "\"software\""]);
    assert!(!lab.path("fast").exists());

    // Not every driver that the tests may be given can run the software build.
    let software = run_with("software").exits(0);
    assert_eq!(lab.read("software/report.json"), lab.read("gpu/report.json"));
    if lab.text("gpu/run.json").contains("SwiftShader") {
        software.complains(&["64-bit integers", "same results"]);
    }
}
