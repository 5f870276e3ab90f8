//! `scree accept`, `check` and `diff`.

use std::fs;

use serde_json::json;

use crate::samples::{harbour, slope, with};
use crate::support::{Lab, assert_holds};

const BASELINE: &str = "levels/baselines/harbour.json";

fn accepted(scene: &serde_json::Value) -> Lab {
    let lab = Lab::new();
    lab.scene("levels/harbour.json", scene);
    lab.call(&["accept", "levels"]).exits(0).prints(&["created"]);
    lab
}

#[test]
fn a_moved_coin_fails_with_its_meaning_and_the_evidence() {
    let lab = accepted(&harbour(0.0));
    let stored = lab.read(BASELINE);
    lab.call(&["check", "levels"]).exits(0).prints(&["1 scene: 1 passed"]);
    lab.scene("levels/harbour.json", &harbour(2.0));
    let done = lab.call(&["check", "levels", "--junit", "junit.xml", "--summary", "check.json"]).exits(1);
    let meaning = done.stdout.lines().nth(1).unwrap().trim().to_owned();
    let reason = "gold <&> coin is no longer collected: boat's nearest was 1.2 m, at ";
    assert!(meaning.starts_with(reason) && meaning.ends_with("(before, boat collected it at 0.74 s)"), "{meaning}");
    done.prints(&[
        "first event that differs: step 7",
        "first sample that differs: step 80",
        "levels/harbour.json has changed in objects.gold <&> coin.",
        "scree accept levels/",
    ]);
    assert_eq!(lab.read(BASELINE), stored);
    assert_eq!(lab.list("out/check/harbour"), ["frames", "index.html", "report.json", "run.json"]);
    assert_holds(
        &lab.text("junit.xml"),
        &["failures=\"1\"", "message=\"gold &#60;&#38;&#62; coin is no longer collected"],
    );
    assert_eq!(lab.json("check.json")["scenes"][0]["messages"][0], meaning);

    lab.call(&["accept", "levels/harbour.json"]).exits(0).prints(&["updated", &meaning]);
    lab.call(&["accept", "levels"]).exits(0).prints(&["unchanged"]);
    lab.call(&["check", "levels"]).exits(0);
    assert_eq!(lab.list("out/check/harbour"), ["index.html", "report.json", "run.json"]);
}

#[test]
fn a_folder_is_searched_and_no_scene_is_passed_over() {
    let lab = accepted(&harbour(0.0));
    lab.scene("levels/east/harbour.json", &harbour(2.0));
    lab.write("levels/package.json", r#"{"name": "game", "version": "1.0.0"}"#);
    lab.write("levels/baselines/lagoon.json", lab.read(BASELINE));
    let done =
        lab.call(&["check", "levels", "levels/harbour.json"]).exits(1).complains(&["skipped levels/package.json"]);
    done.prints(&["no baseline levels/east/baselines/harbour.json", "orphaned  levels/baselines/lagoon.json"])
        .prints(&["2 scenes: 1 passed, 1 failed"]);
    assert_eq!(lab.list("levels/east"), ["harbour.json"]);
    assert_eq!(lab.list("out/check"), ["harbour", "harbour-2"]);

    lab.call(&["accept", "levels/east"]).exits(0);
    lab.call(&["check", "levels"]).exits(0).prints(&["orphaned"]);
    lab.write("levels/broken.json", "// A level\n{\"version\": 1, \"steps\": ");
    lab.call(&["check", "levels", "--junit", "junit.xml"]).exits(2).complains(&["broken.json"]).prints(&["2 passed"]);
    assert_holds(&lab.text("junit.xml"), &["tests=\"3\" failures=\"0\" errors=\"1\""]);
    fs::create_dir(lab.path("empty")).unwrap();
    lab.call(&["check", "empty"]).exits(2).complains(&["empty holds no scene"]);
    lab.call(&["check", "nowhere"]).exits(2).complains(&["nowhere"]);
}

#[test]
fn a_baseline_is_small_and_sees_a_tiny_change_to_particles() {
    let lab = accepted(&slope());
    let (baseline, text) = (lab.json(BASELINE), lab.text(BASELINE));
    let listed = baseline["events"].as_array().unwrap().len() + baseline["samples"].as_array().unwrap().len();
    assert!(text.lines().count() < listed + 40, "{text}");
    // As git may check it out on Windows.
    lab.write(BASELINE, text.replace('\n', "\r\n"));
    lab.call(&["check", "levels"]).exits(0);
    let mut changed = slope();
    changed["materials"]["default"]["friction"] = 0.5001.into();
    lab.scene("levels/harbour.json", &changed);
    lab.call(&["check", "levels"]).exits(1).prints(&["first sample that differs", "particles.sand.kinetic_energy"]);
}

#[test]
fn tolerances_replace_the_hashes() {
    let tolerances = json!({"event_time": 0.05, "events": "ignore", "position": 0.2});
    let tolerant = |coin_y| with(harbour(coin_y), json!({"check": {"tolerances": tolerances}}));
    let lab = accepted(&tolerant(0.0));
    // Off the bow's edge the coin is met 0.003 s later at 0.6, and 0.046 s later still at 0.7995.
    lab.scene("levels/harbour.json", &tolerant(0.6));
    lab.call(&["check", "levels"]).exits(0);
    lab.scene("levels/harbour.json", &tolerant(0.7995));
    lab.call(&["check", "levels"]).exits(1).prints(&["boat collects gold <&> coin at 0.79", "instead of 0.74 s"]);
    lab.refuses(&with(harbour(0.0), json!({"check": {"tolerances": {"positon": 1}}})), &["positon", "\"position\""]);
}

#[test]
fn a_repainted_boat_fails_only_an_image_baseline() {
    let painted = |paint: &str, steps: &[u64]| {
        let mut scene = with(harbour(0.0), json!({"check": {"images": {"steps": steps}}}));
        scene["objects"][0]["paint"] = paint.into();
        scene
    };
    let lab = accepted(&painted("#ff0000", &[0, 33]));
    assert_eq!(lab.list("levels/baselines"), ["harbour.000000.png", "harbour.000033.png", "harbour.json"]);
    lab.scene("levels/harbour.json", &painted("#fc0000", &[0, 33]));
    lab.call(&["check", "levels"]).exits(0);
    lab.scene("levels/harbour.json", &painted("#0000ff", &[33, 40]));
    let done = lab.call(&["check", "levels"]).exits(1).complains(&["harbour.000000.png"]);
    done.prints(&["the frame at step 33 has changed in", "the frame at step 40 has no baseline"]);
    let marked = image::open(lab.path("out/check/harbour/images/difference.000033.png")).unwrap().into_rgb8();
    let changed = marked.pixels().filter(|pixel| pixel[1] == 0).count();
    assert!((10..96 * 54 / 4).contains(&changed), "{changed} pixels are marked");

    lab.call(&["accept", "levels"]).exits(0).prints(&["updated"]);
    assert_eq!(lab.list("levels/baselines"), ["harbour.000033.png", "harbour.000040.png", "harbour.json"]);
    assert_eq!(lab.list("out/check/harbour/images"), [""; 0]);
}

#[test]
fn a_new_solver_revision_takes_the_blame() {
    let lab = accepted(&harbour(0.0));
    let mut old = lab.json(BASELINE);
    old["solver"] = 0.into();
    lab.write(BASELINE, old.to_string());
    lab.call(&["check", "levels"]).exits(0);
    old["final"]["hash"] = "0123456789abcdef".into();
    lab.write(BASELINE, old.to_string());
    lab.call(&["check", "levels"]).exits(1).prints(&["from revision 0", "The scene is as it was"]);
    old["version"] = 99.into();
    lab.write(BASELINE, old.to_string());
    lab.call(&["check", "levels"]).exits(2).complains(&[BASELINE, "Update Scree"]);
}

#[test]
fn a_shortened_baseline_shortens_its_check() {
    let lab = Lab::new();
    lab.scene("levels/harbour.json", &with(harbour(0.0), json!({"expect": {"all_collected": true}})));
    lab.call(&["accept", "levels", "--steps", "30"]).exits(0);
    lab.call(&["check", "levels"]).exits(0);
    assert_eq!(lab.json("out/check/harbour/report.json")["final"]["step"], 30);
}

#[test]
fn expectations_are_checked_with_or_without_a_baseline_and_never_accepted_broken() {
    let lab = Lab::new();
    let intent = json!({"expect": {"all_collected": true}});
    lab.scene("harbour.json", &with(harbour(2.0), intent.clone()));
    lab.call(&["accept", "harbour.json"]).exits(1).prints(&["nothing collects"]);
    assert_eq!(lab.list("baselines"), [""; 0]);
    let alone = with(intent, json!({"check": {"baseline": false}}));
    for (coin_y, status) in [(0.0, 0), (2.0, 1)] {
        lab.scene("harbour.json", &with(harbour(coin_y), alone.clone()));
        lab.call(&["check", "."]).exits(status).prints(&["1 scene"]);
    }
}

#[test]
fn diff_takes_reports_folders_and_baselines() {
    let lab = accepted(&harbour(0.0));
    lab.run(&harbour(2.0), &[]);
    lab.call(&["diff", BASELINE, "out/check/harbour"]).exits(0).prints(&["the same"]);
    lab.call(&["diff", "out/report.json", BASELINE]).exits(1).prints(&["boat now collects gold <&> coin, at 0.74 s"]);
    let printed = lab.call(&["diff", "out/check/harbour", "out", "--json"]).exits(1).json();
    assert_holds(printed["findings"][0].as_str().unwrap(), &["it starts 2 m from where it did"]);
    assert_eq!(printed["first_sample"]["changes"][0]["new"], json!([5.0, 2.0, 0.0]));
    lab.call(&["diff", "scene.json", "out"]).exits(2).complains(&["scene.json is not a Scree report"]);
}
