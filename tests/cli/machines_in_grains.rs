//! Joints, belts, sines and changes among particles, against theory.
//!
//! Each case has a lane of its own. All scenes use the same parts of the shaders, so that those are compiled only once.
//! For the same reason, only the last scene also runs with the shaders that GPUs get.

use std::f64::consts::{PI, TAU};

use glam::DVec3;
use serde_json::{Value, json};

use crate::dynamics::{block, dynamic, end, object, sphere};
use crate::joints::{joint, of_joint};
use crate::mechanics::{G, number, samples, vector};
use crate::support::{Lab, assert_near};

const RADIUS: f64 = 0.04;
const MASS: f64 = 2500.0 * 4.0 / 3.0 * PI * RADIUS * RADIUS * RADIUS;
const BALL_RADIUS: f64 = 0.08;

#[derive(Default)]
struct Lanes {
    objects: Vec<Value>,
    joints: Vec<Value>,
    particles: Vec<Value>,
}

impl Lanes {
    fn grains(&mut self, name: &str, positions: &[[f64; 3]], velocity: [f64; 3]) {
        self.particles.push(json!({"name": name, "radius": RADIUS, "positions": positions, "velocity": velocity}));
    }

    /// With the keys of `more`, and far off, one of each thing that the shaders have a switch for.
    fn scene(mut self, mut more: Value) -> Value {
        let wave = json!({"amplitude": [0.001, 0, 0], "frequency": 1});
        self.objects.push(object(
            "shaker",
            sphere(0.1),
            &[9.0, -5.0, 0.0],
            json!({"oscillate": wave, "surface_velocity": [1, 0, 0]}),
        ));
        self.objects.push(dynamic("rider", sphere(0.1), &[9.0, -5.0, 0.0], json!({"mass": 20})));
        self.joints.push(joint("fixed", "rider", json!({"b": "shaker"})));
        let emit = json!({"region": {"min": [5, -9, 0], "max": [7, -7, 0.2]}, "rate": 20});
        self.particles.push(json!({"name": "rain", "radius": RADIUS, "emit": emit}));
        (more["objects"], more["joints"], more["particles"]) =
            (self.objects.into(), self.joints.into(), self.particles.into());
        more
    }
}

/// The momentum, the angular momentum about a point, and the energy of a lane's grain and its two balls.
fn totals(sample: &Value, lane: &str, about: DVec3) -> (DVec3, DVec3, f64) {
    let grain = (&sample["particles"][lane], ["center_of_mass", "mean_velocity", "mean_spin"], RADIUS);
    let balls = ["a", "b"]
        .map(|end| (&sample["objects"][format!("{lane}-{end}")], ["position", "velocity", "spin"], BALL_RADIUS));
    let mut sums = (DVec3::ZERO, DVec3::ZERO, 0.0);
    for (state, keys, radius) in balls.into_iter().chain([grain]) {
        let (mass, [position, velocity, spin]) = (number(&state["mass"]), keys.map(|key| vector(&state[key])));
        let inertia = 0.4 * mass * radius * radius;
        sums.0 += mass * velocity;
        sums.1 += (position - about).cross(mass * velocity) + inertia * spin;
        sums.2 += 0.5 * (mass * velocity.length_squared() + inertia * spin.length_squared());
    }
    sums
}

fn a_grain_that_strikes_joined_balls_keeps_momentum(dt: f64) {
    let mut lanes = Lanes::default();
    let mut names = Vec::new();
    for (kind, mass) in [("hinge", 1000), ("slider", 1), ("ball", 1), ("fixed", 1000), ("rope", 1)] {
        let (y, [a, b]) = (names.len() as f64, ["a", "b"].map(|end| format!("{kind}-{end}")));
        lanes.objects.push(dynamic(&a, sphere(BALL_RADIUS), &[0.0, y, 0.0], json!({"mass": 1})));
        lanes.objects.push(dynamic(&b, sphere(BALL_RADIUS), &[-0.3, y, -0.1], json!({"mass": mass})));
        let axis = matches!(kind, "hinge" | "slider").then_some([0.0, 0.6, 0.8]);
        lanes.joints.push(joint(kind, &a, json!({"b": b, "anchor": [-0.1, y, 0.0], "axis": axis})));
        lanes.grains(kind, &[[-0.1, y + 0.02, 0.1]], [2.0, 0.0, -2.0]);
        names.push(kind);
    }
    let scene = json!({"dt": dt, "steps": (0.08 / dt).round() as u32, "gravity": [0, 0, 0], "materials": {"default": {"restitution": 0.9}}});
    let report = Lab::new().run_with_frames(&lanes.scene(scene), &["--no-frames"]);
    for (lane, name) in names.into_iter().enumerate() {
        let [before, after] =
            [&samples(&report)[0], &report["final"]].map(|sample| totals(sample, name, lane as f64 * DVec3::Y));
        let case = format!("{name} at a dt of {dt}: {before:?} has become {after:?}");
        assert!(after.0.distance(before.0) < 1e-4 * before.0.length(), "{case}");
        assert!(after.1.distance(before.1) < 2e-3 * before.0.length() * BALL_RADIUS, "{case}");
        assert!((0.3 * before.2..before.2).contains(&after.2), "{case}");
        assert!(vector(&report["final"]["particles"][name]["mean_velocity"]).x < 1.0, "{case}");
    }
}

/// A ball of 5 g, which a grain of 670 g strikes along x. Where a joint takes the blow, the grain rebounds as from a wall.
fn a_grain_rebounds_from_a_light_body_as_its_joint_allows() {
    const RESTITUTION: f64 = 0.3;
    let cases = [
        ("fixed", json!({}), true),
        ("hinge", json!({"axis": [0, 0, 1]}), true),
        ("slider", json!({"axis": [0, 1, 0]}), true),
        ("slider", json!({"axis": [1, 0, 0], "limits": [-1, 0]}), true),
        ("slider", json!({"axis": [1, 0, 0], "limits": [0, 1]}), false),
    ];
    let mut lanes = Lanes::default();
    for (lane, (kind, more, _)) in cases.iter().enumerate() {
        let (name, y) = (format!("lane-{lane}"), lane as f64);
        lanes.objects.push(dynamic(&name, sphere(BALL_RADIUS), &[0.0, y, 0.0], json!({"mass": 0.005})));
        lanes.joints.push(joint(kind, &name, more.clone()));
        lanes.grains(&format!("grain-{lane}"), &[[-0.125, y, 0.0]], [1.0, 0.0, 0.0]);
    }
    let materials = json!({"default": {"restitution": RESTITUTION}});
    let scene = json!({"dt": 0.004, "steps": 5, "gravity": [0, 0, 0], "materials": materials});
    let report = Lab::new().run_with_frames(&lanes.scene(scene), &["--no-frames"]);
    for (lane, (_, _, is_held)) in cases.into_iter().enumerate() {
        let wanted = if is_held { -RESTITUTION } else { (MASS - RESTITUTION * 0.005) / (MASS + 0.005) };
        let velocity = &report["final"]["particles"][format!("grain-{lane}")]["mean_velocity"];
        assert_near(velocity, &[wanted, 0.0, 0.0], if is_held { 0.02 } else { 0.001 });
    }
}

fn a_light_chain_that_gives_way_under_a_grain_is_warned_of() {
    let mut lanes = Lanes::default();
    for link in 0..4 {
        let (name, z) = (format!("link-{link}"), -0.2 * f64::from(link));
        lanes.objects.push(dynamic(&name, sphere(BALL_RADIUS), &[0.0, 0.0, z], json!({"mass": 0.02})));
        let above = (link > 0).then(|| format!("link-{}", link - 1));
        lanes.joints.push(joint("fixed", &name, json!({"b": above, "anchor": [0.0, 0.0, z + 0.1]})));
    }
    lanes.grains("grain", &[[-0.14, 0.02, -0.57]], [6.0, 0.0, 0.0]);
    let lab = Lab::new();
    lab.scene("scene.json", &lanes.scene(json!({"steps": 6, "gravity": [0, 0, 0]})));
    lab.call(&["run", "scene.json", "--no-frames"]).exits(0).complains(&["gave way", "children of one object"]);
}

fn grains_bear_what_motors_springs_and_torques_put_on_them(dt: f64) {
    let mut lanes = Lanes::default();
    let plate =
        |name: &str, y: f64, more: Value| dynamic(name, block([0.6, 0.2, 0.02]), &[0.0, y, 2.0 * RADIUS + 0.01], more);
    lanes.objects.push(object("floor", block([1.0, 7.0, 0.1]), &[0.0, 2.0, -0.05], json!({})));
    lanes.objects.extend([plate("servo", 0.0, json!({"mass": 1})), plate("sprung", 1.0, json!({"mass": 1}))]);
    lanes.objects.push(plate("lever", 2.0, json!({"mass": 1, "torque": [0, 12, 0]})));
    // A grain brushes a wheel that is not light, which then takes its rotation from the device's copy.
    lanes.objects.push(dynamic("wheel", sphere(0.5), &[0.0, 4.0, 1.0], json!({"mass": 100, "torque": [0, 100, 0]})));
    lanes.grains("brush", &[[0.501 + RADIUS, 4.0, 1.0]], [-0.01, 0.0, 0.0]);
    lanes.joints.extend([
        joint("slider", "servo", json!({"axis": [0, 0, -1], "motor": {"speed": 0.05, "max_force": 70}})),
        joint("slider", "sprung", json!({"axis": [0, 0, -1], "spring": {"stiffness": 50, "damping": 100, "rest": 1}})),
        joint("hinge", "lever", json!({"axis": [0, 1, 0], "anchor": [-0.2, 2, 2.0 * RADIUS]})),
    ]);
    lanes.grains("pressed", &[0.0, 1.0, 2.0].map(|y| [0.2, y, RADIUS]), [0.0; 3]);
    // A stream of four strikes a flap one after another.
    lanes.objects.push(dynamic("flap", block([0.4, 0.2, 0.02]), &[0.2, 7.0, 0.0], json!({"mass": 0.5})));
    lanes.joints.push(joint(
        "hinge",
        "flap",
        json!({"axis": [0, 1, 0], "anchor": [0, 7, 0], "spring": {"stiffness": 20, "damping": 0.5}}),
    ));
    lanes.grains("stream", &[0.06, 0.16, 0.26, 0.36].map(|z| [0.1 + 0.5 * z, 7.0, z]), [0.0, 0.0, -1.5]);
    let scene = json!({"dt": dt, "steps": (0.4 / dt).round() as u32, "gravity": [0, 0, 0], "report": {"every": 1},
        "materials": {"default": {"restitution": 0.05}}});
    let report = Lab::new().run_with_frames(&lanes.scene(scene), &["--no-frames"]);
    let load = |name: &str| &end(&report, name, "particle_force")[2];
    assert_near(load("servo"), &[70.0], 0.05);
    assert_near(&of_joint(&report, "servo", "force")[2], &[-70.0], 0.05);
    assert_near(load("sprung"), &[50.0 * (1.0 - number(of_joint(&report, "sprung", "position")))], 0.05);
    assert_near(load("lever"), &[12.0 / 0.4], 0.3);
    assert!(number(&report["final"]["particles"]["brush"]["mean_velocity"][0]) > 0.0);
    assert_near(&end(&report, "wheel", "quaternion")[1], &[(0.25 * 10.0 * 0.4 * 0.4_f64).sin()], 2e-4);
    // Only the hinge takes momentum from the stream and the flap.
    let taken: DVec3 = samples(&report).iter().map(|sample| dt * vector(&sample["joints"]["flap"]["force"])).sum();
    let of_stream = 4.0 * MASS * (vector(&report["final"]["particles"]["stream"]["mean_velocity"]) + 1.5 * DVec3::Z);
    let gained = of_stream + 0.5 * vector(end(&report, "flap", "velocity"));
    assert!(gained.z > MASS && taken.distance(gained) < 0.01 * gained.z, "{taken} for {gained} at a dt of {dt}");
}

fn belts_and_tables_move_grains_and_changes_reach_them() {
    let mut lanes = Lanes::default();
    let slab = |name: &str, y: f64, more: Value| object(name, block([2.0, 0.5, 0.1]), &[0.0, y, -0.05], more);
    let rate = TAU * 2.5;
    let wave = json!({"amplitude": [0, 0, 0.5 * G / (rate * rate)], "frequency": 2.5, "phase": -90});
    lanes.objects.push(slab("belt", 0.0, json!({"surface_velocity": [0.7, 0, 0]})));
    lanes.objects.push(slab("table", 1.0, json!({"oscillate": wave})));
    lanes.objects.push(slab("icy", 2.0, json!({"surface_velocity": [0.7, 0, 0], "material": "ice"})));
    lanes.objects.push(slab("carrier", 3.0, json!({"surface_velocity": [0.7, 0, 0]})));
    lanes.objects.push(dynamic(
        "tray",
        block([0.6, 0.3, 0.02]),
        &[0.0, 3.0, 0.01],
        json!({"mass": 5, "material": "ice"}),
    ));
    lanes.grains("rolls", &[[0.0, 0.0, RADIUS]], [0.0; 3]);
    lanes.grains("shaken", &[[0.0, 1.0, RADIUS - 0.5 * G / (rate * rate)]], [0.0; 3]);
    lanes.grains("slides", &[[0.0, 2.0, RADIUS]], [0.0; 3]);
    lanes.grains("bounces", &[[0.2, 3.0, 0.1]], [0.0; 3]);
    lanes.grains("falls", &[[0.0, 5.0, 0.0]], [0.0; 3]);
    let scene = lanes.scene(json!({"dt": 0.01, "steps": 50, "report": {"every": 1},
        "materials": {"default": {"restitution": 0.05}, "ice": {}},
        "contact": {"pairs": [{"materials": ["ice", "default"], "friction": 0}]},
        "changes": [{"at": 0.25, "set": {"contact.pairs.0.friction": 0.5, "particles.rain.emit.rate": 60}},
                    {"when": {"of": "particles.falls.mean_velocity", "min": 0.445 * G}, "set": {"gravity": [0, 0, -0.5 * G]}}]}));
    let lab = Lab::new();
    let report = lab.run(&scene, &["--checkpoint-every", "30"]);
    let velocity = |sample: &Value, group: &str| sample["particles"][group]["mean_velocity"].clone();
    // A ball that rolls on a belt goes at 2/7 of its speed.
    assert_near(&velocity(&report["final"], "rolls")[0], &[0.2], 0.005);
    assert_near(&velocity(&samples(&report)[24], "slides")[0], &[0.0], 1e-6);
    assert_near(&velocity(&report["final"], "slides")[0], &[0.2], 0.005);
    assert_near(&end(&report, "tray", "velocity")[0], &[0.7], 0.005);
    for sample in &samples(&report)[15..44] {
        let weights = 1.0 + 0.5 * (rate * (number(&sample["time"]) - 0.005)).cos();
        assert_near(&sample["objects"]["table"]["particle_force"][2], &[-weights * MASS * G], 0.02 * MASS * G);
    }
    assert_eq!(report["final"]["changes"], json!([25, 45]));
    assert_near(&velocity(&report["final"], "falls")[2], &[-0.475 * G], 0.005);
    assert_near(&report["final"]["particles"]["rain"]["emitted"], &[5.0 + 15.0], 0.0);
    assert!(report == lab.run_with_frames(&scene, &["--no-frames", "--resume", "out/checkpoints/000030.scree"]));
}

#[test]
fn machines_work_among_grains() {
    a_grain_that_strikes_joined_balls_keeps_momentum(0.04);
    a_grain_rebounds_from_a_light_body_as_its_joint_allows();
    a_light_chain_that_gives_way_under_a_grain_is_warned_of();
    for dt in [0.004, 0.04] {
        grains_bear_what_motors_springs_and_torques_put_on_them(dt);
    }
    belts_and_tables_move_grains_and_changes_reach_them();
}
