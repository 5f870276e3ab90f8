//! The page that shows a run in a browser, and a server for a folder of them.

mod html;
mod page_data;
#[cfg(feature = "cli")]
mod server;

use std::path::Path;

use serde::Serialize;
use serde_json::{Value, json};

pub use html::PAGE;
#[cfg(feature = "cli")]
pub use server::Server;

use crate::error::Result;
use crate::{files, render};

/// A failed check.
#[derive(Debug, Clone)]
pub struct Failure {
    /// What changed, the most telling first.
    pub messages: Vec<String>,
    /// The baseline, with its `events` and `samples` in the shape that a report has.
    pub baseline: Value,
    /// How each of the baseline's events and each of the new run's has changed; empty if it has not.
    pub marks: [Vec<String>; 2],
    pub images: Vec<ImagePair>,
}

/// A kept image beside the new run's. Paths are relative to the page, with `/` between their parts.
#[derive(Debug, Clone, Serialize)]
pub struct ImagePair {
    pub title: String,
    pub baseline: Option<String>,
    pub new: Option<String>,
    pub difference: Option<String>,
}

/// Writes the page of the run in `folder`, whose frames must be there by now.
pub fn write_run_page(folder: &Path, report: &impl Serialize) -> Result<()> {
    write_page(folder, report, Value::Null)
}

/// Writes a page that shows a baseline beside the run in `folder` that failed to match it.
pub fn write_failure_page(folder: &Path, report: &impl Serialize, failure: &Failure) -> Result<()> {
    let Failure { messages, baseline, marks, images } = failure;
    let failure = json!({"messages": messages, "baseline": page_data::of(baseline), "marks": marks, "images": images});
    write_page(folder, report, failure)
}

fn write_page(folder: &Path, report: &impl Serialize, failure: Value) -> Result<()> {
    let frames: Vec<[u64; 2]> = render::frames_in(folder).iter().map(|frame| [frame.number, frame.step]).collect();
    let cameras = frames.first().map_or(Vec::new(), |&[number, _]| render::other_cameras_in(folder, number));
    let data = json!({"run": page_data::of(&json!(report)), "frames": frames, "cameras": cameras, "failure": failure});
    files::write_bytes(&folder.join(PAGE), html::run_page(&data).as_bytes())
}
