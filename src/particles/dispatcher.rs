//! Records dispatches for a given moment, and times them if asked.

use vulkano::buffer::Subbuffer;
use vulkano::command_buffer::DispatchIndirectCommand;

use super::buffers::Fixtures;
use super::kernels::Kernels;
use super::layout::Layout;
use super::met_objects::ObjectKinematics;
use super::shaders::{Launch, Moment, Pushed, Shader};
use crate::error::Result;
use crate::gpu::{Commands, Stopwatch};

pub struct Dispatcher<'a> {
    pub commands: Commands,
    pub fixtures: &'a Fixtures,
    pub layout: Layout,
    pub kernels: &'a mut Kernels,
    /// The objects for which the near lists were last refreshed.
    pub refreshed_for: &'a mut ObjectKinematics,
    pub timing: Option<Timing>,
    pub clock: u64,
    /// The time since the start of the step.
    pub elapsed: f64,
}

/// Two marks for each dispatch, and which stage it was.
pub struct Timing {
    pub stopwatch: Stopwatch,
    pub stages: Vec<&'static str>,
}

impl Dispatcher<'_> {
    pub fn run(&mut self, shader: Shader, launch: Launch, task: u32) -> Result<()> {
        self.run_with(shader, launch, task, 0)
    }

    pub fn run_with(&mut self, shader: Shader, launch: Launch, task: u32, argument: u32) -> Result<()> {
        // Leapfrog keeps velocities half a substep behind positions.
        let kick = if self.clock == 1 { 0.5 } else { 1.0 };
        self.dispatch(shader, false, launch, self.moment(kick, task, argument))
    }

    pub fn run_census(&mut self, shader: Shader, launch: Launch, task: u32, argument: u32) -> Result<()> {
        let kick = if self.clock == 1 { 0.0 } else { 0.5 };
        self.dispatch(shader, true, launch, self.moment(kick, task, argument))
    }

    /// Whether the near lists need a refresh for these objects, which the caller then records.
    pub fn objects_have_changed(&mut self, kinematics: &ObjectKinematics) -> bool {
        let changed = self.refreshed_for != kinematics;
        if changed {
            self.refreshed_for.clone_from(kinematics);
        }
        changed
    }

    fn moment(&self, kick: f32, task: u32, argument: u32) -> Moment {
        Moment { clock: self.clock as u32, kick, elapsed: self.elapsed as f32, task, argument }
    }

    fn dispatch(&mut self, shader: Shader, census: bool, launch: Launch, moment: Moment) -> Result<()> {
        let pass = self.kernels.pass(shader, census, self.clock)?;
        let row = 16 * launch as u64;
        let groups: Subbuffer<[DispatchIndirectCommand]> =
            self.fixtures.control.as_bytes().clone().slice(row..row + 12).reinterpret();
        if let Some(timing) = &mut self.timing {
            self.commands.mark(&mut timing.stopwatch)?;
            timing.stages.push(if census { "samples" } else { stage_name(shader) });
        }
        self.commands.push(pass, &Pushed { given_moment: moment })?;
        self.commands.dispatch_indirect(pass, &groups)?;
        self.timing.as_mut().map_or(Ok(()), |timing| self.commands.mark(&mut timing.stopwatch))
    }
}

fn stage_name(shader: Shader) -> &'static str {
    match shader {
        Shader::Schedule => "rebuild checks",
        Shader::Bin | Shader::Sum | Shader::Scan | Shader::Scatter => "grid",
        Shader::Search => "neighbour search",
        Shader::Near => "boundary search",
        Shader::Sort => "sorting",
        Shader::Emit => "emitters",
        Shader::Sense => "sinks and sensors",
        Shader::Boundary => "boundary contacts",
        Shader::Bodies => "bodies",
        Shader::Substep => "particle contacts and motion",
    }
}
