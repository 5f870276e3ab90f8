//! Keeping an island's manifolds up to date.

use std::iter;

use super::data::Island;
use super::threads::{both, find_all, update_all};
use crate::geometry::Bounds;
use crate::objects::contact::{Manifold, Mover, PairKey, examine, pairs_among, pairs_with_unmoved};
use crate::objects::profile::StepPart;
use crate::objects::rigid::Displacement;
use crate::objects::world::World;
use crate::state::ObjectId;

impl Island<'_> {
    /// Finds the pairs that may meet in the next substep, and their points.
    pub(super) fn refresh_contacts(&mut self) {
        let mut movers = Vec::new();
        self.add_movers(&mut movers);
        let boxes = self.boxes_ahead(&movers);
        self.stopwatch.lap(StepPart::BroadPhase);
        let world = self.world;
        let mut manifolds = std::mem::take(&mut self.manifolds);
        let pair_count = manifolds.len();
        let examine_known = || update_all(&mut manifolds, |manifold| examine_among(world, manifold, &movers));
        let ((keys, broad), ((), narrow)) = both(
            pair_count,
            || self.stopwatch.time(StepPart::BroadPhase, || self.overlapping_pairs(&boxes)),
            || self.stopwatch.time(StepPart::NarrowPhase, examine_known),
        );
        self.stopwatch.take_over([broad, narrow]);

        // A pair without points is worth keeping while it is slow, since it then need not be examined again. It is also
        // kept if one of its bodies is on a path, since the keys of that path end substeps.
        let fixed = self.members.len();
        let is_worth_keeping = |manifold: &Manifold| {
            !manifold.points.is_empty()
                || manifold.moved_since_search.is_finite()
                || manifold.slots.iter().any(|&slot| slot > fixed)
        };
        // Both lists are in order. A pair whose contact has begun stays until its end has been noted.
        let mut keys = keys.into_iter().peekable();
        let mut new_keys = Vec::new();
        manifolds.retain(|manifold| {
            new_keys.extend(iter::from_fn(|| keys.next_if(|&key| key < manifold.key)));
            keys.next_if_eq(&manifold.key).is_some() && is_worth_keeping(manifold) || manifold.has_begun
        });
        new_keys.extend(keys);
        self.manifolds = manifolds;
        self.admit(&new_keys, &mut movers, is_worth_keeping);
    }

    /// For each solid, the box that holds it through its longest substep. It also notes where each is now.
    fn boxes_ahead(&mut self, movers: &[Mover]) -> Vec<(ObjectId, Bounds)> {
        let mut boxes = Vec::with_capacity(self.solids.len());
        for (&(object, slot), covered) in self.solids.iter().zip(&mut self.covered) {
            let horizon = self.world.traits[self.members[slot].body].longest_substep;
            let (now, ahead) = movers[slot].bounds_now_and_swept(self.world, object, horizon);
            *covered = covered.union(now);
            boxes.push((object, ahead));
        }
        boxes
    }

    /// The pairs whose boxes overlap, sorted.
    fn overlapping_pairs(&self, boxes: &[(ObjectId, Bounds)]) -> Vec<PairKey> {
        let mut keys = Vec::new();
        if self.members.len() > 1 {
            pairs_among(self.world, boxes, &self.world.tree_of(boxes.iter().copied()), &mut keys);
        }
        for &solid in boxes {
            pairs_with_unmoved(self.world, solid, self.context.kinematic, self.context.present, &mut keys);
        }
        keys.sort_unstable();
        keys
    }

    /// Adds those pairs that have no manifold yet, because their bodies were in different islands.
    pub(super) fn add_contacts(&mut self, mut keys: Vec<PairKey>) {
        keys.retain(|key| self.manifolds.binary_search_by(|manifold| manifold.key.cmp(key)).is_err());
        self.admit(&keys, &mut Vec::new(), |manifold| !manifold.points.is_empty());
    }

    /// Examines pairs that have no manifold, and gives one to those that are worth it.
    fn admit(
        &mut self,
        keys: &[PairKey],
        movers: &mut Vec<Mover>,
        is_worth_keeping: impl Fn(&Manifold) -> bool + Sync,
    ) {
        if !keys.is_empty() {
            let world = self.world;
            let slots: Vec<[usize; 2]> =
                keys.iter().map(|key| [self.slot_for(key.parties[0]), self.slot_for(key.parties[1])]).collect();
            self.add_movers(movers);
            let added = find_all(keys.len(), |index| {
                let mut manifold = Manifold::new(world, keys[index], slots[index]);
                examine_among(world, &mut manifold, movers);
                is_worth_keeping(&manifold).then_some(manifold)
            });
            if !added.is_empty() {
                self.manifolds.extend(added);
                self.manifolds.sort_by_key(|manifold| manifold.key);
            }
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

    /// Extends `movers` until it has one for each slot.
    fn add_movers(&self, movers: &mut Vec<Mover>) {
        let mover = |slot: usize| match self.members.get(slot) {
            Some(member) => Mover::of_dynamic(self.world, member.body, &member.state),
            None => Mover::new(*self.state_in(slot)),
        };
        movers.extend((movers.len()..self.slot_count()).map(mover));
    }
}

fn examine_among(world: &World, manifold: &mut Manifold, movers: &[Mover]) {
    examine(world, manifold, [&movers[manifold.slots[0]], &movers[manifold.slots[1]]]);
}
