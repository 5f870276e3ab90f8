//! Clearing an earlier run out of an output folder, and nothing else.

use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};

use super::options::Options;
use super::watcher::Watcher;
use crate::error::{Error, Result};
use crate::files::{self, PARTIAL_PREFIX};
use crate::scene::Scene;
use crate::{checkpoint, export, render, viewer};

pub const REPORT: &str = "report.json";
pub const FIGURES: &str = "run.json";
const CHECKPOINTS: &str = "checkpoints";

/// Names that a user's own file may well have, each with words that Scree's file of that name has near its start.
const MARKS: [(&str, &str); 5] = [
    (REPORT, "\"solver\""),
    (FIGURES, "\"scree\""),
    (viewer::PAGE, "content=\"Scree"),
    (export::SAMPLES_CSV, "step,time,hash"),
    (export::EVENTS_CSV, "step,time,type"),
];

/// A mark must lie within this many bytes of the start.
const MARK_REACH: u64 = 1024;

/// A file with a name that Scree uses.
struct FoundFile {
    path: PathBuf,
    /// The step that it belongs to. None for one that covers the whole run.
    step: Option<u64>,
    /// Whether the coming run may write a file of its name.
    in_the_way: bool,
}

pub fn checkpoint_path(out: &Path, step: u64) -> PathBuf {
    out.join(CHECKPOINTS).join(format!("{step:06}.{}", checkpoint::EXTENSION))
}

/// Removes what an earlier run wrote; for a run that resumes in its own folder, what lies past `first_step`.
/// If a file that is not Scree's to replace is in the way, it removes nothing and says so.
pub fn clear(scene: &Scene, options: &Options, first_step: u64, watcher: &mut dyn Watcher) -> Result<()> {
    let out = &options.out;
    if !out.exists() {
        return Ok(());
    }
    if !out.is_dir() {
        return Err(Error::Input(format!("{} is a file, not a folder. Choose another --out", out.display())));
    }
    let resumes_here = options.resume.as_ref().is_some_and(|resume| is_own_checkpoint(resume, out, first_step));
    let is_screes_folder = resumes_here
        || MARKS.iter().any(|(name, _)| bears_mark(&out.join(name)) == Some(true))
        || !render::frames_in(out).is_empty();
    let inputs = real_paths(scene.inputs().iter().chain(&options.resume));
    let all_files = files_in_own_folders(out);
    let mut stale = Vec::new();
    for FoundFile { path, step, in_the_way } in find(options, &all_files) {
        let mark = bears_mark(&path);
        if resumes_here && step.is_some_and(|step| step <= first_step) {
            continue;
        } else if fs::canonicalize(&path).is_ok_and(|real| inputs.contains(&real)) {
            if in_the_way {
                return Err(input_in_the_way(&path));
            }
            watcher
                .warning(format!("{} is from an earlier run, and is kept because this one reads it", path.display()));
        } else if mark.unwrap_or(is_screes_folder) {
            stale.push(path);
        } else if in_the_way || mark.is_none() {
            // A numbered file is refused even if this run would leave it, since the next would take it for Scree's.
            return Err(Error::Input(format!(
                "{} was not written by Scree, and a run into this folder would replace it. Move it, or choose \
                 another --out",
                path.display()
            )));
        }
    }
    let is_partial =
        |path: &PathBuf| path.file_name().is_some_and(|name| name.to_string_lossy().starts_with(PARTIAL_PREFIX));
    stale.extend(all_files.into_iter().filter(is_partial));
    stale.iter().try_for_each(|path| files::remove(path))?;
    for folder in stale.iter().flat_map(|path| path.ancestors().skip(1).take_while(|folder| folder != out)) {
        // This fails, as it should, for one that still holds something.
        let _ = fs::remove_dir(folder);
    }
    Ok(())
}

pub fn refuse_if_input(scene: &Scene, path: &Path) -> Result<()> {
    match fs::canonicalize(path).is_ok_and(|real| real_paths(&scene.inputs()).contains(&real)) {
        true => Err(input_in_the_way(path)),
        false => Ok(()),
    }
}

fn input_in_the_way(path: &Path) -> Error {
    Error::Input(format!(
        "{} is an input of this run, which would replace it. Copy it elsewhere, or choose another --out",
        path.display()
    ))
}

fn real_paths<'a>(paths: impl IntoIterator<Item = &'a PathBuf>) -> Vec<PathBuf> {
    paths.into_iter().filter_map(|path| fs::canonicalize(path).ok()).collect()
}

/// Whether a checkpoint is the folder's own, or a copy of that.
fn is_own_checkpoint(checkpoint: &Path, out: &Path, step: u64) -> bool {
    let own_folders = real_paths(&[out.to_owned(), out.join(CHECKPOINTS)]);
    let is_own_folder = |folder: &Path| own_folders.iter().any(|own| own == folder);
    if fs::canonicalize(checkpoint).is_ok_and(|real| real.parent().is_some_and(is_own_folder)) {
        return true;
    }
    let Ok(own) = fs::read(checkpoint_path(out, step)) else { return false };
    fs::read(checkpoint).is_ok_and(|given| given == own)
}

/// Whether a file starts as Scree's file of that name does. None for a name that has no mark.
fn bears_mark(path: &Path) -> Option<bool> {
    let (_, mark) = MARKS.iter().find(|(name, _)| path.ends_with(name))?;
    let mut start = Vec::new();
    let read =
        path.is_file() && File::open(path).and_then(|file| file.take(MARK_REACH).read_to_end(&mut start)).is_ok();
    Some(read && String::from_utf8_lossy(&start).contains(mark))
}

/// The files in the output folder that have names that a run writes.
fn find(options: &Options, all_files: &[PathBuf]) -> Vec<FoundFile> {
    let out = &options.out;
    let always = [REPORT, FIGURES, viewer::PAGE].map(|name| out.join(name)).into_iter().filter(|path| path.is_file());
    let mut found: Vec<FoundFile> = always.map(|path| FoundFile { path, step: None, in_the_way: true }).collect();
    let exports = export::own_files(out).into_iter();
    found.extend(exports.map(|(path, step)| FoundFile { path, step, in_the_way: !options.exports.is_empty() }));
    let frames = render::frames_in(out);
    for path in all_files {
        let number = path.file_stem().and_then(|stem| stem.to_str()?.parse().ok());
        if let Some(step) = number.filter(|&step| *path == checkpoint_path(out, step)) {
            found.push(FoundFile {
                path: path.clone(),
                step: Some(step),
                in_the_way: options.checkpoint_every.is_some(),
            });
        } else if let Some(number) = path.strip_prefix(out).ok().and_then(render::frame_number) {
            let step = frames.binary_search_by_key(&number, |frame| frame.number).ok().map(|index| frames[index].step);
            found.push(FoundFile { path: path.clone(), step, in_the_way: options.frames });
        }
    }
    found
}

/// The files at the top of an output folder, and those up to one folder deep in the folders that Scree writes.
fn files_in_own_folders(out: &Path) -> Vec<PathBuf> {
    let own = render::FOLDERS.into_iter().chain(export::FOLDERS).chain([CHECKPOINTS]);
    let inside: Vec<PathBuf> = own.flat_map(|folder| files::list(&out.join(folder))).collect();
    let deeper = inside.iter().flat_map(|path| files::list(path));
    files::list(out).into_iter().chain(deeper).chain(inside.iter().cloned()).filter(|path| path.is_file()).collect()
}
