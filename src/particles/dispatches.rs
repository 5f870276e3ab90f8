//! Every dispatch of the particle pipeline, in order.

use super::Setup;
use super::dispatcher::Dispatcher;
use super::inputs::{StepInput, fields};
use super::layout::STATE_COLUMNS;
use super::params::params;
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
pub fn substep(
    dispatcher: &mut Dispatcher,
    setup: &Setup,
    input: &StepInput,
    index: u32,
    chores: Chores,
) -> Result<()> {
    let Chores { restarts, retunes, sorts } = chores;
    let (features, interval) = (&setup.features, setup.tuning.check_interval);
    if retunes {
        dispatcher.commands.write(&dispatcher.fixtures.params, &[params(setup, &dispatcher.layout)])?;
    }
    if index == 0 || restarts {
        hand_over(dispatcher, setup, input, index == 0)?;
    }
    if index == 0 {
        emit(dispatcher, input)?;
    }
    if sorts {
        sort(dispatcher)?;
    }
    if index.is_multiple_of(interval) || restarts || retunes {
        let refreshes = index == 0 && dispatcher.objects_have_changed(&input.kinematics);
        let task = flag(sorts, JUST_SORTED) | flag(sorts || retunes, FORCE_REBUILD) | flag(refreshes, REFRESH_NEAR);
        rebuild_if_due(dispatcher, setup, task)?;
    }
    if features.senses() {
        dispatcher.run(Shader::Sense, Launch::Near, 0)?;
    }
    if features.has_boundaries() {
        dispatcher.run(Shader::Boundary, Launch::Near, flag(input.measures_loads, MEASURE_LOADS))?;
    }
    if features.moving_solids {
        dispatcher.run(Shader::Bodies, Launch::Bodies, ADVANCE)?;
    }
    let ends = index + 1 == setup.scene.stepping.substeps;
    let check_follows = ends || (index + 1).is_multiple_of(interval);
    dispatcher.run(Shader::Substep, Launch::Particles, flag(check_follows, CHECK_FOLLOWS) | flag(ends, STEP_ENDS))
}

/// Measures the contacts at the start of a step. It lists part `part` of `parts` of them; none if that is 0.
pub fn census(dispatcher: &mut Dispatcher, setup: &Setup, input: &StepInput, part: u32, parts: u32) -> Result<()> {
    hand_over(dispatcher, setup, input, true)?;
    let refreshes = dispatcher.objects_have_changed(&input.kinematics);
    rebuild_if_due(dispatcher, setup, flag(refreshes, REFRESH_NEAR))?;
    if setup.features.has_boundaries() {
        dispatcher.run_census(Shader::Boundary, Launch::Near, parts, part)?;
    }
    dispatcher.run_census(Shader::Substep, Launch::Particles, parts, part)
}

/// Gives the device this step's fields and objects.
fn hand_over(dispatcher: &mut Dispatcher, setup: &Setup, input: &StepInput, starts: bool) -> Result<()> {
    let fixtures = dispatcher.fixtures;
    dispatcher.commands.write(&fixtures.fields, &fields(setup, input.step))?;
    if setup.features.solids {
        let kinematics = setup.met.pack(setup, &input.kinematics, input.slack);
        dispatcher.commands.write(&fixtures.bodies, &kinematics.bodies)?;
        dispatcher.commands.write(&fixtures.mounts, &kinematics.mounts)?;
        dispatcher.commands.write(&fixtures.supports, &kinematics.supports)?;
        dispatcher.commands.write(&fixtures.tree, &kinematics.tree)?;
        dispatcher.run(Shader::Bodies, Launch::Bodies, if starts { START_STEP } else { PLACE })?;
    }
    Ok(())
}

/// An emitter only ever catches up with what is due, so doing this again after a halt adds nothing.
fn emit(dispatcher: &mut Dispatcher, input: &StepInput) -> Result<()> {
    let fixtures = dispatcher.fixtures;
    for (emission, offers) in &input.emissions {
        dispatcher.commands.write(&fixtures.emission, &[*emission])?;
        dispatcher.commands.write(&fixtures.offers, offers)?;
        dispatcher.run(Shader::Emit, Launch::Particles, BLOCK)?;
        dispatcher.run(Shader::Emit, Launch::Once, FILL)?;
    }
    Ok(())
}

/// The device makes these dispatches empty unless a particle has moved far enough.
fn rebuild_if_due(dispatcher: &mut Dispatcher, setup: &Setup, task: u32) -> Result<()> {
    build_grid(dispatcher, task)?;
    dispatcher.run(Shader::Search, Launch::RebuildParticles, 0)?;
    if setup.features.has_boundaries() || setup.features.senses() {
        dispatcher.run(Shader::Near, Launch::RefreshParticles, 0)?;
    }
    Ok(())
}

fn build_grid(dispatcher: &mut Dispatcher, task: u32) -> Result<()> {
    dispatcher.run(Shader::Schedule, Launch::Once, task)?;
    dispatcher.run(Shader::Bin, Launch::RebuildParticles, 0)?;
    dispatcher.run(Shader::Sum, Launch::RebuildRuns, 0)?;
    dispatcher.run(Shader::Scan, Launch::RebuildRuns, 0)?;
    dispatcher.run(Shader::Scatter, Launch::RebuildParticles, 0)
}

fn sort(dispatcher: &mut Dispatcher) -> Result<()> {
    build_grid(dispatcher, FORCE_REBUILD)?;
    dispatcher.run(Shader::Sort, Launch::Particles, NOTE_ORDER)?;
    dispatcher.run(Shader::Sort, Launch::Particles, RENAME)?;
    for column in (0..STATE_COLUMNS + dispatcher.layout.store_columns()).step_by(STATE_COLUMNS as usize) {
        dispatcher.run_with(Shader::Sort, Launch::Particles, GATHER, column)?;
        dispatcher.run_with(Shader::Sort, Launch::Particles, PUT_BACK, column)?;
    }
    Ok(())
}

fn flag(holds: bool, bits: u32) -> u32 {
    if holds { bits } else { 0 }
}
