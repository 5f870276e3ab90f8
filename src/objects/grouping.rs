//! Dividing the dynamic bodies into islands for one step, and running those.
//!
//! Each solid gets a box that holds it throughout the step if nothing strikes it. Bodies whose boxes overlap share an
//! island, as do those that a joint holds, and a sleeper that such a box reaches wakes. An impact can send a body out
//! of its box. If it has then come near another island, the two are joined and take the step again. So the result
//! depends on nothing that stayed out of reach, and the order in which islands finish does not matter.

use std::collections::BTreeMap;

use rayon::prelude::*;

use super::bodies::Bodies;
use super::contact::{Manifold, Mover, PairKey, pairs_among, pairs_with};
use super::head_start::HeadStart;
use super::island::{Island, Member, StepContext};
use super::profile::{StepPart, Stopwatch};
use super::world::World;
use crate::geometry::{Bounds, leader};
use crate::state::{BodyId, ObjectId, Party, Push};

/// A large island does not take its step again for a body that has left its box by less than this share of its
/// thickness. A contact that was missed by that is found at the start of the next step.
const LARGE_ISLAND_LEEWAY: f64 = 0.25;

/// What an island is made from.
#[derive(Default)]
struct Parts {
    bodies: Vec<BodyId>,
    manifolds: Vec<Manifold>,
    /// The pairs whose boxes overlap, but that have no manifold yet.
    new_pairs: Vec<PairKey>,
}

struct Grouping<'a, 'b> {
    context: StepContext<'a>,
    bodies: &'b mut Bodies,
    /// For each awake body, a body of the same island, or itself: a disjoint-set forest. Other entries mean nothing.
    leaders: &'b mut [BodyId],
    /// How many of the awake bodies have their boxes.
    enrolled: usize,
    /// Each awake solid object with its box.
    boxes: Vec<(ObjectId, Bounds)>,
}

/// Takes the step for every island, and returns the islands in the order of their first bodies. The states in `bodies`
/// stay as they were. `leaders` is scratch space, with an entry for each body.
pub fn advance_islands<'a>(
    context: StepContext<'a>,
    bodies: &mut Bodies,
    pushes: &BTreeMap<BodyId, Push>,
    mut head_start: HeadStart<'a>,
    leaders: &mut [BodyId],
    stopwatch: &mut Stopwatch,
) -> Vec<Island<'a>> {
    let mut grouping = Grouping::new(context, bodies, leaders);
    grouping.enrol_and_wake(0);
    let first_count = grouping.boxes.len();
    let new_pairs = grouping.join_what_may_meet();

    let mut islands: BTreeMap<BodyId, Island> = BTreeMap::new();
    loop {
        let mut all = grouping.members_by_island();
        // An island that has nothing to join is never run again, so it can have the manifolds themselves.
        let is_alone = all.len() == 1 && grouping.bodies.sleepers.is_empty();
        // Islands only grow, so one with the same first body and as many members is the same.
        islands.retain(|first, island| all.get(first).is_some_and(|parts| parts.bodies.len() == island.members.len()));
        all.retain(|first, _| !islands.contains_key(first));
        // An island that has had a head start has taken its step already.
        let mut early = Vec::new();
        all.retain(|_, parts| match head_start.claim(&parts.bodies, pushes) {
            Some(island) => {
                early.push(island);
                false
            }
            None => true,
        });
        let mut fresh = grouping.make_islands(all, is_alone, &new_pairs, pushes);
        stopwatch.lap(StepPart::Islands);
        advance_each(&mut fresh);
        stopwatch.skip();

        let known = grouping.boxes.len();
        let mut has_blown_up = false;
        for island in fresh.into_iter().map(|(island, _)| island).chain(early) {
            stopwatch.add(&island.stopwatch);
            has_blown_up |= island.blown_up().is_some();
            grouping.add_escapes(&island, first_count);
            islands.insert(island.members[0].body, island);
        }
        if has_blown_up || grouping.boxes.len() == known || !grouping.join_after_escapes(known) {
            return islands.into_values().collect();
        }
    }
}

/// Takes the step for each island that particles did not push in the last step. It wakes no sleeper, and changes
/// nothing in `bodies`.
pub fn advance_unpushed<'a>(context: StepContext<'a>, bodies: &mut Bodies, leaders: &mut [BodyId]) -> HeadStart<'a> {
    let scene = &context.world.scene;
    let is_unpushed =
        |bodies: &Bodies, body: BodyId| bodies.states[body].is_unpushed(&scene.bodies[body], scene.gravity);
    if !bodies.awake.iter().any(|&body| is_unpushed(bodies, body)) {
        return HeadStart::default();
    }
    let mut grouping = Grouping::new(context, bodies, leaders);
    grouping.enrol();
    let new_pairs = grouping.join_what_may_meet();
    let mut all = grouping.members_by_island();
    all.retain(|_, parts| parts.bodies.iter().all(|&body| is_unpushed(grouping.bodies, body)));
    let mut islands = grouping.make_islands(all, false, &new_pairs, &BTreeMap::new());
    advance_each(&mut islands);
    HeadStart::of(islands.into_iter().map(|(island, _)| island))
}

fn advance_each(islands: &mut [(Island, Vec<PairKey>)]) {
    match islands {
        [] => {}
        [(island, new_pairs)] => island.advance(std::mem::take(new_pairs)),
        many => many.par_iter_mut().for_each(|(island, new_pairs)| island.advance(std::mem::take(new_pairs))),
    }
}

impl<'a, 'b> Grouping<'a, 'b> {
    fn new(context: StepContext<'a>, bodies: &'b mut Bodies, leaders: &'b mut [BodyId]) -> Self {
        Self { context, bodies, leaders, enrolled: 0, boxes: Vec::new() }
    }

    /// Gives its boxes to each awake body that has none yet, and joins those that a joint holds together.
    fn enrol(&mut self) {
        let StepContext { world, present, .. } = self.context;
        for &body in &self.bodies.awake[self.enrolled..] {
            self.leaders[body] = body;
            let mover = Mover::of_dynamic(world, body, &self.bodies.states[body]);
            let objects = world.traits[body].objects.iter();
            let solids = objects.filter(|&&object| present[object] && world.is_solid(Party::Object(object)));
            self.boxes.extend(solids.map(|&object| (object, mover.swept_bounds(world, object, world.scene.dt))));
        }
        if !world.joints.is_empty() {
            // Joined bodies wake together, so both ends of a joint have their leaders by now.
            for &body in &self.bodies.awake[self.enrolled..] {
                for parties in world.joined_pairs_on(body, present) {
                    join(world, self.leaders, parties);
                }
            }
        }
        self.enrolled = self.bodies.awake.len();
    }

    /// Joins the bodies that have a manifold or whose boxes overlap. It returns the pairs that only boxes have joined.
    fn join_what_may_meet(&mut self) -> Vec<PairKey> {
        let world = self.context.world;
        self.boxes.sort_unstable_by_key(|&(object, _)| object);
        for manifold in &self.bodies.manifolds {
            join(world, self.leaders, manifold.parties);
        }
        let new_pairs = self.find_new_pairs();
        for pair in &new_pairs {
            join(world, self.leaders, pair.parties);
        }
        new_pairs
    }

    /// Gives each awake body its boxes, and wakes the sleepers that the boxes from `first` on reach. Those get boxes
    /// too, which may wake further sleepers.
    fn enrol_and_wake(&mut self, first: usize) {
        let StepContext { world, present, .. } = self.context;
        let mut next = first;
        loop {
            self.enrol();
            if next >= self.boxes.len() || self.bodies.sleepers.is_empty() {
                return;
            }
            let (object, bounds) = self.boxes[next];
            next += 1;
            for sleeper in self.bodies.sleepers.near(world, object, bounds) {
                if world.can_collide([object, sleeper].map(Party::Object)) {
                    self.bodies.wake(world, present, sleeper);
                }
            }
        }
    }

    /// The pairs whose boxes overlap, and that no chain of manifolds and joints connects. Those that one does connect
    /// were in one island in the last step, which has looked at all its own pairs.
    fn find_new_pairs(&mut self) -> Vec<PairKey> {
        let world = self.context.world;
        let mut leader_of = |party: Party| world.body_of(party).map(|body| leader(self.leaders, body));
        // Most bodies are often in one heap, whose own pairs are known, so a tree of the other bodies is enough.
        // Boyer and Moore's majority vote finds that heap.
        let mut heap = None;
        let mut lead = 0;
        for &(object, _) in &self.boxes {
            let leader = leader_of(Party::Object(object));
            heap = if lead == 0 { leader } else { heap };
            lead += if leader == heap { 1 } else { -1 };
        }
        let (in_heap, others): (Vec<_>, Vec<_>) =
            self.boxes.iter().partition(|&&(object, _)| leader_of(Party::Object(object)) == heap);
        let tree = world.tree_of(others.iter().copied());
        let mut pairs = Vec::new();
        pairs_among(world, &others, &tree, &mut pairs);
        pairs.retain(|pair| leader_of(pair.parties[0]) != leader_of(pair.parties[1]));
        in_heap.into_iter().for_each(|solid| pairs_with(world, solid, &tree, &mut pairs));
        pairs
    }

    /// Adds a further box for each of an island's solids that has left its first one.
    fn add_escapes(&mut self, island: &Island, first_count: usize) {
        let world = self.context.world;
        let leeway = if island.spare_work() > 0 { 0.0 } else { LARGE_ISLAND_LEEWAY };
        for (object, covered) in island.covered() {
            let scale = world.scales[object];
            let first = self.boxes[..first_count].binary_search_by_key(&object, |&(object, _)| object);
            let allowed = first.map_or(Bounds::EMPTY, |index| self.boxes[index].1.grown(leeway * scale.thickness));
            if !covered.is_empty() && allowed.union(covered) != allowed {
                self.boxes.push((object, covered.grown(scale.release())));
            }
        }
    }

    /// Joins the islands that the boxes from `known` on have brought together. Returns whether any has to be run again.
    fn join_after_escapes(&mut self, known: usize) -> bool {
        let world = self.context.world;
        let awake = self.bodies.awake.len();
        let manifolds = self.bodies.manifolds.len();
        self.enrol_and_wake(known);
        // Those that have woken come with manifolds.
        for manifold in &self.bodies.manifolds[manifolds..] {
            join(world, self.leaders, manifold.parties);
        }
        let tree = world.tree_of(self.boxes[known..].iter().copied());
        let mut pairs = Vec::new();
        self.boxes.iter().for_each(|&solid| pairs_with(world, solid, &tree, &mut pairs));
        let mut has_joined = false;
        for pair in &pairs {
            has_joined |= join(world, self.leaders, pair.parties);
        }
        has_joined || self.bodies.awake.len() > awake
    }

    /// Each island's bodies in order, under the first of them as its key.
    fn members_by_island(&mut self) -> BTreeMap<BodyId, Parts> {
        let mut all: BTreeMap<BodyId, Parts> = BTreeMap::new();
        for &body in &self.bodies.awake {
            all.entry(leader(self.leaders, body)).or_default().bodies.push(body);
        }
        all.values_mut().for_each(|parts| parts.bodies.sort_unstable());
        all
    }

    /// Makes an island of each list of bodies. One that `is_alone` takes the manifolds instead of copying them.
    fn make_islands(
        &mut self,
        mut all: BTreeMap<BodyId, Parts>,
        is_alone: bool,
        new_pairs: &[PairKey],
        pushes: &BTreeMap<BodyId, Push>,
    ) -> Vec<(Island<'a>, Vec<PairKey>)> {
        let world = self.context.world;
        let bodies = &mut *self.bodies;
        let mut leader_of = |parties: [Party; 2]| {
            let body = parties.into_iter().find_map(|party| world.dynamic_body_of(party));
            leader(self.leaders, body.expect("a pair that pushes has a dynamic body"))
        };
        if is_alone && let Some(parts) = all.values_mut().next() {
            parts.manifolds = std::mem::take(&mut bodies.manifolds);
        } else {
            for manifold in &bodies.manifolds {
                all.entry(leader_of(manifold.parties)).and_modify(|parts| parts.manifolds.push(manifold.clone()));
            }
        }
        for &pair in new_pairs {
            all.entry(leader_of(pair.parties)).and_modify(|parts| parts.new_pairs.push(pair));
        }
        let member = |body: BodyId| Member::new(body, bodies.states[body], pushes.get(&body).copied());
        let island = |parts: Parts| {
            let members = parts.bodies.into_iter().map(member).collect();
            (Island::new(self.context, members, parts.manifolds, &bodies.joints), parts.new_pairs)
        };
        all.into_values().map(island).collect()
    }
}

/// Puts two things in one island, if both are dynamic. The island's first body leads it. Returns whether they were in
/// different islands.
fn join(world: &World, leaders: &mut [BodyId], parties: [Party; 2]) -> bool {
    let [Some(a), Some(b)] = parties.map(|party| world.dynamic_body_of(party)) else { return false };
    let (a, b) = (leader(leaders, a), leader(leaders, b));
    leaders[a.max(b)] = a.min(b);
    a != b
}
