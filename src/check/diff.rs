//! Comparing two results that lie in files.

use std::path::Path;

use serde::Deserialize;
use serde::de::IgnoredAny;

use super::baseline::Baseline;
use super::causes::changed_inputs;
use super::compare::{Comparison, RunResult, compare_results};
use crate::error::{Error, Result};
use crate::scene::{InputDigests, Tolerances};
use crate::{report, run, text};

/// Each of the two is a report, a baseline or an output folder.
pub fn diff(old: &Path, new: &Path, tolerances: &Tolerances) -> Result<Comparison> {
    let old = read(old)?;
    let new = read(new)?;
    let mut comparison = compare_results(&old, &new, tolerances);
    if !comparison.is_same()
        && let (Some(was), Some(is)) = (&old.inputs, &new.inputs)
    {
        comparison.changed_inputs = changed_inputs(was, is, None);
    }
    Ok(comparison)
}

fn read(path: &Path) -> Result<RunResult> {
    #[derive(Deserialize)]
    struct MaybeBaseline {
        fingerprint: Option<IgnoredAny>,
    }
    let path = &if path.is_dir() { path.join(run::REPORT) } else { path.to_owned() };
    let text = text::read_text(path).map_err(Error::Input)?;
    if report::parse::<MaybeBaseline>(text.as_bytes(), path, "report")?.fingerprint.is_some() {
        return Ok(report::parse::<Baseline>(text.as_bytes(), path, "baseline")?.result());
    }
    let result = RunResult::of(&report::parse(text.as_bytes(), path, "report")?);
    Ok(RunResult { inputs: inputs_beside(path), ..result })
}

/// A report names no files, but the figures of its run do. A report that has been copied elsewhere has none.
fn inputs_beside(report: &Path) -> Option<InputDigests> {
    #[derive(Deserialize)]
    struct Figures {
        inputs: Option<InputDigests>,
    }
    if !report.ends_with(run::REPORT) {
        return None;
    }
    let figures = text::read_text(&report.with_file_name(run::FIGURES)).ok()?;
    serde_json::from_str::<Figures>(&figures).ok()?.inputs
}
