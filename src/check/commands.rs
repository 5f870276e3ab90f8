//! Checking or accepting one scene.

use std::sync::Arc;

use super::baseline::{self, Baseline};
use super::case::{Case, CaseStatus};
use super::causes::changed_inputs;
use super::images::{self, ImageMismatch};
use super::target::CheckTarget;
use crate::error::{Error, Result};
use crate::gpu::Gpu;
use crate::json;
use crate::report::HashVersion;
use crate::run::{self, Outcome, RunFigures};
use crate::scene::{InputDigests, Scene, Tolerances};

/// Runs a scene and compares it with its baseline and its expectations. It writes only to the target's output folder.
pub fn check(gpu: &Gpu, target: &CheckTarget) -> Case {
    Case::of(target, |case, lock| {
        let scene = Scene::load_with(&target.scene, &[])?;
        let wants_baseline = !scene.check.without_baseline;
        let uses_baseline = wants_baseline && target.baseline.exists();
        let baseline = if uses_baseline { Some(Baseline::read(&target.baseline)?) } else { None };
        let steps = match &baseline {
            Some(baseline) if baseline.shortened => scene.steps.min(baseline.heading.steps),
            _ => scene.steps,
        };
        let scene = Arc::new(run::prepare(gpu, scene.with_steps(steps))?);
        let hash_version = baseline
            .as_ref()
            .map_or(HashVersion::LATEST, |baseline| baseline.heading.hash_version.min(HashVersion::LATEST));
        let Some(outcome) = case.run(lock, gpu, &scene, target, hash_version)? else {
            return Ok(CaseStatus::Interrupted);
        };
        let mut mismatches = Vec::new();
        if let Some(baseline) = &baseline {
            case.compare(gpu, &scene, baseline, &outcome.report, &scene.check.tolerances);
            mismatches = compare_images(case, &scene, target, &outcome);
        } else if wants_baseline {
            case.failures.push(format!("there is no baseline {}", target.baseline.display()));
            let mut advice = format!("To store one: scree accept {}", target.scene.display());
            if !scene.expect.list.is_empty() {
                advice += ". To check `expect` alone, set `check.baseline` to false";
            }
            case.advice = Some(advice);
        } else if target.baseline.exists() {
            case.warnings.push(format!("{} is not used, since `check.baseline` is false", target.baseline.display()));
        }
        if case.sentences().next().is_none() {
            return Ok(CaseStatus::Passed);
        }
        let inputs = scene.input_digests()?;
        if let Some(baseline) = &baseline
            && case.comparison.is_some()
        {
            case.advice = Some(advise(&scene, &inputs, baseline, &outcome)?);
        }
        json::write_output(&target.out, run::FIGURES, &RunFigures { inputs: Some(inputs), ..outcome.figures.clone() })?;
        case.keep_evidence(gpu, &scene, target, &outcome, baseline.as_ref(), &mismatches)?;
        Ok(CaseStatus::Failed)
    })
}

/// Runs a scene, for at most `steps`, and stores its baseline unless it fails its own expectations.
pub fn accept(gpu: &Gpu, target: &CheckTarget, steps: Option<u64>) -> Case {
    Case::of(target, |case, lock| {
        let scene = Scene::load_with(&target.scene, &[])?;
        let shortened = steps.filter(|&steps| steps < scene.steps);
        let steps = shortened.unwrap_or(scene.steps);
        let scene = Arc::new(run::prepare(gpu, scene.with_steps(steps))?);
        let fingerprint = scene.fingerprint()?;
        let inputs = scene.input_digests()?;
        if !scene.check.without_baseline {
            refuse_to_replace_other_files(&scene, target)?;
        }
        let Some(outcome) = case.run(lock, gpu, &scene, target, HashVersion::LATEST)? else {
            return Ok(CaseStatus::Interrupted);
        };
        if !case.failures.is_empty() {
            case.advice = Some("No baseline is stored for a run that fails its expectations".to_owned());
            case.keep_evidence(gpu, &scene, target, &outcome, None, &[])?;
            return Ok(CaseStatus::Failed);
        }
        if scene.check.without_baseline {
            return Ok(CaseStatus::Passed);
        }
        let new = Baseline::of(&outcome.report, fingerprint, inputs, shortened.is_some());
        let existed = target.baseline.exists();
        let old = Baseline::read(&target.baseline).ok();
        let images_changed = images::accept(&scene, target, &outcome.stills)?;
        if old.as_ref() == Some(&new) {
            return Ok(if images_changed { CaseStatus::Updated } else { CaseStatus::Unchanged });
        }
        if let Some(old) = &old {
            case.compare(gpu, &scene, old, &outcome.report, &Tolerances::default());
        }
        json::write(&target.baseline, &new)?;
        Ok(if existed { CaseStatus::Updated } else { CaseStatus::Created })
    })
}

fn refuse_to_replace_other_files(scene: &Scene, target: &CheckTarget) -> Result<()> {
    let in_the_way = if baseline::may_replace(&target.baseline) {
        images::other_file_in_the_way(scene, target)
    } else {
        Some(&target.baseline)
    };
    match in_the_way {
        Some(path) => Err(Error::Input(format!(
            "{} is not a baseline that Scree wrote, and `scree accept` would replace it. Move it or remove it",
            path.display()
        ))),
        None => Ok(()),
    }
}

/// Adds a sentence for each kept frame that has changed, and a warning for each that the scene does not ask for.
fn compare_images(case: &mut Case, scene: &Scene, target: &CheckTarget, outcome: &Outcome) -> Vec<ImageMismatch> {
    let mut mismatches = Vec::new();
    for (step, image) in &outcome.stills {
        if let Some(mismatch) = images::compare(scene, &target.baseline, *step, image) {
            case.changed_frames.push(mismatch.sentence.clone());
            mismatches.push(mismatch);
        }
    }
    for (path, step) in &target.kept_frames {
        if !scene.check.images.steps.contains(step) {
            case.warnings.push(format!("{} is no longer in `check.images`", path.display()));
        }
    }
    mismatches
}

/// Names the likely cause of a difference from the baseline, and the command that accepts it.
fn advise(scene: &Scene, inputs: &InputDigests, baseline: &Baseline, outcome: &Outcome) -> Result<String> {
    let was = &baseline.heading;
    let is = &outcome.report.heading;
    let steps = if baseline.shortened { format!(" --steps {}", was.steps) } else { String::new() };
    let accept = format!("scree accept {}{steps}", scene.file.display());
    let same_scene = baseline.fingerprint == scene.fingerprint()? && was.steps == is.steps && was.stopped == is.stopped;
    let same_solver = was.solver == is.solver;
    let changed = baseline.inputs.as_ref().and_then(|old| changed_inputs(old, inputs, Some(&scene.file)));
    let changed = changed.unwrap_or_else(|| "The scene has changed".to_owned());
    Ok(match (same_solver, same_scene) {
        (false, true) => format!("The scene is as it was, so the solver is the cause. To take its result: {accept}"),
        (false, false) => format!("{changed}, and so has the solver. If the result is right: {accept}"),
        (true, false) => format!("{changed}. If that is meant: {accept}"),
        (true, true) => format!(
            "Neither the scene's physics nor the solver's revision has changed. Unless the baseline was edited, \
             this build of Scree or the driver ({}) gives other results. If the change is meant: {accept}",
            outcome.figures.driver
        ),
    })
}
