//! Adhesion, against the theory of Johnson, Kendall and Roberts.

use std::f64::consts::PI;

use serde_json::{Value, json};

use crate::mechanics::{G, number};
use crate::support::{Lab, assert_near};

const RADIUS: f64 = 0.002;
const MASS: f64 = 2500.0 * 4.0 / 3.0 * PI * RADIUS * RADIUS * RADIUS;
/// With it, a grain's own weight just pulls it off a flat surface.
const BEARING_ADHESION: f64 = MASS * G / (1.5 * PI * RADIUS);

fn grain(name: &str, material: &str, position: [f64; 3]) -> Value {
    json!({"name": name, "material": material, "radius": RADIUS, "positions": [position]})
}

fn in_box(mut scene: Value) -> Value {
    scene["domain"] = json!({"min": [0, 0, -0.1], "max": [0.1, 0.1, 0]});
    scene
}

#[test]
fn the_pull_off_force_is_the_same_at_any_stiffness_from_a_wall_and_from_a_grain() {
    for modulus in [1e6, 1e8] {
        let mut materials = json!({"default": {"youngs_modulus": modulus, "adhesion": 10, "restitution": 0.001}});
        let mut groups = vec![
            json!({"name": "roof", "radius": RADIUS, "fixed": true, "positions": [[0.05, 0.02, -0.01], [0.07, 0.02, -0.01]]}),
        ];
        // Two equal spheres have half the effective radius.
        let cases = [
            ("holds", 1.02, 0.01, 0.0),
            ("falls", 0.98, 0.03, 0.0),
            ("pair-holds", 2.04, 0.05, -0.012),
            ("pair-falls", 1.96, 0.07, -0.012),
        ];
        for (name, share, x, ceiling) in cases {
            materials[name] = json!({"adhesion": share * BEARING_ADHESION});
            groups.push(grain(name, name, [x, 0.02, ceiling - 0.99999 * RADIUS]));
        }
        let ramp = [0.3, 0.5, 0.7, 0.8, 0.87, 0.92, 0.95, 0.97, 0.985, 1.0].into_iter().zip(1..);
        let changes = Vec::from_iter(
            ramp.map(|(share, k)| json!({"at": 0.008 * f64::from(k), "set": {"gravity.2": -G * share}})),
        );
        let scene = json!({"dt": 0.002, "steps": 55, "gravity": [0, 0, 0], "materials": materials, "particles": groups, "changes": changes});
        let end = &Lab::new().run(&in_box(scene), &[])["final"];
        for (name, _, _, ceiling) in cases {
            let gap = ceiling - RADIUS - number(&end["particles"][name]["center_of_mass"][2]);
            // It hangs by a neck, with its surface drawn out towards its partner.
            assert!(gap > 0.0 && (gap < 0.01 * RADIUS) == name.ends_with("holds"), "{name} at {modulus}: {gap}");
        }
        assert_near(&json!([end["contacts"]["particle_wall"], end["contacts"]["particle_particle"]]), &[1.0, 1.0], 0.0);
    }
}

#[test]
fn an_elastic_impact_loses_the_work_of_parting_and_a_near_miss_loses_nothing() {
    let (work, modulus) = (0.2f64, 1e7 / (2.0 * 0.91));
    // That work is 7.09 (w⁵ R⁴ / E²)^(1/3) (Thornton and Ning, 1998).
    let loss = 7.09 * (work.powi(5) * RADIUS.powi(4) / (modulus * modulus)).cbrt();
    let sticking = (2.0 * loss / MASS).sqrt();
    let neck = 0.75 * (PI * work / modulus).powf(2.0 / 3.0) * RADIUS.cbrt();
    let launched = |name: &str, position: [f64; 3], velocity: [f64; 3]| {
        let mut group = grain(name, "powder", position);
        group["velocity"] = json!(velocity);
        group
    };
    let scene = json!({
        "dt": 0.001, "steps": 12, "substeps": 500, "gravity": [0, 0, 0],
        "materials": {"default": {"adhesion": work, "restitution": 1, "friction": 0}, "powder": {}},
        "particles": [
            launched("fast", [0.01, 0.02, -1.01 * RADIUS], [0.0, 0.0, 2.0 * sticking]),
            launched("slow", [0.03, 0.02, -1.01 * RADIUS], [0.0, 0.0, 0.9 * sticking]),
            launched("grazing", [0.05, 0.02, -RADIUS - 0.5 * neck], [0.01, 0.0, 0.0]),
            grain("other", "default", [0.07, 0.02, -0.05]),
        ],
    });
    let lab = Lab::new();
    let end = &lab.run(&in_box(scene), &["--checkpoint-every", "5"])["final"];
    assert_near(&end["particles"]["fast"]["mean_velocity"][2], &[-(3f64.sqrt()) * sticking], 0.01 * sticking);
    assert_near(&end["particles"]["slow"]["center_of_mass"][2], &[-RADIUS], 4.0 * neck);
    assert_near(&end["particles"]["grazing"]["mean_velocity"], &[0.01, 0.0, 0.0], 1e-8);
    assert_near(&end["contacts"]["particle_wall"], &[1.0], 0.0);
    lab.call(&["run", "scene.json", "--no-frames", "--out", "resumed", "--resume", "out/checkpoints/000005.scree"])
        .exits(0);
    assert!(lab.read("resumed/report.json") == lab.read("out/report.json"));
}

#[test]
fn inspect_gives_each_pair_its_pull_off_force_in_grain_weights() {
    let lab = Lab::new();
    let weights = |material: Value| {
        lab.scene(
            "scene.json",
            &in_box(
                json!({"materials": {"default": material}, "particles": [grain("a", "default", [0.05, 0.05, -0.05])]}),
            ),
        );
        number(&lab.call(&["inspect", "scene.json", "--json"]).exits(0).json()["pairs"][0]["pull_off_in_weights"])
    };
    assert!((weights(json!({"adhesion": 3.0 * BEARING_ADHESION})) - 3.0).abs() < 1e-9);
    lab.call(&["inspect", "scene.json"]).prints(&["default on default", "adhesion", "3 grain weights"]);

    let (cohesion, modulus) = (1e5, 1e7 / (2.0 * 0.91));
    let pull =
        |overlap: f64| cohesion * PI * RADIUS * overlap - 4.0 / 3.0 * modulus * RADIUS.sqrt() * overlap.powf(1.5);
    let greatest = (0..10_000).map(|step| pull(1e-9 * f64::from(step))).fold(0.0, f64::max) / (MASS * G);
    assert!((weights(json!({"cohesion": cohesion})) / greatest - 1.0).abs() < 1e-4);
    assert!((weights(json!({"cohesion": cohesion, "youngs_modulus": 1e6})) / greatest - 100.0).abs() < 0.01);
    assert!((weights(json!({"cohesion": cohesion, "adhesion": 1e-12})) / greatest - 1.0).abs() < 1e-3);
}
