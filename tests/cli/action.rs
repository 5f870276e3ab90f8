//! The step of the GitHub Action that checks scenes, run as action.yml runs it.

use serde_json::{Value, json};

use crate::support::{Done, Lab, ROOT, assert_holds};

/// A boat that is expected to collect a coin, which lies `aside` metres from its route.
fn level(aside: f64) -> Value {
    json!({
        "dt": 0.1, "steps": 10,
        "objects": [
            {"name": "boat", "shape": {"type": "box", "size": [1, 1, 1]},
             "path": [{"time": 0, "position": [0, 0, 0]}, {"time": 1, "position": [4, 0, 0]}]},
            {"name": "coin", "shape": {"type": "sphere", "radius": 0.3}, "position": [2, aside, 0], "collectable": true}
        ],
        "expect": {"all_collected": true},
        "check": {"baseline": false},
        "render": {"size": [64, 48]}
    })
}

fn check(lab: &Lab, scenes: &str, args: &str) -> Done {
    let mut step = lab.shell(r#""$GITHUB_ACTION_PATH/scripts/action" check"#);
    step.env("GITHUB_ACTION_PATH", ROOT).env("RUNNER_TEMP", lab.path("temp"));
    step.env("GITHUB_STEP_SUMMARY", lab.write("summary.md", ""));
    step.env("SCREE_SCENES", scenes).env("SCREE_ARGS", args).env("SCREE_ARTIFACT", "evidence");
    Done::of(step.output().unwrap())
}

#[test]
fn a_passing_check_takes_each_line_as_one_path() {
    let lab = Lab::new();
    lab.scene("my levels/first one.json", &level(0.0));
    lab.scene("-Ann's $HOME *.json", &level(0.0));
    check(&lab, "my levels\n\n  -Ann's $HOME *.json \n", "").exits(0).prints(&["2 scenes: 2 passed"]);
    assert_holds(&lab.text("summary.md"), &["the check passed", "\n    passed    my levels/first one.json"]);
    assert_holds(&lab.text("out/check/junit.xml"), &["tests=\"2\" failures=\"0\""]);
    assert_eq!(lab.json("out/check/summary.json")["scenes"][1]["scene"], "-Ann's $HOME *.json");
}

#[test]
fn a_failing_check_fails_the_step_and_leaves_its_evidence() {
    let lab = Lab::new();
    lab.scene("my levels/lost coin.json", &level(2.0));
    check(&lab, "my levels", "--jobs '1'").exits(1);
    let wanted = ["the check failed", "\n    FAILED    my levels/lost coin.json", "1.2 m", "The artifact `evidence`"];
    assert_holds(&lab.text("summary.md"), &wanted);
    assert_eq!(lab.json("out/check/summary.json")["passed"], false);
    assert!(lab.path("out/check/lost coin/index.html").exists());
}

#[test]
fn wrong_inputs_fail_the_step_and_arguments_are_not_expanded() {
    let lab = Lab::new();
    lab.scene("level.json", &level(0.0));
    check(&lab, " \n", "").exits(1).complains(&["`scenes` is empty"]);
    check(&lab, "level.json", "--device 'llvm").exits(1).complains(&["`args` has a quote that is not closed"]);
    check(&lab, "level.json", "--jobs \"$(echo 1) $HOME\"").exits(2).prints(&["'$(echo 1) $HOME'"]);
    assert_holds(&lab.text("summary.md"), &["ended with an error (exit status 2)", "--jobs"]);
}
