//! The step, which couples particles and objects.

mod changes;
mod measuring;

use std::collections::BTreeMap;
use std::mem;
use std::sync::Arc;

use serde_json::Value;

use crate::error::{Error, Result};
use crate::gpu::Gpu;
use crate::measures::ObjectRocks;
use crate::objects::Objects;
use crate::particles::{Means, ObjectKinematics, Particles};
use crate::placement::PlacedScene;
use crate::prepare::PreparedScene;
use crate::scene::{Fault, Quantity, Within};
use crate::state::{
    BondState, BondTally, Detail, Event, Findings, GroupSums, GroupTally, ObjectContact, ParticleContact, ParticleSums,
    Pieces, ShownParticles, State,
};
use changes::ChangingScene;

/// Goes up with every release that changes results on purpose.
pub const SOLVER_REVISION: u32 = 2;

/// A scene in motion.
pub struct Simulation {
    scene: Arc<PreparedScene>,
    changes: ChangingScene,
    objects: Objects,
    /// None if the scene can hold no particle.
    particles: Option<Particles>,
    rocks: ObjectRocks,
    step: u64,
    events: Vec<Event>,
    /// Those about values that were set, until they are taken.
    warnings: Vec<String>,
    told_coarse: bool,
    /// A step that fails is left half done, so no other may follow it.
    failure: Option<Error>,
}

/// What an exact resume needs beyond the physical state. Only the solver revision that wrote it reads it.
pub struct SolverState<'a> {
    pub objects: Vec<u8>,
    pub particles: Pieces<'a>,
    /// Empty if the scene has no measures.
    pub measures: Vec<u8>,
}

impl Simulation {
    pub fn new(gpu: &Gpu, scene: Arc<PreparedScene>) -> Result<Self> {
        let particles = Particles::new(gpu, &scene)?;
        let objects = Objects::new(&scene.placed, gpu)?.among(particles.as_ref().map(Particles::light_bodies));
        let changes = ChangingScene::after(&scene.placed, &[])?;
        let rocks = ObjectRocks::new(&scene);
        let mut simulation = Self::of_parts(scene, changes, objects, particles, rocks);
        simulation.make_due_changes()?;
        Ok(simulation)
    }

    /// Goes on from a checkpoint, exactly if there is a solver state.
    pub fn resume(
        gpu: &Gpu,
        scene: Arc<PreparedScene>,
        state: &State,
        events: Vec<Event>,
        solver: Option<SolverState>,
    ) -> Result<Self> {
        let (of_objects, rest) = solver.map(|solver| (solver.objects, (solver.particles, solver.measures))).unzip();
        let (of_particles, of_measures) = rest.unzip();
        let changes = ChangingScene::after(&scene.placed, &state.changes)?;
        let objects = Objects::resume(&changes.current, gpu, state, &events, of_objects.as_deref())?;
        let mut particles = Particles::resume(gpu, &scene, state, of_particles)?;
        if let Some(particles) = particles.as_mut().filter(|_| !state.changes.is_empty()) {
            particles.change_to(&changes.current)?;
        }
        let objects = objects.among(particles.as_ref().map(Particles::light_bodies));
        let rocks = match of_measures.filter(|_| !scene.measures.is_empty()) {
            Some(bytes) => measuring::resume(&scene, &bytes, particles.as_mut())?,
            None => ObjectRocks::new(&scene),
        };
        Ok(Self { step: state.step, events, ..Self::of_parts(scene, changes, objects, particles, rocks) })
    }

    fn of_parts(
        scene: Arc<PreparedScene>,
        changes: ChangingScene,
        objects: Objects,
        particles: Option<Particles>,
        rocks: ObjectRocks,
    ) -> Self {
        Self {
            scene,
            changes,
            objects,
            particles,
            rocks,
            step: 0,
            events: Vec::new(),
            warnings: Vec::new(),
            told_coarse: false,
            failure: None,
        }
    }

    /// Takes one step. Unless the state after it is `observed`, loads that move nothing go unmeasured.
    ///
    /// The device may still be at work when it returns, so a blow-up can surface a few calls later.
    pub fn advance(&mut self, observed: bool) -> Result<()> {
        self.failure.clone().map_or(Ok(()), Err)?;
        self.take_step(observed).inspect_err(|error| self.failure = Some(error.clone()))
    }

    fn take_step(&mut self, observed: bool) -> Result<()> {
        let observed = observed || self.changes.watched().any(Quantity::comes_from_particles);
        // Particles take their substeps among the moving objects, and push the dynamic ones.
        let kinematics = self.kinematics();
        let wait_for_pushes = match &mut self.particles {
            Some(particles) => particles.step(kinematics, observed)?,
            None => None,
        };
        // Objects then take the whole step under those pushes, against each other and the ground.
        let mut events = self.objects.step(wait_for_pushes)?;
        self.rocks.follow(&self.changes.current, self.step, self.objects.stretches(), &mut events);
        self.events.extend(events);
        self.step += 1;
        self.make_due_bonds()?;
        self.make_due_changes()
    }

    /// Waits until the device has finished every step.
    pub fn wait(&mut self) -> Result<()> {
        self.particles.as_mut().map_or(Ok(()), Particles::wait)
    }

    fn make_due_bonds(&mut self) -> Result<()> {
        if self.scene.bonds.iter().all(|kind| kind.step != self.step) {
            return Ok(());
        }
        let kinematics = self.kinematics();
        self.particles.as_mut().map_or(Ok(()), |particles| particles.make_due_bonds(kinematics))
    }

    fn make_due_changes(&mut self) -> Result<()> {
        let state = match self.step > 0 && self.changes.watched().next().is_some() {
            // Asking for the particles' figures makes the host wait for the device.
            true if self.changes.watched().any(Quantity::comes_from_particles) => {
                Some(self.state_with(Detail::Sums, Means::Latest)?)
            }
            true => Some(self.state_of_objects()),
            false => None,
        };
        if !self.changes.make_due(self.step, state.as_ref())? {
            return Ok(());
        }
        self.take_up_changes()
    }

    /// Makes a change that the scene does not list, from now on. If it is refused, nothing has changed.
    pub fn set(&mut self, settings: &[(String, Value)]) -> Result<()> {
        self.failure.clone().map_or(Ok(()), Err)?;
        let PreparedScene { particles, stepping, .. } = &*self.scene;
        let explain = |fault: Fault| self.scene.explain_set(&fault);
        let changed = self.changes.current.with_unlisted_change(settings, self.step).map_err(explain)?;
        particles.check_rates_in(&changed).map_err(explain)?;
        let paths: Vec<&str> = settings.iter().map(|(path, _)| path.as_str()).collect();
        let paths = paths.join(", ");
        self.changes.check_waiting_in(&changed).within(&paths).map_err(explain)?;
        let coarse = stepping.check_in(&changed, particles).within(&paths).map_err(explain)?;
        if coarse.is_some() && !mem::replace(&mut self.told_coarse, true) {
            self.warnings.extend(coarse);
        }
        self.changes.current = Arc::new(changed);
        self.take_up_changes()
    }

    fn take_up_changes(&mut self) -> Result<()> {
        self.objects.change_to(&self.changes.current);
        self.particles.as_mut().map_or(Ok(()), |particles| particles.change_to(&self.changes.current))
    }

    /// The scene with the changes that have been made so far.
    pub fn current_scene(&self) -> &PlacedScene {
        &self.changes.current
    }

    /// How many steps have been taken.
    pub fn steps_taken(&self) -> u64 {
        self.step
    }

    /// Reads the state back from the device. Doing so never changes the result.
    pub fn state(&mut self, detail: Detail) -> Result<State> {
        self.state_with(detail, Means::SinceSample)
    }

    fn state_with(&mut self, detail: Detail, means: Means) -> Result<State> {
        let mut state = self.state_of_objects();
        let kinematics = self.kinematics();
        if let Some(particles) = &mut self.particles {
            particles.read(kinematics, &mut state, detail)?;
        }
        let mut of_particles =
            self.particles.as_mut().map_or(Ok(Vec::new()), |particles| particles.measured(means))?.into_iter();
        let figures = |index| measuring::figures_of(&self.scene, index, of_particles.next(), &self.rocks, &state);
        state.measures = (0..self.scene.measures.len()).map(figures).collect();
        Ok(state)
    }

    /// What the measure with this index has gathered so far, beyond its figures.
    pub fn findings(&mut self, index: usize) -> Result<Findings> {
        let kinematics = self.kinematics();
        let of_particles =
            self.particles.as_mut().map_or(Ok(Findings::None), |particles| particles.findings(kinematics, index))?;
        Ok(measuring::findings_of(&self.scene, index, of_particles, &self.rocks, &self.objects.states()))
    }

    /// The state without all that the particles give it.
    pub fn state_of_objects(&self) -> State {
        State {
            step: self.step,
            time: self.scene.time_at(self.step),
            objects: self.objects.states(),
            joints: self.objects.joint_states(),
            changes: self.changes.made.clone(),
            sums: ParticleSums { groups: vec![GroupSums::default(); self.scene.groups.len()], hash: 0 },
            groups: vec![GroupTally::default(); self.scene.groups.len()],
            bonds: BondState { tallies: vec![BondTally::default(); self.scene.bonds.len()], ..BondState::default() },
            ..State::default()
        }
    }

    /// Every event so far, in order.
    pub fn events(&self) -> &[Event] {
        &self.events
    }

    /// Warnings that have come up since the last call. Each kind is given once in a run.
    pub fn take_warnings(&mut self) -> Vec<String> {
        let mut warnings = mem::take(&mut self.warnings);
        warnings.extend(self.objects.take_warnings());
        warnings.extend(self.particles.iter_mut().flat_map(Particles::take_warnings));
        warnings
    }

    /// Every contact of a particle, ordered by id and partner.
    pub fn particle_contacts(&mut self) -> Result<Vec<ParticleContact>> {
        let kinematics = self.kinematics();
        self.particles.as_mut().map_or(Ok(Vec::new()), |particles| particles.contacts(kinematics))
    }

    /// The particles as frames are drawn from them, if there are any. They hold until the simulation is next used.
    pub fn shown_particles(&mut self) -> Result<Option<ShownParticles>> {
        let kinematics = self.kinematics();
        self.particles.as_mut().map_or(Ok(None), |particles| particles.show(kinematics))
    }

    pub fn object_contacts(&self) -> Vec<ObjectContact> {
        self.objects.contacts()
    }

    pub fn solver_state(&mut self) -> Result<SolverState<'_>> {
        let measures = if self.scene.measures.is_empty() {
            Vec::new()
        } else {
            measuring::save(&self.rocks, self.particles.as_mut())?
        };
        let particles = self.particles.as_mut().map_or(Ok(Box::new(std::iter::empty()) as Pieces), Particles::save)?;
        Ok(SolverState { objects: self.objects.save()?, particles, measures })
    }

    /// The device memory that the particles take.
    pub fn device_bytes(&self) -> u64 {
        self.particles.as_ref().map_or(0, Particles::device_bytes)
    }

    /// Times each stage of the particle pipeline, and each phase of the objects' step, from now on.
    pub fn start_profile(&mut self) {
        self.objects.start_profile();
        self.particles.iter_mut().for_each(Particles::start_profile);
    }

    /// The seconds in each of them.
    pub fn profile(&mut self) -> Result<BTreeMap<&'static str, f64>> {
        let mut seconds = self.particles.as_mut().map_or(Ok(BTreeMap::new()), Particles::profile)?;
        seconds.extend(self.objects.profile());
        Ok(seconds)
    }

    fn kinematics(&self) -> ObjectKinematics {
        match self.particles.as_ref().is_some_and(Particles::meet_objects) {
            true => ObjectKinematics {
                motions: self.objects.motions(),
                objects: self.objects.states(),
                sets: self.objects.linked_sets(),
            },
            false => ObjectKinematics::default(),
        }
    }
}
