//! Clearing an earlier run out of an output folder, and nothing else.

use std::fs;
use std::path::{Path, PathBuf};

use super::first_release::UnlistedRun;
use super::options::Options;
use super::watcher::Watcher;
use crate::error::{Error, Result};
use crate::files::{self, Ledger, PARTIAL_PREFIX};
use crate::scene::Scene;
use crate::{checkpoint, export, render, viewer};

pub const REPORT: &str = "report.json";
pub const FIGURES: &str = "run.json";
const CHECKPOINTS: &str = "checkpoints";

/// A file with a name that Scree uses.
struct FoundFile {
    path: PathBuf,
    /// The step that it belongs to. None for one that covers the whole run.
    step: Option<u64>,
    /// Whether the coming run may write a file of its name, or take it into a video or an index.
    in_the_way: bool,
}

/// What is known of who wrote the files in a folder.
struct Authorship {
    ledger: Ledger,
    unlisted_run: Option<UnlistedRun>,
}

pub fn checkpoint_path(out: &Path, step: u64) -> PathBuf {
    out.join(CHECKPOINTS).join(format!("{step:06}.{}", checkpoint::EXTENSION))
}

/// The files in an output folder that are named as checkpoints, with their steps, the earliest first.
pub fn checkpoints_in(out: &Path) -> Vec<(u64, PathBuf)> {
    let with_step = |path: PathBuf| {
        let step = path.file_stem()?.to_str()?.parse().ok()?;
        (path == checkpoint_path(out, step)).then_some((step, path))
    };
    let mut found: Vec<_> = files::list(&out.join(CHECKPOINTS)).into_iter().filter_map(with_step).collect();
    found.sort();
    found
}

/// Whether the run goes on from a checkpoint of its own folder, or from a copy of one.
pub fn resumes_in_place(options: &Options, first_step: u64) -> bool {
    let Some(checkpoint) = &options.resume else { return false };
    let out = &options.out;
    let own_folders = real_paths(&[out.clone(), out.join(CHECKPOINTS)]);
    let is_own_folder = |folder: &Path| own_folders.iter().any(|own| own == folder);
    if fs::canonicalize(checkpoint).is_ok_and(|real| real.parent().is_some_and(is_own_folder)) {
        return true;
    }
    let Ok(own) = fs::read(checkpoint_path(out, first_step)) else { return false };
    fs::read(checkpoint).is_ok_and(|given| given == own)
}

/// Removes what an earlier run wrote. For a run that resumes in place, the files up to `kept_until` stay.
/// If a file that is not Scree's to replace is in the way, it changes nothing and says so.
pub fn clear(scene: &Scene, options: &Options, kept_until: Option<u64>, watcher: &mut dyn Watcher) -> Result<()> {
    let out = &options.out;
    let authorship = Authorship::of(out, kept_until.is_some())?;
    let inputs = real_paths(scene.inputs().iter().chain(&options.resume));
    let all_files = files_in_own_folders(out);
    let mut stale: Vec<PathBuf> = all_files.iter().filter(|path| is_partial(path)).cloned().collect();
    let mut unlisted = Vec::from_iter(authorship.check_video(options)?);
    for file in find(scene, options, kept_until, &all_files) {
        let is_kept = file.step.zip(kept_until).is_some_and(|(step, until)| step <= until);
        let is_input = (file.in_the_way || !is_kept) && is_among(&file.path, &inputs);
        if is_input && file.in_the_way {
            return Err(input_in_the_way(&file.path));
        } else if file.in_the_way && !authorship.is_ours(&file) {
            return Err(Error::Input(files::not_ours(&file.path, "--out")));
        } else if is_kept || is_input {
            if is_input && authorship.is_ours(&file) {
                let path = file.path.display();
                watcher.warning(format!("{path} is from an earlier run, and is kept because this one reads it"));
            }
            unlisted.extend(authorship.is_ours_but_unlisted(&file).then_some(file.path));
        } else if file.in_the_way || authorship.is_ours(&file) {
            stale.push(file.path);
        }
    }
    stale.iter().try_for_each(|path| files::remove(path))?;
    for folder in stale.iter().flat_map(|path| path.ancestors().skip(1).take_while(|folder| folder != out)) {
        // This fails, as it should, for a link and for a folder that still holds something.
        let _ = fs::remove_dir(folder);
    }
    authorship.ledger.forget_missing()?;
    unlisted.iter().try_for_each(|path| files::record(out, path))
}

impl Authorship {
    fn of(out: &Path, resumes_here: bool) -> Result<Self> {
        let ledger = Ledger::read(out)?;
        let unlisted_run = if keeps_a_list(out, &ledger) { None } else { UnlistedRun::find(out, resumes_here) };
        Ok(Self { ledger, unlisted_run })
    }

    fn is_ours(&self, file: &FoundFile) -> bool {
        self.ledger.owns(&file.path) || self.is_ours_but_unlisted(file)
    }

    fn is_ours_but_unlisted(&self, file: &FoundFile) -> bool {
        self.unlisted_run.as_ref().is_some_and(|run| run.wrote(&file.path, file.step))
    }

    /// Refuses to replace a video that no run into this folder has made. Gives one that has yet to be listed.
    fn check_video(&self, options: &Options) -> Result<Option<PathBuf>> {
        match &options.pictures.video {
            Some(video) if files::is_taken(video) && !self.ledger.owns(video) => {
                match self.unlisted_run.as_ref().is_some_and(|run| run.wrote_video(video)) {
                    true => Ok(Some(video.clone())),
                    false => Err(Error::Input(format!(
                        "{} exists, and is not the video of an earlier run into {}. Move it, or choose another --video",
                        video.display(),
                        options.out.display()
                    ))),
                }
            }
            _ => Ok(None),
        }
    }
}

/// Whether the last run into `out` listed its files. Every run that does so starts with its figures.
pub fn keeps_a_list(out: &Path, ledger: &Ledger) -> bool {
    ledger.lists(&out.join(FIGURES))
}

pub fn is_input(scene: &Scene, path: &Path) -> bool {
    is_among(path, &real_paths(&scene.inputs()))
}

pub fn input_in_the_way(path: &Path) -> Error {
    Error::Input(format!(
        "{} is an input of this run, which would replace it. Copy it elsewhere, or choose another --out",
        path.display()
    ))
}

fn is_among(path: &Path, real_paths: &[PathBuf]) -> bool {
    fs::canonicalize(path).is_ok_and(|real| real_paths.contains(&real))
}

fn real_paths<'a>(paths: impl IntoIterator<Item = &'a PathBuf>) -> Vec<PathBuf> {
    paths.into_iter().filter_map(|path| fs::canonicalize(path).ok()).collect()
}

fn is_partial(path: &Path) -> bool {
    path.file_name().is_some_and(|name| name.to_string_lossy().starts_with(PARTIAL_PREFIX))
}

/// The files in the output folder that have names that a run writes.
///
/// Those that show the folder to be a run's come last, so that they outlast the others if clearing is cut short.
fn find(scene: &Scene, options: &Options, kept_until: Option<u64>, all_files: &[PathBuf]) -> Vec<FoundFile> {
    let out = &options.out;
    let is_new = |step: u64| kept_until.is_none_or(|until| step > until);
    let mut found = Vec::new();
    for export::ExportFile { path, step, format } in export::files_in(out) {
        // A resumed run exports its first step again.
        let is_due = step.is_none_or(|step| (kept_until.unwrap_or(0)..=scene.steps).contains(&step));
        found.push(FoundFile { path, step, in_the_way: is_due && options.exports.contains(&format) });
    }
    for (step, path) in checkpoints_in(out) {
        let in_the_way = options.checkpoint_every.is_some() && is_new(step) && step <= scene.steps;
        found.push(FoundFile { path, step: Some(step), in_the_way });
    }
    let frames = render::frames_in(out);
    for path in all_files {
        if let Some(number) = path.strip_prefix(out).ok().and_then(render::frame_number) {
            let step = frames.binary_search_by_key(&number, |frame| frame.number).ok().map(|index| frames[index].step);
            found.push(FoundFile { path: path.clone(), step, in_the_way: options.frames && step.is_none_or(is_new) });
        }
    }
    let coming = export::measures::paths_of(scene, out);
    let is_measure = |path: &&PathBuf| path.starts_with(out.join(export::measures::FOLDER)) && !is_partial(path);
    for path in all_files.iter().filter(is_measure) {
        found.push(FoundFile { path: path.clone(), step: None, in_the_way: coming.contains(path) });
    }
    found.retain(|file| !file.path.is_dir());
    let always = [viewer::PAGE, REPORT, FIGURES].map(|name| out.join(name));
    let always = always.into_iter().filter(|path| files::is_taken(path));
    found.extend(always.map(|path| FoundFile { path, step: None, in_the_way: true }));
    found
}

/// The files at the top of an output folder, and those up to one folder deep in the folders that Scree writes.
fn files_in_own_folders(out: &Path) -> Vec<PathBuf> {
    let own = render::FOLDERS.into_iter().chain(export::FOLDERS).chain([CHECKPOINTS, export::measures::FOLDER]);
    let inside: Vec<PathBuf> = own.flat_map(|folder| files::list(&out.join(folder))).collect();
    let deeper = inside.iter().flat_map(|path| files::list(path));
    files::list(out).into_iter().chain(deeper).chain(inside.iter().cloned()).filter(|path| !path.is_dir()).collect()
}
