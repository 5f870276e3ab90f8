//! No command removes or replaces a file of the user's, and no two runs share a folder.

use std::fs;
use std::path::Path;
use std::process::{Child, Stdio};
use std::time::Duration;

use serde_json::{Value, json};

use crate::samples::{harbour, with};
use crate::support::{Done, Lab, ROOT};

const EVERY_OUTPUT: [&str; 4] = ["--export", "csv,vtk,npy,contacts", "--checkpoint-every", "1"];
const BARE_FOLDER: [&str; 3] = ["index.html", "report.json", "run.json"];

/// One file of each kind that a run of [`yard`] writes with [`EVERY_OUTPUT`].
const EVERY_KIND: [&str; 20] = [
    "report.json",
    "run.json",
    "index.html",
    "samples.csv",
    "events.csv",
    "objects.csv",
    "particles/000002.csv",
    "particles/000002.npy",
    "contacts/000002.csv",
    "vtk/terrain.vtp",
    "vtk/particles.pvd",
    "vtk/objects.pvd",
    "vtk/particles/000002.vtp",
    "vtk/objects/000002.vtp",
    "checkpoints/000002.scree",
    "frames/000001.png",
    "frames/second/000001.png",
    "depth/000001.npy",
    "ids/000001.npy",
    "cameras/000001.json",
];

fn yard() -> Value {
    json!({
        "steps": 2, "terrain": {"heights": [[0, 0], [0, 0]], "size": [2, 2]},
        "objects": [{"name": "post", "shape": {"type": "sphere", "radius": 0.2}, "position": [0.5, 0.5, 0.2]}],
        "particles": [{"name": "g", "radius": 0.1, "positions": [[1, 1, 1]]}],
        "render": {"size": [32, 18], "every": 2, "quality": "draft", "depth": true, "ids": true,
                   "cameras": [{"name": "first"}, {"name": "second"}]}
    })
}

fn run(lab: &Lab, more: &[&str]) -> Done {
    lab.call(&[&["run", "scene.json", "--out", "out"], more].concat())
}

/// Makes a folder such as the first release left, which kept no list of its files and wrote no table of objects.
fn drop_the_list(lab: &Lab, folder: &str) {
    fs::remove_file(lab.path(folder).join(".scree-files")).unwrap();
    let _ = fs::remove_file(lab.path(folder).join("objects.csv"));
}

#[test]
fn an_edited_file_of_any_kind_stops_the_run_before_anything_is_removed() {
    let lab = Lab::new();
    lab.run_with_frames(&yard(), &EVERY_OUTPUT);
    let names = EVERY_KIND.map(|name| format!("out/{name}"));
    let written = names.each_ref().map(|name| lab.read(name));
    for (name, bytes) in names.iter().zip(&written) {
        let edited = [&bytes[..], b"\nmy note\n"].concat();
        lab.write(name, &edited);
        run(&lab, &EVERY_OUTPUT).exits(2).complains(&[name, "--out"]);
        assert!(lab.read(name) == edited, "{name} has changed");
        lab.write(name, bytes);
    }
    assert!(names.each_ref().map(|name| lab.read(name)) == written);
    run(&lab, &["--no-frames"]).exits(0);
    assert_eq!(lab.list("out"), BARE_FOLDER);
}

#[test]
fn files_that_are_named_like_a_runs_stay_even_if_they_are_copies_of_its_own() {
    let lab = Lab::new();
    lab.run_with_frames(&yard(), &EVERY_OUTPUT);
    let copies = [
        ("out/particles/20240131.csv", lab.read("out/particles/000002.csv")),
        ("out/vtk/objects/000009.vtp", lab.read("out/vtk/objects/000002.vtp")),
        ("out/checkpoints/999999.scree", lab.read("out/checkpoints/000002.scree")),
    ];
    copies.iter().for_each(|(name, bytes)| drop(lab.write(name, bytes)));
    run(&lab, &EVERY_OUTPUT).exits(0);
    assert!(!lab.text("out/vtk/objects.pvd").contains("000009"));
    drop_the_list(&lab, "out");
    for _ in 0..2 {
        run(&lab, &["--no-frames"]).exits(0);
        assert!(copies.iter().all(|(name, bytes)| lab.read(name) == *bytes));
    }
}

#[cfg(unix)]
#[test]
fn through_a_link_a_run_removes_only_its_own_frames() {
    let lab = Lab::new();
    lab.scene("scene.json", &harbour(0.0));
    lab.call(&["run", "scene.json", "--out", "other", "--steps", "50"]).exits(0);
    run(&lab, &["--no-frames"]).exits(0);
    std::os::unix::fs::symlink("../other/frames", lab.path("out/frames")).unwrap();
    for keeps_a_list in [true, false] {
        if !keeps_a_list {
            drop_the_list(&lab, "out");
        }
        run(&lab, &[]).exits(2).complains(&["out/frames/000000.png"]);
        run(&lab, &["--no-frames"]).exits(0);
        assert_eq!(lab.list("other/frames"), ["000000.png", "000001.png"]);
    }

    // A link to an empty folder, as on a larger disk, serves run after run.
    lab.call(&["run", "scene.json", "--out", "other", "--no-frames"]).exits(0);
    fs::create_dir(lab.path("other/frames")).unwrap();
    run(&lab, &["--steps", "50"]).exits(0);
    run(&lab, &["--steps", "1"]).exits(0);
    assert_eq!(lab.list("other/frames"), ["000000.png"]);
}

#[test]
fn a_folder_without_a_list_is_resumed_and_cleared() {
    let lab = Lab::new();
    lab.run_with_frames(&yard(), &EVERY_OUTPUT);
    drop_the_list(&lab, "out");
    run(&lab, &[&EVERY_OUTPUT[..], &["--resume", "out/checkpoints/000002.scree", "--steps", "4"]].concat()).exits(0);
    assert_eq!(lab.list("out/frames"), ["000000.png", "000001.png", "000002.png", "second"]);
    run(&lab, &["--no-frames"]).exits(0);
    assert_eq!(lab.list("out"), BARE_FOLDER);

    run(&lab, &EVERY_OUTPUT).exits(0);
    drop_the_list(&lab, "out");
    lab.write("out/vtk/terrain.vtp", "mine");
    run(&lab, &EVERY_OUTPUT).exits(2).complains(&["terrain.vtp"]);
    run(&lab, &["--no-frames"]).exits(0);
    assert_eq!(lab.list("out"), [&BARE_FOLDER[..], &["vtk"]].concat());
    assert_eq!(lab.list("out/vtk"), ["terrain.vtp"]);
}

#[test]
fn the_stored_files_of_the_first_release_are_known_as_a_runs() {
    let lab = Lab::new();
    let stored = |name: &str| fs::read(Path::new(ROOT).join("tests/released/version-1").join(name)).unwrap();
    lab.scene("scene.json", &harbour(0.0));
    lab.write("out/report.json", stored("report.json"));
    lab.write("out/checkpoints/000040.scree", stored("000040.scree"));
    run(&lab, &["--no-frames"]).exits(0);
    assert_eq!(lab.list("out"), BARE_FOLDER);
}

#[test]
fn a_refused_run_leaves_no_trace() {
    let lab = Lab::new();
    lab.scene("scene.json", &harbour(0.0));
    run(&lab, &["--resume", "missing.scree"]).exits(2);
    assert!(!lab.path("out").exists());
    lab.write("out/report.json", r#"{"solver": "mine"}"#);
    run(&lab, &["--no-frames"]).exits(2).complains(&["out/report.json"]);
    assert_eq!(fs::read_dir(lab.path("out")).unwrap().count(), 1);
}

#[test]
fn a_video_replaces_only_the_video_of_an_earlier_run() {
    let lab = Lab::new();
    lab.scene("scene.json", &with(harbour(0.0), json!({"steps": 50})));
    lab.write("holiday.gif", "mine");
    run(&lab, &["--video", "holiday.gif"]).exits(2).complains(&["holiday.gif", "--video"]);
    for _ in 0..2 {
        run(&lab, &["--video", "run.gif"]).exits(0);
    }
    drop_the_list(&lab, "out");
    run(&lab, &["--video", "holiday.gif"]).exits(2);
    run(&lab, &["--video", "run.gif"]).exits(0);
    assert_eq!(lab.text("holiday.gif"), "mine");
}

#[test]
fn a_sweep_replaces_only_a_table_that_it_wrote() {
    let lab = Lab::new();
    lab.scene("scene.json", &harbour(0.0));
    let sweep = |more: &[&str]| lab.call(&[&["sweep", "scene.json", "--out", "s", "--seeds"], more].concat());
    lab.write("s/summary.csv", "mine");
    for more in [&["1"][..], &["1", "--merge"], &["1", "--shard", "1/2"]] {
        sweep(more).exits(2).complains(&["s/summary.csv", "--out"]);
    }
    assert_eq!(lab.list("s"), ["summary.csv"]);
    fs::remove_file(lab.path("s/summary.csv")).unwrap();
    sweep(&["1"]).exits(0);
    drop_the_list(&lab, "s");
    sweep(&["1..2"]).exits(0);
    let annotated = lab.text("s/summary.csv") + "my note\n";
    lab.write("s/summary.csv", &annotated);
    sweep(&["1..3"]).exits(2).complains(&["s/summary.csv"]);
    assert_eq!(lab.text("s/summary.csv"), annotated);
}

#[test]
fn a_check_writes_its_results_only_over_earlier_ones() {
    let lab = Lab::new();
    lab.scene("a.json", &harbour(0.0));
    lab.call(&["accept", "a.json"]).exits(0);
    for (flag, name) in [("--summary", "a.json"), ("--junit", "a.json"), ("--summary", "baselines/a.json")] {
        let before = lab.read(name);
        let done = lab.call(&["check", "a.json", flag, name]).exits(2).complains(&[flag, name]);
        assert!(done.stdout.is_empty() && lab.read(name) == before);
    }
    lab.call(&["check", "a.json", "--junit", "both", "--summary", "both"]).exits(2).complains(&["same file"]);
    lab.write("made-by-mktemp", "");
    for _ in 0..2 {
        lab.call(&["check", "a.json", "--junit", "made-by-mktemp", "--summary", "results"]).exits(0);
    }
}

#[test]
fn accepting_leaves_other_files_among_the_baselines() {
    let lab = Lab::new();
    lab.scene("a.json", &with(harbour(0.0), json!({"check": {"images": {"steps": [3]}}})));
    lab.write("baselines/a.000009.png", "mine");
    for name in ["baselines/a.json", "baselines/a.000003.png", "out/check/a/images/new.000003.png"] {
        lab.write(name, "mine");
        lab.call(&["accept", "a.json"]).exits(2).complains(&[name]);
        assert_eq!(lab.text(name), "mine");
        fs::remove_file(lab.path(name)).unwrap();
    }
    lab.write("baselines/a.json", "<<<<<<< ours\n");
    lab.call(&["accept", "a.json"]).exits(0);
    assert_eq!(lab.list("baselines"), ["a.000003.png", "a.000009.png", "a.json"]);
}

/// A command that would go on for days. It is killed when this is dropped.
struct Endless(Child);

impl Endless {
    /// Returns once a run has started in `folder`.
    fn start(lab: &Lab, args: &[&str], folder: &str) -> Self {
        let mut command = lab.command(args);
        command.args(["--steps", "100000000", "--set", "report.every=100000000"]);
        let mut endless = Self(command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap());
        while !lab.path(folder).join("run.json").exists() {
            assert!(endless.0.try_wait().unwrap().is_none(), "it has ended");
            std::thread::sleep(Duration::from_millis(5));
        }
        endless
    }
}

impl Drop for Endless {
    fn drop(&mut self) {
        self.0.kill().and_then(|()| self.0.wait()).unwrap();
    }
}

#[test]
fn no_command_enters_a_folder_until_the_run_in_it_has_ended() {
    let lab = Lab::new();
    lab.scene("scene.json", &harbour(0.0));
    let sweep = ["sweep", "scene.json", "--seeds", "1", "--out", "s"];
    lab.call(&sweep).exits(0);
    let member = format!("s/{}", lab.list("s")[0]);
    fs::remove_dir_all(lab.path("s")).unwrap();
    let second_run = ["run", "scene.json", "--no-frames", "--out", &member];

    let first = Endless::start(&lab, &sweep, &member);
    lab.call(&second_run).exits(3).complains(&[&member, "in use"]);
    lab.call(&sweep).exits(3).complains(&["in use"]);
    assert_eq!(lab.list(&member), ["run.json"]);
    drop(first);
    lab.call(&sweep).exits(0);

    let first = Endless::start(&lab, &["run", "scene.json", "--no-frames", "--out", "c/scene"], "c/scene");
    lab.call(&["accept", "scene.json", "--out", "c"]).exits(3).complains(&["c/scene", "in use"]);
    drop(first);
    lab.call(&["accept", "scene.json", "--out", "c"]).exits(0);
}
