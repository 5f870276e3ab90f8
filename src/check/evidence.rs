//! What a failure leaves in its folder: a frame, the images that differ, and a page.

use std::sync::Arc;

use indexmap::IndexSet;

use super::baseline::Baseline;
use super::case::Case;
use super::compare::{MAX_SHOWN, Marks, marks};
use super::images::ImageMismatch;
use super::target::CheckTarget;
use crate::error::Result;
use crate::gpu::Gpu;
use crate::placement::PlacedScene;
use crate::prepare::PreparedScene;
use crate::report::Remark;
use crate::run::{self, Outcome};
use crate::scene::Overlay;
use crate::state::ObjectId;
use crate::{files, render, viewer};

/// The objects that a failure names are always labelled. The others are too, unless that would hide the picture.
const MAX_LABELLED_BYSTANDERS: usize = 30;

impl Case {
    /// Adds a frame of the step of the first remark, and a page that shows the two runs side by side.
    pub(super) fn keep_evidence(
        &mut self,
        gpu: &Gpu,
        scene: &Arc<PreparedScene>,
        target: &CheckTarget,
        outcome: &Outcome,
        baseline: Option<&Baseline>,
        mismatches: &[ImageMismatch],
    ) -> Result<()> {
        let out = &target.out;
        let report = &outcome.report;
        self.kept.push(("report", out.join(run::REPORT)));
        let changes = self.comparison.iter().flat_map(|comparison| comparison.remarks().iter().take(MAX_SHOWN));
        let printed: Vec<&Remark> = outcome.verdict.failures.iter().chain(changes).collect();
        let step = printed.first().map(|remark| remark.step.min(report.end.step));
        let all_names = (scene.objects.len() <= MAX_LABELLED_BYSTANDERS).then_some(Overlay::Names);
        if let Some(step) = step
            && gpu.info.abilities.draws
            && let Some(image) = run::picture_at(gpu, scene, step, all_names, objects_named(scene, &printed))?
        {
            let path = render::frame_path(out, 0);
            files::write_output(out, &path, |file| render::write_png(file, &image, step))?;
            self.kept.push(("frame", path));
        }
        let images: Vec<_> = mismatches.iter().map(|mismatch| mismatch.keep(out)).collect::<Result<_>>()?;
        self.kept.extend(images.iter().filter_map(|pair| Some(("image", out.join(pair.difference.as_ref()?)))));
        let baseline = baseline.map(|baseline| {
            let Marks { old, new } = marks(&baseline.events, &report.events, &scene.check.tolerances);
            viewer::MarkedBaseline { run: baseline.page_data(), marks: [old, new] }
        });
        let failure = viewer::Failure {
            title: "The check failed",
            messages: self.sentences().cloned().collect(),
            advice: self.advice.clone().unwrap_or_default(),
            step,
            baseline,
            images,
        };
        viewer::write_page(out, report, Some(failure))?;
        self.kept.push(("page", out.join(viewer::PAGE)));
        Ok(())
    }
}

/// The objects that the remarks name, each once, in the order of their first mention.
fn objects_named(scene: &PlacedScene, remarks: &[&Remark]) -> Vec<ObjectId> {
    let names: IndexSet<&String> = remarks.iter().flat_map(|remark| &remark.names).collect();
    let find = |name: &String| scene.objects.iter().position(|object| object.name == *name);
    names.into_iter().filter_map(find).map(ObjectId::new).collect()
}
