//! Keeps the device fed with substeps, and recovers when it halts.
//!
//! The host never waits within a step. When the device cannot go on (a list has no room, or has gone stale early) it
//! empties every later dispatch. The host sees that a submission or two later, mends the cause and replays from that
//! substep. No result depends on the lists, so none depends on halts.

use std::collections::{BTreeMap, VecDeque};

use vulkano::buffer::Subbuffer;

use super::buffers::{Fixtures, Storage, restart};
use super::dispatcher::{Dispatcher, Timing};
use super::dispatches::Chores;
use super::inputs::StepInput;
use super::kernels::Kernels;
use super::met_objects::ObjectKinematics;
use super::params::params;
use super::plan::substep_length;
use super::shaders::{Control, GroupTally, halt};
use super::snapshot::Snapshot;
use super::{Setup, dispatches};
use crate::error::{Error, Result};
use crate::gpu::{Commands, Gpu, Pending, Stopwatch, VulkanResult};

/// One runs while the next is recorded, and a third covers a slow turn of the host.
const MAX_IN_FLIGHT: usize = 3;
/// About 20 ms on a modest GPU, which is far from any watchdog.
const PARTICLE_SUBSTEPS_PER_SUBMISSION: u32 = 8_000_000;
const MAX_SUBSTEPS_PER_SUBMISSION: u32 = 128;
/// Particles have moved past their neighbours in memory after about this many rebuilds.
const REBUILDS_PER_SORT: u32 = 48;

pub struct Pipeline {
    pub gpu: Gpu,
    pub setup: Setup,
    pub fixtures: Fixtures,
    pub storage: Storage,
    kernels: Kernels,
    /// The next substep to submit.
    pub clock: u64,
    /// The device's state after the last submission that is known to have finished.
    pub control: Control,
    pub groups: Vec<GroupTally>,
    /// The seconds that each stage has taken, while profiling.
    pub profile: Option<BTreeMap<&'static str, f64>>,
    /// The steps that are not known to have finished.
    steps: VecDeque<StepInput>,
    in_flight: VecDeque<Submission>,
    refreshed_for: ObjectKinematics,
    restarts: bool,
    /// The tuning has changed, and the device has not been told.
    retuned: bool,
    /// Submissions that end by this clock were made under an earlier tuning.
    tuned_at: u64,
    /// The count of rebuilds at which the particles are next sorted.
    pub sort_at: u32,
    failure: Option<Error>,
}

struct Submission {
    pending: Pending,
    end_clock: u64,
    control: Subbuffer<[Control]>,
    groups: Subbuffer<[GroupTally]>,
    timing: Option<Timing>,
}

impl Pipeline {
    pub fn new(gpu: &Gpu, setup: Setup, snapshot: &Snapshot, capacity: usize) -> Result<Self> {
        let fixtures = Fixtures::new(gpu, &setup)?;
        let (storage, control) = Storage::load(gpu, &setup, &fixtures, snapshot, capacity)?;
        let mut kernels = Kernels::new(gpu);
        kernels.bind(&setup, &fixtures, &storage);
        Ok(Self {
            gpu: gpu.clone(),
            setup,
            fixtures,
            storage,
            kernels,
            clock: snapshot.clock,
            control,
            groups: snapshot.groups.iter().map(|&[emitted, removed]| GroupTally { emitted, removed }).collect(),
            profile: None,
            steps: VecDeque::new(),
            in_flight: VecDeque::new(),
            refreshed_for: ObjectKinematics::default(),
            restarts: false,
            retuned: false,
            tuned_at: snapshot.clock,
            sort_at: 0,
            failure: None,
        })
    }

    /// Lays the particles out afresh, with room for `capacity`.
    pub fn reload(&mut self, snapshot: &Snapshot, capacity: usize) -> Result<()> {
        (self.storage, self.control) = Storage::load(&self.gpu, &self.setup, &self.fixtures, snapshot, capacity)?;
        (self.sort_at, self.setup.tuning.measured_from) = (0, None);
        self.rebind();
        Ok(())
    }

    pub fn rebind(&mut self) {
        self.kernels.bind(&self.setup, &self.fixtures, &self.storage);
    }

    /// Submits a step's substeps, without waiting for them.
    pub fn take_step(&mut self, input: StepInput) -> Result<()> {
        self.steps.push_back(input);
        self.pump(MAX_IN_FLIGHT - 1)
    }

    /// Waits until every step has finished.
    pub fn settle(&mut self) -> Result<()> {
        self.pump(0)
    }

    /// Runs a census of the state between steps, and waits for it.
    pub fn take_census(&mut self, input: &StepInput, part: u32, parts: u32) -> Result<()> {
        self.settle()?;
        loop {
            let control = Control { contacts_listed: 0, ..self.control };
            self.submit(self.clock, |dispatcher, setup, _| {
                dispatcher.commands.write(&dispatcher.fixtures.control, &[control])?;
                dispatches::census(dispatcher, setup, input, part, parts)
            })?;
            if self.retire()? {
                return Ok(());
            }
        }
    }

    /// Goes on until all is submitted and at most `left_in_flight` submissions are unfinished.
    fn pump(&mut self, left_in_flight: usize) -> Result<()> {
        self.failure.clone().map_or(Ok(()), Err)?;
        let substeps = u64::from(self.setup.scene.stepping.substeps);
        loop {
            let unsubmitted = self.steps.iter().position(|input| self.clock < input.first_clock + substeps);
            match unsubmitted {
                Some(step) if self.in_flight.len() < MAX_IN_FLIGHT => self.submit_substeps(step)?,
                None if self.in_flight.len() <= left_in_flight => return Ok(()),
                _ => drop(self.retire()?),
            }
        }
    }

    fn submit_substeps(&mut self, step: usize) -> Result<()> {
        let first_clock = self.steps[step].first_clock;
        let first = (self.clock - first_clock) as u32;
        let most =
            (PARTICLE_SUBSTEPS_PER_SUBMISSION / self.storage.layout.capacity).clamp(1, MAX_SUBSTEPS_PER_SUBMISSION);
        let end = self.setup.scene.stepping.substeps.min(first + most);
        let (restarts, retunes) = (std::mem::take(&mut self.restarts), std::mem::take(&mut self.retuned));
        let sorts = first == 0 && self.control.rebuilds >= self.sort_at;
        if sorts {
            self.sort_at = self.control.rebuilds + REBUILDS_PER_SORT;
        }
        self.submit(first_clock + u64::from(end), |dispatcher, setup, steps| {
            (first..end).try_for_each(|index| {
                (dispatcher.clock, dispatcher.elapsed) =
                    (first_clock + u64::from(index), f64::from(index) * substep_length(setup.scene.as_ref()));
                let chores = if index == first { Chores { restarts, retunes, sorts } } else { Chores::default() };
                dispatches::substep(dispatcher, setup, &steps[step], index, chores)
            })
        })
    }

    fn submit(
        &mut self,
        end_clock: u64,
        record: impl FnOnce(&mut Dispatcher, &Setup, &VecDeque<StepInput>) -> Result<()>,
    ) -> Result<()> {
        let most_marks = 32 * MAX_SUBSTEPS_PER_SUBMISSION + 2048;
        let stopwatch = self.profile.as_ref().map(|_| Stopwatch::new(&self.gpu, most_marks)).transpose()?;
        let mut dispatcher = Dispatcher {
            commands: Commands::begin(&self.gpu)?,
            fixtures: &self.fixtures,
            layout: self.storage.layout,
            kernels: &mut self.kernels,
            refreshed_for: &mut self.refreshed_for,
            timing: stopwatch.map(|stopwatch| Timing { stopwatch, stages: Vec::new() }),
            clock: self.clock,
            elapsed: 0.0,
        };
        record(&mut dispatcher, &self.setup, &self.steps)?;
        let Dispatcher { mut commands, timing, .. } = dispatcher;
        let (control, groups) = (commands.read(&self.fixtures.control)?, commands.read(&self.fixtures.groups)?);
        self.in_flight.push_back(Submission { pending: commands.submit()?, end_clock, control, groups, timing });
        self.clock = end_clock;
        Ok(())
    }

    /// Waits for the oldest submission. False if it halted, and the rest were dropped to be replayed.
    fn retire(&mut self) -> Result<bool> {
        let Some(submission) = self.in_flight.pop_front() else { return Ok(true) };
        submission.pending.wait()?;
        self.control = submission.control.read().failed_to("read a buffer")?[0];
        self.groups = submission.groups.read().failed_to("read a buffer")?.to_vec();
        if let Some((profile, timing)) = self.profile.as_mut().zip(submission.timing) {
            for (stage, seconds) in timing.stages.iter().zip(timing.stopwatch.laps()?.iter().step_by(2)) {
                *profile.entry(stage).or_default() += seconds;
            }
        }
        let finished = self.control.halt_reasons == 0;
        let reached = if finished { submission.end_clock } else { self.whole_clock(self.control.halt_clock) };
        let substeps = u64::from(self.setup.scene.stepping.substeps);
        if !finished {
            self.in_flight.clear();
            self.recover(reached).inspect_err(|error| self.failure = Some(error.clone()))?;
        } else if reached > self.tuned_at && self.setup.tuning.follow_pace(reached, self.control.rebuilds) {
            (self.retuned, self.tuned_at) = (true, self.clock);
        }
        self.steps.retain(|input| reached < input.first_clock + substeps);
        Ok(finished)
    }

    /// The device counts substeps in 32 bits.
    pub fn whole_clock(&self, clock: u32) -> u64 {
        self.clock - u64::from((self.clock as u32).wrapping_sub(clock))
    }

    fn recover(&mut self, clock: u64) -> Result<()> {
        let has = |reason: u32| self.control.halt_reasons & reason != 0;
        let substeps = u64::from(self.setup.scene.stepping.substeps);
        if has(halt::BLOWN_UP) {
            let step = self.steps.iter().rfind(|input| input.first_clock < clock).map_or(0, |input| input.step + 1);
            return Err(Error::Run(format!(
                "the simulation blew up in step {step}, at particle {}. Raise `substeps` (now {substeps}; try {}), \
                 and check that nothing starts deep inside a particle or crushes one",
                self.control.blown_up_id,
                4 * substeps
            )));
        }
        if has(halt::SEARCH_CUT) {
            return Err(Error::Run(format!(
                "{} ends a shader's loops after 65,535 turns, and one particle has more than that to search. Make the \
                 largest particles smaller or turn them into objects, coarsen the terrain or meshes, or use a GPU",
                self.gpu.info.name
            )));
        }
        if has(halt::LISTS_STALE) {
            self.setup.tuning.take_more_care();
        }
        if has(halt::BODY_STRAYED) {
            self.steps.iter_mut().for_each(|input| input.slack *= 4.0);
        }
        if has(halt::STORE_FULL) {
            let Storage { layout, .. } = self.storage;
            let wanted = u64::from(self.control.store_used.max(layout.store_size) - layout.pool);
            self.storage.grow_store(&self.gpu, u64::from(layout.pool) + 2 * wanted)?;
            self.control.store_used = layout.store_size;
            self.rebind();
        }
        restart(&self.setup, &mut self.control);
        (self.clock, self.tuned_at, self.restarts) = (clock, clock, true);
        let mut commands = Commands::begin(&self.gpu)?;
        commands.write(&self.fixtures.params, &[params(&self.setup, &self.storage.layout)])?;
        commands.write(&self.fixtures.control, &[self.control])?;
        commands.submit()?.wait()
    }
}
