//! One run of a scene into a folder. It prints nothing: `run`, `check`, `accept` and `sweep` each do that their way.

mod checkpoints;
mod exports;
mod figures;
mod first_release;
mod folder;
pub mod interrupt;
mod model;
mod options;
mod outputs;
mod reasons;
mod rest;
mod start;
mod watcher;

use std::sync::Arc;

use image::DynamicImage;

pub use figures::RunFigures;
pub use folder::{FIGURES, REPORT, checkpoint_path, keeps_a_list};
pub use options::Options;
pub use outputs::{draw_still, picture_at};
pub use reasons::give_reasons;
pub use watcher::Watcher;

use crate::error::{Error, Result};
use crate::files::FolderLock;
use crate::gpu::Gpu;
use crate::particles;
use crate::placement::PlacedScene;
use crate::prepare::PreparedScene;
use crate::report::{Report, Stopped, Verdict};
use crate::scene::Scene;
use crate::simulation::Simulation;
use crate::state::{Detail, State};
use crate::viewer;
use figures::timed;
use outputs::Outputs;
use rest::RestWatch;
use start::Start;

/// A run that reached its end, came to rest or was interrupted.
#[derive(Debug, Clone)]
pub struct Outcome {
    pub report: Report,
    pub figures: RunFigures,
    /// The verdict on the scene's `expect`.
    pub verdict: Verdict,
    /// The step and the picture of each of [`Options::stills`] that the run reached.
    pub stills: Vec<(u64, DynamicImage)>,
}

impl Outcome {
    pub fn was_interrupted(&self) -> bool {
        self.report.heading.stopped == Some(Stopped::Interrupted)
    }
}

/// Takes a scene through the stages before a run on this device.
pub fn prepare(gpu: &Gpu, scene: Scene) -> Result<PreparedScene> {
    let placed = PlacedScene::new(scene)?;
    particles::check_room_for(gpu, &placed)?;
    PreparedScene::of_placed(placed)
}

/// Runs `scene`. If it fails on the way, the folder keeps the output so far, with a report marked unfinished.
pub fn run(gpu: &Gpu, scene: &Arc<PreparedScene>, options: &Options, watcher: &mut dyn Watcher) -> Result<Outcome> {
    run_with_lock(&FolderLock::take(&options.out)?, gpu, scene, options, watcher)
}

/// The same for a caller that holds the folder's lock, because it has more to do there before or after the run.
pub fn run_with_lock(
    lock: &FolderLock,
    gpu: &Gpu,
    scene: &Arc<PreparedScene>,
    options: &Options,
    watcher: &mut dyn Watcher,
) -> Result<Outcome> {
    scene.warnings.iter().chain(&lock.warning).for_each(|warning| watcher.warning(warning.clone()));
    let gpu = &gpu.for_one_simulation();
    let Start { mut simulation, state, report, resting_since } = Start::of(gpu, scene, options, watcher)?;
    if options.profile {
        simulation.start_profile();
    }
    let inputs = options.digests_inputs.then(|| scene.input_digests()).transpose()?;
    let figures = RunFigures { inputs, ..RunFigures::new(&gpu.info) };
    let outputs = Outputs::open(gpu, scene, options, state.step, &figures, watcher)?;
    let rest = RestWatch::new(scene, resting_since);
    let mut run = Run { gpu, scene, options, simulation, report, figures, outputs, rest, particle_steps: 0.0 };
    let ending = run.proceed(state, watcher);
    run.pass_on_warnings(watcher);
    run.finish(ending)
}

struct Run<'a> {
    gpu: &'a Gpu,
    scene: &'a Arc<PreparedScene>,
    options: &'a Options,
    simulation: Simulation,
    report: Report,
    figures: RunFigures,
    outputs: Outputs<'a>,
    rest: RestWatch<'a>,
    particle_steps: f64,
}

impl Run<'_> {
    /// Steps to the end, and says why if that is not the scene's last step.
    fn proceed(&mut self, state: State, watcher: &mut dyn Watcher) -> Result<Option<Stopped>> {
        let mut state = Arc::new(state);
        let first_step = state.step;
        let mut interrupted = interrupt::is_requested();
        watcher.progress(first_step);
        loop {
            let is_at_rest = self.rest.is_reached(self.simulation.current_scene(), &state);
            let stopped = if state.step == self.scene.steps {
                None
            } else if is_at_rest {
                Some(Stopped::AtRest)
            } else if interrupted {
                Some(Stopped::Interrupted)
            } else {
                None
            };
            let is_last = stopped.is_some() || state.step == self.scene.steps;
            let is_sample = self.samples_at(state.step);
            let is_interrupted = stopped == Some(Stopped::Interrupted);
            let saves = is_interrupted
                || (state.step > first_step && self.checkpoints_at(state.step))
                || (is_last && self.options.checkpoint_every.is_some());
            if is_last || is_sample || saves {
                // The report must not go on past a sample whose exports have failed.
                timed(&mut self.figures.render_seconds, || self.outputs.wait_for_exports())?;
                self.report.advance(self.scene, &state, self.simulation.events());
            }
            if is_sample {
                self.report.take_sample()?;
            }
            let stops_at_rest = stopped == Some(Stopped::AtRest);
            timed(&mut self.figures.render_seconds, || self.outputs.draw(&mut self.simulation, &state, stops_at_rest))?;
            if is_sample || (is_last && !is_interrupted) {
                self.outputs.export(&mut self.simulation, &state)?;
            }
            if saves {
                self.outputs.checkpoint(&mut self.simulation, &state, &self.report, self.rest.since())?;
            }
            if is_last {
                timed(&mut self.figures.render_seconds, || self.outputs.write_measures(&mut self.simulation, &state))?;
                return Ok(stopped);
            }
            drop(state);
            interrupted = self.step_until_needed(watcher)?;
            let step = self.simulation.steps_taken();
            let is_stored = self.checkpoints_at(step) || (self.samples_at(step) && self.options.exports_particles());
            let detail = if is_stored { Detail::EveryParticle } else { self.report.heading.hash_version.detail() };
            if is_stored {
                // The host then holds the particles of only one state at a time.
                timed(&mut self.figures.render_seconds, || self.outputs.wait_for_exports())?;
            }
            state = Arc::new(timed(&mut self.figures.simulate_seconds, || self.simulation.state(detail))?);
        }
    }

    /// Takes steps until something needs the state, since reading it waits for the device. Returns whether the run
    /// has been interrupted.
    fn step_until_needed(&mut self, watcher: &mut dyn Watcher) -> Result<bool> {
        let particle_steps = self.report.end.particle_count() as f64 * f64::from(self.scene.stepping.substeps);
        loop {
            let step = self.simulation.steps_taken() + 1;
            let interrupted = interrupt::is_requested() || watcher.wants_to_stop();
            let is_needed = interrupted
                || step == self.scene.steps
                || self.samples_at(step)
                || self.checkpoints_at(step)
                || self.outputs.draws(step)
                || self.rest.looks(step);
            timed(&mut self.figures.simulate_seconds, || self.simulation.advance(is_needed))?;
            self.particle_steps += particle_steps;
            self.pass_on_warnings(watcher);
            watcher.progress(step);
            if is_needed {
                return Ok(interrupted);
            }
        }
    }

    fn samples_at(&self, step: u64) -> bool {
        step.is_multiple_of(self.scene.report.every)
    }

    fn checkpoints_at(&self, step: u64) -> bool {
        self.options.checkpoint_every.is_some_and(|every| step.is_multiple_of(every))
    }

    fn pass_on_warnings(&mut self, watcher: &mut dyn Watcher) {
        self.simulation.take_warnings().into_iter().for_each(|warning| watcher.warning(warning));
    }

    /// Writes the files that cover the whole run, however it ended.
    fn finish(mut self, ending: Result<Option<Stopped>>) -> Result<Outcome> {
        // A run is not finished until its frames and exports are on disk.
        let flushed = timed(&mut self.figures.render_seconds, || self.outputs.flush());
        let ending = ending.and_then(|stopped| flushed.map(|()| stopped));
        let stopped = *ending.as_ref().unwrap_or(&Some(Stopped::Failed));
        self.report.heading.stopped = stopped;
        self.report.heading.finished = matches!(stopped, None | Some(Stopped::AtRest));
        if self.options.profile && ending.is_ok() {
            self.figures.profile = self.simulation.profile()?;
        }
        self.figures.traffic = self.gpu.traffic.read();
        self.figures.device_bytes = self.simulation.device_bytes();
        self.figures.particle_steps_per_second =
            (self.particle_steps / self.figures.simulate_seconds.max(1e-9)).round();
        let mut verdict = if ending.is_ok() { Verdict::of(self.scene, &self.report) } else { Verdict::default() };
        give_reasons(self.gpu, self.scene, &self.report, &mut verdict.failures);
        let failure = match &ending {
            Ok(_) => viewer::Failure::of_expectations(&verdict),
            Err(error) => Some(viewer::Failure::new("The run failed", vec![error.to_string()])),
        };
        let stills = match (ending, self.outputs.close(&self.report, failure, &mut self.figures)) {
            (Ok(_), closed) => closed?,
            (Err(error), Err(_)) => return Err(error),
            (Err(error), Ok(_)) => {
                let step = self.report.end.step;
                let out = self.options.out.display();
                return Err(Error::Run(format!("{error}\nThe output up to step {step} is kept in {out}")));
            }
        };
        Ok(Outcome { report: self.report, figures: self.figures, verdict, stills })
    }
}
