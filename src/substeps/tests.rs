use std::f64::consts::PI;

use serde_json::{Value, json};

use crate::prepare::testing::{load, refused};

/// A bed of 200 grains in a box, with some keys replaced.
fn bed(changes: Value) -> Value {
    let mut scene = json!({"dt": 0.01, "domain": {"min": [0, 0, 0], "max": [1, 1, 1]}, "particles": [
        {"name": "sand", "radius": [0.02, 0.03], "count": 200, "fill": {"min": [0, 0, 0], "max": [1, 1, 1]}}]});
    scene.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
    scene
}

fn substeps(changes: Value) -> u32 {
    load(bed(changes)).stepping.substeps
}

#[test]
fn auto_takes_a_tenth_to_a_fifth_of_the_rayleigh_time() {
    for modulus in [1e7, 1e8, 7e10] {
        let rayleigh = PI * 0.02 * (2500.0f64 * 2.6 / modulus).sqrt() / (0.1631 * 0.3 + 0.8766);
        let substep = 0.01 / f64::from(substeps(json!({"materials": {"default": {"youngs_modulus": modulus}}})));
        assert!((0.1..=0.2).contains(&(substep / rayleigh)), "{} at {modulus}", substep / rayleigh);
    }
}

#[test]
fn auto_takes_20_to_50_substeps_for_a_linear_contact() {
    let contact = PI * (0.5 * 2500.0 * 4.0 / 3.0 * PI * 8e-6 / 1e5f64).sqrt();
    let per_contact = contact * f64::from(substeps(json!({"contact": {"model": "linear", "stiffness": 1e5}}))) / 0.01;
    assert!((20.0..50.0).contains(&per_contact), "{per_contact}");
}

#[test]
fn auto_ignores_the_length_of_the_run_and_empty_space_above() {
    let tall = json!({"min": [-50, -50, 0], "max": [50, 50, 100]});
    assert_eq!(substeps(json!({"steps": 100000, "report": {"every": 1}, "domain": tall})), substeps(json!({})));
}

#[test]
fn whatever_makes_contacts_faster_takes_more_substeps() {
    let sheet = json!({"name": "sheet", "shape": {"type": "box", "size": [0.8, 0.8, 0.01]}, "position": [0.5, 0.5, 0.5], "motion": "dynamic", "mass": 0.05});
    let bat = json!({"name": "bat", "shape": {"type": "sphere", "radius": 0.1}, "path": [{"time": 0, "position": [0, 0, 0]}, {"time": 0.01, "position": [0.5, 0, 0]}]});
    for changes in [
        json!({"materials": {"default": {"restitution": 0.01}}}),
        json!({"materials": {"default": {"rolling_friction": 4}}}),
        json!({"materials": {"default": {"cohesion": 1e6}}}),
        json!({"contact": {"tangential_damping": 5}}),
        json!({"domain": {"min": [0, 0, -50], "max": [1, 1, 1]}}),
        json!({"objects": [sheet]}),
        json!({"objects": [bat]}),
        json!({"fields": [{"type": "wind", "velocity": [50, 0, 0]}]}),
        json!({"fields": [{"type": "drag", "rate": 1000}]}),
        json!({"fields": [{"type": "attract", "position": [0, 0, 0], "strength": 500}]}),
    ] {
        assert!(substeps(changes.clone()) > substeps(json!({})) * 5 / 4, "{changes}");
    }
}

#[test]
fn the_expected_speed_is_that_of_the_longest_fall() {
    let stone = json!([{"name": "stone", "radius": 0.05, "positions": [[0.5, 0.5, 0.8]], "velocity": [3, 0, 0]}]);
    let stepping = load(bed(json!({"particles": stone}))).stepping;
    assert!((stepping.expected_speed - (9.0f64 + 2.0 * 9.81 * 0.8).sqrt()).abs() < 1e-9);
    assert!(stepping.allowed_speed > 2.0 * stepping.expected_speed);
}

#[test]
fn an_unstable_count_is_refused_and_a_coarse_one_warned_of() {
    let automatic = substeps(json!({}));
    refused(bed(json!({"substeps": automatic / 12})), &["substeps", "unstable", "sand", &format!("takes {automatic}")]);
    assert!(load(bed(json!({"substeps": automatic / 2}))).warnings[0].contains("coarse"));
    assert!(load(bed(json!({"substeps": automatic}))).warnings.is_empty());
    refused(bed(json!({"substeps": 0})), &["substeps", "auto"]);
    refused(bed(json!({"materials": {"default": {"youngs_modulus": 1e308}}})), &["substeps", "extreme"]);
    refused(bed(json!({"dt": 1000})), &["substeps", "Lower `dt`"]);
}

#[test]
fn a_particle_with_nothing_to_hit_may_take_any_substep() {
    let scene =
        load(json!({"dt": 1, "substeps": 1, "particles": [{"name": "g", "radius": 0.001, "positions": [[0, 0, 0]]}]}));
    assert!(scene.warnings.is_empty());
}

#[test]
fn grains_too_soft_for_their_fall_are_warned_of() {
    let scene = load(bed(json!({"domain": {"min": [0, 0, -500], "max": [1, 1, 1]}})));
    assert!(scene.warnings[0].contains("youngs_modulus"), "{:?}", scene.warnings);
}
