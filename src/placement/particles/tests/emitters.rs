use glam::DVec3;
use serde_json::{Value, json};

use super::assert_apart;
use crate::placement::Emitter;
use crate::prepare::PreparedScene;
use crate::prepare::testing::{load, refused};
use crate::state::GroupId;

fn group(name: &str, mut emit: Value) -> Value {
    emit["region"] = json!({"min": [0, 0, 0], "max": [1, 1, 0.3]});
    json!({"name": name, "radius": [0.02, 0.06], "velocity": [0, 0, -2], "emit": emit})
}

fn emitter(scene: &PreparedScene, group: usize) -> &Emitter {
    scene.particles.emitter_of(GroupId::new(group)).unwrap()
}

#[test]
fn particles_fall_due_within_the_window_and_the_total() {
    let mut limited = group("g", json!({"rate": 300, "from": 0.1, "until": 0.7}));
    let scene = load(json!({"dt": 0.01, "particles": [limited]}));
    let due: Vec<u64> = [0, 10, 11, 30, 70, 900].map(|step| emitter(&scene, 0).due_by(scene.time_at(step))).into();
    assert_eq!(due, [0, 0, 3, 60, 180, 180]);
    assert!((10..70).all(|step| emitter(&scene, 0).is_open(step)));
    assert!(!emitter(&scene, 0).is_open(8) && !emitter(&scene, 0).is_open(71));
    limited["count"] = 30.into();
    let scene = load(json!({"particles": [limited]}));
    assert_eq!((emitter(&scene, 0).due_by(5.0), emitter(&scene, 0).settings.last_change()), (30, 0.2));
}

#[test]
fn a_mass_rate_counts_the_mean_mass() {
    let scene = load(json!({"particles": [group("g", json!({"mass_rate": 100}))]}));
    let mean_mass = 2500.0 * 4.0 / 3.0 * std::f64::consts::PI * (0.06f64.powi(4) - 0.02f64.powi(4)) / (4.0 * 0.04);
    assert_eq!(emitter(&scene, 0).due_by(10.0), (1000.0 / mean_mass) as u64);
}

#[test]
fn candidates_are_apart_clear_of_solids_and_of_unbiased_size() {
    let ball = json!({"type": "sphere", "radius": 0.25});
    let scene = load(json!({"dt": 0.01, "particles": [group("g", json!({"rate": 1000}))], "objects": [
        {"name": "post", "shape": ball, "position": [0, 0, 0]},
        {"name": "arm", "shape": ball, "path": [{"time": 0, "position": [1, 0, 0]}, {"time": 1, "position": [1, 1, 0]}]}]}));
    let mut radii = Vec::new();
    for step in 0..100 {
        let particles: Vec<_> = emitter(&scene, 0).candidates(step).rows().collect();
        assert!((20..=emitter(&scene, 0).most_candidates()).contains(&particles.len()));
        assert_apart(&particles, &scene);
        for particle in &particles {
            let arm = DVec3::new(1.0, scene.time_at(step), 0.0);
            assert!(particle.position.length().min(particle.position.distance(arm)) > 0.25 + particle.radius);
            assert_eq!(particle.velocity, -2.0 * DVec3::Z);
        }
        radii.extend(particles.iter().map(|particle| particle.radius));
    }
    assert!((radii.iter().sum::<f64>() / radii.len() as f64 - 0.04).abs() < 5e-4);
    assert_eq!(emitter(&scene, 0).candidates(7), emitter(&scene, 0).candidates(7));
}

#[test]
fn emitters_in_one_region_take_turns_and_each_gets_a_last_one() {
    let groups = ["a", "b", "c"].map(|name| group(name, json!({"rate": 100, "until": 0.1})));
    let scene = load(json!({"dt": 0.01, "particles": groups}));
    assert!((0..20).all(|step| (0..3).filter(|&group| emitter(&scene, group).is_open(step)).count() <= 1));
    for group in 0..3 {
        let last = (0..20).rfind(|&step| emitter(&scene, group).is_open(step)).unwrap();
        assert_eq!(emitter(&scene, group).due_by(scene.time_at(last + 1)), 10);
    }
}

#[test]
fn a_rate_that_the_region_cannot_hold_is_refused() {
    refused(json!({"particles": [group("g", json!({"rate": 1e6}))]}), &["emit", "fit", "rate"]);
    refused(json!({"particles": [group("g", json!({"rate": 1, "from": 2, "until": 1}))]}), &["until", "later"]);
}
