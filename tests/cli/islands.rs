//! Islands take their steps apart: neither threads nor bystanders change them, and a profile has their phases.

use serde_json::{Value, json};

use crate::dynamics::{ground, object, story};
use crate::mechanics::number;
use crate::support::{Done, Lab};

/// Rocks that tumble down a valley, some alone and some against each other.
fn rockfall() -> Value {
    json!({"dt": 0.02, "steps": 60, "terrain": ground(9, 16.0, |x, y| 0.4 * x.abs() + 0.1 * y),
        "scatter": [{"name": "rock", "count": 40, "min": [-4, -4], "max": [4, 4], "height": [0, 2], "tumbled": true,
            "motion": "dynamic"}]})
}

#[test]
fn objects_give_the_same_bytes_on_any_number_of_threads() {
    let lab = Lab::new();
    lab.scene("scene.json", &rockfall());
    let report_on = |threads: &str| {
        let mut command = lab.command(&["run", "scene.json", "--out", threads, "--no-frames"]);
        Done::of(command.env("RAYON_NUM_THREADS", threads).output().unwrap()).exits(0);
        lab.read(&format!("{threads}/report.json"))
    };
    let alone = report_on("1");
    assert!(story(&lab.json("1/report.json")).iter().any(|event| !event.ends_with("terrain")), "no rocks have met");
    for threads in ["2", "7"] {
        assert!(report_on(threads) == alone, "{threads} threads give another report");
    }
}

#[test]
fn a_profile_names_the_phases_of_the_objects() {
    let lab = Lab::new();
    lab.scene("scene.json", &rockfall());
    let done = lab.call(&["run", "scene.json", "--out", "out", "--no-frames", "--profile"]).exits(0);
    let phases = ["objects: broad phase", "objects: narrow phase", "objects: impacts", "objects: contact solver"];
    done.prints(&phases);
    let figures = lab.json("out/run.json");
    for phase in phases {
        assert!(number(&figures["profile"][phase]) > 0.0, "{phase}");
    }
}

#[test]
fn a_tree_that_nothing_meets_changes_no_other_line_of_a_baseline() {
    let baseline = |scene: &Value| {
        let lab = Lab::new();
        lab.scene("level.json", scene);
        lab.call(&["accept", "level.json"]).exits(0);
        lab.text("baselines/level.json")
    };
    let mut level = rockfall();
    let before = baseline(&level);
    let trunk = json!({"type": "cylinder", "radius": 0.05, "height": 2});
    level["objects"] = json!([object("tree", trunk, &[7.5, 7.5, 1.0], json!({"above_ground": true}))]);
    let after = baseline(&level);

    // The fingerprint and the digests of the keys are those of the scene itself, and a line gains a comma when another comes to follow it.
    let other_lines = |text: &str| -> Vec<String> {
        let lines = text
            .lines()
            .filter(|line| ["\"tree\":", "\"fingerprint\":", "\"keys\":"].iter().all(|key| !line.contains(key)));
        lines.map(|line| line.trim_end_matches(',').to_owned()).collect()
    };
    assert!(after.contains("\"tree\":"));
    let (before, after) = (other_lines(&before), other_lines(&after));
    assert_eq!(before.len(), after.len());
    for (before, after) in before.iter().zip(&after) {
        assert_eq!(before, after);
    }
}
