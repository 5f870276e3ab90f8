//! Every dispatch of the particle pipeline, in order.

use super::Setup;
use super::inputs::{StepInput, fields};
use super::layout::STATE_COLUMNS;
use super::params::params;
use super::recorder::Recorder;
use super::shaders::{Launch, Shader};
use crate::error::Result;

// The values of `moment.task`, under the names that each shader gives them.
const FORCE_REBUILD: u32 = 1;
const REFRESH_NEAR: u32 = 2;
const JUST_SORTED: u32 = 4;
const CHECK_FOLLOWS: u32 = 1;
const STEP_ENDS: u32 = 2;
const MEASURE_LOADS: u32 = 1;
const START_STEP: u32 = 0;
const ADVANCE: u32 = 1;
const PLACE: u32 = 2;
const BLOCK: u32 = 0;
const FILL: u32 = 1;
const NOTE_ORDER: u32 = 0;
const RENAME: u32 = 1;
const GATHER: u32 = 2;
const PUT_BACK: u32 = 3;

/// What only some substeps begin with.
#[derive(Debug, Clone, Copy, Default)]
pub struct Chores {
    /// Taking up after a halt.
    pub restarts: bool,
    /// Changing to the tuning that the setup now holds.
    pub retunes: bool,
    pub sorts: bool,
}

/// One substep: number `index` of its step.
pub fn substep(recorder: &mut Recorder, setup: &Setup, input: &StepInput, index: u32, chores: Chores) -> Result<()> {
    let Chores { restarts, retunes, sorts } = chores;
    let (features, interval) = (&setup.features, setup.tuning.check_interval);
    if retunes {
        recorder.commands.write(&recorder.fixtures.params, &[params(setup, &recorder.layout)])?;
    }
    if index == 0 || restarts {
        hand_over(recorder, setup, input, index == 0)?;
    }
    if index == 0 {
        emit(recorder, input)?;
    }
    if sorts {
        sort(recorder)?;
    }
    if index.is_multiple_of(interval) || restarts || retunes {
        let refreshes = index == 0 && recorder.stage_has_changed(&input.stage);
        let task = flag(sorts, JUST_SORTED) | flag(sorts || retunes, FORCE_REBUILD) | flag(refreshes, REFRESH_NEAR);
        rebuild_if_due(recorder, setup, task)?;
    }
    if features.senses() {
        recorder.run(Shader::Sense, Launch::Near, 0)?;
    }
    if features.has_boundaries() {
        recorder.run(Shader::Boundary, Launch::Near, flag(input.measures_loads, MEASURE_LOADS))?;
    }
    if features.moving_solids {
        recorder.run(Shader::Bodies, Launch::Bodies, ADVANCE)?;
    }
    let ends = index + 1 == setup.scene.stepping.substeps;
    let check_follows = ends || (index + 1).is_multiple_of(interval);
    recorder.run(Shader::Substep, Launch::Particles, flag(check_follows, CHECK_FOLLOWS) | flag(ends, STEP_ENDS))
}

/// Measures the contacts at the start of a step. It lists part `part` of `parts` of them; none if that is 0.
pub fn census(recorder: &mut Recorder, setup: &Setup, input: &StepInput, part: u32, parts: u32) -> Result<()> {
    hand_over(recorder, setup, input, true)?;
    let refreshes = recorder.stage_has_changed(&input.stage);
    rebuild_if_due(recorder, setup, flag(refreshes, REFRESH_NEAR))?;
    if setup.features.has_boundaries() {
        recorder.run_census(Shader::Boundary, Launch::Near, parts, part)?;
    }
    recorder.run_census(Shader::Substep, Launch::Particles, parts, part)
}

/// Gives the device this step's fields and objects.
fn hand_over(recorder: &mut Recorder, setup: &Setup, input: &StepInput, starts: bool) -> Result<()> {
    let fixtures = recorder.fixtures;
    recorder.commands.write(&fixtures.fields, &fields(setup, input.step))?;
    if setup.features.solids {
        let stage = setup.rig.pack(setup, &input.stage, input.slack);
        recorder.commands.write(&fixtures.bodies, &stage.bodies)?;
        recorder.commands.write(&fixtures.mounts, &stage.mounts)?;
        recorder.commands.write(&fixtures.supports, &stage.supports)?;
        recorder.commands.write(&fixtures.tree, &stage.tree)?;
        recorder.run(Shader::Bodies, Launch::Bodies, if starts { START_STEP } else { PLACE })?;
    }
    Ok(())
}

/// An emitter only ever catches up with what is due, so doing this again after a halt adds nothing.
fn emit(recorder: &mut Recorder, input: &StepInput) -> Result<()> {
    let fixtures = recorder.fixtures;
    for (emission, offers) in &input.emissions {
        recorder.commands.write(&fixtures.emission, &[*emission])?;
        recorder.commands.write(&fixtures.offers, offers)?;
        recorder.run(Shader::Emit, Launch::Particles, BLOCK)?;
        recorder.run(Shader::Emit, Launch::Once, FILL)?;
    }
    Ok(())
}

/// The device makes these dispatches empty unless a particle has moved far enough.
fn rebuild_if_due(recorder: &mut Recorder, setup: &Setup, task: u32) -> Result<()> {
    build_grid(recorder, task)?;
    recorder.run(Shader::Search, Launch::RebuildParticles, 0)?;
    if setup.features.has_boundaries() || setup.features.senses() {
        recorder.run(Shader::Near, Launch::RefreshParticles, 0)?;
    }
    Ok(())
}

fn build_grid(recorder: &mut Recorder, task: u32) -> Result<()> {
    recorder.run(Shader::Schedule, Launch::Once, task)?;
    recorder.run(Shader::Bin, Launch::RebuildParticles, 0)?;
    recorder.run(Shader::Sum, Launch::RebuildRuns, 0)?;
    recorder.run(Shader::Scan, Launch::RebuildRuns, 0)?;
    recorder.run(Shader::Scatter, Launch::RebuildParticles, 0)
}

fn sort(recorder: &mut Recorder) -> Result<()> {
    build_grid(recorder, FORCE_REBUILD)?;
    recorder.run(Shader::Sort, Launch::Particles, NOTE_ORDER)?;
    recorder.run(Shader::Sort, Launch::Particles, RENAME)?;
    for column in (0..STATE_COLUMNS + recorder.layout.store_columns()).step_by(STATE_COLUMNS as usize) {
        recorder.run_with(Shader::Sort, Launch::Particles, GATHER, column)?;
        recorder.run_with(Shader::Sort, Launch::Particles, PUT_BACK, column)?;
    }
    Ok(())
}

fn flag(holds: bool, bits: u32) -> u32 {
    if holds { bits } else { 0 }
}
