//! The object tree, paths, sensors, filters and scatter.

use serde_json::{Value, json};

use crate::dynamics::{block, dynamic, end, ground, object, sphere, story};
use crate::support::{Lab, assert_holds, assert_near, events};

fn boat(mut more: Value) -> Value {
    more["path"] = json!([{"time": 0}, {"time": 1, "position": [10, 0, 0]}]);
    object("boat", block([2.0, 1.0, 1.0]), &[0.0; 3], more)
}

#[test]
fn a_pass_within_one_step_has_its_two_moments_also_by_rotation() {
    let objects = [
        object("gate", block([0.2, 4.0, 4.0]), &[0.0; 3], json!({"sensor": true})),
        dynamic("shot", sphere(0.05), &[-5.0, 0.0, 0.0], json!({"velocity": [100, 0, 0]})),
        object("blade", block([4.0, 0.002, 0.1]), &[0.0, 20.0, 0.0], json!({"motion": "steady", "spin": [0, 0, 30]})),
        object("eye", sphere(0.014), &[0.0, 21.5, 0.0], json!({"sensor": true})),
    ];
    let report = Lab::new().run(&json!({"dt": 0.1, "steps": 1, "gravity": [0, 0, 0], "objects": objects}), &[]);
    assert_eq!(story(&report), ["enter eye blade", "exit eye blade", "enter gate shot", "exit gate shot"]);
    let quarter = std::f64::consts::FRAC_PI_2;
    for (index, time) in [(quarter - 0.01) / 30.0, (quarter + 0.01) / 30.0, 0.0485, 0.0515].into_iter().enumerate() {
        assert_near(&report["events"][index]["time"], &[time], 2e-6);
    }
    assert_near(&report["events"][2]["normal"], &[-1.0, 0.0, 0.0], 1e-9);
    assert_near(&report["events"][2]["speed"], &[100.0], 1e-6);
}

#[test]
fn filters_choose_what_is_met_collected_and_reported() {
    let at = |name: &str, x: f64, more: Value| object(name, sphere(0.2), &[x, 0.0, 0.0], more);
    let objects = [
        boat(json!({"tags": ["player"]})),
        at("ghost", 2.0, json!({"ignores": ["player"]})),
        at("quiet", 2.5, json!({"reports_with": []})),
        at("coin", 3.0, json!({"collectable": true, "collected_by": ["player"]})),
        at("key", 5.0, json!({"collectable": true, "collected_by": ["ghost"]})),
        at("rock", 8.0, json!({})),
        object("near", sphere(0.2), &[6.0, 0.701, 0.0], json!({})),
    ];
    let report = Lab::new().run(&json!({"dt": 0.05, "steps": 20, "objects": objects}), &[]);
    assert_eq!(
        story(&report),
        ["collect coin boat", "enter key boat", "exit key boat", "begin boat rock", "end boat rock"]
    );
    assert!(report["final"]["objects"].get("coin").is_none());
}

#[test]
fn a_shelf_that_vanishes_ends_its_contact_and_drops_what_slept_on_it() {
    let objects = [
        object("shelf", block([2.0, 2.0, 0.1]), &[0.0, 0.0, -0.25], json!({"vanish_at": 1})),
        dynamic("crate", block([0.4; 3]), &[0.0; 3], json!({})),
        dynamic("late", sphere(0.2), &[3.0, 0.0, 0.0], json!({"appear_at": 1})),
    ];
    let report = Lab::new().run(&json!({"dt": 0.01, "steps": 200, "objects": objects}), &[]);
    assert_eq!(story(&report), ["begin crate shelf", "end crate shelf"]);
    assert_near(&events(&report, "end", "crate", "shelf")[0]["time"], &[1.0], 1e-12);
    assert_near(end(&report, "crate", "position"), &[0.0, 0.0, -4.905], 0.001);
    assert_near(end(&report, "late", "position"), &[3.0, 0.0, -4.905], 1e-9);
}

#[test]
fn a_looping_child_moves_in_its_moving_parent_and_a_dynamic_body_turns_about_its_centre_of_mass() {
    let lap = json!({"loop": true, "path": [{"time": 0}, {"time": 0.4, "rotation": [0, 0, 360]}],
        "children": [object("tip", sphere(0.1), &[1.0, 0.0, 0.0], json!({}))]});
    let pair = json!({"spin": [0, 0, std::f64::consts::TAU], "velocity": [0, -std::f64::consts::TAU, 0],
        "children": [object("twin", sphere(0.5), &[2.0, 0.0, 0.0], json!({}))]});
    let objects = [
        boat(json!({"children": [object("radar", sphere(0.1), &[0.0, 0.0, 2.0], lap)]})),
        dynamic("bell", sphere(0.5), &[0.0, 9.0, 0.0], pair),
    ];
    let report = Lab::new().run(&json!({"dt": 0.01, "steps": 50, "gravity": [0, 0, 0], "objects": objects}), &[]);
    assert_near(end(&report, "tip", "position"), &[5.0, 1.0, 2.0], 1e-9);
    assert_near(end(&report, "tip", "velocity"), &[10.0 - std::f64::consts::TAU / 0.4, 0.0, 0.0], 1e-5);
    assert_near(end(&report, "twin", "position"), &[0.0, 9.0, 0.0], 1e-9);
}

#[test]
fn scattered_shapes_touch_the_ground_and_not_each_other() {
    let lab = Lab::new();
    let kinds = ["sphere", "box", "capsule", "cylinder", "cone", "rock"];
    let scene = json!({"terrain": ground(33, 10.0, |x, y| x.sin() * y.cos()),
        "scatter": [{"name": "toy", "count": 60, "kinds": kinds, "tumbled": true}]});
    lab.scene("scene.json", &scene);
    let found = lab.call(&["contacts", "scene.json", "--within", "0.00001"]).exits(0).json();
    let contacts = found["contacts"].as_array().unwrap();
    assert_eq!(contacts.len(), 60);
    for contact in contacts {
        assert_eq!(contact["b"], "terrain");
        assert_near(&contact["distance"], &[0.0], 1e-5);
    }
    lab.refuses(
        &json!({"scatter": [{"name": "toy", "count": 99, "min": [0, 0], "max": [1, 1]}]}),
        &["count", "found room"],
    );
}

#[test]
fn a_2d_scatter_takes_its_region_as_terrain_takes_its_size() {
    let scatter = |min: Value, max: Value| {
        let scene =
            json!({"dimensions": 2, "steps": 0, "scatter": [{"name": "toy", "count": 1, "min": min, "max": max}]});
        Lab::new().run(&scene, &[])
    };
    let plain = scatter(json!(4), json!(6));
    assert_near(&end(&plain, "toy-1", "position")[0], &[5.0], 1.0);
    assert_eq!(plain, scatter(json!([4]), json!([6])));
}

#[test]
fn keys_that_could_not_work_are_refused() {
    let ball = |more: Value| object("ball", sphere(1.0), &[0.0; 3], more);
    let blur = json!({"loop": true, "path": [{"time": 0}, {"time": 1e-9, "rotation": [0, 0, 360]}]});
    let cases = [
        (json!([ball(blur)]), ["loop", "keys in each step"]),
        (json!([ball(json!({"velocity": [1, 0, 0]}))]), ["velocity", "dynamic"]),
        (json!([ball(json!({})), ball(json!({}))]), ["name", "unique"]),
        (json!([ball(json!({"ignores": ["terain"]}))]), ["terain", "terrain"]),
        (json!([ball(json!({"above_ground": true}))]), ["above_ground", "terrain"]),
        (json!([boat(json!({"loop": true}))]), ["loop", "ends where it starts"]),
        (json!([ball(json!({"motion": "dynamic", "children": [boat(json!({}))]}))]), ["path", "one rigid body"]),
    ];
    for (objects, words) in cases {
        Lab::new().refuses(&json!({"objects": objects}), &words);
    }
}

#[test]
fn an_object_whose_times_leave_it_no_step_is_warned_of() {
    let (lab, ball) = (Lab::new(), |name: &str, more: Value| object(name, sphere(1.0), &[0.0; 3], more));
    let objects = [
        ball("blink", json!({"appear_at": 0.101, "vanish_at": 0.102})),
        ball("early", json!({"vanish_at": 1, "children": [ball("late", json!({"appear_at": 2}))]})),
        ball("spare", json!({"vanish_at": 0})),
    ];
    lab.scene("scene.json", &json!({"objects": objects}));
    let done = lab.call(&["inspect", "scene.json", "--json"]).exits(0);
    assert_eq!(done.json()["warnings"].as_array().unwrap().len(), 2);
    assert_holds(&done.stdout, &["\\\"blink\\\" is never there", "\\\"late\\\" is never there"]);
}
