//! The page that shows a run in a browser, and a server for a folder of them.

mod curve;
mod html;
mod measure_plots;
mod outcome;
mod page_data;
#[cfg(feature = "cli")]
mod server;

use std::path::Path;

use serde::Serialize;

pub use html::PAGE;
pub use page_data::RunData;
#[cfg(feature = "cli")]
pub use server::Server;

use crate::error::Result;
use crate::report::{Report, Stopped, Verdict};
use crate::{export, files, render};
use outcome::BadOutcome;

/// What has gone wrong in a run or a check.
#[derive(Debug, Clone, Default, Serialize)]
pub struct Failure<'a> {
    pub title: &'static str,
    /// The most important first.
    pub messages: Vec<String>,
    /// The likely cause, and what to do about it.
    pub advice: String,
    /// The step that the page opens at.
    pub step: Option<u64>,
    pub baseline: Option<MarkedBaseline<'a>>,
    pub images: Vec<ImagePair>,
}

#[derive(Debug, Clone, Serialize)]
pub struct MarkedBaseline<'a> {
    pub run: RunData<'a>,
    /// How each of the baseline's events and each of the new run's has changed; empty if it has not.
    pub marks: [Vec<String>; 2],
}

impl Failure<'_> {
    pub fn new(title: &'static str, messages: Vec<String>) -> Self {
        Self { title, messages, ..Self::default() }
    }

    /// None unless an expectation has failed.
    pub fn of_expectations(verdict: &Verdict) -> Option<Self> {
        let step = Some(verdict.failures.first()?.step);
        Some(Self { step, ..Self::new("The run failed its expectations", verdict.sentences()) })
    }
}

/// A kept image beside the new run's. Paths are relative to the page, with `/` between their parts.
#[derive(Debug, Clone, Serialize)]
pub struct ImagePair {
    pub title: String,
    pub baseline: Option<String>,
    pub new: Option<String>,
    pub difference: Option<String>,
}

/// All that the page's script is given.
#[derive(Serialize)]
struct PageData<'a> {
    run: RunData<'a>,
    /// The number and the step of each frame.
    frames: Vec<[u64; 2]>,
    cameras: Vec<String>,
    /// The files of each of the run's measures, relative to the page.
    measure_files: Vec<Vec<String>>,
    failure: Option<Failure<'a>>,
}

/// Writes the page of the run in `folder`, whose other files must be there by now.
pub fn write_page(folder: &Path, report: &Report, failure: Option<Failure>) -> Result<()> {
    let frames: Vec<[u64; 2]> = render::frames_in(folder).iter().map(|frame| [frame.number, frame.step]).collect();
    let cameras = frames.first().map_or(Vec::new(), |&[number, _]| render::other_cameras_in(folder, number));
    let run = RunData::of(report);
    let measure_files = run.measures.names().map(|name| files_of_measure(folder, name)).collect();
    let is_interrupted = report.heading.stopped == Some(Stopped::Interrupted);
    let outcome =
        if failure.is_some() { Some(BadOutcome::Failed) } else { is_interrupted.then_some(BadOutcome::Interrupted) };
    let page = html::run_page(&PageData { run, frames, cameras, measure_files, failure }, outcome);
    files::write_output(folder, &folder.join(PAGE), |file| file.write_all(page.as_bytes()))
}

/// The files that bear the measure's name, and the files in the folder of that name.
fn files_of_measure(folder: &Path, name: &str) -> Vec<String> {
    let measures = folder.join(export::measures::FOLDER);
    let named = files::list(&measures).into_iter().filter(|path| path.file_stem().is_some_and(|stem| stem == name));
    let relative = |path: &Path| {
        let parts: Option<Vec<&str>> = path.strip_prefix(folder).ok()?.iter().map(|part| part.to_str()).collect();
        parts.filter(|parts| !parts.iter().any(|part| part.starts_with('.'))).map(|parts| parts.join("/"))
    };
    let found = named.chain(files::list(&measures.join(name))).filter(|path| path.is_file());
    found.filter_map(|path| relative(&path)).collect()
}
