//! What report.json and run.json hold.

use std::collections::BTreeSet;
use std::f64::consts::PI;

use serde_json::{Value, json};

use crate::samples::{harbour, slope, with};
use crate::support::{Lab, assert_near};

#[test]
fn a_groups_figures_follow_from_its_particles() {
    let lab = Lab::new();
    lab.write("two.csv", "x,y,z,radius,vx,vy,vz,wx,wy,wz\n0,0,0,0.5,3,4,0,0,0,2\n9,0,0,1,0,0,0,0,0,0\n");
    let scene =
        json!({"steps": 0, "materials": {"default": {"density": 6}}, "particles": [{"name": "g", "file": "two.csv"}]});
    let group = &lab.run(&scene, &[])["final"]["particles"]["g"];
    // The small one weighs π kg, and the large one eight times that.
    assert_near(&group["mass"], &[9.0 * PI], 1e-5);
    assert_near(&group["kinetic_energy"], &[0.5 * PI * 25.0], 1e-5);
    assert_near(&group["rotational_energy"], &[0.5 * 0.4 * PI * 0.25 * 4.0], 1e-5);
    assert_near(&group["max_speed"], &[5.0], 1e-6);
    assert_near(&group["center_of_mass"], &[8.0, 0.0, 0.0], 1e-5);
    assert_near(&group["mean_velocity"], &[3.0 / 9.0, 4.0 / 9.0, 0.0], 1e-6);
}

fn flat_scene() -> Value {
    json!({"dimensions": 2, "steps": 0, "terrain": {"heights": [[0, 0]], "size": [9]},
        "objects": [{"name": "bar", "shape": {"type": "rect", "size": [2, 1]}, "position": [3, 4], "rotation": 30,
                     "motion": "dynamic", "spin": 2},
                    {"name": "relic", "shape": {"type": "circle", "radius": 1}, "position": [6, -2]}],
        "particles": [{"name": "g", "radius": 0.5, "positions": [[8, 8]], "spin": -3}]})
}

#[test]
fn in_2d_vectors_have_two_numbers_and_spins_one() {
    let end = &Lab::new().run(&flat_scene(), &[])["final"];
    assert_eq!(end["objects"]["bar"]["position"], json!([3.0, 4.0]));
    assert_eq!(end["objects"]["bar"]["spin"], 2.0);
    assert_near(&end["objects"]["bar"]["rotation"], &[30.0], 1e-9);
    assert_near(&end["particles"]["g"]["center_of_mass"], &[8.0, 8.0], 1e-6);
    assert_near(&end["particles"]["g"]["mean_spin"], &[-3.0], 1e-6);
}

#[test]
fn samples_fall_on_their_schedule_and_the_final_state_at_the_end() {
    let report = Lab::new().run(&with(harbour(0.0), json!({"report": {"every": 30}})), &["--steps", "70"]);
    let steps: Vec<&Value> = report["samples"].as_array().unwrap().iter().map(|sample| &sample["step"]).collect();
    assert_eq!(steps, [0, 30, 60]);
    assert_eq!(
        (&report["steps"], &report["final"]["step"], &report["finished"]),
        (&70.into(), &70.into(), &true.into())
    );
}

/// The keys in the first column of the table under a heading of the manual's page.
fn documented(heading: &str) -> BTreeSet<String> {
    let page = include_str!("../../docs/report.md");
    let section = page.split("\n#").find(|section| section.lines().next().unwrap().ends_with(heading)).unwrap();
    let cells = section.lines().filter_map(|line| line.strip_prefix("| `")?.split('|').next());
    cells.flat_map(|cell| cell.split('`').step_by(2)).map(str::to_owned).collect()
}

/// A pendulum whose gravity is switched off.
fn machine() -> Value {
    json!({"steps": 2,
        "objects": [{"name": "bob", "shape": {"type": "sphere", "radius": 0.1}, "motion": "dynamic"}],
        "joints": [{"name": "pivot", "type": "hinge", "a": "bob", "anchor": [1, 0, 0], "axis": [0, 1, 0]}],
        "changes": [{"at": 0.005, "set": {"gravity": [0, 0, 0]}}]})
}

fn bonded_pair() -> Value {
    json!({"steps": 0, "particles": [{"name": "pair", "radius": 0.5, "positions": [[0, 0, 0], [1, 0, 0]]}],
        "bonds": [{"name": "glue", "between": ["pair", "pair"], "gap": 0.1}]})
}

fn rock_at_a_barrier() -> Value {
    json!({"steps": 10, "terrain": {"heights": [[0, 0], [0, 0]], "size": [9, 9]},
        "objects": [{"name": "net", "shape": {"type": "box", "size": [0.1, 9, 9]}, "position": [5, 4, 4], "sensor": true},
                    {"name": "rock", "shape": {"type": "sphere", "radius": 0.5}, "position": [4, 4, 4], "motion": "dynamic",
                     "velocity": [20, 0, 0]}],
        "measures": [{"name": "net", "type": "barrier", "of": "net"}]})
}

#[test]
fn the_manual_lists_exactly_the_keys_that_are_written() {
    let lab = Lab::new();
    lab.write("hill.asc", "ncols 2\nnrows 2\nxllcorner 500000\nyllcorner 4000000\ncellsize 10\n1 2\n3 4\n");
    let on_a_map = json!({"terrain": {"file": "hill.asc"}, "stop_at_rest": true});
    let reports = [
        lab.run(&flat_scene(), &[]),
        lab.run(&on_a_map, &[]),
        lab.run(&machine(), &[]),
        lab.run(&bonded_pair(), &[]),
        lab.run(&rock_at_a_barrier(), &[]),
        lab.run(&slope(), &["--profile"]),
    ];
    let keys = |values: Vec<&Value>| -> BTreeSet<String> {
        values.iter().flat_map(|value| value.as_object().unwrap().keys().cloned()).collect()
    };
    let ends = || reports.iter().map(|report| &report["final"]);
    let members = |key: &str| ends().filter_map(|end| end[key].as_object()).flat_map(|map| map.values()).collect();
    assert_eq!(keys(reports.iter().collect()), documented("report.json"));
    assert_eq!(keys(reports.iter().flat_map(|it| it["events"].as_array().unwrap()).collect()), documented("Events"));
    assert_eq!(keys(ends().collect()), documented("States"));
    assert_eq!(keys(members("objects")), documented("Objects"));
    assert_eq!(keys(members("joints")), documented("Joints"));
    assert_eq!(keys(members("particles")), documented("Particle groups"));
    assert_eq!(keys(members("sensors")), documented("Sensors"));
    assert_eq!(keys(ends().map(|end| &end["contacts"]).collect()), documented("Contacts"));
    assert_eq!(keys(vec![&lab.json("out/run.json")]), documented("run.json"));
}

#[test]
fn every_reported_value_can_be_named_in_a_scene() {
    for scene in [flat_scene(), slope(), machine()] {
        let lab = Lab::new();
        let end = &lab.run(&scene, &["--steps", "0"])["final"];
        let mut things = vec![("contacts".to_owned(), &end["contacts"])];
        for section in ["objects", "joints", "particles", "sensors"] {
            let members = end[section].as_object().into_iter().flatten();
            things.extend(members.map(|(name, figures)| (format!("{section}.{name}"), figures)));
        }
        let ranges = things.iter().flat_map(|(thing, figures)| {
            let numeric = figures.as_object().unwrap().iter().filter(|(_, value)| !value.is_boolean());
            numeric.map(move |(key, _)| json!({"of": format!("{thing}.{key}"), "max": 1e9}))
        });
        lab.run(&with(scene, json!({"steps": 0, "expect": {"values": ranges.collect::<Vec<_>>()}})), &[]);
    }
}
