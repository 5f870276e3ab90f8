//! What comes of checking or accepting one scene.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Instant;

use super::baseline::Baseline;
use super::compare::{Comparison, compare_results};
use super::images;
use super::target::CheckTarget;
use crate::error::{Error, Result};
use crate::files::FolderLock;
use crate::gpu::Gpu;
use crate::prepare::PreparedScene;
use crate::report::{HashVersion, Report};
use crate::run::{self, Options, Outcome};
use crate::scene::Tolerances;

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum CaseStatus {
    Passed,
    Failed,
    /// `accept` stored a first baseline, replaced one, or found it as it would write it.
    Created,
    Updated,
    Unchanged,
    Interrupted,
    Error(Error),
}

/// What came of one scene.
#[derive(Debug, Clone)]
pub struct Case {
    pub scene: PathBuf,
    pub status: CaseStatus,
    /// What is wrong beside any difference from the baseline.
    pub failures: Vec<String>,
    /// The comparison with the baseline, if it found a difference.
    pub comparison: Option<Comparison>,
    /// The kept frames that have changed. They come last, since a changed result explains them.
    pub changed_frames: Vec<String>,
    /// The likely cause of a failure, and what to do about it.
    pub advice: Option<String>,
    /// What was kept of a failure: a word for each file, and its path.
    pub kept: Vec<(&'static str, PathBuf)>,
    pub warnings: Vec<String>,
    pub seconds: f64,
}

impl Case {
    /// Does `work` with the target's output folder locked.
    pub(super) fn of(target: &CheckTarget, work: impl FnOnce(&mut Self, &FolderLock) -> Result<CaseStatus>) -> Self {
        let started = Instant::now();
        let mut case = Self {
            scene: target.scene.clone(),
            status: CaseStatus::Interrupted,
            failures: Vec::new(),
            comparison: None,
            changed_frames: Vec::new(),
            advice: None,
            kept: Vec::new(),
            warnings: Vec::new(),
            seconds: 0.0,
        };
        let status = FolderLock::take(&target.out).and_then(|lock| work(&mut case, &lock));
        case.status = status.unwrap_or_else(CaseStatus::Error);
        case.seconds = started.elapsed().as_secs_f64();
        case
    }

    /// Runs the scene and notes its failed expectations. Returns None if the run was interrupted.
    pub(super) fn run(
        &mut self,
        lock: &FolderLock,
        gpu: &Gpu,
        scene: &Arc<PreparedScene>,
        target: &CheckTarget,
        hash_version: HashVersion,
    ) -> Result<Option<Outcome>> {
        images::clear(&target.out)?;
        let options = Options {
            stills: scene.check.images.steps.clone(),
            hash_version,
            // Only a failure needs the digests, so a check that passes does not read its input files again.
            digests_inputs: false,
            ..Options::report_only(target.out.clone())
        };
        let outcome = run::run_with_lock(lock, gpu, scene, &options, &mut self.warnings)?;
        if outcome.was_interrupted() {
            return Ok(None);
        }
        let end = outcome.report.end.step;
        if let Some(step) = options.stills.range(end + 1..).next() {
            self.warnings.push(format!("the run ends at step {end}, so it has no frame of step {step} to compare"));
        }
        self.failures = outcome.verdict.sentences();
        Ok(Some(outcome))
    }

    pub(super) fn compare(
        &mut self,
        gpu: &Gpu,
        scene: &Arc<PreparedScene>,
        baseline: &Baseline,
        report: &Report,
        tolerances: &Tolerances,
    ) {
        let mut comparison = compare_results(&baseline.result(), &baseline.comparable_result(report), tolerances);
        comparison.revise(|remarks| run::give_reasons(gpu, scene, report, remarks));
        self.comparison = (!comparison.is_same()).then_some(comparison);
    }

    /// What is wrong or has changed, the most important first.
    pub fn sentences(&self) -> impl Iterator<Item = &String> {
        let findings = self.comparison.iter().flat_map(Comparison::findings);
        self.failures.iter().chain(findings).chain(&self.changed_frames)
    }

    /// The whole account of a failure or an error.
    pub fn account(&self) -> String {
        let mut lines = self.failures.clone();
        if let CaseStatus::Error(error) = &self.status {
            lines.push(error.to_string());
        }
        lines.extend(self.comparison.iter().map(|comparison| comparison.to_string().trim_end().to_owned()));
        lines.extend(self.changed_frames.clone());
        lines.extend(self.kept.iter().map(|(what, path)| format!("{:7} {}", format!("{what}:"), path.display())));
        lines.extend(self.advice.clone());
        lines.join("\n")
    }
}

impl CaseStatus {
    pub fn word(&self) -> &'static str {
        match self {
            Self::Passed => "passed",
            Self::Failed => "failed",
            Self::Created => "created",
            Self::Updated => "updated",
            Self::Unchanged => "unchanged",
            Self::Interrupted => "interrupted",
            Self::Error(_) => "error",
        }
    }
}
