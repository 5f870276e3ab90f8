//! Paths from tables, and eased keys.

use std::fmt::Write;

use serde_json::{Value, json};

use crate::mechanics::{G, number};
use crate::support::{Lab, assert_near, events};

fn ball(name: &str, path: Value) -> Value {
    json!({"name": name, "shape": {"type": "sphere", "radius": 0.5}, "path": path})
}

#[test]
fn a_table_gives_the_report_that_its_rows_give_as_keys() {
    let lab = Lab::new();
    let mut table = "Time (ms);X;Y;Z;rz\r\n".to_owned();
    let mut keys = Vec::new();
    for row in 0..200 {
        let (milliseconds, x, y, angle) = (7 * row, f64::from(row) / 32.0, f64::from(row % 5) / 64.0, 3 * row);
        write!(table, "{milliseconds};{x};{y};1;{angle}\r\n").unwrap();
        keys.push(json!({"time": f64::from(milliseconds) / 1e3, "position": [x, y, 1], "rotation": [0, 0, angle]}));
    }
    lab.write("track.csv", table.replace('.', ","));
    let [from_table, from_keys] = [json!({"file": "track.csv"}), keys.into()].map(|path| {
        let crate_ = json!({"name": "crate", "shape": {"type": "box", "size": [1, 1, 1]}, "position": [4, 0.3, 1],
            "motion": "dynamic"});
        lab.run(&json!({"steps": 60, "dt": 0.02, "gravity": [0, 0, 0], "objects": [ball("player", path), crate_]}), &[])
    });
    assert!(!events(&from_table, "begin", "player", "crate").is_empty());
    assert_eq!((&from_table["events"], &from_table["final"]), (&from_keys["events"], &from_keys["final"]));
}

#[test]
fn a_table_without_z_serves_in_the_plane_or_at_the_objects_height() {
    let lab = Lab::new();
    lab.write("track.csv", "t,x,y,qx,qy,qz,qw\n0,0,0,0,0,0,1\n2,4,2,0,0,1,1\n");
    let mut scene = json!({"dt": 0.1, "steps": 10, "objects": [ball("player", json!({"file": "track.csv"}))]});
    lab.refuses(&scene, &["track.csv has no z column", "`position`"]);

    scene["objects"][0]["position"] = json!([0, 0, 3]);
    let end = &lab.run(&scene, &[])["final"]["objects"]["player"];
    assert_near(&end["position"], &[2.0, 1.0, 3.0], 1e-12);
    assert_near(&end["spin"], &[0.0, 0.0, 45f64.to_radians()], 1e-12);

    scene["objects"][0]["position"] = json!([0, 0]);
    scene["dimensions"] = 2.into();
    assert_near(&lab.run(&scene, &[])["final"]["objects"]["player"]["position"], &[2.0, 1.0], 1e-12);
}

#[test]
fn a_faulty_or_doubtful_table_is_named_with_its_line() {
    let lab = Lab::new();
    lab.scene("scene.json", &json!({"objects": [ball("player", json!({"file": "track.csv"}))]}));
    for (table, status, words) in [
        ("x,y,z\n0,0,0\n", 2, "line 1: no column is called time"),
        ("time,x,y,z\n0,0,0,0\n1,1,0,0\n1,2,0,0\n", 2, "line 4: the time is 1, but must be after"),
        ("time,x,y,z\n-1,0,0,0\n", 2, "line 2: the time is -1"),
        ("time,x,y,z\n,0,0,0\n", 2, "line 2: time is blank"),
        ("time (days),x,y,z\n0,0,0,0\n", 2, "Use s, ms or us"),
        ("time,x,y,z,qx,qy,qz,qw\n0,0,0,0,0,0,0,0\n", 2, "line 2: the quaternion has no length"),
        ("time,x,y,z,rz\n0,0,0,0,179\n1,0,0,0,-179\n", 0, "line 3: rz goes from 179 to -179"),
        ("time,x,y,z\n5000,0,0,0\n5001,1,0,0\n", 0, "line 2: the path starts at 5000 s"),
        ("time,x,y,z,health\n0,0,0,0,100\n", 0, "ignoring \"health\""),
    ] {
        lab.write("track.csv", table);
        lab.call(&["contacts", "scene.json"]).exits(status).complains(&["track.csv", words]);
    }
}

/// The lift rises by H (3u² − 2u³) in a time T. Its load leaves it once it brakes faster than gravity does, which is at
/// u = 1/2 + g T² / (12 H), and flies on from there.
#[test]
fn an_eased_lift_throws_a_crate_and_a_grain_as_high_as_theory_says() {
    let (height, duration, end) = (1.0, 0.4, 0.6);
    let leaves = 0.5 + G * duration * duration / (12.0 * height);
    let speed = 6.0 * height * leaves * (1.0 - leaves) / duration;
    let flight = end - leaves * duration;
    let risen = height * leaves * leaves * (3.0 - 2.0 * leaves) + speed * flight - 0.5 * G * flight * flight;
    for dimensions in [2, 3] {
        let at = |x: f64, up: f64| if dimensions == 2 { json!([x, up]) } else { json!([x, 0, up]) };
        let path = json!([{"time": 0, "position": at(0.0, -0.1)},
            {"time": duration, "position": at(0.0, height - 0.1), "ease": "smooth"}]);
        // The whole rise takes only two steps.
        let scene = json!({"dimensions": dimensions, "dt": 0.2, "steps": 3,
            "materials": {"default": {"youngs_modulus": 1e8, "restitution": 0.1}},
            "objects": [{"name": "lift", "shape": {"type": "box", "size": [3, 0.2, 0.2]}, "path": path},
                {"name": "crate", "shape": {"type": "box", "size": [0.1, 0.1, 0.1]}, "position": at(1.0, 0.05),
                    "motion": "dynamic"}],
            "particles": [{"name": "grain", "radius": 0.03, "positions": [at(-1.0, 0.03)]}]});
        let end = &Lab::new().run(&scene, &[])["final"];
        assert_near(&end["objects"]["crate"]["position"][dimensions - 1], &[risen + 0.05], 0.003);
        assert_near(&end["particles"]["grain"]["center_of_mass"][dimensions - 1], &[risen + 0.03], 0.003);
    }
}

/// The whole leg lies within one step, in which the speed goes from 0 to half as much again as its mean.
#[test]
fn an_eased_ball_collects_each_coin_at_the_time_of_its_curve() {
    let path = json!([{"time": 0, "position": [0, 0, 0]}, {"time": 1, "position": [64, 0, 0], "ease": "smooth"}]);
    let mut objects = vec![ball("player", path)];
    let times = [0.125, 0.5, 0.875];
    for (index, time) in times.into_iter().enumerate() {
        let x = 64.0 * time * time * (3.0 - 2.0 * time);
        objects.push(json!({"name": format!("coin-{index}"), "shape": {"type": "sphere", "radius": 0.5},
            "position": [x + 1.0, 0, 0], "collectable": true}));
    }
    let report = Lab::new().run(&json!({"dt": 1, "steps": 1, "objects": objects}), &[]);
    for (index, time) in times.into_iter().enumerate() {
        assert_near(&events(&report, "collect", "player", &format!("coin-{index}"))[0]["time"], &[time], 1e-5);
    }
}

#[test]
fn the_substep_allows_for_the_speed_half_way_along_an_eased_leg() {
    let lab = Lab::new();
    let substeps = |length: f64, ease: &str| {
        let path = json!([{"time": 0, "position": [0, 0, 0]}, {"time": 1, "position": [length, 0, 0], "ease": ease}]);
        lab.scene(
            "scene.json",
            &json!({"gravity": [0, 0, 0], "objects": [ball("bat", path)],
            "particles": [{"name": "grain", "radius": 0.01, "positions": [[5, 0, 0]]}]}),
        );
        number(&lab.call(&["inspect", "scene.json", "--json"]).exits(0).json()["substeps"])
    };
    assert_eq!(substeps(100.0, "smooth"), substeps(150.0, "linear"));
    assert!(substeps(100.0, "smooth") > substeps(100.0, "linear"));
}
