//! Checking or accepting one scene.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Instant;

use super::baseline::Baseline;
use super::compare::{Comparison, RunResult, compare_results, marks};
use super::images;
use super::target::CheckTarget;
use crate::error::{Error, Result};
use crate::gpu::Gpu;
use crate::prepare::PreparedScene;
use crate::run::{self, Options, Outcome};
use crate::scene::{Overlay, Scene, Tolerances};
use crate::{json, render, viewer};

/// A failure speaks of objects by name, so its frame labels them, unless the labels would hide the picture.
const MAX_NAMED_OBJECTS: usize = 30;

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
    /// Only if there is a difference.
    pub comparison: Option<Comparison>,
    /// What to make of a failure.
    pub advice: Option<String>,
    /// What was kept of a failure: a word for each file, and its path.
    pub kept: Vec<(&'static str, PathBuf)>,
    pub warnings: Vec<String>,
    pub seconds: f64,
}

/// Runs a scene and compares it with its baseline and its expectations. It writes only to the target's output folder.
pub fn check(gpu: &Gpu, target: &CheckTarget) -> Case {
    Case::of(target, |case| {
        let scene = Scene::load_with(&target.scene, &[])?;
        let wants_baseline = !scene.check.without_baseline;
        let baseline =
            (wants_baseline && target.baseline.exists()).then(|| Baseline::read(&target.baseline)).transpose()?;
        let steps = match &baseline {
            Some(baseline) if baseline.shortened => scene.steps.min(baseline.heading.steps),
            _ => scene.steps,
        };
        let scene = Arc::new(PreparedScene::new(scene.with_steps(steps))?);
        let Some(outcome) = case.run(gpu, &scene, target)? else { return Ok(CaseStatus::Interrupted) };
        let mut mismatches = Vec::new();
        if let Some(baseline) = &baseline {
            case.compare(baseline, &outcome, &scene.check.tolerances);
            case.advice = case.comparison.as_ref().map(|_| advise(&scene, baseline, &outcome)).transpose()?;
            let stills = outcome.stills.iter();
            mismatches
                .extend(stills.filter_map(|(step, image)| images::compare(&scene, &target.baseline, *step, image)));
            case.failures.extend(mismatches.iter().map(|mismatch| mismatch.sentence.clone()));
            let unused =
                images::kept_with(&target.baseline).filter(|(_, step)| !scene.check.images.steps.contains(step));
            case.warnings.extend(unused.map(|(path, _)| format!("{} is no longer in `check.images`", path.display())));
        } else if wants_baseline {
            case.failures.push(format!("there is no baseline {}", target.baseline.display()));
            let alone = if scene.expect.list.is_empty() {
                ""
            } else {
                ". To check `expect` alone, set `check.baseline` to false"
            };
            case.advice = Some(format!("To store one: scree accept {}{alone}", target.scene.display()));
        } else if target.baseline.exists() {
            case.warnings.push(format!("{} is not used, since `check.baseline` is false", target.baseline.display()));
        }
        if case.failures.is_empty() && case.comparison.is_none() {
            return Ok(CaseStatus::Passed);
        }
        case.keep_evidence(gpu, scene, target, &outcome, baseline.as_ref(), &mismatches)?;
        Ok(CaseStatus::Failed)
    })
}

/// Runs a scene, for at most `steps`, and stores its baseline unless it fails its own expectations.
pub fn accept(gpu: &Gpu, target: &CheckTarget, steps: Option<u64>) -> Case {
    Case::of(target, |case| {
        let scene = Scene::load_with(&target.scene, &[])?;
        let shortened = steps.filter(|&steps| steps < scene.steps);
        let steps = shortened.unwrap_or(scene.steps);
        let scene = Arc::new(PreparedScene::new(scene.with_steps(steps))?);
        let fingerprint = scene.fingerprint()?;
        let Some(outcome) = case.run(gpu, &scene, target)? else { return Ok(CaseStatus::Interrupted) };
        if !case.failures.is_empty() {
            case.advice = Some("No baseline is stored for a run that fails its expectations".to_owned());
            case.keep_evidence(gpu, scene, target, &outcome, None, &[])?;
            return Ok(CaseStatus::Failed);
        }
        if scene.check.without_baseline {
            return Ok(CaseStatus::Passed);
        }
        let new = Baseline::of(&outcome.report, fingerprint, shortened.is_some());
        let (existed, old) = (target.baseline.exists(), Baseline::read(&target.baseline).ok());
        let images_changed = images::accept(&scene, &target.baseline, &outcome.stills)?;
        if old.as_ref() == Some(&new) {
            return Ok(if images_changed { CaseStatus::Updated } else { CaseStatus::Unchanged });
        }
        if let Some(old) = &old {
            case.compare(old, &outcome, &Tolerances::default());
        }
        json::write(&target.baseline, &new)?;
        Ok(if existed { CaseStatus::Updated } else { CaseStatus::Created })
    })
}

fn advise(scene: &Scene, baseline: &Baseline, outcome: &Outcome) -> Result<String> {
    let (was, is) = (&baseline.heading, &outcome.report.heading);
    let steps = if baseline.shortened { format!(" --steps {}", was.steps) } else { String::new() };
    let accept = format!("scree accept {}{steps}", scene.file.display());
    let same_scene = baseline.fingerprint == scene.fingerprint()? && (was.steps, was.stopped) == (is.steps, is.stopped);
    Ok(match (was.solver == is.solver, same_scene) {
        (false, true) => format!("The scene is as it was, so the solver is the cause. To take its result: {accept}"),
        (false, false) => format!("The scene has changed as well. If the result is right: {accept}"),
        (true, false) => format!("The scene has changed. If that is meant: {accept}"),
        (true, true) => format!(
            "Neither the scene's physics nor the solver's revision has changed. Unless the baseline was edited, \
             this build of Scree or the driver ({}) gives other results. If the change is meant: {accept}",
            outcome.figures.driver
        ),
    })
}

impl Case {
    fn of(target: &CheckTarget, work: impl FnOnce(&mut Self) -> Result<CaseStatus>) -> Self {
        let started = Instant::now();
        let mut case = Self {
            scene: target.scene.clone(),
            status: CaseStatus::Interrupted,
            failures: Vec::new(),
            comparison: None,
            advice: None,
            kept: Vec::new(),
            warnings: Vec::new(),
            seconds: 0.0,
        };
        case.status = work(&mut case).unwrap_or_else(CaseStatus::Error);
        case.seconds = started.elapsed().as_secs_f64();
        case
    }

    /// None if it was interrupted.
    fn run(&mut self, gpu: &Gpu, scene: &Arc<PreparedScene>, target: &CheckTarget) -> Result<Option<Outcome>> {
        images::clear(&target.out)?;
        let options = Options { stills: scene.check.images.steps.clone(), ..Options::report_only(target.out.clone()) };
        let outcome = run::run(gpu, scene, &options, &mut self.warnings)?;
        if outcome.was_interrupted() {
            return Ok(None);
        }
        let end = outcome.report.end.step;
        if let Some(step) = options.stills.range(end + 1..).next() {
            self.warnings.push(format!("the run ends at step {end}, so it has no frame of step {step} to compare"));
        }
        self.failures.clone_from(&outcome.verdict.failures);
        Ok(Some(outcome))
    }

    fn compare(&mut self, baseline: &Baseline, outcome: &Outcome, tolerances: &Tolerances) {
        let comparison = compare_results(&baseline.result(), &RunResult::of(&outcome.report), tolerances);
        self.comparison = (!comparison.is_same()).then_some(comparison);
    }

    /// Adds a frame of the moment that the failure leads with, and a page that shows the two runs side by side.
    fn keep_evidence(
        &mut self,
        gpu: &Gpu,
        scene: Arc<PreparedScene>,
        target: &CheckTarget,
        outcome: &Outcome,
        baseline: Option<&Baseline>,
        mismatches: &[images::ImageMismatch],
    ) -> Result<()> {
        let (out, report) = (&target.out, &outcome.report);
        self.kept.push(("report", out.join(run::REPORT)));
        let names = (scene.objects.len() <= MAX_NAMED_OBJECTS).then_some(Overlay::Names);
        let step = outcome.verdict.step.or(self.comparison.as_ref().and_then(Comparison::step));
        if let Some(step) = step.map(|step| step.min(report.end.step))
            && let Some(image) = run::picture_at(gpu, &scene, step, names)?
        {
            let path = render::frame_path(out, 0);
            render::save_png(&path, &image, step)?;
            self.kept.push(("frame", path));
        }
        let images: Vec<_> = mismatches.iter().map(|mismatch| mismatch.keep(out)).collect::<Result<_>>()?;
        self.kept.extend(images.iter().filter_map(|pair| Some(("image", out.join(pair.difference.as_ref()?)))));
        match baseline {
            Some(baseline) => {
                let messages = self.sentences().cloned().collect();
                let marks = marks(&baseline.events, &report.events, &scene.check.tolerances);
                let failure = viewer::Failure { messages, baseline: baseline.as_report(), marks, images };
                viewer::write_failure_page(out, report, &failure)?;
            }
            None => viewer::write_run_page(out, report)?,
        }
        self.kept.push(("page", out.join(viewer::PAGE)));
        Ok(())
    }

    /// What is wrong or has changed, the most telling first.
    pub fn sentences(&self) -> impl Iterator<Item = &String> {
        self.failures.iter().chain(self.comparison.iter().flat_map(Comparison::findings))
    }

    /// The whole account of a failure or an error.
    pub fn account(&self) -> String {
        let mut lines = self.failures.clone();
        if let CaseStatus::Error(error) = &self.status {
            lines.push(error.to_string());
        }
        lines.extend(self.comparison.iter().map(|comparison| comparison.to_string().trim_end().to_owned()));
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
