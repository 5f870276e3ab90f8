//! Crowded emitters, cohesion and fast grains in a whole run.

use std::f64::consts::PI;

use serde_json::json;

use crate::support::{Lab, assert_near};

#[test]
fn a_crowded_emitter_keeps_its_sizes_and_says_that_it_is_behind() {
    let (lab, emit) = (Lab::new(), json!({"region": {"min": [0, 0], "max": [8, 0.2]}, "rate": 1500}));
    let radius = json!([{"radius": 0.02, "weight": 1}, {"radius": 0.06, "weight": 1}]);
    lab.scene(
        "scene.json",
        &json!({
        "dimensions": 2, "dt": 0.01, "steps": 150, "gravity": [0, 0], "materials": {"default": {"youngs_modulus": 1e5}},
        "particles": [{"name": "mix", "radius": radius, "velocity": [0, -1], "emit": emit}]}),
    );
    lab.call(&["run", "scene.json", "--out", "out", "--no-frames", "--export", "csv"])
        .exits(0)
        .complains(&["emitter", "room"]);
    let table = lab.text("out/particles/000150.csv");
    let radii: Vec<f64> = table.lines().skip(1).map(|row| row.split(',').nth(4).unwrap().parse().unwrap()).collect();
    assert!(radii.len() > 500);
    assert_near(&(radii.iter().sum::<f64>() / radii.len() as f64).into(), &[0.04], 0.002);
    assert_eq!(lab.json("out/report.json")["final"]["contacts"]["particle_particle"], 0);
}

#[test]
fn cohesion_holds_a_pair_where_its_pull_meets_the_elastic_force() {
    let scene = json!({
        "steps": 40, "gravity": [0, 0, 0], "materials": {"default": {"cohesion": 1e5}},
        "particles": [{"name": "pair", "radius": 0.05, "positions": [[0, 0, 0], [0.09999, 0, 0]]}]});
    let overlap = 0.025 * (0.75 * PI * 1e5 / (1e7 / 1.82f64)).powi(2);
    assert_near(&Lab::new().run(&scene, &[])["final"]["contacts"]["max_overlap"], &[overlap], 0.02 * overlap);
}

#[test]
fn a_fast_grain_bounces_off_a_thin_wall_and_off_another_grain() {
    let sheet = json!({"name": "sheet", "shape": {"type": "box", "size": [0.0001, 1, 1]}, "position": [0, 5, 0]});
    let shot = |name: &str, y: f64| json!({"name": name, "radius": 0.01, "positions": [[-0.3, y, 0]], "velocity": [100, 0, 0]});
    let scene = json!({
        "steps": 1, "gravity": [0, 0, 0], "materials": {"default": {"youngs_modulus": 1e9}}, "objects": [sheet],
        "particles": [shot("at-sheet", 5.0), shot("at-post", 0.0), {"name": "post", "radius": 0.01, "positions": [[0, 0, 0]], "fixed": true}]});
    let end = &Lab::new().run(&scene, &[])["final"]["particles"];
    assert_near(&end["at-sheet"]["mean_velocity"], &[-30.0, 0.0, 0.0], 1.5);
    assert_near(&end["at-post"]["mean_velocity"], &[-30.0, 0.0, 0.0], 1.5);
}
