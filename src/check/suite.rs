//! Finding the scenes that a command names, and working through them on all cores.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc;
use std::thread;

use super::case::Case;
use super::target::CheckTarget;
use super::{baseline, images};
use crate::error::{Error, Result};
use crate::gpu::Gpu;
use crate::run::{REPORT, interrupt};
use crate::{files, scene, text};

/// Folders that hold results or other programs' files, and are searched only if they are named.
const SKIPPED_FOLDERS: [&str; 4] = [baseline::FOLDER, "out", "target", "node_modules"];
/// Each job's stack is as large as the main thread's, so that whatever `scree run` can do works here too.
const STACK_BYTES: usize = 8 << 20;

#[derive(Debug, Clone, Default)]
pub struct Suite {
    pub targets: Vec<CheckTarget>,
    /// Baselines and their frames that have no scene any more.
    pub orphans: Vec<PathBuf>,
    /// JSON files that are not scenes.
    pub skipped: Vec<PathBuf>,
}

impl Suite {
    /// Each of `paths` is a scene, or a folder to search.
    pub fn find(paths: &[PathBuf], out: &Path) -> Result<Self> {
        let mut suite = Self::default();
        let mut scenes = Vec::new();
        let mut visited = BTreeSet::new();
        for path in paths {
            if !path.is_dir() {
                text::open(path).map_err(Error::Input)?;
                scenes.push(path.clone());
                continue;
            }
            let scenes_before = scenes.len();
            let folders_before = visited.len();
            suite.search(path, &mut scenes, &mut visited);
            // A folder that an earlier path has covered adds no scene, and that is no mistake.
            if scenes.len() == scenes_before && visited.len() > folders_before {
                return Err(Error::Input(format!(
                    "{} holds no scene: a .json file with a \"version\"",
                    path.display()
                )));
            }
        }
        // The scene that each baseline belongs to.
        let mut owners = BTreeMap::new();
        let mut names = FolderNames::default();
        // Each folder of baselines is listed once, however many scenes it serves.
        let mut frames_by_folder = BTreeMap::new();
        for scene in scenes {
            let folder = fs::canonicalize(scene.with_file_name(".")).unwrap_or_default();
            let real = folder.join(scene.file_name().unwrap_or_default());
            match owners.insert(baseline::path_of(&real), real.clone()) {
                Some(other) if other == real => continue,
                Some(other) => {
                    let scene = scene.display();
                    let other = other.display();
                    return Err(Error::Input(format!("{scene} and {other} would share a baseline. Rename one")));
                }
                None => {}
            }
            let out = out.join(names.take(&scene.file_stem().unwrap_or_default().to_string_lossy()));
            let baseline = baseline::path_of(&scene);
            let frames = frames_by_folder.entry(scene.with_file_name(baseline::FOLDER));
            let kept_frames = frames.or_insert_with_key(|folder| images::kept_in(folder)).remove(&baseline);
            suite.targets.push(CheckTarget { scene, baseline, kept_frames: kept_frames.unwrap_or_default(), out });
        }
        Ok(suite)
    }

    fn search(&mut self, folder: &Path, scenes: &mut Vec<PathBuf>, visited: &mut BTreeSet<PathBuf>) {
        // Links may lead round in a circle.
        if !fs::canonicalize(folder).is_ok_and(|real| visited.insert(real)) {
            return;
        }
        let is_hidden = |path: &PathBuf| path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."));
        let (folders, plain_files): (Vec<_>, Vec<_>) =
            files::list(folder).into_iter().filter(|path| !is_hidden(path)).partition(|path| path.is_dir());
        let json = plain_files.into_iter().filter(|path| has_extension(path, "json") || has_extension(path, "jsonc"));
        let (own, others): (Vec<_>, Vec<_>) =
            json.partition(|path| baseline::path_of(path).exists() || may_be_scene(path));
        let baselines: BTreeSet<PathBuf> = own.iter().map(|scene| baseline::path_of(scene)).collect();
        self.orphans.extend(files::list(&folder.join(baseline::FOLDER)).into_iter().filter(|path| {
            let owner = images::owner_of(path).map_or(path.clone(), |(baseline, _)| baseline);
            has_extension(&owner, "json") && !baselines.contains(&owner)
        }));
        self.skipped.extend(others);
        scenes.extend(own);
        for inner in folders {
            let is_output = inner.join(REPORT).exists() && !may_be_scene(&inner.join(REPORT));
            if !is_output && !SKIPPED_FOLDERS.iter().any(|name| inner.ends_with(name)) {
                self.search(&inner, scenes, visited);
            }
        }
    }

    /// Does `work` for `jobs` targets at a time, and shows each case in order as soon as it can. An interrupt leaves
    /// out those not yet begun.
    pub fn work_through(
        &self,
        open_device: impl Fn() -> Result<Gpu>,
        jobs: usize,
        work: impl Fn(&Gpu, &CheckTarget) -> Case + Sync,
        mut show: impl FnMut(&Case),
    ) -> Result<Vec<Case>> {
        // A device has one queue, so runs that shared one would wait for each other. A driver may open only so many.
        let mut gpus = vec![open_device()?];
        gpus.extend((1..jobs.min(self.targets.len())).map_while(|_| open_device().ok()));
        let next = &AtomicUsize::new(0);
        let work = &work;
        let (sender, receiver) = mpsc::channel();
        let mut cases = Vec::new();
        thread::scope(|scope| {
            for (gpu, sender) in gpus.iter().zip(std::iter::repeat(sender)) {
                let take_turns = move || {
                    while !interrupt::is_requested() {
                        let index = next.fetch_add(1, Ordering::Relaxed);
                        let Some(target) = self.targets.get(index) else { break };
                        sender.send((index, work(gpu, target))).expect("the receiver outlives the scope");
                    }
                };
                thread::Builder::new()
                    .stack_size(STACK_BYTES)
                    .spawn_scoped(scope, take_turns)
                    .expect("a thread starts");
            }
            // Cases end in any order, and wait here until those before them have been shown.
            let mut waiting = BTreeMap::new();
            for (index, case) in &receiver {
                waiting.insert(index, case);
                while let Some(case) = waiting.remove(&cases.len()) {
                    show(&case);
                    cases.push(case);
                }
            }
        });
        Ok(cases)
    }
}

/// The names of the output folders so far, in lower case, since some file systems ignore case.
#[derive(Default)]
struct FolderNames {
    taken: BTreeSet<String>,
    /// How many names have been tried for each stem.
    tried: BTreeMap<String, u64>,
}

impl FolderNames {
    /// Scenes of one name in different folders get a number.
    fn take(&mut self, stem: &str) -> String {
        let tried = self.tried.entry(stem.to_lowercase()).or_default();
        loop {
            *tried += 1;
            let name = if *tried == 1 { stem.to_owned() } else { format!("{stem}-{tried}") };
            if self.taken.insert(name.to_lowercase()) {
                return name;
            }
        }
    }
}

fn has_extension(path: &Path, wanted: &str) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case(wanted))
}

/// False only for a file that is plainly something else. A broken scene must fail, not be skipped.
fn may_be_scene(path: &Path) -> bool {
    const SECTIONS: [&str; 4] = ["objects", "particles", "terrain", "domain"];
    // Text that is not JSON comes back as a string.
    let document = text::read_text(path).and_then(|text| scene::parse_value(&text));
    let Some(document) = document.ok().filter(|document| !document.is_string()) else { return true };
    let has = |key: &str| document.get(key).is_some();
    let is_result = has("solver") && has("final");
    !is_result && (document.get("version").is_some_and(|version| version.is_number()) || SECTIONS.into_iter().any(has))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_search_hands_each_scene_its_own_frames_and_a_folder_of_its_own() {
        let top = tempfile::tempdir().unwrap();
        let scenes = ["a/hill.json", "a/hill.2.json", "b/hill-2.json", "c/Hill.json"];
        let frames = ["a/baselines/hill.000007.png", "a/baselines/hill.2.000009.png", "a/baselines/hill.7.png"];
        for name in scenes.iter().chain(&frames) {
            files::write_bytes(&top.path().join(name), br#"{"version": 1}"#).unwrap();
        }
        let suite = Suite::find(&scenes.map(|name| top.path().join(name)), Path::new("")).unwrap();
        let folders: Vec<_> = suite.targets.iter().map(|target| target.out.to_str().unwrap()).collect();
        assert_eq!(folders, ["hill", "hill.2", "hill-2", "Hill-3"]);
        let found: Vec<_> = suite.targets.iter().map(|target| target.kept_frames.clone()).collect();
        let only = |index: usize, step| vec![(top.path().join(frames[index]), step)];
        assert_eq!(found, [only(0, 7), only(1, 9), vec![], vec![]]);
    }
}
