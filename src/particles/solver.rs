//! A scene's particles on a device, a step at a time.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::batch::{Batch, cannot_store};
use super::bodies::{ObjectKinematics, pushes};
use super::bonding::Bonding;
use super::bonds::BondBuffer;
use super::dispatches::{Listing, StepInput, find_deposits};
use super::emission::emitter_offers;
use super::features::Features;
use super::fields::fields_swerve;
use super::layout::{Layout, RECORD_BYTES};
use super::links::light_bodies;
use super::measures::{Means, Measured};
use super::params::pairs;
use super::pipeline::Pipeline;
use super::readback::{read_contacts, read_particles, read_sample, read_tallies, show};
use super::setup::{MAX_PARTICLES, Setup, emitted_count, sphere_count, total_count};
use super::snapshot::Counters;
use super::structs::GroupCounts;
use super::tallies::SolidTally;
use super::warnings::Warnings;
use super::waypoints::Courses;
use crate::error::{Error, Result};
use crate::gpu::{Gpu, ShaderBuild};
use crate::placement::PlacedScene;
use crate::prepare::PreparedScene;
use crate::scene::MeasureKind;
use crate::state::{
    Bond, Detail, Fate, Findings, GroupTally, LightBodies, ParticleContact, Pieces, Pushes, ShownParticles, State,
};

/// Sinks may keep the count far below what emitters add, so room for more than this many comes as it is needed.
const MAX_FIRST_EMITTED_ROOM: usize = 16_384;
/// Emitters stop well before the ids would wrap.
const MAX_ID: u32 = u32::MAX / 2;

pub struct Particles {
    pub(super) pipeline: Pipeline,
    steps: u64,
    /// The solids' sums after the last step, once they have been read. They are kept because a census clears some.
    tallies: Option<Vec<SolidTally>>,
    /// No more indices than this are in use, however the steps in flight turn out.
    max_in_use: usize,
    bonding: Bonding,
    warnings: Warnings,
}

/// The device memory that a scene's particles will take, worked out without a device. A GPU needs an eighth less.
pub fn estimate_device_bytes(scene: &PreparedScene) -> u64 {
    let count = total_count(scene).min(MAX_PARTICLES);
    if count == 0 {
        return 0;
    }
    let heights = scene.terrain.as_ref().map_or(0, |terrain| terrain.heightmap.heights.len());
    let switches = Features::of(scene, ShaderBuild::Software).switches;
    let of_bonds = RECORD_BYTES * BondBuffer::length_for(&scene.particles.bonds);
    Layout::new(switches, count).bytes() + of_bonds + (heights * size_of::<f32>()) as u64
}

impl Particles {
    /// None if the scene can hold no particle.
    pub fn new(gpu: &Gpu, scene: &Arc<PreparedScene>) -> Result<Option<Self>> {
        let Some(setup) = Setup::new(scene, gpu.shader_build)? else { return Ok(None) };
        let counters = Counters::at_start(&setup);
        let mut next_grain = 0;
        let batch_from = |setup: &Setup, _| Ok(Batch::of_columns(setup, &scene.particles.columns, &mut next_grain));
        Self::from_snapshot(gpu, setup, counters, batch_from, scene.particles.bonds.clone(), 0).map(Some)
    }

    /// Goes on from a checkpoint: exactly if `exact` has what [`Self::save`] gave, else without contact history.
    pub fn resume(
        gpu: &Gpu,
        scene: &Arc<PreparedScene>,
        state: &State,
        mut exact: Option<Pieces>,
    ) -> Result<Option<Self>> {
        let Some(setup) = Setup::new(scene, gpu.shader_build)? else { return Ok(None) };
        let unsuitable =
            || Error::Input("the checkpoint's particles do not suit this scene. Run it from the start".to_owned());
        let is_known = |bond: &Bond| {
            let is_present = |id: &u32| state.particles.index_of(*id).is_some();
            bond.kind < scene.bonds.len() && (bond.fate != Fate::Intact || bond.ends.iter().all(is_present))
        };
        let has_known_groups = state.particles.group.iter().all(|group| group.index() < scene.groups.len());
        if !(has_known_groups && state.bonds.list.iter().all(is_known)) {
            return Err(unsuitable());
        }
        let total = sphere_count(scene, &state.particles) as u32;
        let mut next_grain = 0;
        let counters = match &mut exact {
            Some(pieces) => pieces.next().transpose()?.and_then(|bytes| Counters::decode(&bytes)),
            None => Some(Counters::of_state(&setup, state)),
        };
        let counters = counters.filter(|found| found.count == total && found.suit(&setup)).ok_or_else(unsuitable)?;
        let batch_from = |setup: &Setup, first| {
            let batch = match &mut exact {
                Some(pieces) => pieces.next().transpose()?.and_then(|bytes| Batch::decode(setup, &bytes)),
                None => Some(Batch::of_columns(setup, &state.particles, &mut next_grain)),
            };
            batch.filter(|batch| batch.suits(setup, first, total)).ok_or_else(unsuitable)
        };
        Self::from_snapshot(gpu, setup, counters, batch_from, state.bonds.list.clone(), state.step).map(Some)
    }

    fn from_snapshot(
        gpu: &Gpu,
        setup: Setup,
        counters: Counters,
        batch_from: impl FnMut(&Setup, u32) -> Result<Batch>,
        bonds: Vec<Bond>,
        steps: u64,
    ) -> Result<Self> {
        let count = counters.count as usize;
        let capacity = count + emitted_count(&setup.scene).min(MAX_FIRST_EMITTED_ROOM);
        let tallies = Some(counters.tallies.clone());
        let mut pipeline = Pipeline::new(gpu, setup, counters, batch_from, capacity, steps)?;
        let bonding = Bonding::new(&mut pipeline, bonds)?;
        Ok(Self { pipeline, steps, tallies, max_in_use: count, bonding, warnings: Warnings::default() })
    }

    /// Everything that an exact resume needs, in a form that only this solver revision reads.
    pub fn save(&mut self) -> Result<Pieces<'_>> {
        let tallies = self.tallies()?;
        self.pipeline.settle()?;
        let (counters, mut batches) = self.pipeline.snapshot(tallies)?;
        let setup = &self.pipeline.setup;
        let firsts = (0..counters.count).step_by(batches.batch_size);
        let rest = firsts.map(move |first| batches.read(setup, first)?.encode());
        Ok(Box::new(std::iter::once(counters.encode().map_err(cannot_store)).chain(rest)))
    }

    /// Whether the particles need to know where the objects are.
    pub fn meet_objects(&self) -> bool {
        self.pipeline.setup.features.switches.has_solids
    }

    pub fn light_bodies(&self) -> LightBodies {
        light_bodies(&self.pipeline.setup)
    }

    /// Starts one step on the device, among these objects. If the particles can push one of them, it gives a function
    /// that waits for the pushes. Without `measures_loads`, the loads on those that they cannot push read as 0
    /// afterwards.
    pub fn step(
        &mut self,
        kinematics: ObjectKinematics,
        measures_loads: bool,
    ) -> Result<Option<impl FnOnce() -> Result<Pushes>>> {
        let emitters = emitter_offers(&self.pipeline.setup, self.steps, &kinematics, &self.pipeline.groups);
        self.make_room(emitters.iter().map(|emitter| emitter.max_added).sum())?;
        let pushable = self.pipeline.setup.features.is_coupled.then(|| kinematics.clone());
        self.tallies = None;
        self.pipeline.take_step(StepInput { emitters, measures_loads, ..self.input(kinematics) })?;
        self.steps += 1;
        Ok(pushable.map(|kinematics| move || self.wait_for_pushes(&kinematics)))
    }

    fn wait_for_pushes(&mut self, kinematics: &ObjectKinematics) -> Result<Pushes> {
        self.pipeline.settle()?;
        let Pipeline { gpu, setup, fixtures, progress, .. } = &self.pipeline;
        let sets = fixtures.links.moved_sets(gpu, setup, kinematics, progress)?;
        Ok(Pushes { bodies: pushes(setup, kinematics, progress), sets })
    }

    /// Takes up the values of a scene that differs from theirs only by changes.
    pub fn change_to(&mut self, scene: &Arc<PlacedScene>) -> Result<()> {
        // A step that is still on the device may have to be replayed, with the old values.
        self.pipeline.settle()?;
        self.pipeline.setup.change_to(scene);
        self.pipeline.make_room_for_offers()?;
        // Only a change that the scene does not list can need what the pipeline was not made with.
        let features = Features::in_run(&self.pipeline.setup.scene, scene, self.pipeline.gpu.shader_build);
        if features != self.pipeline.setup.features {
            let tallies = self.tallies()?;
            self.pipeline.reload_with(features, tallies)?;
            self.max_in_use = self.pipeline.control.count as usize;
        }
        if self.pipeline.setup.features.switches.adhesion {
            // The lists reach as far as the necks do.
            self.pipeline.forget_lists();
        }
        self.pipeline.gpu.write(&self.pipeline.fixtures.pairs, &pairs(scene))
    }

    /// Waits until every step has finished.
    pub fn wait(&mut self) -> Result<()> {
        self.pipeline.settle()
    }

    /// Makes the bonds that are due at the end of the last step.
    pub fn make_due_bonds(&mut self, kinematics: ObjectKinematics) -> Result<()> {
        // The tallies are read before the census clears them.
        self.tallies()?;
        self.pipeline.hold_census(&self.input(kinematics))?;
        let particles = read_particles(&self.pipeline)?;
        let warnings = self.bonding.make_due(&mut self.pipeline, self.steps, &particles)?;
        self.warnings.waiting.extend(warnings);
        Ok(())
    }

    /// Adds to a state that holds the objects all that the particles give it.
    pub fn read(&mut self, kinematics: ObjectKinematics, state: &mut State, detail: Detail) -> Result<()> {
        let tallies = self.tallies()?;
        let input = self.input(kinematics);
        read_sample(&mut self.pipeline, &input)?.apply(&self.pipeline.setup, &tallies, state);
        let widened = |group: &GroupCounts| GroupTally { emitted: group.emitted.into(), removed: group.removed.into() };
        state.groups = self.pipeline.groups.iter().map(widened).collect();
        state.bonds = self.bonding.tallies(&self.pipeline, self.steps)?;
        if detail == Detail::EveryParticle {
            state.particles = read_particles(&self.pipeline)?;
            self.bonding.add_detail(&self.pipeline, &state.particles, &mut state.bonds)?;
        }
        self.warnings.watch_emitters(&self.pipeline, self.steps);
        Ok(())
    }

    /// The particles' share of each measure. It must follow [`Self::read`].
    pub fn measured(&mut self, means: Means) -> Result<Vec<Measured<'_>>> {
        let reading = self.pipeline.reading(self.steps)?;
        (0..reading.scene.measures.len()).map(|index| reading.measured(index, means)).collect()
    }

    /// The particles' share of one measure's findings.
    pub fn findings(&mut self, kinematics: ObjectKinematics, index: usize) -> Result<Findings> {
        self.pipeline.settle()?;
        if matches!(self.pipeline.setup.scene.measures[index].kind, MeasureKind::Map(..)) {
            // The tallies are read before the census clears them.
            self.tallies()?;
            let input = self.input(kinematics);
            self.pipeline.take_census(&input, Listing::NONE, find_deposits)?;
        }
        self.pipeline.reading(self.steps)?.findings(index)
    }

    /// What the measures have gathered, in a form that only this solver revision reads.
    pub fn save_measures(&mut self) -> Result<Vec<u8>> {
        self.pipeline.save_measures(self.steps)
    }

    /// Restores what [`Self::save_measures`] gave, and returns whether it suits the scene.
    pub fn resume_measures(&mut self, bytes: &[u8]) -> Result<bool> {
        self.pipeline.resume_measures(bytes)
    }

    /// Every contact of a particle, ordered by id and partner.
    pub fn contacts(&mut self, kinematics: ObjectKinematics) -> Result<Vec<ParticleContact>> {
        // The tallies are read before the census clears them.
        self.tallies()?;
        let input = self.input(kinematics);
        read_contacts(&mut self.pipeline, &input)
    }

    /// The particles as frames are drawn from them, if there are any.
    pub fn show(&mut self, kinematics: ObjectKinematics) -> Result<Option<ShownParticles>> {
        self.tallies()?;
        let input = self.input(kinematics);
        self.pipeline.hold_census(&input)?;
        let flags = self.bonding.prepare_frame(&self.pipeline, self.steps)?;
        show(&mut self.pipeline, flags)
    }

    pub fn take_warnings(&mut self) -> Vec<String> {
        self.warnings.watch(&self.pipeline, self.steps);
        std::mem::take(&mut self.warnings.waiting)
    }

    pub fn device_bytes(&self) -> u64 {
        self.pipeline.storage.layout.bytes() + self.pipeline.fixtures.bytes()
    }

    pub fn start_profile(&mut self) {
        self.pipeline.profile = Some(BTreeMap::new());
    }

    /// The device's seconds in each stage since [`Self::start_profile`].
    pub fn profile(&mut self) -> Result<BTreeMap<&'static str, f64>> {
        self.pipeline.settle()?;
        Ok(self.pipeline.profile.clone().unwrap_or_default())
    }

    fn input(&self, kinematics: ObjectKinematics) -> StepInput {
        StepInput {
            step: self.steps,
            // Between calls every step has been submitted, so the clock stands at the start of the next.
            first_clock: self.pipeline.clock,
            kinematics,
            courses: Courses::new(&self.pipeline.setup, self.steps),
            fields_swerve: fields_swerve(&self.pipeline.setup, self.steps),
            slack: 1.0,
            emitters: Vec::new(),
            measures_loads: false,
        }
    }

    fn tallies(&mut self) -> Result<Vec<SolidTally>> {
        let tallies = match self.tallies.take() {
            Some(tallies) => tallies,
            None => read_tallies(&mut self.pipeline)?,
        };
        Ok(self.tallies.insert(tallies).clone())
    }

    /// Makes sure that the buffers hold this many more particles.
    fn make_room(&mut self, incoming: usize) -> Result<()> {
        let capacity = self.pipeline.storage.layout.capacity as usize;
        if self.max_in_use + incoming > capacity {
            // The bound may be loose, so the device is asked for the true count.
            self.pipeline.settle()?;
            self.max_in_use = self.pipeline.control.count as usize;
            // Buffers that are nearly full would make the host wait like this in every step.
            let nearly_full = capacity - capacity / 16;
            if self.max_in_use + 2 * incoming > nearly_full {
                self.lay_out_afresh(capacity, incoming)?;
            }
        }
        self.max_in_use += incoming;
        Ok(())
    }

    /// Drops the removed particles, and leaves room for half as many again as there will be.
    fn lay_out_afresh(&mut self, old_capacity: usize, incoming: usize) -> Result<()> {
        let step = self.steps + 1;
        let tallies = self.tallies()?;
        self.pipeline.reload(tallies, |counters| {
            let needed = counters.count as usize + incoming;
            if needed > MAX_PARTICLES || counters.next_id > MAX_ID {
                return Err(Error::Run(format!(
                    "in step {step} the emitters would pass the limit of {MAX_PARTICLES} particles. Give them an end \
                     or a total, or add a sink"
                )));
            }
            Ok(old_capacity.max(needed * 3 / 2).min(MAX_PARTICLES))
        })?;
        self.max_in_use = self.pipeline.control.count as usize;
        Ok(())
    }
}
