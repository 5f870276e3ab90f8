//! The dynamic bodies between two steps: which are awake, and what they touch.

use serde::{Deserialize, Serialize};

use super::contact::Manifold;
use super::dynamic::{DynamicState, Stillness, steady_forcing};
use super::island::Island;
use super::joints::JointRun;
use super::rigid::RigidState;
use super::sleepers::{Sleepers, SleepingIsland};
use super::world::World;
use crate::scene::Motion;
use crate::state::{BodyId, ObjectId};

#[derive(Default, Serialize, Deserialize)]
pub struct Bodies {
    /// One for each of the scene's bodies. Those that are not dynamic have one that is never used.
    pub states: Vec<DynamicState>,
    /// The dynamic bodies that are present and not asleep.
    pub awake: Vec<BodyId>,
    /// The manifolds of the bodies that are awake.
    pub manifolds: Vec<Manifold>,
    pub sleepers: Sleepers,
    /// One for each of the scene's joints. A checkpoint has them after all else, and only if there are any.
    #[serde(skip)]
    pub joints: Vec<JointRun>,
}

impl Bodies {
    /// Any body's state at a time between two steps. One on a path moves as it does `offset` later.
    pub fn rigid(&self, world: &World, body: BodyId, time: f64, offset: f64) -> RigidState {
        match &world.scene.bodies[body].motion {
            Motion::Fixed => RigidState::fixed(&world.scene.bodies[body]),
            Motion::Path(path) => RigidState::on_path(path, time, offset),
            Motion::Dynamic { .. } => self.states[body].rigid,
        }
    }

    /// Wakes the island that an object sleeps in, if it does.
    pub fn wake(&mut self, world: &World, present: &[bool], object: ObjectId) {
        let Some(island) = self.sleepers.wake(world, object) else { return };
        for &body in &island.bodies {
            self.states[body].stillness.duration = 0.0;
        }
        self.awake.extend(island.bodies);
        self.manifolds.extend(island.manifolds.into_iter().filter(|manifold| manifold.is_among(present)));
    }

    /// Wakes an object's body, and has its contacts found anew.
    pub fn disturb(&mut self, world: &World, present: &[bool], object: ObjectId) {
        self.wake(world, present, object);
        self.states[world.scene.objects[object].body].disturb();
    }

    /// Takes an island's members back after their step. The lists of those awake must have been emptied first.
    pub fn take_back(&mut self, world: &World, island: &mut Island) {
        let is_at_rest = island.is_at_rest();
        let bodies = island.members.iter().map(|member| member.body);
        for member in &island.members {
            let state = &mut self.states[member.body];
            *state = member.state;
            if is_at_rest {
                state.rigid =
                    RigidState { center: state.rigid.center, rotation: state.rigid.rotation, ..RigidState::default() };
                state.stillness = Stillness::at(&state.rigid);
                state.forcing = steady_forcing(&world.scene.bodies[member.body], world.scene.gravity);
            }
        }
        island.joints.iter().for_each(|joined| self.joints[joined.index] = joined.run);
        let mut manifolds = std::mem::take(&mut island.manifolds);
        if is_at_rest {
            self.sleepers.add(world, SleepingIsland { bodies: bodies.collect(), manifolds }, &self.states);
        } else {
            self.awake.extend(bodies);
            // The longer list keeps its memory, which saves copying that of a large island.
            if manifolds.len() > self.manifolds.len() {
                std::mem::swap(&mut manifolds, &mut self.manifolds);
            }
            self.manifolds.append(&mut manifolds);
        }
    }

    /// The manifolds of all bodies, awake or asleep. A sleeper's may be with something that has gone since.
    pub fn all_manifolds(&self) -> impl Iterator<Item = &Manifold> {
        self.manifolds.iter().chain(self.sleepers.manifolds())
    }
}
