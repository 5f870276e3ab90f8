//! The page that shows a run in a browser, and a server for a folder of them.
//!
//! A page is one file with its style, script and data inside, so that it opens from disk.

mod digest;
mod server;

use std::path::Path;

use serde::Serialize;
use serde_json::{Value, json};

pub use server::Server;

use crate::error::Result;
use crate::{files, render};

/// The page's name in an output folder.
pub const PAGE: &str = "index.html";

const STYLE: &str = include_str!("page/style.css");
const RUN_BODY: &str = include_str!("page/run.html");
const RUN_SCRIPT: &str = concat!(
    include_str!("page/common.js"),
    include_str!("page/player.js"),
    include_str!("page/timeline.js"),
    include_str!("page/table.js"),
    include_str!("page/plots.js"),
    include_str!("page/run.js"),
);
const LIST_SCRIPT: &str = concat!(include_str!("page/common.js"), include_str!("page/list.js"));

/// A failed check.
#[derive(Debug, Clone)]
pub struct Failure {
    /// What changed, the most telling first.
    pub messages: Vec<String>,
    /// With `events` and `samples` shaped like a report's, as far as the baseline keeps them.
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
    let failure = json!({"messages": messages, "baseline": digest::of(baseline), "marks": marks, "images": images});
    write_page(folder, report, failure)
}

fn write_page(folder: &Path, report: &impl Serialize, failure: Value) -> Result<()> {
    let frames: Vec<[u64; 2]> = render::frames_in(folder).iter().map(|frame| [frame.number, frame.step]).collect();
    let cameras = frames.first().map_or(Vec::new(), |&[number, _]| render::other_cameras_in(folder, number));
    let data = json!({"run": digest::of(&json!(report)), "frames": frames, "cameras": cameras, "failure": failure});
    files::write_bytes(&folder.join(PAGE), page(RUN_BODY, RUN_SCRIPT, &data).as_bytes())
}

/// Users' text is only ever in `data`, and the scripts only ever make text nodes of it.
fn page(body: &str, script: &str, data: &Value) -> String {
    // With no `<` in it, nothing in the data can end its element.
    let data = data.to_string().replace('<', "\\u003c");
    format!(
        "<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n<meta name=\"generator\" content=\"Scree\">\n\
         <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n\
         <link rel=\"icon\" href=\"data:,\">\n<title>Scree</title>\n<style>\n{STYLE}</style>\n<body>\n{body}\
         <noscript>This page needs JavaScript. The same figures are in report.json.</noscript>\n\
         <script type=\"application/json\" id=\"data\">{data}</script>\n<script>\n{script}</script>\n"
    )
}
