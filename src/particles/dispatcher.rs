//! Records the dispatches of a given substep, and times them if asked.

use std::mem;
use std::ops::Range;

use vulkano::buffer::{BufferContents, Subbuffer};

use super::bodies::ObjectKinematics;
use super::division::Division;
use super::fixtures::Fixtures;
use super::interface::{SMALL_WORKGROUP_SIZE, Shader, WORKGROUP_SIZE};
use super::kernels::Kernels;
use super::recordings::{Dispatch, Recordings, Threads};
use super::snapshot::FIRST_CLOCK;
use super::storage::Storage;
use super::structs::PushConstants;
use super::waypoints::Courses;
use crate::error::Result;
use crate::gpu::{Commands, Gpu, Stopwatch};

/// A shorter run of dispatches is recorded anew, since a recording of its own would cost more than it saves.
const MIN_REPLAYED: usize = 8;

pub struct Dispatcher<'a> {
    pub gpu: &'a Gpu,
    pub fixtures: &'a Fixtures,
    pub storage: &'a Storage,
    pub division: Division,
    pub kernels: &'a mut Kernels,
    pub recordings: &'a mut Recordings,
    /// The objects for which the near list was last refreshed.
    pub refreshed_for: &'a mut (ObjectKinematics, Courses),
    /// The commands so far, and the dispatches that are to follow them. [`Self::commands`] joins the two.
    pub recorded: Commands,
    pub waiting: Vec<Dispatch>,
    pub timing: Option<Timing>,
    /// The clock of the submission's first substep.
    pub first_clock: u64,
    pub clock: u64,
    /// The time since the start of the step.
    pub elapsed: f64,
}

/// A mark before and after each dispatch, and the stage of the pipeline that the dispatch belongs to.
pub struct Timing {
    stopwatch: Stopwatch,
    stages: Vec<&'static str>,
}

impl Dispatcher<'_> {
    /// What every dispatch of this substep is given, unless it needs more.
    pub fn push_constants(&self) -> PushConstants {
        PushConstants {
            clock: (self.clock - self.first_clock) as u32,
            // Leapfrog keeps velocities half a substep behind positions, so it starts with half a kick.
            kick: if self.clock == FIRST_CLOCK { 0.5 } else { 1.0 },
            elapsed: self.elapsed as f32,
            flags: 0,
            body_task: 0,
            first_waypoint: 0,
            first_staged: 0,
            listed_part: 0,
            listed_parts: 0,
            zero: 0,
        }
    }

    pub fn run(&mut self, shader: Shader, threads: impl Into<Threads>) -> Result<()> {
        self.run_with(shader, threads, self.push_constants())
    }

    pub fn run_with_flags(&mut self, shader: Shader, threads: impl Into<Threads>, flags: u32) -> Result<()> {
        self.run_with(shader, threads, PushConstants { flags, ..self.push_constants() })
    }

    pub fn run_with(&mut self, shader: Shader, threads: impl Into<Threads>, constants: PushConstants) -> Result<()> {
        self.add(Dispatch { shader, threads: threads.into(), is_odd: self.clock % 2 == 1, constants })
    }

    /// For a shader that is to see the state which this substep has just made.
    pub fn run_on_next_state(&mut self, shader: Shader, threads: impl Into<Threads>) -> Result<()> {
        let constants = self.push_constants();
        self.add(Dispatch { shader, threads: threads.into(), is_odd: self.clock.is_multiple_of(2), constants })
    }

    fn add(&mut self, dispatch: Dispatch) -> Result<()> {
        let Some(timing) = &mut self.timing else {
            self.waiting.push(dispatch);
            return Ok(());
        };
        self.recorded.mark(&mut timing.stopwatch)?;
        record(self.gpu, &mut self.recorded, self.kernels, self.fixtures, &[dispatch])?;
        timing.stages.push(stage_of(dispatch.shader));
        self.recorded.mark(&mut timing.stopwatch)
    }

    /// For a command that is to follow every dispatch so far.
    pub fn commands(&mut self) -> Result<&mut Commands> {
        let dispatches = mem::take(&mut self.waiting);
        let mut record_into =
            |commands: &mut Commands| record(self.gpu, commands, self.kernels, self.fixtures, &dispatches);
        match dispatches.len() < MIN_REPLAYED {
            true => record_into(&mut self.recorded)?,
            false => self.recorded.replay(self.recordings.of(self.gpu, &dispatches, record_into)?)?,
        }
        Ok(&mut self.recorded)
    }

    /// Puts `data` at the start of a buffer, after every dispatch so far.
    pub fn write<T: BufferContents + Copy>(&mut self, buffer: &Subbuffer<[T]>, data: &[T]) -> Result<()> {
        if data.is_empty() { Ok(()) } else { self.commands()?.write(buffer, data) }
    }

    /// Sets some words of the measures' buffer to zero.
    pub fn clear_measured(&mut self, pieces: impl IntoIterator<Item = Range<u64>>) -> Result<()> {
        let fixtures = self.fixtures;
        pieces.into_iter().try_for_each(|words| self.commands()?.fill(&fixtures.measured(words), 0))
    }

    /// Whether the near list needs a refresh for these objects, which the caller then records.
    pub fn objects_have_changed(&mut self, kinematics: &ObjectKinematics, courses: &Courses) -> bool {
        let (known_kinematics, known_courses) = &mut *self.refreshed_for;
        let changed = known_kinematics != kinematics || known_courses != courses;
        if changed {
            known_kinematics.clone_from(kinematics);
            known_courses.clone_from(courses);
        }
        changed
    }
}

fn record(
    gpu: &Gpu,
    commands: &mut Commands,
    kernels: &mut Kernels,
    fixtures: &Fixtures,
    dispatches: &[Dispatch],
) -> Result<()> {
    kernels.prepare(dispatches.iter().map(|dispatch| dispatch.shader))?;
    for dispatch in dispatches {
        let pass = kernels.pass(dispatch.shader, dispatch.is_odd)?;
        commands.push(pass, &dispatch.constants)?;
        match dispatch.threads {
            Threads::AtLeast(threads) => {
                let size = if dispatch.shader == Shader::Bodies { SMALL_WORKGROUP_SIZE } else { WORKGROUP_SIZE };
                let (groups, row) = (threads.div_ceil(size), gpu.limits.row_workgroups);
                commands.dispatch_rows(pass, groups.min(row), groups.div_ceil(row))?;
            }
            Threads::Decided(size) => commands.dispatch_indirect(pass, fixtures.launches.clone().index(size as u64))?,
        }
    }
    Ok(())
}

impl Timing {
    pub fn new(stopwatch: Stopwatch) -> Self {
        Self { stopwatch, stages: Vec::new() }
    }

    /// The stage and the seconds of each dispatch, once they have all finished.
    pub fn finish(self) -> Result<impl Iterator<Item = (&'static str, f64)>> {
        // Every second lap lies between two dispatches.
        let seconds = self.stopwatch.laps()?.into_iter().step_by(2);
        Ok(self.stages.into_iter().zip(seconds))
    }
}

/// The name under which a profile counts a shader's time.
fn stage_of(shader: Shader) -> &'static str {
    match shader {
        Shader::Schedule => "rebuild checks",
        Shader::Bin | Shader::Sum | Shader::Scan | Shader::Scatter => "grid",
        Shader::Search => "neighbour search",
        Shader::Near => "boundary search",
        Shader::SortOrder | Shader::SortRename | Shader::SortGather | Shader::SortPutBack => "sorting",
        Shader::EmitBlock | Shader::EmitFill => "emitters",
        Shader::Sense => "sinks and sensors",
        Shader::LoneTouches | Shader::Boundary => "boundary contacts",
        Shader::Bodies => "bodies",
        Shader::Substep | Shader::TeamSubstep => "particle contacts and motion",
        Shader::MoveClumps => "motion of clumps",
        Shader::StrainBonds => "bonds",
        Shader::BoundaryListing
        | Shader::Census
        | Shader::ClumpCensus
        | Shader::SampleGroups
        | Shader::SampleSensors => "samples",
        Shader::MeasureCells | Shader::MeasurePlaces | Shader::MeasureTrails => "measures",
        Shader::Show => "frames",
    }
}
