//! The page that shows a run in a browser.

use std::path::Path;

use serde::Serialize;
use serde_json::Value;

use crate::error::Result;

/// The page's name in an output folder.
pub const PAGE: &str = "index.html";

/// A failed check.
#[derive(Debug, Clone, Serialize)]
pub struct Failure {
    /// What changed, the most telling first.
    pub messages: Vec<String>,
    /// With `events` and `samples` shaped like a report's, as far as the baseline keeps them.
    pub baseline: Value,
    pub report: Value,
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
    Ok(())
}

/// Writes a page that shows a baseline beside the run in `folder` that failed to match it.
pub fn write_failure_page(folder: &Path, failure: &Failure) -> Result<()> {
    Ok(())
}
