//! The islands that are asleep. A step never looks at them, except through the trees that find them by their boxes.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::contact::Manifold;
use super::dynamic::DynamicState;
use super::world::World;
use crate::geometry::Bounds;
use crate::query::ObjectTree;
use crate::state::{BodyId, ObjectId};

/// The tree of all sleepers is built anew once the newcomers' number squared is this many times its size. Both trees
/// then take about as long to keep up.
const REBUILD_RATIO: usize = 16;

#[derive(Default, Serialize, Deserialize)]
pub struct Sleepers {
    /// By the first of their bodies.
    islands: BTreeMap<BodyId, SleepingIsland>,
    #[serde(skip)]
    index: Index,
}

#[derive(Serialize, Deserialize)]
pub struct SleepingIsland {
    pub bodies: Vec<BodyId>,
    pub manifolds: Vec<Manifold>,
}

/// The trees may still hold objects that have woken, or hold one twice. `places` has the last word.
#[derive(Default)]
struct Index {
    /// For each sleeping object, its box and its island.
    places: BTreeMap<ObjectId, (Bounds, BodyId)>,
    /// A tree of all that slept when it was last built.
    settled: ObjectTree,
    /// The objects that have fallen asleep since then.
    newcomers: Vec<ObjectId>,
    /// A tree of the first `indexed` newcomers.
    recent: ObjectTree,
    indexed: usize,
}

impl Sleepers {
    /// Builds the index anew, which a checkpoint does not hold.
    pub fn reindex(&mut self, world: &World, states: &[DynamicState]) {
        self.index = Index::default();
        self.islands.values().for_each(|island| self.index.add(world, &island.bodies, states));
        self.update_trees(world);
    }

    pub fn is_empty(&self) -> bool {
        self.islands.is_empty()
    }

    /// [`Self::update_trees`] must follow before the next search.
    pub fn add(&mut self, world: &World, island: SleepingIsland, states: &[DynamicState]) {
        self.index.add(world, &island.bodies, states);
        self.islands.insert(island.bodies[0], island);
    }

    pub fn update_trees(&mut self, world: &World) {
        let index = &mut self.index;
        if index.indexed == index.newcomers.len() {
            return;
        }
        if index.newcomers.len().pow(2) > REBUILD_RATIO * index.places.len() {
            index.settled = world.tree_of(index.places.iter().map(|(&object, &(bounds, _))| (object, bounds)));
            index.newcomers.clear();
        }
        let still_asleep = index.newcomers.iter().filter_map(|object| Some((*object, index.places.get(object)?.0)));
        index.recent = world.tree_of(still_asleep);
        index.indexed = index.newcomers.len();
    }

    /// Takes out the island that an object sleeps in, if it does.
    pub fn wake(&mut self, world: &World, object: ObjectId) -> Option<SleepingIsland> {
        let island = self.islands.remove(&self.index.places.get(&object)?.1)?;
        for object in island.bodies.iter().flat_map(|&body| &world.traits[body].objects) {
            self.index.places.remove(object);
        }
        Some(island)
    }

    /// The sleeping objects whose boxes overlap a region or its periodic images, in order. Those of the `asker`'s crowd
    /// are left out.
    pub fn near(&self, world: &World, asker: ObjectId, region: Bounds) -> Vec<ObjectId> {
        let Index { places, settled, recent, .. } = &self.index;
        let mut found = Vec::new();
        if !self.is_empty() {
            world.for_images(region, settled.bounds().union(recent.bounds()), |_, region| {
                let is_there =
                    |object: &ObjectId| places.get(object).is_some_and(|(bounds, _)| bounds.overlaps(region));
                let overlapping = [settled, recent].map(|tree| tree.overlapping(region, world.crowd_of(asker)));
                found.extend(overlapping.into_iter().flatten().filter(is_there));
            });
        }
        found.sort_unstable();
        found.dedup();
        found
    }

    pub fn manifolds(&self) -> impl Iterator<Item = &Manifold> {
        self.islands.values().flat_map(|island| &island.manifolds)
    }
}

impl Index {
    fn add(&mut self, world: &World, bodies: &[BodyId], states: &[DynamicState]) {
        for &body in bodies {
            for &object in &world.traits[body].objects {
                let bounds = world.shapes[object].bounds(world.pose_on(object, &states[body].rigid));
                self.places.insert(object, (bounds.grown(world.scales[object].release()), bodies[0]));
                self.newcomers.push(object);
            }
        }
    }
}
