//! The commands that help to write a scene: `init`, `inspect`, `schema` and `completions`.

use std::fs;
use std::path::Path;

use serde_json::json;

use crate::python;
use crate::support::{Done, Lab, ROOT, assert_near, files_under};

const TEMPLATES: [&str; 4] = ["hill", "tank", "pickups", "hopper"];

#[test]
fn every_template_runs_without_a_warning_and_none_overwrites() {
    let lab = Lab::new();
    for template in TEMPLATES {
        let file = format!("{template}.json");
        lab.call(&["init", template, "--template", template]).exits(0).prints(&[&file]);
        assert_eq!(lab.call(&["inspect", &file]).exits(0).stderr, "");
        // Long enough for the first grains to land.
        let done = lab.call(&["run", &file, "--steps", "100", "--no-frames"]).exits(0);
        assert!(!done.stderr.contains("warning"), "{done:?}");
    }
    lab.write("scene.json", "mine");
    lab.call(&["init"]).exits(2).complains(&["scene.json exists"]);
    assert_eq!(lab.text("scene.json"), "mine");
}

#[test]
fn inspect_needs_no_device() {
    let lab = Lab::new();
    let sand = json!({"name": "sand", "radius": 0.1, "count": 10, "fill": {"min": [0, 0, 1], "max": [1, 1, 2]}});
    lab.scene("a.json", &json!({"terrain": {"heights": [[0, 0.5], [0, 0]], "size": [2, 3]}, "particles": [sand]}));
    let inspect = |args: &[&str]| {
        let mut command = lab.command(&[&["inspect", "a.json", "--set", "particles.sand.count=3"], args].concat());
        Done::of(command.env("VK_DRIVER_FILES", "none").env("VK_ICD_FILENAMES", "none").output().unwrap()).exits(0)
    };
    inspect(&[]).prints(&["2 by 2 samples over 2 by 3 m, heights 0 to 0.5 m", "sand: 3 placed, 31.42 kg"]);
    let seen = inspect(&["--json"]).json();
    assert_near(&seen["particles"]["sand"]["mass"], &[10.0 * std::f64::consts::PI], 1e-9);
    assert!(seen["device_bytes"].as_u64().unwrap() > 0);
    assert_eq!(
        seen["substeps"],
        lab.run(&lab.json("a.json"), &["--set", "particles.sand.count=3", "--steps", "0"])["substeps"]
    );
}

#[test]
fn completions_know_the_flags() {
    for shell in ["bash", "zsh", "fish"] {
        Lab::new().call(&["completions", shell]).exits(0).prints(&["sweep", "no-frames"]);
    }
}

#[test]
fn a_schema_validator_accepts_every_scene_of_the_project_and_refuses_a_slip() {
    let (lab, root) = (Lab::new(), Path::new(ROOT));
    lab.write("schema.json", lab.call(&["schema"]).exits(0).stdout);
    let mut scenes =
        vec![json!({"version": 1, "objects": [{"name": "a", "shape": {"type": "box", "sise": [1, 1, 1]}}]})];
    let files = ["scenes", "src/cli/templates"].map(|folder| files_under(&root.join(folder), "json")).concat();
    for file in files.iter().filter(|file| !file.parent().unwrap().ends_with("baselines")) {
        scenes
            .push(jsonc_parser::parse_to_serde_value(&fs::read_to_string(file).unwrap(), &Default::default()).unwrap());
    }
    lab.write("scenes.json", json!(scenes).to_string());
    let errors = python::script(&lab, "validate_scenes.py", &["schema.json", "scenes.json"]);
    let (slip, others) = errors.as_array().unwrap().split_first().unwrap();
    assert!(
        slip.is_string() && others.len() > TEMPLATES.len() && others.iter().all(|error| error.is_null()),
        "{errors:#}"
    );
}
