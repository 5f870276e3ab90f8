//! Joints against closed forms. A scene often holds several cases side by side, which cannot meet.

use std::f64::consts::{PI, TAU};

use glam::DVec3;
use serde_json::{Value, json};

use crate::dynamics::{block, dynamic, end, object, sphere};
use crate::mechanics::{G, number, samples, vector};
use crate::support::{Lab, assert_near};

/// A joint on `a`, named after it, with the keys of `more` as well.
pub fn joint(kind: &str, a: &str, mut more: Value) -> Value {
    (more["type"], more["a"]) = (kind.into(), a.into());
    more.as_object_mut().unwrap().entry("name").or_insert(a.into());
    more
}

pub fn of_joint<'a>(report: &'a Value, name: &str, key: &str) -> &'a Value {
    &report["final"]["joints"][name][key]
}

/// A ball of 2 kg whose moment of inertia is 0.008 kg m².
fn ball(name: &str, position: &[f64], mut more: Value) -> Value {
    more["mass"] = 2.into();
    dynamic(name, sphere(0.1), position, more)
}
const MASS: f64 = 2.0;
const INERTIA: f64 = 0.008;

/// From the first and the last time that a value rises through 0.
fn period(report: &Value, value: impl Fn(&Value) -> f64) -> f64 {
    let crossing = |pair: &[Value]| {
        let [(before, early), (after, late)] = [0, 1].map(|side| (value(&pair[side]), number(&pair[side]["time"])));
        (before < 0.0 && after >= 0.0).then(|| early - before * (late - early) / (after - before))
    };
    let times: Vec<f64> = samples(report).windows(2).filter_map(crossing).collect();
    (times[times.len() - 1] - times[0]) / (times.len() - 1) as f64
}

#[track_caller]
fn assert_close(got: f64, wanted: f64, share: f64) {
    assert!((got / wanted - 1.0).abs() <= share, "{got} should be {wanted}, within a share of {share}");
}

#[test]
fn pendulums_keep_their_periods_and_their_swings_at_any_step() {
    // A swing of 60° lengthens the period by 2 K(sin² 30°) / π.
    let (sine, cosine, lengthening) = ((PI / 3.0).sin(), 0.5, 1.073182);
    let bob = |name: &str, y: f64| ball(name, &[sine, y, -cosine], json!({}));
    for dt in [0.005, 0.05] {
        let scene = json!({"dt": dt, "steps": (10.0 / dt) as u32, "report": {"every": 1},
            "objects": [bob("hinge", 0.0), bob("ball", 3.0), bob("rope", 6.0)],
            "joints": [joint("hinge", "hinge", json!({"anchor": [0, 0, 0], "axis": [0, 1, 0]})),
                       joint("ball", "ball", json!({"anchor": [0, 3, 0]})),
                       joint("rope", "rope", json!({"anchor_b": [0, 6, 0]}))]});
        let report = Lab::new().run(&scene, &[]);
        // A rope holds the ball by its centre, so that one does not turn.
        for (name, inertia) in [("hinge", INERTIA), ("ball", INERTIA), ("rope", 0.0)] {
            let wanted = TAU * ((MASS + inertia) / (MASS * G)).sqrt() * lengthening;
            assert_close(period(&report, |sample| number(&sample["objects"][name]["position"][0])), wanted, 5e-4);
            let [position, velocity] = ["position", "velocity"].map(|key| vector(end(&report, name, key)));
            assert_close(
                0.5 * (MASS + inertia) * velocity.length_squared() + MASS * G * position.z,
                -MASS * G * cosine,
                1e-3,
            );
            assert_close(position.with_y(0.0).length(), 1.0, 1e-6);
        }
    }
}

#[test]
fn springs_motors_limits_and_steady_forces_do_what_theory_says() {
    let cases = [
        ("sprung", "slider", json!({"spring": {"stiffness": 200, "rest": 0.1}})),
        ("twisted", "hinge", json!({"spring": {"stiffness": 2, "rest": 30}})),
        ("damped", "slider", json!({"spring": {"stiffness": 8, "damping": 8, "rest": 1}})),
        ("weak", "slider", json!({"motor": {"speed": 5, "max_force": 3}})),
        ("strong", "hinge", json!({"motor": {"speed": 10, "max_force": 0.08}})),
        ("stopped", "slider", json!({"motor": {"speed": 1, "max_force": 100}, "limits": [-1, 0.4]})),
    ];
    let place = |lane: usize| [0.0, lane as f64, 0.0];
    let mut objects: Vec<Value> =
        cases.iter().enumerate().map(|(lane, case)| ball(case.0, &place(lane), json!({}))).collect();
    objects.push(ball("pushed", &place(9), json!({"force": [3, 0, -1], "torque": [0, 0.016, 0]})));
    let joints = cases.map(|(name, kind, mut more)| {
        more["axis"] = json!([1, 0, 0]);
        joint(kind, name, more)
    });
    let scene =
        json!({"steps": 400, "gravity": [0, 0, 0], "report": {"every": 1}, "objects": objects, "joints": joints});
    let report = Lab::new().run(&scene, &[]);
    let position = |sample: &Value, name: &str| number(&sample["joints"][name]["position"]);
    assert_close(period(&report, |sample| position(sample, "sprung") - 0.1), TAU * (MASS / 200.0).sqrt(), 2e-3);
    assert_close(period(&report, |sample| position(sample, "twisted") - 30.0), TAU * (INERTIA / 2.0).sqrt(), 2e-3);
    // Critical damping at ω = 2 leaves (1 + ω t) exp(−ω t) of the way.
    assert_near(of_joint(&report, "damped", "position"), &[1.0 - 5.0 * (-4_f64).exp()], 1e-4);
    assert_near(of_joint(&report, "weak", "speed"), &[3.0 / MASS * 2.0], 1e-9);
    assert_near(of_joint(&report, "weak", "force"), &[3.0, 0.0, 0.0], 1e-9);
    // It takes 1 s to come up to speed, and counts on past a whole turn.
    assert_near(of_joint(&report, "strong", "position"), &[15_f64.to_degrees()], 0.01);
    assert_near(of_joint(&report, "stopped", "position"), &[0.4], 1e-6);
    assert_near(end(&report, "pushed", "position"), &[3.0, 9.0, -1.0], 1e-9);
    assert_near(end(&report, "pushed", "spin"), &[0.0, 0.016 / INERTIA * 2.0, 0.0], 1e-9);
}

#[test]
fn joints_report_the_loads_of_statics_at_a_ratio_of_a_thousand() {
    let link = |index: usize| {
        let mass = if index == 9 { 1000 } else { 1 };
        dynamic(
            &format!("link{index}"),
            block([0.05, 0.05, 0.2]),
            &[0.0, 0.0, -0.1 - 0.2 * index as f64],
            json!({"mass": mass}),
        )
    };
    let pin = |index: usize| {
        let above = index.checked_sub(1).map(|above| format!("link{above}"));
        joint("ball", &format!("link{index}"), json!({"b": above, "anchor": [0.0, 0.0, -0.2 * index as f64]}))
    };
    let mut objects: Vec<Value> = (0..10).map(link).collect();
    let mut joints: Vec<Value> = (0..10).map(pin).collect();
    objects.extend([ball("arm", &[1.5, 5.0, 0.0], json!({})), ball("door", &[0.0, 9.0, 0.0], json!({}))]);
    joints.push(joint("fixed", "arm", json!({"anchor": [0, 5, 0]})));
    // Two hinges on one axis say the same thing, and share the load.
    joints.extend(
        [("upper", 1), ("lower", -1)]
            .map(|(name, z)| joint("hinge", "door", json!({"name": name, "anchor": [0, 9, z], "axis": [0, 0, 1]}))),
    );
    let report = Lab::new().run(&json!({"steps": 100, "objects": objects, "joints": joints}), &[]);
    assert_near(end(&report, "link9", "position"), &[0.0, 0.0, -1.9], 1e-6);
    assert_near(of_joint(&report, "link0", "force"), &[0.0, 0.0, 1009.0 * G], 1e-3);
    assert_near(of_joint(&report, "arm", "torque"), &[0.0, -1.5 * MASS * G, 0.0], 1e-6);
    for name in ["upper", "lower"] {
        assert_near(of_joint(&report, name, "force"), &[0.0, 0.0, 0.5 * MASS * G], 1e-6);
    }
}

#[test]
fn a_heavy_bar_on_two_light_cranks_swings_as_a_simple_pendulum_in_2d() {
    let (sine, cosine) = 0.1_f64.sin_cos();
    let piece = |name: &str, x: f64, y: f64, mass: f64| dynamic(name, sphere(0.1), &[x, y], json!({"mass": mass}));
    let pin = |name: &str, a: &str, b: Option<&str>, x: f64, y: f64| {
        joint("hinge", a, json!({"name": name, "b": b, "anchor": [x, y]}))
    };
    let scene = json!({"dimensions": 2, "dt": 0.01, "steps": 420, "report": {"every": 1},
        "objects": [piece("left", 0.5 * sine, -0.5 * cosine, 1.0), piece("right", 2.0 + 0.5 * sine, -0.5 * cosine, 1.0),
                    piece("bar", 1.0 + sine, -cosine, 1000.0)],
        "joints": [pin("a", "left", None, 0.0, 0.0), pin("b", "right", None, 2.0, 0.0),
                   pin("c", "bar", Some("left"), sine, -cosine), pin("d", "bar", Some("right"), 2.0 + sine, -cosine)]});
    let report = Lab::new().run(&scene, &[]);
    let wanted = TAU * ((1000.0 + 2.0 * 0.254) / (1001.0 * G)).sqrt() * (1.0 + 0.01 / 16.0);
    assert_close(period(&report, |sample| number(&sample["objects"]["bar"]["position"][0]) - 1.0), wanted, 2e-4);
    assert_near(end(&report, "bar", "rotation"), &[0.0], 1e-5);
}

#[test]
fn a_blow_on_a_hinged_body_keeps_angular_momentum_about_the_hinge() {
    let scene = json!({"steps": 10, "gravity": [0, 0, 0], "materials": {"default": {"restitution": 0.5, "friction": 0}},
        "objects": [ball("bob", &[1.0, 0.0, 0.0], json!({})), ball("shot", &[1.0, -0.21, 0.0], json!({"velocity": [0, 1, 0]}))],
        "joints": [joint("hinge", "bob", json!({"anchor": [0, 0, 0], "axis": [0, 0, 1]}))]});
    let report = Lab::new().run(&scene, &[]);
    assert_near(of_joint(&report, "bob", "speed"), &[1.5 * MASS / (2.0 * MASS + INERTIA)], 1e-5);
}

#[test]
fn a_rope_lets_a_ball_fall_until_it_is_taut_and_a_joint_ends_with_its_object() {
    let hook = object("hook", sphere(0.1), &[5.0, 0.0, 0.0], json!({"vanish_at": 0.5}));
    let lift = object("lift", sphere(0.1), &[9.0, 0.0, 0.0], json!({"motion": "steady", "velocity": [0, 0, 2]}));
    let scene = json!({"steps": 200, "report": {"every": 60},
        "objects": [ball("tied", &[0.0; 3], json!({})), hook, ball("dropped", &[5.0, 0.0, 0.0], json!({})), lift,
                    ball("lifted", &[9.0, 0.0, -1.0], json!({}))],
        "joints": [joint("rope", "tied", json!({"anchor_b": [0, 0, 0], "length": 1})),
                   joint("fixed", "dropped", json!({"b": "hook"})), joint("rope", "lifted", json!({"b": "lift"}))]});
    let report = Lab::new().run(&scene, &[]);
    assert_near(&samples(&report)[1]["joints"]["tied"]["position"], &[0.5 * G * 0.09], 1e-9);
    assert_near(end(&report, "tied", "position"), &[0.0, 0.0, -1.0], 1e-6);
    assert_near(of_joint(&report, "tied", "force"), &[0.0, 0.0, MASS * G], 1e-6);
    assert_near(end(&report, "dropped", "velocity"), &[0.0, 0.0, -0.5 * G], 1e-6);
    assert!(report["final"]["joints"].get("dropped").is_none());
    assert_near(end(&report, "lifted", "position"), &[9.0, 0.0, 1.0], 1e-5);
}

#[test]
fn a_bridge_that_is_pulled_straight_gains_no_energy_from_a_blow() {
    let plank = |index: usize| {
        dynamic(
            &format!("plank{index}"),
            block([0.38, 0.03, 0.5]),
            &[0.2 + 0.4 * index as f64, 0.0],
            json!({"mass": 2}),
        )
    };
    let pin = |index: usize| {
        let name = |index: usize| format!("plank{index}");
        let before = (1..5).contains(&index).then(|| name(index - 1));
        joint(
            "hinge",
            &name(index.min(4)),
            json!({"name": format!("pin{index}"), "b": before, "anchor": [0.4 * index as f64, 0.0]}),
        )
    };
    let load = dynamic("load", sphere(0.1), &[1.0, 0.12], json!({"mass": 50, "velocity": [0, -2]}));
    let objects: Vec<Value> = (0..5).map(plank).chain([load]).collect();
    let joints: Vec<Value> = (0..6).map(pin).collect();
    let scene = json!({"dimensions": 2, "steps": 20, "report": {"every": 1}, "objects": objects, "joints": joints});
    for sample in samples(&Lab::new().run(&scene, &[])) {
        let energy = |state: &Value| {
            let [x, y] = [0, 1].map(|axis| number(&state["velocity"][axis]));
            number(&state["mass"]) * (0.5 * (x * x + y * y) + G * number(&state["position"][1]))
        };
        let total: f64 = sample["objects"].as_object().unwrap().values().map(energy).sum();
        assert!(total <= 1.001 * 50.0 * (2.0 + G * 0.12), "{total} J in {sample}");
        assert_near(&sample["objects"]["plank2"]["position"], &[1.0, 0.0], 0.02);
    }
}

#[test]
fn a_joint_that_cannot_be_held_gives_a_warning_and_a_long_chain_in_grains_is_refused() {
    let lab = Lab::new();
    let driven = ball("sled", &[0.0; 3], json!({"axes": {"x": 1}}));
    lab.scene(
        "scene.json",
        &json!({"steps": 10, "objects": [driven], "joints": [joint("fixed", "sled", json!({"name": "weld"}))]}),
    );
    lab.call(&["run", "scene.json", "--no-frames"]).exits(0).complains(&["joint \"weld\" cannot be held"]);

    let beads: Vec<Value> =
        (0..66).map(|index| ball(&format!("b{index}"), &[index.into(), 0.0, 0.0], json!({}))).collect();
    let strings: Vec<Value> =
        (1..66).map(|index| joint("rope", &format!("b{index}"), json!({"b": format!("b{}", index - 1)}))).collect();
    let grain = json!({"name": "grain", "radius": 0.01, "positions": [DVec3::Z]});
    lab.refuses(
        &json!({"objects": beads, "joints": strings, "particles": [grain]}),
        &["joints.b65", "64 joints", "meets_particles"],
    );
}

#[test]
fn joints_resume_exactly_and_take_part_in_expectations_and_baselines() {
    let lab = Lab::new();
    let motor = json!({"anchor": [0, 0, 0], "axis": [0, 1, 0], "motor": {"speed": 30, "max_force": 20}});
    let scene = json!({"steps": 100,
        "objects": [ball("crank", &[0.2, 0.0, 0.0], json!({})), ball("bob", &[0.7, 0.0, 0.0], json!({}))],
        "joints": [joint("hinge", "crank", motor), joint("rope", "bob", json!({"b": "crank"}))],
        "expect": {"values": [{"of": "joints.crank.position", "min": 360}]},
        "check": {"tolerances": {"default": "ignore", "joints.crank.position": 1}}});
    let whole = lab.run(&scene, &["--checkpoint-every", "90"]);
    assert!(whole == lab.run(&scene, &["--resume", "out/checkpoints/000090.scree"]));
    lab.call(&["accept", "scene.json"]).exits(0);
    let mut stronger = scene.clone();
    stronger["joints"][0]["motor"]["max_force"] = 25.into();
    lab.scene("scene.json", &stronger);
    lab.call(&["check", "scene.json"]).exits(1).prints(&["joints.crank.position"]);
}

#[test]
fn a_tilted_door_swings_on_two_rounded_hinges_as_on_one() {
    let hinge = |name: &str, anchor: [f64; 3]| {
        joint("hinge", "door", json!({"name": name, "anchor": anchor, "axis": [0.174, 0, 0.985]}))
    };
    let door = json!({"name": "door", "shape": {"type": "box", "size": [1, 0.05, 2]}, "position": [0.174, 0.5, 0.985],
        "rotation": [10, 0, 90], "motion": "dynamic", "mass": 20});
    let hinges = [hinge("low", [0.035, 0.0, 0.197]), hinge("high", [0.313, 0.0, 1.773])];
    let [one, two] =
        [1, 2].map(|count| Lab::new().run(&json!({"steps": 200, "objects": [door], "joints": hinges[..count]}), &[]));
    assert_close(number(of_joint(&two, "low", "position")), number(of_joint(&one, "low", "position")), 1e-3);
    assert!(samples(&two).iter().all(|sample| vector(&sample["joints"]["low"]["force"]).length() < 20.0 * G));
}

#[test]
fn a_ball_whose_pin_vanishes_lands_on_what_held_the_pin() {
    let pin = json!({"name": "pin", "shape": sphere(0.02), "position": [0, 0, 1], "vanish_at": 0.2});
    let floor = json!({"name": "floor", "shape": {"type": "box", "size": [4, 4, 0.2]}, "children": [pin]});
    let scene = json!({"steps": 300, "objects": [floor, ball("bob", &[0.0, 0.0, 0.5], json!({}))],
        "materials": {"default": {"restitution": 0}}, "joints": [joint("rope", "bob", json!({"b": "pin"}))]});
    assert_near(&Lab::new().run(&scene, &[])["final"]["objects"]["bob"]["position"], &[0.0, 0.0, 0.2], 1e-3);
}

#[test]
fn a_slow_motor_keeps_a_run_from_its_rest_until_it_stalls() {
    let ram = json!({"axis": [1, 0, 0], "limits": [0, 0.005], "motor": {"speed": 0.005, "max_force": 10}});
    let scene = json!({"steps": 1000, "stop_at_rest": {"speed": 0.01, "duration": 0.25},
        "objects": [ball("ram", &[0.0; 3], json!({}))], "joints": [joint("slider", "ram", ram)]});
    assert_near(&Lab::new().run(&scene, &[])["final"]["time"], &[1.3], 0.1);
}

#[test]
fn objects_on_opposite_sides_of_a_periodic_side_are_joined_the_short_way_round() {
    let run = |kind: &str, left: f64, anchor: f64| {
        let wrapped = |x: f64| [x.rem_euclid(4.0), 2.0, 2.0];
        let objects =
            [ball("a", &wrapped(left), json!({"velocity": [0, 1, 0]})), ball("b", &wrapped(left + 0.6), json!({}))];
        let more = json!({"b": "b", "anchor": [anchor, 2, 2], "axis": (kind == "hinge").then_some([0, 0, 1])});
        let domain = json!({"min": [0, 0, 0], "max": [4, 4, 4], "sides": {"x": "periodic"}});
        let joints = [joint(kind, "a", more)];
        Lab::new().run(
            &json!({"steps": 200, "gravity": [0, 0, 0], "domain": domain, "objects": objects, "joints": joints}),
            &[],
        )
    };
    for kind in ["fixed", "hinge", "rope"] {
        let inside = run(kind, 1.7, 1.8);
        for anchor in [3.8, -0.2] {
            let across = run(kind, 3.7, anchor);
            for (name, key) in [("a", "velocity"), ("a", "spin"), ("b", "velocity"), ("b", "spin")] {
                let wanted = vector(&inside["final"]["objects"][name][key]).to_array();
                assert_near(&across["final"]["objects"][name][key], &wanted, 1e-6);
            }
        }
    }
}
