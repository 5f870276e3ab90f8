//! Starting the objects, from a scene or from a checkpoint, and saving them for one.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::bodies::Bodies;
use super::dynamic::DynamicState;
use super::head_start::HeadStart;
use super::joints::JointRun;
use super::log::Log;
use super::paths::Paths;
use super::profile::Stopwatch;
use super::rigid::RigidState;
use super::run::{Objects, Progress};
use super::world::World;
use crate::error::{Error, Result};
use crate::gpu::Gpu;
use crate::placement::PlacedScene;
use crate::query::vertex_test::VertexTest;
use crate::scene::{Body, Lifetime, Motion};
use crate::state::{BodyId, Event, LightBodies, ObjectId, Party, State};

impl Objects {
    pub fn new(scene: &Arc<PlacedScene>, gpu: &Gpu) -> Result<Self> {
        Self::start(scene, gpu, None, &[])
    }

    /// Goes on from a checkpoint: exactly if `exact` holds what [`Self::save`] gave, else from the physical state and
    /// the events so far.
    pub fn resume(
        scene: &Arc<PlacedScene>,
        gpu: &Gpu,
        state: &State,
        events: &[Event],
        exact: Option<&[u8]>,
    ) -> Result<Self> {
        let unfit = || Error::Input("the checkpoint's objects do not fit this scene".to_owned());
        if state.objects.len() != scene.objects.len() || state.joints.len() != scene.joints.len() {
            return Err(unfit());
        }
        let Some(bytes) = exact else { return Self::start(scene, gpu, Some(state), events) };
        let (mut run, rest): (Progress, _) = postcard::take_from_bytes(bytes).map_err(|_| unfit())?;
        if !scene.joints.is_empty() {
            run.bodies.joints = postcard::from_bytes(rest).map_err(|_| unfit())?;
        }
        if run.step != state.step
            || run.bodies.states.len() != scene.bodies.len()
            || run.bodies.joints.len() != scene.joints.len()
            || run.present.len() != scene.objects.len()
        {
            return Err(unfit());
        }
        let world = World::new(scene);
        run.bodies.sleepers.reindex(&world, &run.bodies.states);
        Ok(Self::assemble(world, run, gpu))
    }

    /// Everything that an exact resume needs, in a form that only this solver revision reads.
    pub fn save(&self) -> Result<Vec<u8>> {
        let joints = &self.run.bodies.joints;
        let bytes =
            if joints.is_empty() { postcard::to_stdvec(&self.run) } else { postcard::to_stdvec(&(&self.run, joints)) };
        bytes.map_err(|error| Error::Run(format!("could not store the objects' state: {error}")))
    }

    /// From the scene's start, or from a later state.
    fn start(scene: &Arc<PlacedScene>, gpu: &Gpu, state: Option<&State>, events: &[Event]) -> Result<Self> {
        let world = World::new(scene);
        let step = state.map_or(0, |state| state.step);
        let is_due = |object: ObjectId| scene.objects[object].lifetime.covers(step);
        let is_present = |object: ObjectId| state.map_or(is_due(object), |state| state.objects[object].present);
        let present: Vec<bool> = ObjectId::all(scene.objects.len()).map(is_present).collect();
        // An object that is due but absent has been collected, and its descendants with it.
        let mut collected = vec![false; present.len()];
        for (index, object) in ObjectId::enumerate(&scene.objects) {
            collected[index] =
                object.parent.is_some_and(|parent| collected[parent]) || (is_due(index) && !present[index]);
        }
        let is_awake = |&body: &BodyId| scene.bodies[body].is_dynamic() && present[scene.bodies[body].root];
        let bodies = Bodies {
            states: scene.bodies.iter().map(|body| first_state(scene, body, state)).collect(),
            awake: BodyId::all(scene.bodies.len()).filter(is_awake).collect(),
            joints: scene.joints.iter().map(|joint| JointRun::at_start(&world, joint)).collect(),
            ..Bodies::default()
        };
        let run = Progress {
            step,
            bodies,
            arrived: ObjectId::all(present.len())
                .filter(|&object| present[object] && !scene.is_fixed(&scene.objects[object]))
                .collect(),
            present,
            collected,
            log: Log::after(&world, events),
            strays: BTreeSet::new(),
            has_warned_of_overlap: false,
        };
        let mut objects = Self::assemble(world, run, gpu);
        objects.resume_joints(state.map_or(&[], |state| &state.joints));
        objects.find_first_contacts()?;
        Ok(objects)
    }

    fn assemble(world: World, run: Progress, gpu: &Gpu) -> Self {
        let mut schedule: BTreeMap<u64, Vec<ObjectId>> = BTreeMap::new();
        for (index, object) in ObjectId::enumerate(&world.scene.objects) {
            if object.lifetime == Lifetime::ALWAYS {
                continue;
            }
            for step in BTreeSet::from([object.lifetime.appears, object.lifetime.vanishes]) {
                schedule.entry(step).or_default().push(index);
            }
        }
        Self {
            run,
            schedule,
            vertex_test: VertexTest::new(gpu),
            stretches: Vec::new(),
            leaders: vec![BodyId::default(); world.scene.bodies.len()],
            stopwatch: Stopwatch::default(),
            warnings: Vec::new(),
            light: LightBodies::default(),
            has_warned_of_lag: false,
            world: Arc::new(world),
        }
    }

    /// Finds the contacts before the first step, which particles and exports need, and matches them with the events
    /// of a checkpoint.
    fn find_first_contacts(&mut self) -> Result<()> {
        let time = self.world.scene.time_at(self.run.step);
        let paths = Paths::new(&self.world, &self.run.present, time, time);
        self.move_dynamic_bodies(&paths, &BTreeMap::new(), &[], HeadStart::default(), [time, time])?;
        let mut near: BTreeSet<[Party; 2]> = BTreeSet::new();
        for manifold in &mut self.run.bodies.manifolds {
            manifold.has_begun = self.run.log.is_open(manifold.parties);
            if manifold.has_begun {
                near.insert(manifold.key.parties);
            }
        }
        let has_parted = |parties: &[Party; 2]| self.world.pushes(*parties) && !near.contains(parties);
        let parted: Vec<[Party; 2]> = self.run.log.open_pairs().filter(has_parted).collect();
        for parties in parted {
            let touch = self.touch_now(parties);
            self.run.log.close(&self.world, touch);
        }
        Ok(())
    }
}

fn first_state(scene: &PlacedScene, body: &Body, state: Option<&State>) -> DynamicState {
    let Motion::Dynamic { velocity, spin } = body.motion else { return DynamicState::default() };
    let rigid = match state.map(|state| state.objects[body.root]).filter(|root| root.present) {
        Some(root) => RigidState::placed(body, root.pose, root.velocity, root.spin),
        None => RigidState::placed(body, body.start, velocity, spin),
    };
    DynamicState::new(body, rigid, scene.gravity)
}
