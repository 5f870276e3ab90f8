use serde_json::{Value, json};

use super::states::{StateDifference, findings};
use super::{Comparison, Marks, RunResult, SampleValues, compare, compare_results, marks};
use crate::report::Report;
use crate::scene::{Scene, Tolerances};

fn event(kind: &str, a: &str, b: &str, time: f64) -> Value {
    json!({"step": (time * 100.0).round() as u64, "time": time, "type": kind, "a": a, "b": b,
           "point": [0, 0, 0], "normal": [0, 0, 1], "depth": 0, "speed": 1})
}

fn figures(step: u64, x: f64) -> Value {
    let still = [0, 0, 0];
    json!({"step": step, "time": step as f64 / 100.0, "hash": x.to_string(), "particles": {},
           "objects": {"boat": {"position": [x, 0, 0], "quaternion": [0, 0, 0, 1], "velocity": still, "spin": still,
                                "particle_force": still, "particle_torque": still}},
           "contacts": {"particle_particle": 0, "particle_terrain": 0, "particle_object": 0, "particle_wall": 0,
                        "max_overlap": 0}})
}

/// A run in which a boat goes from 0 to `x`.
fn report(events: &[Value], x: f64) -> Report {
    let report = json!({"version": 1, "solver": 1, "finished": true, "scene": "bay", "dt": 0.01, "steps": 200,
                        "substeps": 1, "events": events, "samples": [figures(0, 0.0), figures(100, x / 2.0)],
                        "final": figures(200, x)});
    serde_json::from_value(report).unwrap()
}

fn with_second_sample(report: &Report, change: impl FnOnce(&mut Value)) -> Report {
    let mut tree = json!(report);
    change(&mut tree["samples"][1]);
    serde_json::from_value(tree).unwrap()
}

fn within(tolerances: Value, old: &Report, new: &Report) -> Comparison {
    let scene = json!({"version": 1, "check": {"tolerances": tolerances},
                       "objects": [{"name": "boat", "shape": {"type": "sphere", "radius": 1}}]});
    let scene = Scene::from_text(&scene.to_string(), "bay.json".as_ref(), &[]).unwrap();
    compare_results(&RunResult::of(old), &RunResult::of(new), &scene.check.tolerances)
}

#[test]
fn a_lost_pickup_leads_even_if_other_things_changed_earlier() {
    let old = report(&[event("begin", "boat", "pier", 0.5), event("collect", "coin-3", "boat", 1.26)], 10.0);
    let comparison = compare(&old, &report(&[event("begin", "boat", "pier", 0.52)], 10.5));
    let wanted = [
        "coin-3 is no longer collected (before, boat collected it at 1.26 s)",
        "boat touches pier at 0.52 s instead of 0.5 s",
        "boat ends 0.5 m from where it did",
    ];
    assert_eq!(comparison.findings(), wanted);
    assert_eq!(comparison.step(), Some(126));
    let text = comparison.to_string();
    assert!(text.contains("first event that differs: step 50 (0.5 s), begin of boat and pier has time 0.5 → 0.52"));
    assert!(text.contains("step 100 (1 s)\n  objects.boat.position  [5, 0, 0] → [5.25, 0, 0]"), "{text}");
}

#[test]
fn the_missing_one_of_several_bounces_is_found() {
    let bounces = |times: &[f64]| {
        let both = |&time: &f64| [event("begin", "boat", "pier", time), event("end", "boat", "pier", time + 0.1)];
        report(&times.iter().flat_map(both).collect::<Vec<_>>(), 10.0)
    };
    let (three, two) = (bounces(&[0.2, 0.9, 1.5]), bounces(&[0.2, 1.5]));
    assert_eq!(compare(&three, &two).findings(), ["boat touches pier twice instead of 3 times; no longer at 0.9 s"]);
    assert_eq!(compare(&two, &three).findings(), ["boat touches pier 3 times instead of twice; now also at 0.9 s"]);
    let Marks { old, new } = marks(&three.events, &two.events, &Tolerances::default());
    assert_eq!(old, ["", "", "gone", "gone", "", ""]);
    assert_eq!(new, [""; 4]);
}

#[test]
fn the_last_bit_of_a_hash_or_an_event_is_a_difference() {
    let old = report(&[event("enter", "zone", "boat", 1.0)], 10.0);
    assert!(compare(&old, &old).is_same());
    let new = with_second_sample(&old, |sample| sample["hash"] = "another".into());
    assert_eq!(compare(&old, &new).findings(), ["the state differs at 1 s"]);
    let mut new = old.clone();
    new.events[0].speed = 1.0_f64.next_up();
    assert!(compare(&old, &new).findings()[0].starts_with("figures differ only by rounding, first at 1 s"));
    new.events[0].speed = 1.000001;
    assert_eq!(compare(&old, &new).findings(), ["boat enters zone at 1 s with the speed 1.000001 instead of 1"]);
}

#[test]
fn findings_come_in_the_order_of_what_they_mean_and_then_of_their_size() {
    let timed = |[nudged, late, later, coin]: [f64; 4]| {
        let touches =
            [("buoy", nudged), ("pier", late), ("reef", later)].map(|(b, time)| event("begin", "boat", b, time));
        [&touches[..], &[event("collect", "coin", "boat", coin)]].concat()
    };
    let old = [
        timed([0.1, 0.2, 0.3, 1.0]),
        vec![event("enter", "finish", "boat", 1.9), event("collect", "gem", "boat", 1.95)],
    ];
    let new = [
        timed([0.1001, 0.25, 0.6, 1.02]),
        vec![event("begin", "boat", "rock", 0.05), event("collect", "key", "boat", 0.5)],
    ];
    let comparison = compare(&report(&old.concat(), 10.0), &report(&new.concat(), 12.0));
    let wanted = ["gem", "key", "finish", "rock", "coin", "reef", "pier", "boat ends 2 m", "buoy"];
    assert_eq!(comparison.findings().len(), wanted.len(), "{comparison}");
    for (finding, word) in comparison.findings().iter().zip(wanted) {
        assert!(finding.contains(word), "{word} is not in its place: {:#?}", comparison.findings());
    }
}

#[test]
fn counts_of_bonds_are_put_into_words() {
    let with_bonds = |broken: f64, fragments: f64| {
        let mut values = SampleValues::of(&report(&[], 10.0).end);
        values.values.insert("bonds.cement.broken".to_owned(), vec![broken]);
        values.values.insert("bonds.cement.fragments".to_owned(), vec![fragments]);
        values
    };
    let end = StateDifference::between(&with_bonds(10.0, 2.0), &with_bonds(12.0, 3.0), &Tolerances::default(), true);
    let sentences: Vec<_> = findings(None, end.as_ref()).iter().map(|finding| finding.remark.to_string()).collect();
    assert_eq!(
        sentences,
        ["cement ends with 12 broken bonds instead of 10", "cement ends in 3 fragments instead of 2"]
    );
}

#[test]
fn the_most_specific_tolerance_applies_and_the_rest_is_exact() {
    let (old, new) = (report(&[], 10.0), report(&[], 10.5));
    for (tolerances, passes) in [
        (json!({"position": 0.6}), true),
        (json!({"position": 0.4}), false),
        (json!({"position": {"relative": 0.06}}), true),
        (json!({"position": {"relative": 0.04}}), false),
        (json!({"velocity": 9}), false),
        (json!({"default": "ignore"}), true),
        (json!({"default": "ignore", "objects": 0.1}), false),
        (json!({"objects": 0.1, "position": 1}), true),
        (json!({"position": 1, "objects.boat": 0.1}), false),
        (json!({"objects.boat": 0.1, "objects.boat.position": 1}), true),
    ] {
        assert_eq!(within(tolerances.clone(), &old, &new).is_same(), passes, "{tolerances}");
    }
}

#[test]
fn a_tolerance_lets_an_event_move_but_not_go() {
    let at = |time| report(&[event("collect", "coin", "boat", time)], 10.0);
    assert!(within(json!({"event_time": 0.05}), &at(1.0), &at(1.04)).is_same());
    assert!(!within(json!({"event_time": 0.05}), &at(1.0), &at(1.06)).is_same());
    assert!(!within(json!({"default": "ignore"}), &at(1.0), &report(&[], 10.0)).is_same());
}

#[test]
fn a_new_solver_is_named_first_but_only_if_something_changed() {
    let with_new_solver = |x| {
        let mut report = report(&[], x);
        report.heading.solver = 2;
        report
    };
    assert!(compare(&report(&[], 10.0), &with_new_solver(10.0)).is_same());
    assert!(compare(&report(&[], 10.0), &with_new_solver(11.0)).findings()[0].contains("from revision 1 to 2"));
}

#[test]
fn other_samples_of_the_same_run_are_no_difference() {
    let old = report(&[], 10.0);
    let new = with_second_sample(&old, |sample| *sample = figures(150, 7.5));
    assert!(compare(&old, &new).is_same());
}
