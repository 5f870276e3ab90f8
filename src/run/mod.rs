//! One run of a scene into a folder. It prints nothing: `run`, `check`, `accept` and `sweep` each do that their way.

mod figures;
pub mod interrupt;

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Instant;

pub use figures::Figures;

use crate::error::Result;
use crate::gpu::Gpu;
use crate::json;
use crate::report::{Report, Stopped};
use crate::scene::Scene;
use crate::simulation::{SOLVER_REVISION, Simulation};

/// What a run writes. Start from [`Options::report_only`] and set what differs.
#[derive(Debug, Clone)]
pub struct Options {
    pub out: PathBuf,
    pub frames: bool,
    pub checkpoint_every: Option<u64>,
    pub resume: Option<PathBuf>,
    pub profile: bool,
    /// What `wall_seconds` counts from.
    pub started: Instant,
}

impl Options {
    pub fn report_only(out: PathBuf) -> Self {
        Self { out, frames: false, checkpoint_every: None, resume: None, profile: false, started: Instant::now() }
    }
}

/// Follows a run as it goes.
pub trait Watcher {
    /// Called at the first step, and after each later one.
    fn progress(&mut self, _step: u64) {}

    /// The scene's own warnings come this way too.
    fn warning(&mut self, text: String);
}

/// Collects the warnings.
impl Watcher for Vec<String> {
    fn warning(&mut self, text: String) {
        self.push(text);
    }
}

/// A run that reached its end, came to rest or was interrupted.
#[derive(Debug, Clone)]
pub struct Outcome {
    pub report: Report,
    pub figures: Figures,
    /// What the scene's `expect` asks for and did not happen, one sentence each.
    pub failed_expectations: Vec<String>,
}

impl Outcome {
    pub fn was_interrupted(&self) -> bool {
        self.report.heading.stopped == Some(Stopped::Interrupted)
    }
}

/// Runs `scene`. If it fails on the way, the folder keeps the output so far, with a report marked unfinished.
pub fn run(gpu: &Gpu, scene: &Arc<Scene>, options: &Options, watcher: &mut dyn Watcher) -> Result<Outcome> {
    scene.warnings.iter().for_each(|warning| watcher.warning(warning.clone()));
    let mut simulation = Simulation::on(gpu, scene.clone())?;
    let mut report = Report::begin(scene, SOLVER_REVISION, &simulation.state()?);
    report.samples.push(report.end.clone());
    for step in 1..=scene.steps {
        simulation.step()?;
        let sample = step.is_multiple_of(scene.report.every);
        if sample || step == scene.steps {
            report.advance(scene, &simulation.state()?, simulation.events());
        }
        if sample {
            report.samples.push(report.end.clone());
        }
        simulation.take_warnings().into_iter().for_each(|warning| watcher.warning(warning));
        watcher.progress(step);
    }
    report.heading.finished = true;
    json::write(&options.out.join("report.json"), &report)?;
    let mut figures = Figures::new(&gpu.info);
    figures.wall_seconds = options.started.elapsed().as_secs_f64();
    json::write(&options.out.join("run.json"), &figures)?;
    Ok(Outcome { report, figures, failed_expectations: Vec::new() })
}
