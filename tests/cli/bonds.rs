//! Bonds, against the theory of beams and the laws of conservation.
//!
//! Every 3D scene has an open floor and a drag, so that all of them use the same shaders.

use std::f64::consts::PI;

use glam::DVec3;
use serde_json::{Value, json};

use crate::clumps::{Row, grains_at, three};
use crate::measures::table;
use crate::mechanics::{G, number, samples};
use crate::support::{Lab, assert_near};

const RADIUS: f64 = 0.01;
const MASS: f64 = 2500.0 * 4.0 / 3.0 * PI * RADIUS * RADIUS * RADIUS;
const AREA: f64 = PI * RADIUS * RADIUS;
const MODULUS: f64 = 2e8;

fn completed(mut scene: Value, drag: f64) -> Value {
    scene["domain"] = json!({"min": [-1, -1, -1], "max": [1, 1, 1], "sides": {"z": "open"}});
    scene["fields"] = json!([{"type": "drag", "rate": drag}]);
    scene
}

fn ball(name: &str, position: [f64; 3], more: Value) -> Value {
    let mut group = json!({"name": name, "radius": RADIUS, "positions": [position]});
    group.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    group
}

/// A ball on a fixed one for each way of straining a beam, which is launched so that it stores this share of what
/// breaks it. Nothing damps them.
#[test]
fn a_bond_breaks_at_its_strength_when_it_is_stretched_or_twisted_and_not_when_it_is_pressed() {
    let (strength, length) = (2e5, 2.0 * RADIUS);
    // A beam at a stress s holds s² A L / 2 E when it is stretched, and s² A L / 4 G when it is twisted.
    let speed = strength * (AREA * length / (MODULUS * MASS)).sqrt();
    let spin = strength * (0.5 * AREA * length * 2.6 / (MODULUS * 0.4 * MASS)).sqrt() / RADIUS;
    let cases = [
        ("stretched", json!({"velocity": [1.03 * speed, 0, 0]}), 1),
        ("nearly-stretched", json!({"velocity": [0.97 * speed, 0, 0]}), 0),
        ("twisted", json!({"spin": [1.03 * spin, 0, 0]}), 1),
        ("nearly-twisted", json!({"spin": [0.97 * spin, 0, 0]}), 0),
    ];
    let mut groups = vec![
        json!({"name": "wall", "radius": RADIUS, "fixed": true, "positions": Vec::from_iter((0..5).map(|k| [0.0, 0.1 * f64::from(k), 0.0]))}),
    ];
    let mut bonds = Vec::new();
    for ((name, launch, _), place) in cases.iter().zip(0..) {
        groups.push(ball(name, [length, 0.1 * f64::from(place), 0.0], launch.clone()));
        bonds.push(
            json!({"name": name, "between": ["wall", name], "tensile_strength": strength, "shear_strength": strength}),
        );
    }
    groups.push(ball("pressed", [length, 0.4, 0.0], json!({"velocity": [-3.0 * speed, 0, 0]})));
    bonds.push(json!({"name": "pressed", "between": ["wall", "pressed"], "tensile_strength": strength}));
    let scene = json!({
        "dt": 1e-4, "steps": 10, "gravity": [0, 0, 0], "report": {"every": 1}, "particles": groups, "bonds": bonds,
        "materials": {"default": {"youngs_modulus": MODULUS, "restitution": 1}},
    });
    let lab = Lab::new();
    let report = lab.run(&completed(scene, 1e-6), &["--export", "csv"]);
    for (name, _, broken) in cases {
        let expected =
            json!({"intact": 1 - broken, "broken": broken, "fragments": 1 + broken, "largest_fragment": 2 - broken});
        assert_eq!(report["final"]["bonds"][name], expected, "{name}");
    }
    // The pressed one breaks only as it swings back, after half a period and a little more.
    let rate = (MODULUS * AREA / (length * MASS)).sqrt();
    let ended = table(&lab, "out/bonds/000010.csv")[4]["ended_at"];
    assert!((ended * rate / (PI + (1.0f64 / 3.0).asin()) - 1.0).abs() < 0.08, "{ended}");
    assert!(samples(&report)[..2].iter().all(|sample| sample["contacts"]["particle_particle"] == 0));
}

#[test]
fn a_cantilever_in_any_direction_sags_and_is_stressed_as_a_beam_is() {
    let way = DVec3::new(-0.6, 0.8, 0.0);
    let places = [0.02, 0.04, 0.06, 0.08, 0.1];
    let scene = json!({
        "steps": 12, "materials": {"default": {"youngs_modulus": MODULUS}},
        "particles": [ball("wall", [0.0; 3], json!({"fixed": true})), {"name": "beam", "radius": RADIUS, "positions": places.map(|x| x * way)}],
        "bonds": [{"name": "root", "between": ["beam", "wall"]}, {"name": "beam", "between": ["beam", "beam"]}],
    });
    let lab = Lab::new();
    lab.run(&completed(scene, 600.0), &["--export", "csv"]);
    let second_moment = 0.25 * AREA * RADIUS * RADIUS;
    for (grain, x) in grains_at(&lab, 12)[1..].iter().zip(places) {
        let by_each = places.map(|load: f64| x.min(load).powi(2) * (3.0 * x.max(load) - x.min(load)));
        let sag = MASS * G * by_each.iter().sum::<f64>() / (6.0 * MODULUS * second_moment);
        assert!((grain["z"] / sag + 1.0).abs() < 0.003 && grain["fragment"] == 0.0, "{grain:?} {sag}");
    }
    let root = &table(&lab, "out/bonds/000012.csv")[0];
    let bending = MASS * G * places.iter().sum::<f64>() * RADIUS / second_moment;
    assert!((root["tensile_stress"] / bending - 1.0).abs() < 0.01, "{root:?}");
    assert!((root["shear_stress"] * AREA / (5.0 * MASS * G) - 1.0).abs() < 0.02, "{root:?}");
}

fn lump(more: Value) -> Value {
    let mut group =
        json!({"name": "lump", "radius": [0.009, 0.011], "count": 60, "fill": {"center": [0, 0, 0], "radius": 0.052}});
    group.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    group
}

#[test]
fn a_tumbling_lump_keeps_both_its_momenta_while_it_cracks_and_never_gains_energy() {
    let scene = json!({
        "steps": 60, "gravity": [0, 0, 0], "report": {"every": 10},
        "particles": [lump(json!({"spin": [40, -100, 70], "velocity_spread": 0.4}))],
        "bonds": [{"name": "cement", "between": ["lump", "lump"], "gap": 0.004, "tensile_strength": 2e5, "shear_strength": 2e5}],
    });
    let lab = Lab::new();
    let report = lab.run(&completed(scene, 1e-9), &["--export", "csv"]);
    let momenta = |grains: Vec<Row>| {
        let of_one = |grain: &Row| {
            let mass = MASS * (grain["radius"] / RADIUS).powi(3);
            let spin = 0.4 * grain["radius"].powi(2) * three(grain, "w");
            [mass * three(grain, "v"), mass * (three(grain, "").cross(three(grain, "v")) + spin)]
        };
        grains.iter().map(of_one).fold([DVec3::ZERO; 2], |[a, b], [c, d]| [a + c, b + d])
    };
    let ([linear, angular], [linear_later, angular_later]) =
        (momenta(grains_at(&lab, 0)), momenta(grains_at(&lab, 60)));
    assert!(linear.distance(linear_later) < 1e-5 * linear.length(), "{linear} {linear_later}");
    assert!(angular.distance(angular_later) < 1e-4 * angular.length(), "{angular} {angular_later}");
    let energy = |sample: &Value| {
        number(&sample["particles"]["lump"]["kinetic_energy"])
            + number(&sample["particles"]["lump"]["rotational_energy"])
    };
    assert!(samples(&report).iter().all(|sample| energy(sample) <= energy(&samples(&report)[0])));

    // The bonds are those that brute force finds, and the fragments follow from the intact ones.
    let (start, bonds, end) = (grains_at(&lab, 0), table(&lab, "out/bonds/000060.csv"), grains_at(&lab, 60));
    let is_near = |a: &Row, b: &Row| three(a, "").distance(three(b, "")) <= a["radius"] + b["radius"] + 0.004;
    assert_eq!(
        bonds.len(),
        (0..60).map(|k| start[..k].iter().filter(|other| is_near(&start[k], other)).count()).sum::<usize>()
    );
    let mut lowest = Vec::from_iter(0..60);
    let intact = || {
        bonds
            .iter()
            .filter(|bond| bond["ended_at"].is_nan())
            .map(|bond| ["id", "other_id"].map(|key| bond[key] as usize))
    };
    for [a, b] in (0..60).flat_map(|_| intact()) {
        (lowest[a], lowest[b]) = (lowest[a].min(lowest[b]), lowest[a].min(lowest[b]));
    }
    assert!(end.iter().map(|grain| grain["fragment"] as usize).eq(lowest.iter().copied()));
    let was_bonded = |id: &usize| bonds.iter().any(|bond| [bond["id"], bond["other_id"]].contains(&(*id as f64)));
    let fragments = (0..60).filter(was_bonded).filter(|&id| lowest[id] == id).count();
    let cement = &report["final"]["bonds"]["cement"];
    assert!(
        number(&cement["broken"]) > 10.0 && cement["intact"] == intact().count() && cement["fragments"] == fragments,
        "{cement}"
    );
}

#[test]
fn bonds_that_are_made_later_survive_a_resume_and_leave_with_their_grains() {
    let scene = json!({
        "steps": 100, "gravity": [0, 0, 0], "report": {"every": 10},
        "particles": [lump(json!({"velocity": [0, 0, -2], "spin": [5, 20, 0], "velocity_spread": 0.02}))],
        "bonds": [{"name": "late", "between": ["lump", "lump"], "gap": 0.005, "at": 0.05}],
    });
    let lab = Lab::new();
    let report = lab.run(&completed(scene, 1e-9), &["--checkpoint-every", "6", "--steps", "110"]);
    let intact: Vec<f64> = samples(&report).iter().map(|sample| number(&sample["bonds"]["late"]["intact"])).collect();
    assert!(intact[0] == 0.0 && intact[1] > 100.0 && intact[9] == intact[1] && intact[10] < intact[1], "{intact:?}");
    assert_eq!(
        report["final"]["bonds"]["late"],
        json!({"intact": 0, "broken": 0, "fragments": 0, "largest_fragment": 0})
    );
    for step in [6, 102] {
        let checkpoint = format!("out/checkpoints/{step:06}.scree");
        lab.call(&["run", "scene.json", "--no-frames", "--steps", "110", "--out", "resumed", "--resume", &checkpoint])
            .exits(0);
        assert!(lab.read("resumed/report.json") == lab.read("out/report.json"), "{step}");
    }
}

#[test]
fn bonded_clumps_hang_in_2d_across_a_periodic_side_and_carry_their_weight_as_stress() {
    let shape = json!({"spheres": [[0, 0, RADIUS], [0.02, 0, RADIUS]]});
    let scene = json!({
        "dimensions": 2, "steps": 10, "report": {"every": 5}, "gravity": [G, 0], "materials": {"default": {"youngs_modulus": MODULUS}},
        "domain": {"min": [0, 0], "max": [0.3, 0.3], "sides": {"x": "periodic"}}, "fields": [{"type": "drag", "rate": 600}],
        "particles": [
            {"name": "hook", "radius": RADIUS, "positions": [[0.26, 0.1]], "fixed": true},
            {"name": "chain", "shape": shape, "rotation": 180, "positions": [[0.29, 0.1], [0.03, 0.1]]},
        ],
        "bonds": [{"name": "top", "between": ["hook", "chain"]}, {"name": "link", "between": ["chain", "chain"]}],
        "measures": [{"name": "all", "type": "bulk"}],
    });
    let lab = Lab::new();
    let report = lab.run(&scene, &["--export", "csv"]);
    let tensions =
        Vec::from_iter(table(&lab, "out/bonds/000010.csv").iter().map(|bond| bond["tension"] / (2.0 * MASS * G)));
    assert_near(&tensions.into(), &[2.0, 1.0], 0.05);
    // Half of the top bond lies in the hook, which is not measured.
    let stress = -2.0 * MASS * G * (2.0 * 0.015 + 0.04) / (0.3 * 0.3);
    assert_near(&report["final"]["measures"]["all"]["stress"][0][0], &[stress], -0.01 * stress);
    assert_near(&report["final"]["measures"]["all"]["solid_fraction"], &[4.0 * AREA / 0.09], 1e-5);
}

#[test]
fn mistakes_in_bonds_name_their_key_and_their_mend() {
    let lab = Lab::new();
    let pair = json!({"name": "a", "radius": RADIUS, "positions": [[0, 0, 0], [0.02, 0, 0]]});
    let scene = |more: Value| {
        let mut bond = json!({"name": "b", "between": ["a", "a"]});
        bond.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
        json!({"particles": [pair], "bonds": [bond]})
    };
    lab.refuses(&scene(json!({"between": ["a", "aa"]})), &["bonds.b.between", "Use one of: a"]);
    lab.refuses(&scene(json!({"gap": 0.03})), &["bonds.b.gap", "diameter"]);
    lab.refuses(&scene(json!({"radius": 0.005})), &["bonds.b.radius", "share"]);
    lab.refuses(&scene(json!({"tensile_strength": 0})), &["bonds.b.tensile_strength", "above 0"]);
    let mut stiff = scene(json!({"youngs_modulus": 1e11}));
    stiff["substeps"] = 100.into();
    lab.refuses(&stiff, &["substeps", "unstable for the bonds \"b\""]);
    let mut apart = scene(json!({}));
    apart["particles"][0]["positions"][1][0] = 0.03.into();
    lab.scene("apart.json", &apart);
    lab.call(&["inspect", "apart.json"]).exits(0).complains(&["join nothing", "Raise `gap`"]);
}
