//! Keeps the device fed with substeps, and recovers when it halts.
//!
//! The host never waits within a step. When the device cannot go on (a list has no room, or has gone stale early) it
//! skips every later dispatch. The host sees that a submission or two later, mends the cause and replays from that
//! substep. No result depends on the lists, so none depends on halts.

mod recovery;
mod snapshots;

use std::collections::{BTreeMap, VecDeque};
use std::mem;

use vulkano::buffer::Subbuffer;

use super::batch::Batch;
use super::bodies::ObjectKinematics;
use super::dispatcher::{Dispatcher, Timing};
use super::dispatches::{self, Chores, Listing, StepInput};
use super::division::Division;
use super::features::substep_length;
use super::fixtures::Fixtures;
use super::interface::{HALTED, LaunchSize, Shader};
use super::kernels::Kernels;
use super::loading::load;
use super::measures::{Gathered, SubmittedLoads};
use super::params::uniforms;
use super::recordings::Recordings;
use super::setup::{MAX_SUBSTEPS_PER_SUBMISSION, Setup};
use super::snapshot::{Counters, FIRST_CLOCK};
use super::storage::Storage;
use super::structs::{Control, GroupCounts, Progress};
use super::waypoints::Courses;
use crate::error::{Error, Result};
use crate::gpu::{Commands, Gpu, Pending, Stopwatch, to_vec};

/// One submission runs while the next is recorded, and a third keeps the device busy if the host is slow for a moment.
const MAX_IN_FLIGHT: usize = 3;
/// About 20 ms on a modest GPU, which is far from any watchdog.
const PARTICLE_SUBSTEPS_PER_SUBMISSION: u32 = 8_000_000;
/// A profile's timestamps in one submission: two for each of a substep's dispatches, and room for the step's chores.
const MAX_MARKS: u32 = 32 * MAX_SUBSTEPS_PER_SUBMISSION + 2048;
/// Particles have moved past their neighbours in memory after about this many rebuilds.
const REBUILDS_PER_SORT: u32 = 48;

pub struct Pipeline {
    pub gpu: Gpu,
    pub setup: Setup,
    pub fixtures: Fixtures,
    pub storage: Storage,
    kernels: Kernels,
    recordings: Recordings,
    /// The next substep to submit.
    pub clock: u64,
    /// This, `groups` and `progress` are as the last submission that is known to have finished left them.
    pub control: Control,
    pub groups: Vec<GroupCounts>,
    /// Empty unless particles can push a body.
    pub progress: Vec<Progress>,
    pub gathered: Gathered,
    /// The seconds that each stage has taken, while profiling.
    pub profile: Option<BTreeMap<&'static str, f64>>,
    /// The warning about the first deep overlap, once there has been one.
    pub deep_overlap: Option<String>,
    /// The steps that are not known to have finished.
    steps: VecDeque<StepInput>,
    in_flight: VecDeque<Submission>,
    refreshed_for: (ObjectKinematics, Courses),
    /// Nothing has overwritten the last census.
    holds_census: bool,
    must_restart: bool,
    /// The tuning or the layout has changed, and the lists have not been rebuilt since.
    must_retune: bool,
    /// Submissions that end by this clock were made under an earlier tuning.
    tuned_at: u64,
    /// The count of rebuilds at which the particles are next sorted.
    pub sort_at: u32,
    /// Why the pipeline cannot go on, if it cannot.
    failure: Option<Error>,
}

struct Submission {
    pending: Pending,
    end_clock: u64,
    control: Subbuffer<[Control]>,
    groups: Subbuffer<[GroupCounts]>,
    progress: Option<Subbuffer<[Progress]>>,
    loads: Option<(SubmittedLoads, Subbuffer<[u32]>)>,
    timing: Option<Timing>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Outcome {
    Finished,
    /// The cause has been mended, and the later submissions have been dropped, to be replayed.
    Halted,
}

impl Pipeline {
    /// Starts from a snapshot after so many steps, as [`load`] takes it.
    pub fn new(
        gpu: &Gpu,
        setup: Setup,
        counters: Counters,
        batch_from: impl FnMut(&Setup, u32) -> Result<Batch>,
        capacity: usize,
        steps: u64,
    ) -> Result<Self> {
        let fixtures = Fixtures::new(gpu, &setup)?;
        let (storage, control) = load(gpu, &setup, &fixtures, &counters, batch_from, capacity)?;
        let Counters { clock, groups, .. } = counters;
        let mut pipeline = Self {
            gpu: gpu.clone(),
            gathered: Gathered::new(&setup.measures, steps),
            setup,
            fixtures,
            storage,
            kernels: Kernels::new(gpu),
            recordings: Recordings::default(),
            clock,
            control,
            groups,
            progress: Vec::new(),
            profile: None,
            deep_overlap: None,
            steps: VecDeque::new(),
            in_flight: VecDeque::new(),
            refreshed_for: Default::default(),
            holds_census: false,
            must_restart: false,
            must_retune: true,
            tuned_at: clock,
            sort_at: 0,
            failure: None,
        };
        pipeline.rebind();
        Ok(pipeline)
    }

    pub fn rebind(&mut self) {
        self.kernels.bind(&self.setup, &self.fixtures, &self.storage);
        self.recordings = Recordings::default();
    }

    /// The pipeline must have settled.
    pub fn make_room_for_offers(&mut self) -> Result<()> {
        if self.fixtures.offers.len() < self.setup.max_offers() as u64 {
            // A program may raise a rate a little in every step.
            self.fixtures.offers = self.gpu.buffer(2 * self.setup.max_offers())?;
            self.rebind();
        }
        Ok(())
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

    /// Runs a census of the state between steps, and then what `follow` records. It waits for both.
    pub fn take_census<T>(
        &mut self,
        input: &StepInput,
        listing: Listing,
        follow: impl Fn(&mut Dispatcher, &Setup) -> Result<T>,
    ) -> Result<T> {
        self.settle()?;
        loop {
            let control = Control { contacts_listed: 0, ..self.control };
            let retunes = mem::take(&mut self.must_retune);
            let followed = self.submit(self.clock, |dispatcher, setup, _| {
                dispatcher.write(&dispatcher.fixtures.control, &[control])?;
                dispatches::census(dispatcher, setup, input, listing, retunes)?;
                follow(dispatcher, setup)
            })?;
            if self.retire_oldest()? == Outcome::Finished {
                self.holds_census = true;
                return Ok(followed);
            }
        }
    }

    /// Takes a census unless the last one still holds.
    pub fn hold_census(&mut self, input: &StepInput) -> Result<()> {
        if self.holds_census { Ok(()) } else { self.take_census(input, Listing::NONE, |_, _| Ok(())) }
    }

    /// Turns that census into the columns that frames are drawn from, and waits for that.
    pub fn show(&mut self, flags: u32) -> Result<()> {
        self.submit(self.clock, |dispatcher, _, _| {
            dispatcher.run_with_flags(Shader::Show, LaunchSize::Particles, flags)
        })?;
        self.settle()
    }

    /// Makes the device rebuild the lists before they are next used, since something that they depend on has changed.
    pub fn forget_lists(&mut self) {
        self.must_retune = true;
        self.holds_census = false;
    }

    /// How many substeps of the run came before one whose clock the device has reported. `steps` have finished.
    pub fn substeps_before(&self, clock: u32, steps: u64) -> u64 {
        steps * u64::from(self.setup.substeps()) - (self.clock - self.whole_clock(clock))
    }

    /// Restores the high bits of a clock that the device has reported, since the device keeps only the low ones.
    pub fn whole_clock(&self, clock: u32) -> u64 {
        self.clock - u64::from((self.clock as u32).wrapping_sub(clock) & !HALTED)
    }

    /// Goes on until all is submitted and at most `left_in_flight` submissions are unfinished.
    fn pump(&mut self, left_in_flight: usize) -> Result<()> {
        if let Some(failure) = &self.failure {
            return Err(failure.clone());
        }
        let substeps = u64::from(self.setup.substeps());
        loop {
            let unsubmitted = self.steps.iter().position(|input| self.clock < input.first_clock + substeps);
            match unsubmitted {
                Some(step) if self.in_flight.len() < MAX_IN_FLIGHT => self.submit_substeps(step)?,
                None if self.in_flight.len() <= left_in_flight => return Ok(()),
                _ => {
                    self.retire_oldest()?;
                }
            }
        }
    }

    /// Submits the next substeps of one of the unfinished steps.
    fn submit_substeps(&mut self, step: usize) -> Result<()> {
        let first_clock = self.steps[step].first_clock;
        let first = (self.clock - first_clock) as u32;
        let affordable = PARTICLE_SUBSTEPS_PER_SUBMISSION / self.storage.layout.capacity;
        let end = self.setup.substeps().min(first + affordable.clamp(1, MAX_SUBSTEPS_PER_SUBMISSION));
        let mut chores = Chores {
            restarts: mem::take(&mut self.must_restart),
            retunes: mem::take(&mut self.must_retune),
            sorts: first == 0 && self.control.rebuilds >= self.sort_at,
        };
        if chores.sorts {
            self.sort_at = self.control.rebuilds + REBUILDS_PER_SORT;
        }
        let steps_before = self.steps[step].step;
        let starts_means = first == 0 && steps_before.is_multiple_of(self.setup.scene.report.every);
        if starts_means {
            self.gathered.means_since = steps_before;
        }
        let submitted = SubmittedLoads { starts_means, starts_step: first == 0, starts_run: self.clock == FIRST_CLOCK };
        let slots = self.submit(first_clock + u64::from(end), |dispatcher, setup, steps| {
            dispatches::open_measures(dispatcher, setup, &steps[step], end - first, starts_means)?;
            for index in first..end {
                dispatcher.clock = first_clock + u64::from(index);
                dispatcher.elapsed = f64::from(index) * substep_length(&setup.scene);
                // Only the first substep has chores.
                dispatches::substep(dispatcher, setup, &steps[step], index, mem::take(&mut chores))?;
            }
            let slots = setup.measures.slots(end - first).map(|slots| dispatcher.fixtures.measured(slots));
            slots.map(|slots| dispatcher.commands()?.read(&slots)).transpose()
        })?;
        let submission = self.in_flight.back_mut().expect("it has just been submitted");
        submission.loads = slots.map(|slots| (submitted, slots));
        Ok(())
    }

    fn submit<T>(
        &mut self,
        end_clock: u64,
        record: impl FnOnce(&mut Dispatcher, &Setup, &VecDeque<StepInput>) -> Result<T>,
    ) -> Result<T> {
        self.holds_census = false;
        let timing = match self.profile {
            Some(_) => Some(Timing::new(Stopwatch::new(&self.gpu, MAX_MARKS)?)),
            None => None,
        };
        let mut dispatcher = Dispatcher {
            gpu: &self.gpu,
            fixtures: &self.fixtures,
            storage: &self.storage,
            division: Division::new(&self.gpu, &self.setup, &self.storage.layout),
            kernels: &mut self.kernels,
            recordings: &mut self.recordings,
            refreshed_for: &mut self.refreshed_for,
            recorded: Commands::begin(&self.gpu)?,
            waiting: Vec::new(),
            timing,
            first_clock: self.clock,
            clock: self.clock,
            elapsed: 0.0,
        };
        dispatcher
            .write(&self.fixtures.params, &[uniforms(&self.setup, &self.storage, &self.fixtures.bonds, self.clock)])?;
        let recorded = record(&mut dispatcher, &self.setup, &self.steps)?;
        let commands = dispatcher.commands()?;
        let control = commands.read(&self.fixtures.control)?;
        let groups = commands.read(&self.fixtures.groups)?;
        let progress = self.setup.features.is_coupled.then(|| commands.read(&self.fixtures.progress)).transpose()?;
        let pending = dispatcher.recorded.submit()?;
        self.in_flight.push_back(Submission {
            pending,
            end_clock,
            control,
            groups,
            progress,
            loads: None,
            timing: dispatcher.timing,
        });
        self.clock = end_clock;
        Ok(recorded)
    }

    /// Waits for the oldest submission, and acts on what it reports.
    fn retire_oldest(&mut self) -> Result<Outcome> {
        let Some(submission) = self.in_flight.pop_front() else { return Ok(Outcome::Finished) };
        if self.in_flight.is_empty() {
            self.gpu.traffic.count_wait();
        }
        submission.pending.wait()?;
        self.control = to_vec(&submission.control)?[0];
        self.groups = to_vec(&submission.groups)?;
        self.progress = submission.progress.as_ref().map_or(Ok(Vec::new()), to_vec)?;
        if let Some((submitted, slots)) = &submission.loads {
            self.gathered.add_loads(&self.setup.measures, *submitted, &to_vec(slots)?);
        }
        if let (Some(profile), Some(timing)) = (&mut self.profile, submission.timing) {
            for (stage, seconds) in timing.finish()? {
                *profile.entry(stage).or_default() += seconds;
            }
        }
        if self.control.halt_reasons == 0 {
            self.follow_motion(submission.end_clock);
            self.forget_steps_before(submission.end_clock);
            return Ok(Outcome::Finished);
        }
        let halt_clock = self.whole_clock(self.control.halt_clock);
        self.in_flight.clear();
        self.recover(halt_clock).inspect_err(|error| self.failure = Some(error.clone()))?;
        self.forget_steps_before(halt_clock);
        Ok(Outcome::Halted)
    }

    /// Fits the tuning to the rebuilds that the device has made by this clock.
    fn follow_motion(&mut self, clock: u64) {
        if clock > self.tuned_at && self.setup.tuning.follow_rebuilds(clock, self.control.rebuilds) {
            self.must_retune = true;
            self.tuned_at = self.clock;
        }
    }

    fn forget_steps_before(&mut self, clock: u64) {
        let substeps = u64::from(self.setup.substeps());
        self.steps.retain(|input| clock < input.first_clock + substeps);
    }
}
