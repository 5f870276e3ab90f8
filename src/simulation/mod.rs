//! The step, which couples particles and objects.

use std::sync::Arc;

use crate::error::Result;
use crate::gpu::Gpu;
use crate::objects::Objects;
use crate::scene::Scene;
use crate::state::{Event, GroupTally, ObjectContact, Particle, ParticleContact, State};

/// Goes up with every release that changes results on purpose.
pub const SOLVER_REVISION: u32 = 1;

/// A scene in motion.
pub struct Simulation {
    scene: Arc<Scene>,
    objects: Objects,
    step: u64,
    events: Vec<Event>,
}

/// What an exact resume needs beyond the physical state. Only the solver revision that wrote it reads it.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct SolverState {
    pub objects: Vec<u8>,
    pub particles: Vec<u8>,
}

/// The device time that one stage of the particle pipeline has taken.
#[derive(Debug, Clone, PartialEq)]
pub struct StageTime {
    pub stage: &'static str,
    pub seconds: f64,
}

impl Simulation {
    pub(crate) fn on(gpu: &Gpu, scene: Arc<Scene>) -> Result<Self> {
        Ok(Self { objects: Objects::new(&scene, gpu)?, scene, step: 0, events: Vec::new() })
    }

    /// Goes on from a checkpoint, exactly if there is a solver state.
    pub(crate) fn resume(
        gpu: &Gpu,
        scene: Arc<Scene>,
        state: &State,
        events: Vec<Event>,
        solver: Option<&SolverState>,
    ) -> Result<Self> {
        let objects = Objects::resume(&scene, gpu, state, &events, solver.map(|solver| &solver.objects[..]))?;
        Ok(Self { objects, scene, step: state.step, events })
    }

    /// Takes one step. The device may still be at work when it returns, so a blow-up can surface a few calls later.
    pub fn step(&mut self) -> Result<()> {
        self.events.extend(self.objects.step(&[])?);
        self.step += 1;
        Ok(())
    }

    /// How many steps have been taken.
    pub fn steps_taken(&self) -> u64 {
        self.step
    }

    /// Reads the state back from the device. Doing so never changes the result.
    pub fn state(&mut self) -> Result<State> {
        let seeds =
            self.scene.groups.iter().zip(0..).flat_map(|(g, group)| g.placed.iter().map(move |seed| (group, seed)));
        let particles = seeds.zip(0..).map(|((group, s), id)| Particle {
            id,
            group,
            position: s.position,
            radius: s.radius,
            velocity: s.velocity,
            spin: s.spin,
            load: 0.0,
        });
        Ok(State {
            step: self.step,
            time: self.scene.time_at(self.step),
            objects: self.objects.states(),
            particles: particles.collect(),
            groups: vec![GroupTally::default(); self.scene.groups.len()],
            ..State::default()
        })
    }

    /// Every event so far, in order.
    pub fn events(&self) -> &[Event] {
        &self.events
    }

    /// Every contact of a particle, ordered by id and partner.
    pub(crate) fn particle_contacts(&mut self) -> Result<Vec<ParticleContact>> {
        Ok(Vec::new())
    }

    pub(crate) fn object_contacts(&self) -> Vec<ObjectContact> {
        self.objects.contacts()
    }

    pub(crate) fn solver_state(&mut self) -> Result<SolverState> {
        Ok(SolverState { objects: self.objects.save()?, particles: Vec::new() })
    }

    /// Warnings that have come up since the last call. Each kind is given once in a run.
    pub fn take_warnings(&mut self) -> Vec<String> {
        Vec::new()
    }

    /// The device memory that the particles take.
    pub(crate) fn device_bytes(&self) -> u64 {
        0
    }

    /// Times each stage from now on.
    pub(crate) fn start_profile(&mut self) -> Result<()> {
        Ok(())
    }

    pub(crate) fn profile(&mut self) -> Result<Vec<StageTime>> {
        Ok(Vec::new())
    }
}
