//! Dynamic objects against theory.

use serde_json::{Value, json};
use xxhash_rust::xxh3::xxh3_128;

use crate::support::{Lab, assert_near, events, numbers};

const G: f64 = 9.81;

pub fn sphere(radius: f64) -> Value {
    json!({"type": "sphere", "radius": radius})
}

pub fn block(size: [f64; 3]) -> Value {
    json!({"type": "box", "size": size})
}

fn cylinder(bottom: f64, top: f64, height: f64) -> Value {
    json!({"type": "cylinder", "radius_bottom": bottom, "radius_top": top, "height": height})
}

fn tube(bottom: f64, top: f64, height: f64, wall: f64) -> Value {
    json!({"type": "tube", "radius_bottom": bottom, "radius_top": top, "height": height, "wall": wall})
}

/// An object with the keys of `more` as well.
pub fn object(name: &str, shape: Value, position: &[f64], mut more: Value) -> Value {
    (more["name"], more["shape"], more["position"]) = (name.into(), shape, position.into());
    more
}

pub fn dynamic(name: &str, shape: Value, position: &[f64], mut more: Value) -> Value {
    more["motion"] = "dynamic".into();
    object(name, shape, position, more)
}

/// A square of ground about the origin.
pub fn ground(samples: usize, width: f64, height: impl Fn(f64, f64) -> f64) -> Value {
    let at = |index: usize| width * (index as f64 / (samples - 1) as f64 - 0.5);
    let row = |row: usize| (0..samples).map(|column| height(at(column), -at(row))).collect::<Vec<_>>();
    json!({"heights": (0..samples).map(row).collect::<Vec<_>>(), "size": [width, width], "origin": [at(0), at(0)]})
}

pub fn end<'a>(report: &'a Value, name: &str, key: &str) -> &'a Value {
    &report["final"]["objects"][name][key]
}

/// Each event's type and names.
pub fn story(report: &Value) -> Vec<String> {
    let line = |event: &Value| ["type", "a", "b"].map(|key| event[key].as_str().unwrap()).join(" ");
    report["events"].as_array().unwrap().iter().map(line).collect()
}

fn highest_after(report: &Value, name: &str, time: f64) -> f64 {
    let later = report["samples"].as_array().unwrap().iter().filter(|sample| numbers(&sample["time"])[0] > time);
    later.map(|sample| numbers(&sample["objects"][name]["position"])[2]).fold(f64::MIN, f64::max)
}

#[test]
fn stacks_stand_and_sleep_at_every_scale_and_far_from_the_origin() {
    for (size, far) in [(0.01, 0.0), (1.0, 1e6), (100.0, 0.0)] {
        let level = |index: usize| (0.5 + index as f64) * size;
        let boxes = (0..8).map(|i| dynamic(&format!("box{i}"), block([size; 3]), &[far, 0.0, level(i)], json!({})));
        let cup = cylinder(0.5 * size, 0.45 * size, size);
        let cups = (0..4).map(|i| dynamic(&format!("cup{i}"), cup.clone(), &[far, 3.0 * size, level(i)], json!({})));
        let mut terrain = ground(5, 20.0 * size, |_, _| 0.0);
        terrain["origin"][0] = (far - 10.0 * size).into();
        let objects: Vec<Value> = boxes.chain(cups).collect();
        let report = Lab::new().run(&json!({"dt": 0.02, "steps": 600, "terrain": terrain, "objects": objects}), &[]);
        assert_near(end(&report, "box7", "position"), &[far, 0.0, level(7)], 0.005 * size);
        assert_near(end(&report, "cup3", "position"), &[far, 3.0 * size, level(3)], 0.005 * size);
        assert_near(end(&report, "box7", "velocity"), &[0.0; 3], 0.0);
        assert_eq!(report["events"].as_array().unwrap().len(), 12, "one begin each, and no chatter");
    }
}

#[test]
fn every_shape_rebounds_as_asked_at_the_true_moment_even_with_a_coarse_step() {
    let shapes = [("ball", sphere(0.2)), ("box", block([1.0, 0.5, 0.4])), ("cup", cylinder(0.4, 0.2, 0.4))];
    let objects: Vec<Value> = shapes
        .iter()
        .zip([0.0, 2.0, 4.0])
        .map(|((name, shape), x)| dynamic(name, shape.clone(), &[x, 0.0, 2.2], json!({})))
        .collect();
    let scene = json!({"dt": 0.02, "steps": 80, "terrain": ground(3, 20.0, |_, _| 0.0), "report": {"every": 1},
        "materials": {"default": {"restitution": 0.7}}, "objects": objects});
    let report = Lab::new().run(&scene, &[]);
    for (name, _) in shapes {
        assert!((highest_after(&report, name, 0.7) - 0.2 - 2.0 * 0.49).abs() < 0.002, "{name}");
        let (begin, parting) =
            (events(&report, "begin", name, "terrain")[0], events(&report, "end", name, "terrain")[0]);
        assert_near(&begin["time"], &[(4.0 / G).sqrt()], 1e-4);
        assert_near(&begin["speed"], &[(4.0 * G).sqrt()], 1e-3);
        assert_near(&begin["normal"], &[0.0, 0.0, -1.0], 1e-9);
        assert_eq!(begin["step"], parting["step"]);
    }
}

#[test]
fn a_box_slides_and_a_ball_rolls_down_a_slope_as_theory_says() {
    let (cosine, sine) = (1.09_f64.sqrt().recip(), 0.3 / 1.09_f64.sqrt());
    let objects = [
        dynamic(
            "box",
            block([1.0, 1.0, 0.5]),
            &[-0.25 * sine, 0.0, 0.25 * cosine],
            json!({"rotation": [0, -sine.asin().to_degrees(), 0]}),
        ),
        dynamic("ball", sphere(0.25), &[-0.25 * sine, 3.0, 0.25 * cosine], json!({})),
    ];
    let run = |surface: Value| {
        let terrain = ground(65, 40.0, |x, _| 0.3 * x);
        Lab::new()
            .run(&json!({"steps": 400, "materials": {"default": surface}, "terrain": terrain, "objects": objects}), &[])
    };
    let downhill = |share: f64| [-2.0 * G * share * cosine, 0.0, -2.0 * G * share * sine];
    let slippery = run(json!({"friction": 0.2}));
    assert_near(end(&slippery, "box", "velocity"), &downhill(sine - 0.2 * cosine), 0.03);
    assert_near(end(&slippery, "ball", "velocity"), &downhill(sine * 5.0 / 7.0), 0.03);
    let rough = run(json!({"friction": 0.8, "rolling_friction": 0.2}));
    assert_near(end(&rough, "box", "velocity"), &[0.0; 3], 0.0);
    assert_near(end(&rough, "ball", "velocity"), &downhill((sine - 0.2 * cosine) * 5.0 / 7.0), 0.05);
    assert_near(end(&run(json!({"friction": 0.8, "rolling_friction": 0.4})), "ball", "velocity"), &[0.0; 3], 0.0);
}

#[test]
fn what_rolls_on_level_ground_has_no_downward_speed() {
    let shapes = [
        ("ball", sphere(0.25)),
        ("wheel", cylinder(0.25, 0.25, 0.2)),
        ("pill", json!({"type": "capsule", "radius": 0.25, "height": 0.4})),
        ("hoop", tube(0.2, 0.2, 0.2, 0.05)),
    ];
    for speed in [0.5, 3.0, 10.0] {
        let keys = json!({"rotation": [90, 0, 0], "velocity": [speed, 0, 0], "spin": [0, 4.0 * speed, 0]});
        let roll =
            |((name, shape), y): (&(&str, Value), f64)| dynamic(name, shape.clone(), &[-5.0, y, 0.25], keys.clone());
        let objects: Vec<Value> = shapes.iter().zip([0.0, 2.0, 4.0, 6.0]).map(roll).collect();
        let scene = json!({"steps": 200, "terrain": ground(3, 20.0, |_, _| 0.0), "objects": objects});
        for sample in Lab::new().run(&scene, &[])["samples"].as_array().unwrap() {
            for (name, _) in &shapes {
                let state = &sample["objects"][name];
                assert_near(&state["velocity"][0], &[speed], 0.01 * speed);
                assert_near(&state["velocity"][2], &[0.0], 1e-4);
                assert_near(&state["position"][2], &[0.25], 1e-3);
            }
        }
    }
}

#[test]
fn friction_works_in_the_plane_and_on_a_driven_wheel() {
    let (rect, circle) = (json!({"type": "rect", "size": [1, 0.4]}), json!({"type": "circle", "radius": 0.2}));
    let objects = [("rect", rect, 2.0), ("circle", circle, 6.0)]
        .map(|(name, shape, x)| dynamic(name, shape, &[x, 0.2], json!({"velocity": [3, 0]})));
    let scene =
        json!({"dimensions": 2, "steps": 300, "terrain": {"heights": [vec![0; 41]], "size": [20]}, "objects": objects});
    let report = Lab::new().run(&scene, &[]);
    assert_near(end(&report, "rect", "position"), &[2.0 + 9.0 / G, 0.2], 0.01);
    assert_near(&end(&report, "circle", "velocity")[0], &[3.0 * 5.0 / 7.0], 0.001);
    assert_near(&end(&report, "circle", "position")[1], &[0.2], 0.001);

    let keys =
        json!({"rotation": [90, 0, 0], "axes": {"y": "locked", "spin_x": "locked", "spin_y": 4, "spin_z": "locked"}});
    let wheel = dynamic("wheel", cylinder(0.5, 0.5, 0.3), &[0.0, 0.0, 0.5], keys);
    let report =
        Lab::new().run(&json!({"steps": 200, "terrain": ground(3, 20.0, |_, _| 0.0), "objects": [wheel]}), &[]);
    assert_near(end(&report, "wheel", "position"), &[2.0 - 4.0 / G, 0.0, 0.5], 0.01);
    assert_near(end(&report, "wheel", "spin"), &[0.0, 4.0, 0.0], 0.0);
}

#[test]
fn seams_in_the_terrain_and_between_floor_tiles_stop_nothing() {
    let shapes = [("box", block([1.0, 1.0, 0.6])), ("cup", cylinder(0.5, 0.3, 0.6)), ("ball", sphere(0.3))];
    let slide = |((name, shape), y): (&(&str, Value), f64)| {
        dynamic(name, shape.clone(), &[-5.0, y, 0.3], json!({"velocity": [3, 0.4, 0]}))
    };
    let sliders: Vec<Value> = shapes.iter().zip([-4.0, 0.0, 4.0]).map(slide).collect();
    let tiles = (-3..3)
        .map(|i| object(&format!("tile{i}"), block([2.0, 20.0, 1.0]), &[2.0 * f64::from(i), 0.0, -0.5], json!({})));
    let tiled = json!({"objects": tiles.chain(sliders.clone()).collect::<Vec<_>>()});
    let rippled =
        json!({"objects": sliders, "terrain": ground(65, 20.0, |x, y| 2e-5 * (7.0 * x).sin() * (5.0 * y).cos())});
    for mut scene in [tiled, rippled] {
        (scene["steps"], scene["materials"]) = (400.into(), json!({"default": {"friction": 0}}));
        let report = Lab::new().run(&scene, &[]);
        for (name, _) in &shapes {
            assert_near(end(&report, name, "velocity"), &[3.0, 0.4, 0.0], 0.03);
        }
    }
}

#[test]
fn fast_things_hit_what_is_in_their_way_and_nothing_else() {
    let swing = json!({"path": [{"time": 0}, {"time": 0.5, "position": [40, 10, 0]}]});
    let objects = [
        object("wall", block([0.005, 2.0, 2.0]), &[0.0; 3], json!({})),
        dynamic("shot", sphere(0.02), &[-7.1, 0.0, 0.0], json!({"velocity": [300, 0, 0]})),
        dynamic("miss", block([0.1; 3]), &[-7.1, 1.06, 0.0], json!({"velocity": [200, 0, 0]})),
        object("bat", block([0.01, 1.0, 1.0]), &[-10.0, 10.0, 0.0], swing),
        dynamic("pea", sphere(0.02), &[0.0, 10.0, 0.0], json!({})),
    ];
    let report = Lab::new().run(&json!({"dt": 0.02, "steps": 20, "gravity": [0, 0, 0], "objects": objects}), &[]);
    assert_near(end(&report, "shot", "velocity"), &[-0.3 * 300.0, 0.0, 0.0], 0.01);
    assert_near(end(&report, "miss", "velocity"), &[200.0, 0.0, 0.0], 0.0);
    assert_near(end(&report, "pea", "velocity"), &[1.3 * 100.0, 0.0, 0.0], 0.01);
}

#[test]
fn tubes_are_hollow_and_round() {
    let objects = [
        object("hopper", tube(0.2, 1.0, 1.0, 0.05), &[0.0, 0.0, 2.0], json!({})),
        dynamic("plug", sphere(0.4), &[0.0, 0.0, 2.0], json!({})),
        object("peg", cylinder(0.1, 0.1, 1.0), &[-3.0, 0.0, 0.5], json!({})),
        dynamic("ring", tube(0.4, 0.4, 0.1, 0.1), &[-3.1, 0.0, 1.5], json!({})),
        object("drum", tube(1.0, 1.0, 1.0, 0.05), &[4.0, 0.0, 2.0], json!({"rotation": [90, 0, 0]})),
        dynamic("roller", sphere(0.2), &[4.64, 0.0, 1.52], json!({})),
    ];
    let scene =
        json!({"steps": 500, "report": {"every": 2}, "terrain": ground(3, 20.0, |_, _| 0.0), "objects": objects});
    let report = Lab::new().run(&scene, &[]);
    // The cone's apex is at 1.25, and its half angle has a tangent of 0.8.
    assert_near(end(&report, "plug", "position"), &[0.0, 0.0, 1.25 + 0.4 * 1.64_f64.sqrt() / 0.8], 0.001);
    assert_near(end(&report, "ring", "position"), &[-3.1, 0.0, 0.05], 0.001);
    assert!((1.51..1.5201).contains(&highest_after(&report, "roller", 1.5)));
}

#[test]
fn a_resumed_pile_ends_in_the_same_bytes() {
    let lab = Lab::new();
    let scene = json!({"steps": 240, "dt": 0.01, "materials": {"default": {"rolling_friction": 0.1}},
        "terrain": ground(9, 4.0, |x, y| 0.1 * (x * x + y * y)), "domain": {"min": [-2, -2, -1], "max": [2, 2, 9]},
        "objects": [object("zone", block([2.0; 3]), &[0.0, 0.0, 1.0], json!({"sensor": true, "motion": "steady", "spin": [0, 0, 1]}))],
        "scatter": [{"name": "toy", "count": 20, "height": [0, 3], "tumbled": true, "motion": "dynamic"}]});
    let whole = lab.run(&scene, &["--checkpoint-every", "70"]);
    for step in ["000070", "000210"] {
        lab.write("from.scree", lab.read(&format!("out/checkpoints/{step}.scree")));
        lab.call(&["run", "scene.json", "--out", step, "--no-frames", "--resume", "from.scree"]).exits(0);
        assert_eq!(lab.read(&format!("{step}/report.json")), lab.read("out/report.json"));
    }
    assert_eq!(Lab::new().run(&scene, &[]), whole, "checkpoints must not change the result");
}

#[test]
fn objects_go_on_from_a_checkpoint_of_another_solver_revision() {
    let (lab, course) = (Lab::new(), json!({"path": [{"time": 0}, {"time": 1, "position": [4, 3, 1]}]}));
    let objects = [
        dynamic("crate", block([0.4; 3]), &[0.0, -3.0, 0.2], json!({})),
        dynamic("cone", cylinder(0.3, 0.0, 0.6), &[-3.0, 0.0, 9.0], json!({"velocity": [1, 0, 0], "spin": [1, 2, 3]})),
        dynamic("late", sphere(0.2), &[3.0, 0.0, 9.0], json!({"appear_at": 0.7})),
        object("boat", block([0.4; 3]), &[0.0, 3.0, 1.0], course),
        object("coin", sphere(0.1), &[1.0, 3.0, 1.0], json!({"collectable": true})),
        object("gate", block([1.0; 3]), &[2.0, 3.0, 1.0], json!({"sensor": true})),
    ];
    let scene = json!({"dt": 0.01, "steps": 100, "terrain": ground(3, 20.0, |_, _| 0.0), "objects": objects});
    let whole = lab.run(&scene, &["--checkpoint-every", "50"]);
    let mut bytes = lab.read("out/checkpoints/000050.scree");
    let revision = bytes.windows(9).position(|window| window == b"\"solver\":").unwrap() + 9;
    bytes[revision] = if bytes[revision] == b'9' { b'8' } else { b'9' };
    bytes.truncate(bytes.len() - 16);
    bytes.extend(xxh3_128(&bytes).to_le_bytes());
    lab.write("old.scree", bytes);
    let done = lab.call(&["run", "scene.json", "--resume", "old.scree", "--no-frames", "--out", "on"]);
    done.exits(0).complains(&["not exact"]);

    let resumed = lab.json("on/report.json");
    assert_eq!(story(&resumed), ["begin crate terrain", "collect coin boat", "enter gate boat", "exit gate boat"]);
    assert!(resumed["final"]["objects"].get("coin").is_none());
    assert_near(end(&resumed, "crate", "position"), &[0.0, -3.0, 0.2], 1e-3);
    assert_near(end(&resumed, "late", "position"), &[3.0, 0.0, 9.0 - 0.5 * G * 0.09], 1e-9);
    for (name, key) in [("cone", "position"), ("cone", "quaternion"), ("cone", "spin"), ("boat", "position")] {
        assert_near(end(&resumed, name, key), &numbers(end(&whole, name, key)), 1e-9);
    }
}

#[test]
fn what_fits_falls_through_a_hole_and_what_is_wider_bridges_it() {
    // Every triangle at the middle sample is missing, which leaves a hole that holds a circle 1.4 m wide.
    let (lab, terrain) = (Lab::new(), ground(9, 8.0, |x, y| if x == 0.0 && y == 0.0 { f64::NAN } else { 0.0 }));
    let drop = |shape: Value| {
        let objects = [dynamic("thing", shape, &[0.0, 0.0, 0.5], json!({}))];
        lab.scene("scene.json", &json!({"steps": 200, "terrain": terrain, "objects": objects}));
        (lab.call(&["run", "scene.json", "--out", "out", "--no-frames"]).exits(0), lab.json("out/report.json"))
    };
    for shape in [sphere(0.4), block([0.6; 3]), cylinder(0.4, 0.2, 0.5)] {
        let (done, report) = drop(shape);
        done.complains(&["thing", "through a hole"]);
        assert_near(end(&report, "thing", "position"), &[0.0, 0.0, 0.5 - 0.5 * G], 1e-9);
        assert!(story(&report).is_empty());
    }
    let (done, report) = drop(block([3.0, 0.4, 0.2]));
    assert!(!done.stderr.contains("hole"), "{done:?}");
    assert_near(end(&report, "thing", "position"), &[0.0, 0.0, 0.1], 0.002);
}

#[test]
fn an_object_that_is_lost_or_blows_up_is_named() {
    let lab = Lab::new();
    let run = |object: Value| {
        lab.scene("scene.json", &json!({"steps": 100, "terrain": ground(3, 4.0, |_, _| 0.0), "objects": [object]}));
        lab.call(&["run", "scene.json", "--no-frames"])
    };
    run(dynamic("mole", sphere(0.1), &[0.0, 0.0, -1.0], json!({}))).exits(0).complains(&["mole", "under the terrain"]);
    run(dynamic("lemming", sphere(0.1), &[3.0, 0.0, 0.0], json!({}))).exits(0).complains(&["lemming", "fallen off"]);
    run(dynamic("comet", sphere(0.1), &[0.0, 0.0, 1.0], json!({"velocity": [1e30, 0, 0]})))
        .exits(3)
        .complains(&["comet"]);
}
