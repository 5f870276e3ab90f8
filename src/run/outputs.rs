//! Everything that a run writes.

use std::sync::Arc;

use image::DynamicImage;

use super::checkpoints::CheckpointSeries;
use super::exports::BackgroundExports;
use super::figures::{RunFigures, timed};
use super::folder::{self, FIGURES, REPORT};
use super::options::Options;
use super::watcher::Watcher;
use super::{model, start};
use crate::checkpoint::{Checkpoint, CheckpointHeader};
use crate::error::{Error, Result};
use crate::export::{self, ExportFormat, Exporter};
use crate::gpu::Gpu;
use crate::prepare::PreparedScene;
use crate::render::{self, FrameSequence, Moment, PictureOptions, Renderer};
use crate::report::{EventRecord, Report};
use crate::scene::Overlay;
use crate::simulation::Simulation;
use crate::state::{Detail, ObjectId, State};
use crate::{files, json, viewer};

pub struct Outputs<'a> {
    scene: &'a Arc<PreparedScene>,
    options: &'a Options,
    frames: Option<FrameSequence>,
    /// The step of the last frame that a resumed run found in its folder.
    drawn_until: Option<u64>,
    still_renderer: Option<Renderer>,
    stills: Vec<(u64, DynamicImage)>,
    exports: BackgroundExports,
    header: CheckpointHeader,
    checkpoints: CheckpointSeries<'a>,
}

impl<'a> Outputs<'a> {
    /// Makes the folder ready for a run that starts at `first_step`.
    pub fn open(
        gpu: &Gpu,
        scene: &'a Arc<PreparedScene>,
        options: &'a Options,
        first_step: u64,
        figures: &RunFigures,
        watcher: &mut dyn Watcher,
    ) -> Result<Self> {
        let header = start::header_of(scene)?;
        let resumed_at = folder::resumes_in_place(options, first_step).then_some(first_step);
        folder::clear(scene, options, resumed_at, watcher)?;
        if options.exports.contains(&ExportFormat::Gltf) {
            model::warnings(scene).for_each(|warning| watcher.warning(warning));
        }
        // This shows the folder to be a run's even if the run is killed.
        json::write_output(&options.out, FIGURES, figures)?;
        let kept = render::frames_in(&options.out).pop().filter(|frame| frame.step <= first_step);
        let first_number = kept.map_or(0, |frame| frame.number + 1);
        let frames =
            options.frames.then(|| FrameSequence::new(gpu, scene, &options.out, &options.pictures, first_number));
        let still_renderer = (!options.stills.is_empty()).then(|| Renderer::new(gpu, scene, &options.pictures));
        Ok(Self {
            scene,
            options,
            frames: frames.transpose()?,
            drawn_until: kept.map(|frame| frame.step),
            still_renderer: still_renderer.transpose()?,
            stills: Vec::new(),
            exports: BackgroundExports::new(Exporter::new(&options.out, &options.exports)),
            header,
            checkpoints: CheckpointSeries::new(scene, options, resumed_at)?,
        })
    }

    pub fn draws(&self, step: u64) -> bool {
        self.has_frame_at(step) || self.options.stills.contains(&step)
    }

    fn has_frame_at(&self, step: u64) -> bool {
        step.is_multiple_of(self.scene.render.every) && self.can_add_frame_at(step)
    }

    fn can_add_frame_at(&self, step: u64) -> bool {
        self.options.frames && self.drawn_until.is_none_or(|until| until < step)
    }

    /// Draws whatever is due at this state's step.
    pub fn draw(&mut self, simulation: &mut Simulation, state: &Arc<State>, stops_at_rest: bool) -> Result<()> {
        // Nobody can plan a frame for the step at which a run comes to rest, and only that one shows a finished map.
        let shows_result = stops_at_rest && !self.scene.render.show.is_empty();
        let has_frame = self.has_frame_at(state.step) || (shows_result && self.can_add_frame_at(state.step));
        if has_frame && let Some(frames) = &mut self.frames {
            with_moment(simulation, state, frames.wants_particle_contacts(), |moment| frames.record(moment))?;
        }
        if self.options.stills.contains(&state.step)
            && let Some(renderer) = &mut self.still_renderer
        {
            self.stills.push((state.step, draw_still(renderer, simulation, state)?));
        }
        Ok(())
    }

    pub fn export(&mut self, simulation: &mut Simulation, state: &Arc<State>) -> Result<()> {
        if self.options.exports.is_empty() {
            return Ok(());
        }
        let contacts =
            if self.exports.exporter.wants_contacts() { simulation.particle_contacts()? } else { Vec::new() };
        let state = if self.options.exports_particles() { with_particles(simulation, state)? } else { state.clone() };
        self.exports.start(self.scene, state, contacts)
    }

    /// Writes what the measures have gathered by this state, one at a time.
    pub fn write_measures(&self, simulation: &mut Simulation, state: &State) -> Result<()> {
        for (index, measure) in self.scene.measures.iter().enumerate() {
            export::measures::write(
                &self.options.out,
                self.scene,
                measure,
                &simulation.findings(index)?,
                &state.objects,
            )?;
        }
        Ok(())
    }

    pub fn checkpoint(
        &mut self,
        simulation: &mut Simulation,
        state: &Arc<State>,
        report: &Report,
        resting_since: Option<u64>,
    ) -> Result<()> {
        // Resuming numbers on from the frames that it finds, so none may be missing when a checkpoint appears.
        self.flush()?;
        let samples = report.samples.packed();
        let samples = samples.map_err(|error| Error::Run(format!("cannot read the samples back: {error}")))?;
        let state = with_particles(simulation, state)?;
        let solver = simulation.solver_state()?;
        let checkpoint = Checkpoint {
            header: CheckpointHeader { resting_since, ..self.header.clone() },
            state,
            report: report.without_samples(),
            samples: Some(samples),
            object_solver: solver.objects,
            measures: solver.measures,
        };
        self.checkpoints.write(&checkpoint, solver.particles)
    }

    pub fn wait_for_exports(&mut self) -> Result<()> {
        self.exports.wait()
    }

    /// Waits until every frame and export so far is on disk.
    pub fn flush(&mut self) -> Result<()> {
        let frames = self.frames.as_mut().map_or(Ok(()), FrameSequence::flush);
        frames.and(self.exports.wait())
    }

    /// Writes the files that cover the whole run, the one that matters most first, and returns the stills.
    pub fn close(
        self,
        report: &Report,
        failure: Option<viewer::Failure>,
        figures: &mut RunFigures,
    ) -> Result<Vec<(u64, DynamicImage)>> {
        let out = &self.options.out;
        files::write_output(out, &out.join(REPORT), |file| report.write(file))?;
        if !self.options.exports.is_empty() {
            let samples = report.samples.values();
            let events: Vec<_> = report.events.iter().map(EventRecord::to_event).collect();
            self.exports.exporter.finish(self.scene, samples, &events)?;
            if self.options.exports.contains(&ExportFormat::Gltf) {
                model::export(&self.exports.exporter, self.scene, &self.options.pictures, report, &events)?;
            }
        }
        viewer::write_page(out, report, failure)?;
        let video = timed(&mut figures.render_seconds, || self.frames.map_or(Ok(()), FrameSequence::finish));
        figures.wall_seconds = self.options.started.elapsed().as_secs_f64();
        json::write_output(out, FIGURES, figures)?;
        video.map(|()| self.stills)
    }
}

/// Simulates a scene up to a step and draws it there, with any `overlay` added to its own and a label on each
/// of the `singled_out`. Returns None if it is interrupted.
pub fn picture_at(
    gpu: &Gpu,
    scene: &Arc<PreparedScene>,
    step: u64,
    overlay: Option<Overlay>,
    singled_out: Vec<ObjectId>,
) -> Result<Option<DynamicImage>> {
    let mut simulation = Simulation::new(gpu, scene.clone())?;
    while simulation.steps_taken() < step {
        if super::interrupt::is_requested() {
            return Ok(None);
        }
        simulation.advance(false)?;
    }
    let mut renderer = Renderer::new(gpu, scene, &PictureOptions::default())?;
    renderer.overlays.extend(overlay);
    renderer.singled_out = singled_out;
    let state = Arc::new(simulation.state(Detail::Sums)?);
    draw_still(&mut renderer, &mut simulation, &state).map(Some)
}

/// The present state with its particles, which are read back unless it has them already.
fn with_particles(simulation: &mut Simulation, state: &Arc<State>) -> Result<Arc<State>> {
    let count: u64 = state.sums.groups.iter().map(|group| group.count).sum();
    match state.particles.len() as u64 == count {
        true => Ok(state.clone()),
        false => simulation.state(Detail::EveryParticle).map(Arc::new),
    }
}

/// The picture of the simulation's present `state`, by the renderer's first camera.
pub fn draw_still(renderer: &mut Renderer, simulation: &mut Simulation, state: &Arc<State>) -> Result<DynamicImage> {
    with_moment(simulation, state, renderer.wants_particle_contacts(), |moment| renderer.draw(moment))
}

fn with_moment<T>(
    simulation: &mut Simulation,
    state: &Arc<State>,
    wants_particle_contacts: bool,
    draw: impl FnOnce(Moment) -> Result<T>,
) -> Result<T> {
    let particle_contacts = if wants_particle_contacts { simulation.particle_contacts()? } else { Vec::new() };
    let state = if wants_particle_contacts { &with_particles(simulation, state)? } else { state };
    let settings = &simulation.current_scene().render;
    let draws_particles = settings.particles;
    let shown: Vec<usize> = settings.show.iter().map(|shown| shown.measure).collect();
    let findings: Vec<_> = shown.into_iter().map(|measure| simulation.findings(measure)).collect::<Result<_>>()?;
    // The next use of the simulation overwrites these, so they come last.
    let particles = if draws_particles { simulation.shown_particles()? } else { None };
    draw(Moment {
        state,
        particles: particles.as_ref(),
        object_contacts: &simulation.object_contacts(),
        particle_contacts: &particle_contacts,
        findings: &findings,
    })
}
