//! Putting each light or joined body in a set with its assembly and with the dynamic bodies that it may be pushed
//! against, and those with theirs.
//!
//! Pairs are taken nearest first, as in Kruskal's method, for as long as a set has room. A pair that is left out
//! narrows the clearance of its bodies.

use std::collections::{BTreeMap, BTreeSet};

use glam::DVec3;

use super::pair::{MAX_LINKS_PER_PAIR, Pair, most_links_between};
use crate::geometry::{Bounds, Queue};
use crate::objects::contact::{PairKey, pairs_with, pairs_with_unmoved};
use crate::objects::paths::Paths;
use crate::objects::readout::well_spread;
use crate::objects::run::Objects;
use crate::query::ObjectTree;
use crate::state::{BodyId, LightBodies, Link, LinkedSet, ObjectId, Party};

/// A particle gives a far lighter body twice its own speed, and that body can give a lighter one still more.
const PUSHED_SPEEDS: f64 = 3.0;
/// A body that is not light is taken to gain this share of that speed in a step.
const HEAVY_SHARE: f64 = 0.1;
/// Links are sought no farther than this many times a body's reach, which bounds the cost of a long step.
const MAX_RANGE_REACHES: f64 = 8.0;
/// What a body lies on and cannot move comes before any gap, so that it always finds room.
const FIRST_OF_ALL: f64 = -1.0;

/// A pair in the queue. It is examined only when its turn comes by the gap between its boxes, and then waits again.
enum Candidate {
    Unseen(PairKey),
    Examined(Box<Pair>),
}

struct Member {
    /// The first body of its set.
    leader: BodyId,
    clearance: f64,
}

struct Linker<'a> {
    objects: &'a Objects,
    paths: Paths,
    /// Each dynamic solid, by its box grown by its range.
    dynamic: ObjectTree,
    members: BTreeMap<BodyId, Member>,
    /// By their leaders. The clearances are filled in at the end.
    sets: BTreeMap<BodyId, LinkedSet>,
    seen: BTreeSet<PairKey>,
    queue: Queue<Candidate>,
}

/// The highest speed that particles are expected to give a light body.
pub fn top_pushed_speed(light: &LightBodies) -> f64 {
    PUSHED_SPEEDS * light.particle_speed
}

impl Objects {
    /// The sets for the coming step. Every light body that is present is in one of them, and so is every joined body
    /// that particles can push.
    pub fn linked_sets(&self) -> Vec<LinkedSet> {
        if self.light.bodies.is_empty() && self.light.joined.is_empty() {
            return Vec::new();
        }
        let mut linker = Linker::new(self);
        let is_present = |body: &&BodyId| self.run.present[self.world.scene.bodies[**body].root];
        self.light.bodies.iter().chain(&self.light.joined).filter(is_present).for_each(|&body| linker.enrol(body));
        while let Some((gap, candidate)) = linker.queue.pop() {
            match candidate {
                Candidate::Unseen(key) => linker.examine(key, gap),
                Candidate::Examined(pair) => linker.link(&pair, gap.max(0.0)),
            }
        }
        linker.into_sets()
    }

    /// How far a dynamic body may go in the coming step.
    fn range_of(&self, body: BodyId) -> f64 {
        let scene = &self.world.scene;
        let share = if self.light.bodies.binary_search(&body).is_ok() { 1.0 } else { HEAVY_SHARE };
        let pushed =
            (share * top_pushed_speed(&self.light) * scene.dt).min(MAX_RANGE_REACHES * scene.bodies[body].reach);
        let own = self.run.bodies.states[body].rigid.velocity.length() * scene.dt;
        pushed + own + self.world.margin(self.world.scales[scene.bodies[body].root], scene.dt) + self.drive_of(body)
    }

    /// How much farther a body's joints and its own force may take its points in the coming step.
    fn drive_of(&self, index: BodyId) -> f64 {
        let body = &self.world.scene.bodies[index];
        let dt = self.world.scene.dt;
        let by_joints = if body.is_joined { body.top_speed * dt } else { 0.0 };
        (by_joints + body.force.length() / body.mass * dt * dt).min(MAX_RANGE_REACHES * body.reach)
    }

    fn bounds_now(&self, object: ObjectId) -> Bounds {
        self.world.shapes[object].bounds(self.world.pose_on(object, &self.state_of(Party::Object(object))))
    }

    /// A dynamic body's solids, each with its box grown by the body's range.
    fn solids_in_range(&self, body: BodyId) -> impl Iterator<Item = (ObjectId, Bounds)> {
        let is_solid = |object: &ObjectId| self.run.present[*object] && self.world.is_solid(Party::Object(*object));
        let solids = self.world.traits[body].objects.iter().copied().filter(is_solid);
        solids.map(move |object| (object, self.bounds_now(object).grown(self.range_of(body))))
    }

    /// A lower bound on the gap between two things.
    fn gap_between_boxes(&self, key: PairKey) -> f64 {
        let [Some(first), Some(second)] = key.parties.map(Party::object) else { return 0.0 };
        let (first, second) = (self.bounds_now(first), self.bounds_now(second));
        let offset = second.center() + self.world.image_shift(key.image()) - first.center();
        (offset.abs() - 0.5 * (first.size() + second.size())).max(DVec3::ZERO).length()
    }
}

impl<'a> Linker<'a> {
    fn new(objects: &'a Objects) -> Self {
        let world = &objects.world;
        let run = &objects.run;
        let dynamic = BodyId::enumerate(&world.scene.bodies).filter(|(_, body)| body.is_dynamic());
        Self {
            objects,
            paths: Paths::new(world, &run.present, world.scene.time_at(run.step), world.scene.time_at(run.step + 1)),
            dynamic: world.tree_of(dynamic.flat_map(|(body, _)| objects.solids_in_range(body))),
            members: BTreeMap::new(),
            sets: BTreeMap::new(),
            seen: BTreeSet::new(),
            queue: Queue::with_capacity(0),
        }
    }

    /// Makes a set of a body and of all that is joined to it, unless the body is in one already.
    fn enrol(&mut self, body: BodyId) {
        if self.members.contains_key(&body) {
            return;
        }
        let (bodies, joints) = self.objects.assembly_of(body);
        let leader = bodies.first().copied().unwrap_or(body);
        let members = bodies.iter().map(|&body| (body, 0.0)).collect();
        let joints = joints.into_iter().map(|joint| self.objects.linked_joint(joint)).collect();
        self.sets.insert(leader, LinkedSet { members, links: Vec::new(), joints });
        for body in bodies {
            self.members.insert(body, Member { leader, clearance: self.objects.range_of(body) });
            self.queue_pairs_of(body);
        }
    }

    fn queue_pairs_of(&mut self, body: BodyId) {
        let objects = self.objects;
        let world = &self.objects.world;
        let (mut unmoved, mut dynamic) = (Vec::new(), Vec::new());
        for solid in objects.solids_in_range(body) {
            pairs_with_unmoved(world, solid, &self.paths.tree, &objects.run.present, &mut unmoved);
            pairs_with(world, solid, &self.dynamic, &mut dynamic);
        }
        for key in unmoved {
            let gap = objects.gap_between_boxes(key);
            let priority = if gap <= world.scale(key.parties).slop() { FIRST_OF_ALL } else { gap };
            self.queue.push(priority, Candidate::Unseen(key));
        }
        for key in dynamic {
            if self.seen.insert(key) {
                self.queue.push(objects.gap_between_boxes(key), Candidate::Unseen(key));
            }
        }
    }

    fn bodies_of(&self, parties: [Party; 2]) -> [Option<BodyId>; 2] {
        parties.map(|party| self.objects.world.dynamic_body_of(party))
    }

    /// `least_gap` is that between the pair's boxes.
    fn examine(&mut self, key: PairKey, least_gap: f64) {
        let bodies = self.bodies_of(key.parties);
        let scale = self.objects.world.scale(key.parties);
        if least_gap > scale.release() && !self.has_room_for(bodies) {
            return self.leave_out(key.parties, least_gap);
        }
        let margin = bodies.into_iter().flatten().map(|body| self.objects.range_of(body)).sum();
        let pair = Pair::new(self.objects, key, margin);
        if let Some(gap) = pair.gap() {
            let comes_first = bodies.contains(&None) && gap <= scale.slop();
            self.queue.push(if comes_first { FIRST_OF_ALL } else { gap }, Candidate::Examined(Box::new(pair)));
        }
    }

    /// Whether the sets of these bodies could be joined, and take a further pair's links.
    fn has_room_for(&self, bodies: [Option<BodyId>; 2]) -> bool {
        let leader_of = |body: BodyId| self.members.get(&body).map_or(body, |member| member.leader);
        let leaders: BTreeSet<BodyId> = bodies.into_iter().flatten().map(leader_of).collect();
        let (mut members, mut links, mut joints) = (0, 0, 0);
        for &leader in &leaders {
            let [own_members, own_links, own_joints] = match self.sets.get(&leader) {
                Some(set) => [set.members.len(), set.links.len(), set.joints.len()],
                None => {
                    let assembly = self.objects.world.joints.assembly_with(leader);
                    assembly.map_or([1, 0, 0], |assembly| [assembly.bodies, 0, assembly.joints])
                }
            };
            members += own_members;
            links += own_links;
            joints += own_joints;
        }
        joints <= LinkedSet::MAX_JOINTS
            && members <= LinkedSet::MAX_MEMBERS + joints
            && links + MAX_LINKS_PER_PAIR <= most_links(members, joints)
    }

    fn link(&mut self, pair: &Pair, gap: f64) {
        let world = &self.objects.world;
        let parties = pair.manifold.parties;
        let bodies = self.bodies_of(parties);
        if self.has_room_for(bodies) {
            let is_mutual = !bodies.contains(&None);
            if let [Some(host), Some(visitor)] = bodies {
                self.join(host, visitor);
            }
            return self.add(pair.links(world, usize::from(bodies[1].is_some()), is_mutual));
        }
        self.leave_out(parties, gap);
        // Each copy still needs something to rest on, so it takes a neighbour that it touches for immovable.
        if gap <= pair.manifold.law.scale.release() {
            for (side, body) in bodies.into_iter().enumerate() {
                if body.is_some_and(|body| self.members.contains_key(&body)) {
                    self.add(pair.links(world, side, false));
                }
            }
        }
    }

    fn join(&mut self, first: BodyId, second: BodyId) {
        let leaders = [first, second].map(|body| {
            self.enrol(body);
            self.members[&body].leader
        });
        let leader = leaders[0].min(leaders[1]);
        let other = leaders[0].max(leaders[1]);
        if leader == other {
            return;
        }
        let joining = self.sets.remove(&other).expect("a leader has a set");
        for &(body, _) in &joining.members {
            self.members.entry(body).and_modify(|member| member.leader = leader);
        }
        let set = self.sets.entry(leader).or_default();
        set.members.extend(joining.members);
        set.links.extend(joining.links);
        set.joints.extend(joining.joints);
    }

    /// Adds as many of one pair's links as there is room for.
    fn add(&mut self, links: Vec<Link>) {
        let body = links[0].body;
        let set = self.sets.entry(self.members[&body].leader).or_default();
        let room = most_links(set.members.len(), set.joints.len()).saturating_sub(set.links.len());
        let room = room.min(most_links_between(links[0].parties));
        set.links.extend(well_spread(links, |link| &link.support, self.objects.world.scene.bodies[body].reach, room));
    }

    /// Narrows the clearances of a pair that gets no links. Each may use up half of what the other's motion leaves of
    /// the gap.
    fn leave_out(&mut self, parties: [Party; 2], gap: f64) {
        for (own, other) in [(0, 1), (1, 0)] {
            let approach = self.objects.state_of(parties[other]).velocity.length() * self.objects.world.scene.dt;
            if let Some(member) = self.bodies_of(parties)[own].and_then(|body| self.members.get_mut(&body)) {
                member.clearance = member.clearance.min(0.5 * (gap - approach).max(0.0));
            }
        }
    }

    fn into_sets(mut self) -> Vec<LinkedSet> {
        for set in self.sets.values_mut() {
            set.joints.sort_by_key(|joint| joint.index);
            set.members.sort_by_key(|&(body, _)| body);
            set.members.iter_mut().for_each(|(body, clearance)| *clearance = self.members[body].clearance);
        }
        self.sets.into_values().collect()
    }
}

fn most_links(members: usize, joints: usize) -> usize {
    LinkedSet::MAX_LINKS.saturating_sub(joints).min(LinkedSet::MAX_LINKS_PER_MEMBER * members)
}
