//! Every scene and `scree` command that the manual shows is run, and its links lead somewhere.
//!
//! A page is followed from the top in a folder of its own. A `json` block is saved under its `title`, else as
//! `scene.json`, and run for a few steps. Commands must exit 0 unless their comment says `exits N`. A `python`
//! block with a `title` is run too.

use std::fs;
use std::path::{Path, PathBuf};

use crate::python;
use crate::support::{Done, Lab, ROOT, files_under};

fn pages() -> Vec<PathBuf> {
    [files_under(&Path::new(ROOT).join("docs"), "md"), vec![Path::new(ROOT).join("README.md")]].concat()
}

/// Each fenced block's first line and its body.
fn blocks(page: &str) -> impl Iterator<Item = (&str, &str)> {
    page.split("\n```").skip(1).step_by(2).map(|block| block.split_once('\n').unwrap())
}

/// The lines to run. Installing and building have scripts that prove them, and a server has tests of its own.
fn commands(block: &str) -> Vec<String> {
    let lines = block.replace("\\\n", " ");
    let lines = lines.lines().map(|line| line.trim_start_matches("$ "));
    let is_ours = |line: &&str| ["scree ", "mpirun ", "sed "].iter().any(|start| line.starts_with(start));
    lines.filter(is_ours).filter(|line| !line.starts_with("scree view")).map(str::to_owned).collect()
}

fn follow(page: &Path) -> usize {
    let (lab, text) = (Lab::new(), fs::read_to_string(page).unwrap());
    // Stand-ins for the reader's own scenes.
    for name in ["hill.json", "level.json", "levels/first.json"] {
        lab.write(name, fs::read(Path::new(ROOT).join("src/cli/templates/pickups.json")).unwrap());
    }
    let mut followed = 0;
    for (fence, body) in blocks(&text) {
        if fence == "json" || fence.starts_with("json ") {
            let name = fence.split('"').nth(1).unwrap_or("scene.json");
            lab.write(name, body);
            // Its expectations may need the whole run.
            let steps = if body.contains("\"expect\"") { &[][..] } else { &["--steps", "2"] };
            lab.call(&[&["run", name, "--no-frames", "--out", "trial"], steps].concat()).exits(0);
            followed += 1;
        }
        if fence.starts_with("python title=") {
            python::run(&lab, &lab.write("shown.py", body), &[]);
        }
        for line in commands(if matches!(fence, "sh" | "console") { body } else { "" }) {
            let status = line.split_once("exits ").filter(|(before, _)| before.ends_with("# ")).map(|(_, rest)| rest);
            let done = Done::of(lab.shell(&line).output().unwrap());
            // "exits 1 if …" describes another case than this one.
            assert_eq!(
                done.status,
                status.and_then(|status| status.parse().ok()).unwrap_or(0),
                "{}: {line}\n{done:?}",
                page.display()
            );
            followed += 1;
        }
    }
    followed
}

#[test]
fn every_scene_and_command_in_the_manual_runs() {
    assert!(pages().iter().map(|page| follow(page)).sum::<usize>() > 30);
}

#[test]
fn every_link_leads_to_a_file_and_every_page_is_in_the_readme() {
    let readme = fs::read_to_string(Path::new(ROOT).join("README.md")).unwrap();
    for page in pages() {
        let name = page.strip_prefix(ROOT).unwrap().to_str().unwrap();
        assert!(name == "README.md" || readme.contains(&format!("({name})")), "the README does not list {name}");
        for link in fs::read_to_string(&page).unwrap().split("](").skip(1) {
            let target = link.split([')', '#']).next().unwrap();
            assert!(target.starts_with("http") || page.with_file_name(target).exists(), "{name} links to {target}");
        }
    }
}
