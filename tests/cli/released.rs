//! Files stored by each released format version, which every later release must open. Never regenerate them.

use std::fs;
use std::path::Path;

use crate::support::{Lab, ROOT, assert_near, numbers};

/// `folder` holds what one release stored for the scene `name`: a baseline, a report and a checkpoint of step 40.
fn lab_with(folder: &str, name: &str) -> Lab {
    let lab = Lab::new();
    for file in [&format!("{name}.json"), &format!("baselines/{name}.json"), "report.json", "000040.scree"] {
        lab.write(file, fs::read(Path::new(ROOT).join("tests/released").join(folder).join(file)).unwrap());
    }
    lab
}

fn assert_baseline_passes_or_blames_the_solver(lab: &Lab, scene: &str) {
    let done = lab.call(&["check", scene]);
    assert!(
        done.status == 0 || (done.status == 1 && done.stdout.contains("solver has gone from revision")),
        "{done:?}"
    );
    lab.call(&["diff", &format!("baselines/{scene}"), "report.json"]).exits(0);
}

/// The resume must be exact under the same solver revision, and leave the group near the same place under a later one.
fn assert_checkpoint_resumes(lab: &Lab, scene: &str, group: &str) {
    lab.call(&["run", scene, "--resume", "000040.scree", "--no-frames", "--out", "out"]).exits(0);
    let (stored, resumed) = (lab.json("report.json"), lab.json("out/report.json"));
    assert_eq!((&resumed["samples"][2], &resumed["events"][0]), (&stored["samples"][2], &stored["events"][0]));
    let [stored_group, group] = [&stored, &resumed].map(|report| &report["final"]["particles"][group]);
    assert_eq!(group["count"], stored_group["count"]);
    assert_near(&group["center_of_mass"], &numbers(&stored_group["center_of_mass"]), 0.02);
    assert!(resumed["solver"] != stored["solver"] || resumed == stored);
}

#[test]
fn the_files_of_the_first_release_pass_and_resume() {
    let lab = lab_with("version-1", "quay");
    assert_baseline_passes_or_blames_the_solver(&lab, "quay.json");
    assert_checkpoint_resumes(&lab, "quay.json", "sand");
}

#[test]
fn the_files_of_the_second_release_pass_and_resume_with_their_joints_bonds_measures_and_changes() {
    let lab = lab_with("version-2", "works");
    assert_baseline_passes_or_blames_the_solver(&lab, "works.json");
    assert_checkpoint_resumes(&lab, "works.json", "pellets");
    assert_eq!(lab.json("out/report.json")["final"]["changes"], lab.json("report.json")["final"]["changes"]);
}

#[test]
fn the_hashes_of_a_version_1_baseline_are_still_checked() {
    let lab = Lab::new();
    for name in ["pickups.json", "baselines/pickups.json"] {
        lab.write(name, fs::read(Path::new(ROOT).join("tests/released/version-1").join(name)).unwrap());
    }
    lab.call(&["check", "pickups.json"]).exits(0);
    lab.call(&["run", "pickups.json", "--steps", "333", "--no-frames", "--out", "new"]).exits(0);
    lab.call(&["diff", "baselines/pickups.json", "new/report.json"]).exits(0);

    let mut baseline = lab.json("baselines/pickups.json");
    assert_ne!(baseline["final"]["hash"], lab.json("new/report.json")["final"]["hash"]);
    baseline["samples"][1]["hash"] = "0123456789abcdef".into();
    lab.write("baselines/pickups.json", baseline.to_string());
    lab.call(&["check", "pickups.json"]).exits(1);
}
