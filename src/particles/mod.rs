//! Particles, wholly in Vulkan compute. `dispatches.rs` lists the stages in order.

mod buffers;
mod columns;
mod dispatcher;
mod dispatches;
mod inputs;
mod kernels;
mod layout;
mod met_objects;
mod params;
mod pipeline;
mod plan;
mod readback;
mod shaders;
mod snapshot;
mod space;
#[cfg(test)]
mod tests;
mod tuning;
mod warnings;

use std::collections::BTreeMap;
use std::sync::Arc;

pub use met_objects::ObjectKinematics;

use self::inputs::StepInput;
use self::layout::Layout;
use self::met_objects::MetObjects;
use self::params::Units;
use self::pipeline::Pipeline;
use self::plan::Features;
use self::snapshot::Snapshot;
use self::space::Space;
use self::tuning::Tuning;
use self::warnings::Warnings;
use crate::error::{Error, Result};
use crate::gpu::{Binding, Gpu};
use crate::prepare::PreparedScene;
use crate::state::{ParticleContact, Push, State};

const MAX_PARTICLES: usize = crate::scene::MAX_PARTICLES as usize;
/// The near lists name a solid in 16 bits.
const MAX_SOLIDS: usize = 1 << 16;

/// A scene's particles on a device.
pub struct Particles {
    pipeline: Pipeline,
    steps: u64,
    /// The solids' sums after the last step, once they have been read.
    tallies: Option<Vec<[i64; 8]>>,
    /// No more slots than this are in use, however the steps in flight turn out.
    most_slots: usize,
    warnings: Warnings,
}

/// All that the host works out from the scene.
struct Setup {
    scene: Arc<PreparedScene>,
    features: Features,
    space: Space,
    tuning: Tuning,
    units: Units,
    met: MetObjects,
}

/// The device memory that a scene's particles will take, worked out without a device.
pub fn estimate_device_bytes(scene: &PreparedScene) -> u64 {
    let terrain = scene.terrain.as_ref().map_or(0, |terrain| 4 * terrain.heightmap.heights.len() as u64);
    match placed_count(scene) + emitted_count(scene) {
        0 => 0,
        count => Layout::new(&Features::of(scene), count.min(MAX_PARTICLES)).bytes() + terrain,
    }
}

fn placed_count(scene: &PreparedScene) -> usize {
    scene.particles.columns.len()
}

fn emitted_count(scene: &PreparedScene) -> usize {
    scene.groups.iter().map(|group| scene.due_from(group).min(MAX_PARTICLES as u64) as usize).sum()
}

impl Setup {
    /// None if the scene can hold no particle.
    fn new(scene: &Arc<PreparedScene>) -> Result<Option<Self>> {
        let level_radii = tuning::level_radii(scene);
        let Some(&largest) = level_radii.first() else { return Ok(None) };
        let (space, met) = (Space::new(scene, largest)?, MetObjects::new(scene));
        if met.solids.len() > MAX_SOLIDS {
            let (file, count) = (scene.file.display(), met.solids.len());
            return Err(Error::Input(format!(
                "{file}: objects: {count} of them meet particles, and at most {MAX_SOLIDS} may. Use fewer"
            )));
        }
        Ok(Some(Self {
            features: Features::of(scene),
            units: Units::new(scene, &level_radii),
            tuning: Tuning::new(scene, &space, level_radii, placed_count(scene) + emitted_count(scene)),
            scene: scene.clone(),
            space,
            met,
        }))
    }
}

impl Particles {
    /// None if the scene can hold no particle.
    pub fn new(gpu: &Gpu, scene: &Arc<PreparedScene>) -> Result<Option<Self>> {
        Setup::new(scene)?.map(|setup| Self::from_snapshot(gpu, Snapshot::at_start(&setup), setup, 0)).transpose()
    }

    /// Goes on from a checkpoint: exactly if `exact` holds what [`Self::save`] gave, else without contact history.
    pub fn resume(gpu: &Gpu, scene: &Arc<PreparedScene>, state: &State, exact: Option<&[u8]>) -> Result<Option<Self>> {
        let Some(setup) = Setup::new(scene)? else { return Ok(None) };
        let snapshot = match exact {
            Some(bytes) => postcard::from_bytes(bytes).ok(),
            None => Some(Snapshot::of_state(&setup, state)),
        };
        let unsuited =
            || Error::Input("the checkpoint's particles do not suit this scene. Run it from the start".to_owned());
        let snapshot = snapshot.filter(|snapshot| snapshot.suits(&setup)).ok_or_else(unsuited)?;
        Self::from_snapshot(gpu, snapshot, setup, state.step).map(Some)
    }

    fn from_snapshot(gpu: &Gpu, snapshot: Snapshot, setup: Setup, steps: u64) -> Result<Self> {
        let count = snapshot.grains.len();
        // Sinks may keep the count far below what emitters add, so their room comes as it is needed.
        let capacity = count + emitted_count(&setup.scene).min(16_384);
        let pipeline = Pipeline::new(gpu, setup, &snapshot, capacity)?;
        Ok(Self { pipeline, steps, tallies: Some(snapshot.tallies), most_slots: count, warnings: Warnings::default() })
    }

    /// Everything that an exact resume needs, in a form that only this solver revision reads.
    pub fn save(&mut self) -> Result<Vec<u8>> {
        let snapshot = self.snapshot()?;
        postcard::to_stdvec(&snapshot).map_err(|error| Error::Run(format!("cannot store the particles: {error}")))
    }

    /// Whether the particles need to know where the objects are.
    pub fn meet_objects(&self) -> bool {
        self.pipeline.setup.features.solids
    }

    /// Takes one step among these objects. It waits for the device only if the particles can push one of them.
    /// Without `measures_loads`, the loads on those that they cannot push read as 0 afterwards.
    pub fn step(&mut self, kinematics: ObjectKinematics, measures_loads: bool) -> Result<Vec<Push>> {
        let pipeline = &self.pipeline;
        let emissions =
            inputs::emissions(&pipeline.setup, self.steps, &kinematics, |group| pipeline.groups[group].emitted);
        let owed = |emission: &shaders::Emission| {
            emission.offer_count.min(emission.due - pipeline.groups[emission.group as usize].emitted)
        };
        self.make_room(emissions.iter().map(|(emission, _)| owed(emission) as usize).sum())?;
        let coupled = self.pipeline.setup.features.coupled.then(|| kinematics.clone());
        self.tallies = None;
        self.pipeline.take_step(StepInput { emissions, measures_loads, ..self.input(kinematics) })?;
        self.steps += 1;
        let Some(kinematics) = coupled else { return Ok(Vec::new()) };
        self.pipeline.settle()?;
        let progress = self.pipeline.gpu.download(&self.pipeline.fixtures.progress)?;
        Ok(self.pipeline.setup.met.pushes(&kinematics, &progress))
    }

    /// Adds the particles to a state that holds the objects.
    pub fn read(&mut self, kinematics: ObjectKinematics, state: &mut State) -> Result<()> {
        let tallies = self.tallies()?;
        self.pipeline.read_state(&self.input(kinematics), &tallies, state)?;
        self.warnings.watch_emitters(&self.pipeline, self.steps);
        Ok(())
    }

    /// Every contact of a particle, ordered by id and partner.
    pub fn contacts(&mut self, kinematics: ObjectKinematics) -> Result<Vec<ParticleContact>> {
        self.tallies()?;
        self.pipeline.read_contacts(&self.input(kinematics))
    }

    pub fn take_warnings(&mut self) -> Vec<String> {
        self.warnings.watch(&self.pipeline, self.steps);
        std::mem::take(&mut self.warnings.waiting)
    }

    pub fn device_bytes(&self) -> u64 {
        self.pipeline.storage.bytes() + self.pipeline.fixtures.bindings().iter().map(Binding::bytes).sum::<u64>()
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
        // Between calls every step has been submitted, so the clock stands at the start of the next.
        StepInput {
            step: self.steps,
            first_clock: self.pipeline.clock,
            kinematics,
            slack: 1.0,
            emissions: Vec::new(),
            measures_loads: false,
        }
    }

    fn tallies(&mut self) -> Result<Vec<[i64; 8]>> {
        let tallies = self.tallies.take().map_or_else(|| self.pipeline.read_tallies(), Ok)?;
        Ok(self.tallies.insert(tallies).clone())
    }

    fn snapshot(&mut self) -> Result<Snapshot> {
        let tallies = self.tallies()?;
        self.pipeline.read_snapshot(tallies)
    }

    /// Makes sure that the buffers hold this many more particles.
    fn make_room(&mut self, incoming: usize) -> Result<()> {
        let capacity = self.pipeline.storage.layout.capacity as usize;
        if self.most_slots + incoming > capacity {
            self.pipeline.settle()?;
            self.most_slots = self.pipeline.control.count as usize;
            if self.most_slots + 2 * incoming > capacity - capacity / 16 {
                let snapshot = self.snapshot()?;
                self.most_slots = snapshot.grains.len();
                if self.most_slots + incoming > MAX_PARTICLES || snapshot.next_id > u32::MAX / 2 {
                    return Err(Error::Run(format!(
                        "in step {} the emitters would pass the limit of {MAX_PARTICLES} particles. Give them an end or a total, or add a sink",
                        self.steps + 1
                    )));
                }
                self.pipeline
                    .reload(&snapshot, capacity.max((self.most_slots + incoming) * 3 / 2).min(MAX_PARTICLES))?;
            }
        }
        self.most_slots += incoming;
        Ok(())
    }
}
