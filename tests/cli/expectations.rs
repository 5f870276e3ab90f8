//! A scene's `expect` section.

use serde_json::{Value, json};

use crate::samples::{harbour, with};
use crate::support::{Done, Lab};

fn judge(scene: Value, expect: Value, more: &[&str]) -> Done {
    let lab = Lab::new();
    lab.scene("scene.json", &with(scene, json!({"expect": expect})));
    lab.call(&[&["run", "scene.json", "--no-frames"], more].concat())
}

/// The boat, at 5 m/s, is in the gate from 1.2 s to 1.8 s.
fn true_of_the_harbour() -> Value {
    json!({
        "touches": [{"a": "boat", "b": "gate", "from": 1.5, "until": 1.6}, {"a": "coins", "b": "boat"}],
        "never_touches": [{"a": "boat", "b": "reef"}, {"a": "gate", "b": "boat", "from": 1.85}],
        "collects": [{"a": "boat", "b": "coins", "from": 0.7, "until": 0.8}],
        "all_collected": true,
        "values": [{"of": "objects.boat.position.0", "min": 9.999, "max": 10.001},
                   {"of": "objects.boat.velocity", "min": 4.99, "max": 5.01, "from": 0.2, "until": 1.8}]
    })
}

#[test]
fn what_happens_is_met() {
    judge(harbour(0.0), true_of_the_harbour(), &[])
        .exits(0)
        .prints(&["3 objects left (1 collected)", "8 of 8 expectations met"]);
}

#[test]
fn a_shorter_run_leaves_open_what_it_cannot_know() {
    judge(harbour(0.0), true_of_the_harbour(), &["--steps", "50"]).exits(0).prints(&["0 of 8", "8 left open"]);
    judge(harbour(2.0), true_of_the_harbour(), &["--steps", "90"]).exits(1).prints(&["should collect"]);
}

#[test]
fn each_kind_of_failure_says_what_happened_instead() {
    let expect = json!({
        "touches": [{"a": "boat", "b": "reef"}, {"a": "boat", "b": "gate", "until": 1}],
        "never_touches": [{"a": "boat", "b": "gate", "from": 1.5}],
        "collects": [{"a": "boat", "b": "coins"}],
        "all_collected": true,
        "values": [{"of": "objects.boat.position.0", "max": 9}, {"of": "objects.boat.position", "max": 2.5, "from": 0},
                   {"of": "objects.boat.spin", "max": 1, "from": 0.01, "until": 0.02}]
    });
    judge(harbour(2.0), expect, &[]).exits(1).prints(&[
        "boat should touch reef, but never does",
        "boat should touch gate by 1 s, but does at 1.2",
        "boat should never touch gate after 1.5 s, but does at 1.5 s",
        "boat should collect gold <&> coin, but never does",
        "nothing collects gold <&> coin",
        "objects.boat.position.0 should be at most 9, but is 10 at 2 s",
        "objects.boat.position should be at most 2.5, but is 3 at 0.6 s",
        "no sample falls in that time",
    ]);
    let early = json!({"collects": [{"a": "boat", "b": "coins", "from": 1}]});
    judge(harbour(0.0), early, &[]).exits(1).prints(&["after 1 s, but does at 0.74 s"]);
}

#[test]
fn a_half_sunk_rock_is_not_below_ground_but_a_buried_coin_or_a_diving_boat_is() {
    let on_ground = |height: f64| {
        with(
            harbour(0.0),
            json!({"terrain": {"heights": [[height, height], [height, height]], "size": [20, 20], "origin": [-5, -10]}}),
        )
    };
    let expect = || json!({"nothing_below_ground": true});
    judge(on_ground(-0.1), expect(), &["--set", "objects.reef.position.2=-0.9"]).exits(0);
    judge(on_ground(0.4), expect(), &[]).exits(1).prints(&["at 0 s the terrain covers boat and gold <&> coin"]);
    let grain = json!({"particles": [{"name": "g", "radius": 0.1, "positions": [[0, 5, -3]], "fixed": true}]});
    judge(with(on_ground(-1.0), grain), expect(), &["--steps", "0"]).exits(1).prints(&["1 particle of g"]);
}

#[test]
fn an_expectation_that_cannot_be_judged_is_refused_at_load() {
    let lab = Lab::new();
    for (expect, words) in [
        (json!({"touches": [{"a": "baot", "b": "reef"}]}), ["expect.touches.0.a", "\"boat\""]),
        (json!({"never_touches": [{"a": "gate", "b": "reef"}]}), ["never_touches", "neither moves"]),
        (json!({"never_touches": [{"a": "boat", "b": "terrain"}]}), ["never_touches", "\"terrain\""]),
        (json!({"collects": [{"a": "coins", "b": "boat"}]}), ["collects.0.b", "not collectable"]),
        (json!({"touches": [{"a": "boat", "b": "reef", "from": 2, "until": 1}]}), ["until", "before"]),
        (json!({"values": [{"of": "objects.boat.positon.0", "min": 0}]}), ["of", "objects.boat.position"]),
        (json!({"values": [{"of": "objects.boat.position.3", "min": 0}]}), ["of", "0 to 2"]),
        (json!({"values": [{"of": "objects.boat.position"}]}), ["`min`", "`max`"]),
        (json!({"nothing_below_ground": true}), ["nothing_below_ground", "`terrain`"]),
    ] {
        lab.refuses(&with(harbour(0.0), json!({"expect": expect})), &words);
    }
    let mut hidden = with(harbour(0.0), json!({"expect": {"never_touches": [{"a": "boat", "b": "reef"}]}}));
    hidden["objects"][3]["reports_with"] = json!([]);
    lab.refuses(&hidden, &["`reports_with` hides"]);
}
