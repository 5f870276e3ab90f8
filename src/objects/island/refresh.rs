//! Keeping an island's manifolds up to date.

use rayon::prelude::*;

use super::data::{Island, MANIFOLDS_PER_THREAD};
use crate::geometry::Bounds;
use crate::objects::contact::{Manifold, Mover, PairKey, examine, pairs_among, pairs_with_unmoved};
use crate::objects::profile::StepPart;
use crate::objects::rigid::Displacement;
use crate::query::ObjectTree;
use crate::state::ObjectId;

impl Island<'_> {
    /// Finds the pairs that may meet in the next substep, and their points.
    pub(super) fn refresh_contacts(&mut self) {
        let movers = self.movers();
        let mut boxes: Vec<(ObjectId, Bounds)> = Vec::with_capacity(self.solids.len());
        for (&(object, slot), covered) in self.solids.iter().zip(&mut self.covered) {
            let horizon = self.world.traits[self.members[slot].body].longest_substep;
            let (now, ahead) = movers[slot].bounds(self.world, object, horizon);
            *covered = covered.union(now);
            boxes.push((object, ahead));
        }
        let mut keys = Vec::with_capacity(self.manifolds.len());
        if self.members.len() > 1 {
            pairs_among(self.world, &boxes, &ObjectTree::new(boxes.iter().copied()), &mut keys);
        }
        for &solid in &boxes {
            pairs_with_unmoved(self.world, solid, self.setting.kinematic, self.setting.present, &mut keys);
        }
        // A pair whose contact has begun stays until its end has been noted.
        keys.extend(self.manifolds.iter().filter(|manifold| manifold.has_begun).map(|manifold| manifold.key));
        keys.sort_unstable();
        keys.dedup();

        let mut old = std::mem::replace(&mut self.manifolds, Vec::with_capacity(keys.len())).into_iter().peekable();
        for key in keys {
            while old.next_if(|manifold| manifold.key < key).is_some() {}
            let manifold = old.next_if(|manifold| manifold.key == key).unwrap_or_else(|| self.new_manifold(key));
            self.manifolds.push(manifold);
        }
        self.stopwatch.lap(StepPart::BroadPhase);

        let mut manifolds = std::mem::take(&mut self.manifolds);
        self.examine_all(&mut manifolds);
        self.manifolds = manifolds;
        self.stopwatch.lap(StepPart::NarrowPhase);
    }

    /// Adds those pairs that have no manifold yet, because their bodies were in different islands.
    pub(super) fn add_contacts(&mut self, mut keys: Vec<PairKey>) {
        keys.retain(|key| self.manifolds.binary_search_by(|manifold| manifold.key.cmp(key)).is_err());
        if keys.is_empty() {
            return;
        }
        let mut added: Vec<Manifold> = keys.into_iter().map(|key| self.new_manifold(key)).collect();
        self.examine_all(&mut added);
        added.retain(|manifold| !manifold.points.is_empty());
        if !added.is_empty() {
            self.manifolds.append(&mut added);
            self.manifolds.sort_by_cached_key(|manifold| manifold.key);
        }
        self.stopwatch.lap(StepPart::NarrowPhase);
    }

    /// Moves every point along with its bodies. `moves` has an entry for each slot.
    pub(super) fn carry_contacts(&mut self, moves: &[Displacement]) {
        update_all(&mut self.manifolds, |manifold| {
            let moves = [&moves[manifold.slots[0]], &moves[manifold.slots[1]]];
            if !moves.iter().all(|moved| moved.is_none()) {
                manifold.carry(moves);
            }
        });
    }

    fn new_manifold(&mut self, key: PairKey) -> Manifold {
        let mut manifold = Manifold::new(self.world, key);
        manifold.slots = manifold.parties.map(|party| self.slot_for(party));
        manifold
    }

    fn examine_all(&self, manifolds: &mut [Manifold]) {
        let (world, movers) = (self.world, self.movers());
        update_all(manifolds, |manifold| examine(world, manifold, manifold.slots.map(|slot| &movers[slot])));
    }

    /// One for each slot.
    fn movers(&self) -> Vec<Mover> {
        let mover = |slot: usize| match self.members.get(slot) {
            Some(member) => Mover::of_dynamic(self.world, member.body, &member.state),
            None => Mover { state: *self.state_in(slot), pushed: 0.0 },
        };
        (0..self.slot_count()).map(mover).collect()
    }
}

fn update_all(manifolds: &mut [Manifold], update: impl Fn(&mut Manifold) + Sync + Send) {
    match manifolds.len() < 4 * MANIFOLDS_PER_THREAD {
        true => manifolds.iter_mut().for_each(update),
        false => manifolds.par_iter_mut().with_min_len(MANIFOLDS_PER_THREAD).for_each(update),
    }
}
