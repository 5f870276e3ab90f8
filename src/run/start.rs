//! Where a run starts: at step 0, or at a checkpoint.

use std::path::Path;
use std::sync::Arc;

use super::options::Options;
use super::watcher::Watcher;
use crate::checkpoint::{self, Checkpoint, CheckpointHeader};
use crate::error::{Error, Result};
use crate::files;
use crate::gpu::Gpu;
use crate::placement::PlacedScene;
use crate::prepare::PreparedScene;
use crate::report::{self, EventRecord, Heading, Report, Samples};
use crate::simulation::{SOLVER_REVISION, Simulation, SolverState};
use crate::state::{Detail, State};

pub struct Start {
    pub simulation: Simulation,
    pub state: State,
    pub report: Report,
    pub resting_since: Option<u64>,
}

impl Start {
    pub fn of(gpu: &Gpu, scene: &Arc<PreparedScene>, options: &Options, watcher: &mut dyn Watcher) -> Result<Self> {
        if let Some(path) = &options.resume {
            return Self::resume(gpu, scene, path, &options.out, watcher);
        }
        let mut simulation = Simulation::new(gpu, scene.clone())?;
        let state = simulation.state(options.hash_version.detail())?;
        Ok(Self {
            report: Report::begin(
                scene,
                Heading::of(scene, SOLVER_REVISION, options.hash_version),
                &state,
                &options.out,
            ),
            simulation,
            state,
            resting_since: None,
        })
    }

    fn resume(
        gpu: &Gpu,
        scene: &Arc<PreparedScene>,
        path: &Path,
        out: &Path,
        watcher: &mut dyn Watcher,
    ) -> Result<Self> {
        let (Checkpoint { header, state, report, samples, object_solver, measures }, particle_solver) =
            Checkpoint::read(path)?;
        let mut state = Arc::unwrap_or_clone(state);
        let file = path.display();
        let own = header_of(scene)?;
        if header.fingerprint != own.fingerprint || header.objects != own.objects || header.groups != own.groups {
            let origin = match header.scene == scene.name {
                true => format!("{} has changed since, or is run with other --set values", scene.file.display()),
                false => format!("it was written by \"{}\", and this is \"{}\"", header.scene, scene.name),
            };
            return Err(Error::Input(format!(
                "{file} is a checkpoint of another scene: {origin}. Only `steps` and the outputs may differ. To start \
                 a new scene from its particles, name it as a group's `file`"
            )));
        }
        if state.step > scene.steps {
            return Err(Error::Input(format!(
                "{file} is at step {}, past the run's last step, {}. Raise --steps, or use an earlier checkpoint",
                state.step, scene.steps
            )));
        }
        let exact = header.solver == SOLVER_REVISION;
        if !exact {
            watcher.warning(format!(
                "{file} was written by solver revision {}, and this is revision {SOLVER_REVISION}. The run goes on \
                 from its positions and velocities without the contact history, so the resume is not exact",
                header.solver
            ));
        }
        let solver = exact.then_some(SolverState { objects: object_solver, particles: particle_solver, measures });
        let stored: Report = report::parse(&report, path, "report")?;
        let samples = gather_samples(&stored.samples, samples.as_deref(), path, out)?;
        // One report's hashes are all of one version.
        let heading = Heading::of(scene, SOLVER_REVISION, stored.heading.hash_version);
        let report = Report { heading, samples, ..stored };
        let events = report.events.iter().map(EventRecord::to_event).collect();
        let mut simulation = Simulation::resume(gpu, scene.clone(), &state, events, solver)?;
        State { sums: state.sums, measures: state.measures, .. } = simulation.state(Detail::Sums)?;
        Ok(Self { simulation, state, report, resting_since: header.resting_since })
    }
}

/// The samples of the checkpoint at `path`, those in its report and then the packed ones, for a run into `out`.
fn gather_samples(in_report: &Samples, packed: Option<&[u8]>, path: &Path, out: &Path) -> Result<Samples> {
    let damaged = |error| Error::Input(format!("{} {}", path.display(), checkpoint::damaged(error)));
    let unpacked = packed.map(Samples::unpack).transpose().map_err(damaged)?;
    let mut samples = Samples::kept_in(out);
    for sample in in_report.iter().map(Ok).chain(unpacked.into_iter().flatten()) {
        samples.push(&sample.map_err(damaged)?).map_err(|error| files::cannot_write(out, &error))?;
    }
    Ok(samples)
}

/// What every checkpoint of this scene says about it.
pub fn header_of(scene: &PlacedScene) -> Result<CheckpointHeader> {
    Ok(CheckpointHeader {
        scene: scene.name.clone(),
        fingerprint: scene.fingerprint()?,
        solver: SOLVER_REVISION,
        dimensions: scene.dimensions.count(),
        objects: scene.objects.iter().map(|object| object.name.clone()).collect(),
        groups: scene.groups.iter().map(|group| group.name.clone()).collect(),
        resting_since: None,
    })
}
