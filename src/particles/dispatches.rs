//! Every dispatch of the particle pipeline, in order.

use super::bodies::{ObjectKinematics, PackedObjects};
use super::dispatcher::Dispatcher;
use super::division::Division;
use super::emission::EmitterOffers;
use super::fields::pack_fields;
use super::interface::{BodyTask, LaunchSize, OPEN_FLAGS, STAGED_RECORDS, Shader, flag};
use super::lattices::pack_lattices;
use super::measures::GridSnapshots;
use super::recordings::Threads;
use super::sample::empty_group_samples;
use super::setup::Setup;
use super::snapshot::FIRST_CLOCK;
use super::structs::PushConstants;
use super::waypoints::Courses;
use crate::error::Result;
use crate::gpu::ShaderBuild;
use crate::scene::{Group, Measure, MeasureKind};
use crate::state::GroupId;

/// The maps look at the particles once in this many substeps, and as a step ends.
const SUBSTEPS_PER_TRAIL: u32 = 4;

/// What the host hands to the device for one step. It is kept until the step has finished, since a halt replays it.
pub struct StepInput {
    /// How many steps came before.
    pub step: u64,
    pub first_clock: u64,
    pub kinematics: ObjectKinematics,
    pub courses: Courses,
    pub fields_swerve: bool,
    /// See [`PackedObjects::new`].
    pub slack: f64,
    pub emitters: Vec<EmitterOffers>,
    pub measures_loads: bool,
}

/// What only some substeps begin with.
#[derive(Debug, Clone, Copy, Default)]
pub struct Chores {
    /// The substep is the first after a halt.
    pub restarts: bool,
    /// The tuning or the layout has changed, and the lists depend on both.
    pub retunes: bool,
    pub sorts: bool,
}

/// Which contacts a census lists: those of the particles whose id, divided by `parts`, leaves `part`.
#[derive(Debug, Clone, Copy)]
pub struct Listing {
    pub part: u32,
    pub parts: u32,
}

impl Listing {
    pub const NONE: Self = Self { part: 0, parts: 0 };
    pub const ALL: Self = Self { part: 0, parts: 1 };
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
    let features = &setup.features;
    let check_interval = setup.tuning.check_interval;
    let starts_step = index == 0;
    let ends_step = index + 1 == setup.substeps();

    if starts_step || restarts || input.fields_swerve {
        hand_over_fields(dispatcher, setup, input, index)?;
    }
    if starts_step {
        hand_over_objects(dispatcher, setup, input, BodyTask::StartStep)?;
        emit(dispatcher, input)?;
    } else if restarts {
        hand_over_objects(dispatcher, setup, input, BodyTask::Place)?;
    }
    if sorts {
        sort(dispatcher)?;
    }
    if index.is_multiple_of(check_interval) || restarts || retunes {
        let refreshes = starts_step && dispatcher.objects_have_changed(&input.kinematics, &input.courses);
        let flags = flag_if(sorts, flag::JUST_SORTED)
            | flag_if(sorts || retunes, flag::FORCE_REBUILD)
            | flag_if(refreshes, flag::REFRESH_NEAR);
        // Lavapipe wakes no thread for an empty dispatch, so a check that would change nothing is made empty.
        let is_routine = !(starts_step || restarts || retunes) && dispatcher.gpu.shader_build == ShaderBuild::Software;
        let checks = if is_routine { LaunchSize::Check.into() } else { Threads::AtLeast(1) };
        dispatcher.run_with_flags(Shader::Schedule, checks, flags)?;
        rebuild_if_due(dispatcher, setup)?;
    }

    let follows_trails = setup.measures.switches.maps > 0;
    if follows_trails && starts_step && (input.first_clock == FIRST_CLOCK || !input.emitters.is_empty()) {
        // The maps see where new particles start.
        dispatcher.run(Shader::MeasureTrails, LaunchSize::Particles)?;
    }
    if features.senses {
        dispatcher.run(Shader::Sense, LaunchSize::Near)?;
    }
    let snapshot = flag_if(takes_snapshot(setup, input, index), flag::MEASURE_GRIDS);
    if features.switches.has_boundaries && !dispatcher.division.switches.fuses_walls {
        meet_boundaries(dispatcher, flag_if(input.measures_loads, flag::MEASURE_LOADS) | snapshot)?;
    }
    strain_bonds(dispatcher, PushConstants { flags: snapshot, ..dispatcher.push_constants() })?;
    if snapshot != 0 {
        dispatcher.run_with_flags(Shader::MeasureCells, LaunchSize::Particles, snapshot)?;
    }
    let check_follows = ends_step || (index + 1).is_multiple_of(check_interval);
    let flags = flag_if(check_follows, flag::CHECK_FOLLOWS) | flag_if(ends_step, flag::STEP_ENDS);
    match dispatcher.division.has_teams {
        true => dispatcher.run_with_flags(Shader::TeamSubstep, LaunchSize::Teams, flags)?,
        false => dispatcher.run_with_flags(Shader::Substep, LaunchSize::Particles, flags)?,
    }
    if features.has_moving_solids {
        advance_bodies(dispatcher, setup, &input.courses, index, restarts, flags)?;
    }
    if features.switches.has_clumps {
        dispatcher.run_with_flags(Shader::MoveClumps, clump_threads(dispatcher, setup), flags)?;
    }
    if follows_trails && (ends_step || (index + 1).is_multiple_of(SUBSTEPS_PER_TRAIL)) {
        dispatcher.run_on_next_state(Shader::MeasureTrails, LaunchSize::Particles)?;
    }
    Ok(())
}

fn meet_boundaries(dispatcher: &mut Dispatcher, flags: u32) -> Result<()> {
    if !dispatcher.division.switches.tries_lone_touches {
        return dispatcher.run_with_flags(Shader::Boundary, LaunchSize::Near, flags);
    }
    dispatcher.run(Shader::LoneTouches, LaunchSize::Near)?;
    let is_even = dispatcher.clock.is_multiple_of(2);
    let deferred = if is_even { LaunchSize::DeferredEven } else { LaunchSize::DeferredOdd };
    dispatcher.run_with_flags(Shader::Boundary, deferred, flags)
}

/// Compiles at once the large shaders that the first census and the first substeps will ask for in turn, which keeps the
/// cores busier.
fn compile_ahead(dispatcher: &mut Dispatcher, setup: &Setup) -> Result<()> {
    let (switches, Division { switches: work, has_teams }) = (setup.features.switches, dispatcher.division);
    let steps = setup.scene.steps > 0;
    let wanted = [
        (Shader::Bodies, switches.has_solids),
        (Shader::Boundary, switches.has_boundaries),
        (Shader::Near, switches.has_boundaries),
        (Shader::Census, true),
        (Shader::LoneTouches, steps && work.tries_lone_touches),
        (if has_teams { Shader::TeamSubstep } else { Shader::Substep }, steps),
    ];
    dispatcher.kernels.prepare(wanted.into_iter().filter_map(|(shader, is_wanted)| is_wanted.then_some(shader)))
}

/// Readies the measures for a submission with this number of substeps.
pub fn open_measures(
    dispatcher: &mut Dispatcher,
    setup: &Setup,
    input: &StepInput,
    substeps: u32,
    starts_means: bool,
) -> Result<()> {
    let scene = &setup.scene;
    let flags: Vec<u32> =
        scene.measures.iter().map(|measure| measure.is_open_after(input.step, scene.dt).into()).collect();
    dispatcher.write(&dispatcher.fixtures.measures.clone().slice(u64::from(OPEN_FLAGS)..), &flags)?;
    dispatcher.clear_measured(setup.measures.since_sample().filter(|_| starts_means))?;
    dispatcher.clear_measured(setup.measures.slots(substeps))
}

fn takes_snapshot(setup: &Setup, input: &StepInput, index: u32) -> bool {
    let scene = &setup.scene;
    let takes_some = |measure: &Measure| {
        matches!(measure.kind, MeasureKind::Grid(_) | MeasureKind::Bulk(_))
            && measure.is_open_after(input.step, scene.dt)
    };
    scene.measures.iter().any(takes_some) && GridSnapshots::new(setup.substeps()).is_due(input.step, index)
}

/// Measures the contacts at the start of a step.
pub fn census(
    dispatcher: &mut Dispatcher,
    setup: &Setup,
    input: &StepInput,
    listing: Listing,
    retunes: bool,
) -> Result<()> {
    compile_ahead(dispatcher, setup)?;
    hand_over_fields(dispatcher, setup, input, 0)?;
    hand_over_objects(dispatcher, setup, input, BodyTask::StartStep)?;
    let refreshes = dispatcher.objects_have_changed(&input.kinematics, &input.courses);
    let flags = flag_if(retunes, flag::FORCE_REBUILD) | flag_if(refreshes, flag::REFRESH_NEAR);
    dispatcher.run_with_flags(Shader::Schedule, Threads::AtLeast(1), flags)?;
    rebuild_if_due(dispatcher, setup)?;

    dispatcher.write(&dispatcher.fixtures.group_samples, &empty_group_samples(setup))?;
    dispatcher.clear_measured(setup.measures.of_census())?;
    let constants = PushConstants {
        // Half a kick synchronises the velocities with the positions. Before the first substep they need none.
        kick: if dispatcher.clock == FIRST_CLOCK { 0.0 } else { 0.5 },
        flags: flag::CENSUS,
        listed_part: listing.part,
        listed_parts: listing.parts,
        ..dispatcher.push_constants()
    };
    if setup.features.switches.has_boundaries {
        dispatcher.run_with(Shader::Boundary, LaunchSize::Near, constants)?;
        if listing.parts > 0 {
            dispatcher.run_with(Shader::BoundaryListing, LaunchSize::Near, constants)?;
        }
    }
    strain_bonds(dispatcher, constants)?;
    dispatcher.run_with(Shader::Census, LaunchSize::Particles, constants)?;
    if setup.features.switches.has_clumps {
        dispatcher.run_with(Shader::ClumpCensus, clump_threads(dispatcher, setup), constants)?;
    }
    Ok(())
}

fn strain_bonds(dispatcher: &mut Dispatcher, constants: PushConstants) -> Result<()> {
    match dispatcher.fixtures.bonds.count {
        0 => Ok(()),
        count => dispatcher.run_with(Shader::StrainBonds, Threads::AtLeast(count), constants),
    }
}

/// At least one thread for each clump. Only the device has counted the clumps, so this is an upper bound.
fn clump_threads(dispatcher: &Dispatcher, setup: &Setup) -> Threads {
    let most = |(id, group): (GroupId, &Group)| {
        let fitting = dispatcher.storage.layout.capacity as usize / group.spheres_per_grain();
        if group.emitter().is_some() { fitting } else { setup.scene.particles.count_of(id) }
    };
    let clumps: usize = setup.scene.groups_with_ids().filter(|(_, group)| group.shape.is_some()).map(most).sum();
    Threads::AtLeast(clumps.clamp(1, dispatcher.storage.layout.most_clumps() as usize) as u32)
}

/// Finds where on the maps the particles lie, after a census.
pub fn find_deposits(dispatcher: &mut Dispatcher, setup: &Setup) -> Result<()> {
    dispatcher.clear_measured(setup.measures.deposits())?;
    dispatcher.run_with_flags(Shader::MeasurePlaces, LaunchSize::Particles, flag::MEASURE_DEPOSITS)
}

/// Sums what a census has just measured.
pub fn sum_census(dispatcher: &mut Dispatcher, setup: &Setup) -> Result<()> {
    let measures = setup.measures.switches;
    if measures.bulks > 0 {
        dispatcher.run_with_flags(Shader::MeasureCells, LaunchSize::Particles, flag::CENSUS)?;
    }
    if measures.heaps + measures.maps > 0 {
        dispatcher.run(Shader::MeasurePlaces, LaunchSize::Particles)?;
    }
    if setup.features.switches.has_sensors {
        let occupancies = &dispatcher.fixtures.occupancies;
        dispatcher.commands()?.fill(occupancies, 0)?;
        dispatcher.run(Shader::SampleSensors, LaunchSize::Particles)?;
    }
    dispatcher.run(Shader::SampleGroups, LaunchSize::Sample)
}

fn hand_over_fields(dispatcher: &mut Dispatcher, setup: &Setup, input: &StepInput, index: u32) -> Result<()> {
    dispatcher.write(&dispatcher.fixtures.fields, &pack_fields(setup, input.step, index))
}

fn hand_over_objects(dispatcher: &mut Dispatcher, setup: &Setup, input: &StepInput, task: BodyTask) -> Result<()> {
    let fixtures = dispatcher.fixtures;
    if setup.features.switches.has_solids || setup.features.switches.has_terrain {
        dispatcher.write(&fixtures.lattices, &pack_lattices(setup, &input.kinematics))?;
    }
    if setup.features.switches.has_solids {
        let objects = PackedObjects::new(setup, &input.kinematics, &input.courses, input.slack);
        dispatcher.write(&fixtures.bodies, &objects.bodies)?;
        dispatcher.write(&fixtures.mounts, &objects.mounts)?;
        dispatcher.write(&fixtures.supports, &objects.supports)?;
        dispatcher.write(&fixtures.tree, &objects.tree)?;
        fixtures.links.write(dispatcher.commands()?, setup, &input.kinematics, &input.courses)?;
        run_bodies(dispatcher, setup, task, dispatcher.push_constants())?;
    }
    Ok(())
}

/// After a halt, the device holds the waypoints of some later substep, since only dispatches are skipped.
fn advance_bodies(
    dispatcher: &mut Dispatcher,
    setup: &Setup,
    courses: &Courses,
    index: u32,
    restarts: bool,
    flags: u32,
) -> Result<()> {
    let first_waypoint = courses.first_waypoint(index);
    if first_waypoint.is_some_and(|first| first == 0 || restarts) {
        dispatcher.write(&dispatcher.fixtures.waypoints, &courses.batch(setup, index))?;
    }
    let constants = PushConstants { first_waypoint: first_waypoint.unwrap_or(0), flags, ..dispatcher.push_constants() };
    run_bodies(dispatcher, setup, BodyTask::Advance, constants)
}

fn run_bodies(dispatcher: &mut Dispatcher, setup: &Setup, task: BodyTask, constants: PushConstants) -> Result<()> {
    let constants = PushConstants { body_task: task.code(), ..constants };
    dispatcher.run_with(Shader::Bodies, Threads::AtLeast(setup.met.bodies.len() as u32), constants)
}

/// An emitter only ever catches up with what is due, so doing this again after a halt adds nothing.
fn emit(dispatcher: &mut Dispatcher, input: &StepInput) -> Result<()> {
    let fixtures = dispatcher.fixtures;
    for emitter in &input.emitters {
        dispatcher.write(&fixtures.emission, &[emitter.emission])?;
        dispatcher.write(&fixtures.offers, &emitter.offers)?;
        dispatcher.run(Shader::EmitBlock, Threads::AtLeast(dispatcher.storage.layout.capacity))?;
        dispatcher.run(Shader::EmitFill, Threads::AtLeast(1))?;
    }
    Ok(())
}

/// The check before these makes them empty unless a particle has moved far enough, or its flags ask for them.
fn rebuild_if_due(dispatcher: &mut Dispatcher, setup: &Setup) -> Result<()> {
    if setup.scene.has_lone_particles() {
        dispatcher.run_with_flags(Shader::Bin, LaunchSize::RebuildParticles, flag::ONLY_ANCHORS)?;
    } else {
        build_grid(dispatcher)?;
        dispatcher.run(Shader::Search, LaunchSize::RebuildParticles)?;
    }
    if setup.features.switches.has_boundaries || setup.features.senses {
        dispatcher.run(Shader::Near, LaunchSize::RefreshParticles)?;
    }
    Ok(())
}

fn build_grid(dispatcher: &mut Dispatcher) -> Result<()> {
    dispatcher.run(Shader::Bin, LaunchSize::RebuildParticles)?;
    dispatcher.run(Shader::Sum, LaunchSize::RebuildRuns)?;
    dispatcher.run(Shader::Scan, LaunchSize::RebuildRuns)?;
    dispatcher.run(Shader::Scatter, LaunchSize::RebuildParticles)
}

fn sort(dispatcher: &mut Dispatcher) -> Result<()> {
    dispatcher.run_with_flags(Shader::Schedule, Threads::AtLeast(1), flag::FORCE_REBUILD)?;
    build_grid(dispatcher)?;
    dispatcher.run(Shader::SortOrder, LaunchSize::Particles)?;
    dispatcher.run(Shader::SortRename, LaunchSize::Particles)?;
    for first_staged in (0..dispatcher.storage.layout.sorted_records()).step_by(STAGED_RECORDS as usize) {
        let constants = PushConstants { first_staged, ..dispatcher.push_constants() };
        dispatcher.run_with(Shader::SortGather, LaunchSize::Particles, constants)?;
        dispatcher.run_with(Shader::SortPutBack, LaunchSize::Particles, constants)?;
    }
    Ok(())
}

fn flag_if(holds: bool, flag: u32) -> u32 {
    if holds { flag } else { 0 }
}
