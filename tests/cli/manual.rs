//! Every scene and command that the manual shows is run, the output that it quotes is real, and its links lead
//! somewhere.
//!
//! A page is followed from the top in a folder of its own. The first line of a fenced block says what is done with it:
//!
//! | Fence | The block |
//! |---|---|
//! | Any with `title="NAME"` | is saved under that name |
//! | `json` | is a scene, and is tried out. Without a title it is saved as `scene.json` |
//! | `python title="NAME"` | is run |
//! | `sh` | has commands, which must exit 0 unless their comment says `exits N` |
//! | `console` | has such commands after `$ `, and between them quotes what they print |
//! | `text output` | quotes what the last block of commands or the last script printed |
//!
//! A quotation may leave out whole lines, and `…` stands for any part of a line.

use std::fs;
use std::path::{Path, PathBuf};

use crate::python;
use crate::support::{Done, Lab, ROOT, files_under};

/// The programs whose lines are run. Installing and building have scripts that prove them.
const PROGRAMS: [&str; 5] = ["scree ", "mpirun ", "sed ", "gdalinfo ", "gdallocationinfo "];

/// The pages that take long enough to have a test each, so that they run side by side.
const GUIDES: [&str; 5] = ["calibrate", "chute", "film", "game-level", "rockfall"];

fn pages() -> Vec<PathBuf> {
    [files_under(&Path::new(ROOT).join("docs"), "md"), vec![Path::new(ROOT).join("README.md")]].concat()
}

fn guide(name: &str) -> PathBuf {
    Path::new(ROOT).join(format!("docs/guides/{name}.md"))
}

/// Each fenced block's first line and its body.
fn blocks(page: &str) -> impl Iterator<Item = (&str, &str)> {
    page.split("\n```").skip(1).step_by(2).map(|block| block.split_once('\n').unwrap())
}

/// The lines to run. The server has tests of its own.
fn commands(block: &str) -> Vec<String> {
    let lines = block.replace("\\\n", " ");
    let lines = lines.lines().map(|line| line.trim_start_matches("$ "));
    let is_ours = |line: &&str| PROGRAMS.iter().any(|start| line.starts_with(start));
    lines.filter(is_ours).filter(|line| !line.starts_with("scree view")).map(str::to_owned).collect()
}

/// Runs a line of a page, and gives all that it printed.
fn run_command(lab: &Lab, page: &Path, line: &str) -> String {
    let comment = line.split_once("exits ").filter(|(before, _)| before.ends_with("# "));
    // "exits 1 if …" describes another case than this one.
    let status = comment.and_then(|(_, status)| status.parse().ok()).unwrap_or(0);
    // The scenes are too small to gain from threads, and other tests use the other cores.
    let done = Done::of(lab.shell(line).env("LP_NUM_THREADS", "1").output().unwrap());
    assert_eq!(done.status, status, "{}: {line}\n{done:?}", page.display());
    done.stdout + &done.stderr
}

/// Runs a scene for a few steps, unless its page is going to run it.
fn try_scene(lab: &Lab, page_text: &str, name: &str, scene: &str) {
    if ["run", "sweep"].iter().any(|command| page_text.contains(&format!("\nscree {command} {name}"))) {
        return;
    }
    // Its expectations may need the whole run.
    let steps = if scene.contains("\"expect\"") { &[][..] } else { &["--steps", "2"] };
    lab.call(&[&["run", name, "--no-frames", "--out", "trial"], steps].concat()).exits(0);
}

/// Whether `quoted` is the whole of `line`, but for its indent and the parts that `…` stands for.
fn is_quotation(quoted: &str, line: &str) -> bool {
    let (quoted, line) = (quoted.trim(), line.trim());
    let parts: Vec<&str> = quoted.split('…').collect();
    let [first, middle @ .., last] = &parts[..] else { return quoted == line };
    let Some(between) = line.strip_prefix(first).and_then(|rest| rest.strip_suffix(last)) else { return false };
    middle.iter().try_fold(between, |rest, part| Some(rest.split_once(part)?.1)).is_some()
}

/// Asserts that the lines of `quotation` were printed, in their order.
fn assert_quotes(page: &Path, quotation: &str, printed: &str) {
    let mut lines = printed.lines();
    for quoted in quotation.lines().filter(|line| !matches!(line.trim(), "" | "…")) {
        let is_found = lines.any(|line| is_quotation(quoted, line));
        assert!(is_found, "{} quotes\n{quoted}\nbut the output is\n{printed}", page.display());
    }
}

/// Does what a page says, and counts its scenes and commands.
fn follow(lab: &Lab, page: &Path) -> usize {
    let text = fs::read_to_string(page).unwrap();
    let mut followed = 0;
    let mut printed = String::new();
    for (fence, body) in blocks(&text) {
        let language = fence.split(' ').next().unwrap();
        let title = fence.split('"').nth(1);
        if let Some(name) = title.or((language == "json").then_some("scene.json")) {
            let file = lab.write(name, format!("{body}\n"));
            if language == "json" && name.ends_with(".json") {
                try_scene(lab, &text, name, body);
                followed += 1;
            }
            if language == "python" {
                printed = python::run(lab, &file, &[]).stdout;
            }
        }
        if matches!(fence, "sh" | "console") {
            let lines = commands(body);
            printed = lines.iter().map(|line| run_command(lab, page, line)).collect();
            followed += lines.len();
        }
        if fence == "console" && !commands(body).is_empty() {
            let joined = body.replace("\\\n", " ");
            let output: Vec<&str> = joined.lines().filter(|line| !line.starts_with("$ ")).collect();
            assert_quotes(page, &output.join("\n"), &printed);
        }
        if fence == "text output" {
            assert_quotes(page, body, &printed);
        }
    }
    followed
}

/// A guide starts in an empty folder, as its reader does.
fn follow_guide(name: &str) {
    assert!(GUIDES.contains(&name));
    assert!(follow(&Lab::new(), &guide(name)) > 2);
}

/// What a link may name after its `#`: each heading, as GitHub spells it.
fn anchors(page: &str) -> Vec<String> {
    let prose = page.split("\n```").step_by(2).flat_map(str::lines);
    let headings = prose.filter(|line| line.starts_with('#')).map(|line| line.trim_start_matches('#').trim());
    let is_kept = |letter: &char| letter.is_alphanumeric() || matches!(letter, '-' | '_');
    headings.map(|heading| heading.to_lowercase().replace(' ', "-").chars().filter(is_kept).collect()).collect()
}

#[test]
fn every_scene_and_command_in_the_manual_runs() {
    let mut followed = 0;
    for page in pages().iter().filter(|page| !GUIDES.map(guide).contains(page)) {
        let lab = Lab::new();
        // Stand-ins for the reader's own scenes.
        for name in ["hill.json", "level.json", "levels/first.json"] {
            lab.write(name, fs::read(Path::new(ROOT).join("src/cli/templates/pickups.json")).unwrap());
        }
        followed += follow(&lab, page);
    }
    assert!(followed > 30);
}

#[test]
fn the_guide_to_calibrating_a_material_gives_its_answers() {
    follow_guide("calibrate");
}

#[test]
fn the_guide_to_designing_a_chute_gives_its_answers() {
    follow_guide("chute");
}

#[test]
fn the_guide_to_filming_a_sequence_gives_its_answers() {
    follow_guide("film");
}

#[test]
fn the_guide_to_guarding_a_game_level_gives_its_answers() {
    follow_guide("game-level");
}

#[test]
fn the_guide_to_mapping_rockfall_gives_its_answers() {
    follow_guide("rockfall");
}

#[test]
fn a_quotation_must_match_its_line_but_for_what_it_leaves_out() {
    assert!(is_quotation("a,1.5", "  a,1.5"));
    assert!(is_quotation("…,0.61…,ok", "seed-1,0.6109,ok"));
    assert!(!is_quotation("a,1.5", "a,1.55"));
    assert!(!is_quotation("…,0.62…,ok", "seed-1,0.6109,ok"));
    assert!(!is_quotation("…,ok…,0.61…", "seed-1,0.6109,ok"));
    assert!(!is_quotation("ab…ba", "aba"));
}

#[test]
fn every_link_leads_to_a_file_and_to_its_heading() {
    let mut broken = Vec::new();
    for page in pages() {
        for rest in fs::read_to_string(&page).unwrap().split("](").skip(1).filter(|rest| !rest.starts_with("http")) {
            let link = rest.split(')').next().unwrap();
            let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { page.clone() } else { page.with_file_name(file) };
            let has_heading = || anchors(&fs::read_to_string(&target).unwrap()).iter().any(|found| found == anchor);
            if !target.exists() || (!anchor.is_empty() && !has_heading()) {
                broken.push(format!("{} links to {link}", page.strip_prefix(ROOT).unwrap().display()));
            }
        }
    }
    assert!(broken.is_empty(), "{}", broken.join("\n"));
}

#[test]
fn every_page_is_in_the_readme() {
    let readme = fs::read_to_string(Path::new(ROOT).join("README.md")).unwrap();
    for page in pages() {
        let name = page.strip_prefix(ROOT).unwrap().to_str().unwrap();
        assert!(name == "README.md" || readme.contains(&format!("({name})")), "the README does not list {name}");
    }
}
