//! What an island holds during its step.

use std::iter;

use crate::geometry::Bounds;
use crate::objects::contact::{Manifold, Point};
use crate::objects::dynamic::DynamicState;
use crate::objects::inertia::Inertia;
use crate::objects::joints::JointRun;
use crate::objects::leg::Leg;
use crate::objects::log::ContactChange;
use crate::objects::profile::Stopwatch;
use crate::objects::rigid::RigidState;
use crate::objects::unwrapped::Unwrapped;
use crate::objects::world::World;
use crate::scene::{Body, Path};
use crate::state::{BodyId, ObjectId, Party, Push};

/// Work that only adds accuracy is spent on islands of up to this many bodies, and the more the smaller they are.
const SMALL_ISLAND: usize = 64;
/// The extra substeps that an island of one body may take for accuracy. Each costs as much as the island is large, so
/// their number goes as 1 over the square of its size. Many small islands then take no longer than one of them all.
const MAX_SPARE_CUTS: usize = 48;
/// In that size, an assembly counts as one body, and as one more for every so many of its bodies.
const JOINED_BODIES_PER_BODY: usize = 8;

/// What all islands of a step share, and none changes.
#[derive(Clone, Copy)]
pub struct StepContext<'a> {
    pub world: &'a World,
    pub present: &'a [bool],
    /// The objects on paths.
    pub kinematic: &'a Unwrapped,
    pub start: f64,
    pub end: f64,
    pub is_profiled: bool,
}

/// An island knows bodies by their slots. The members come first, then one slot for all that is fixed, and then the
/// bodies on paths.
pub struct Island<'a> {
    pub(super) context: StepContext<'a>,
    pub(super) world: &'a World,
    /// In the order of their bodies.
    pub members: Vec<Member>,
    /// The bodies on paths that have come near.
    pub(super) path_bodies: Vec<PathBody<'a>>,
    /// In the order of their keys.
    pub manifolds: Vec<Manifold>,
    /// In the order of the members that are their `a`.
    pub joints: Vec<Joined>,
    /// How many members there are besides the first of each assembly.
    pub(super) followers: usize,
    /// Each solid object of the members, with its member's slot.
    pub(super) solids: Vec<(ObjectId, usize)>,
    /// For each of those solids, a box around all the places where it has been.
    pub(super) covered: Vec<Bounds>,
    pub(super) time: f64,
    /// The shortest of the members' longest substeps.
    pub(super) longest_substep: f64,
    /// The lowest of the members' natural speeds.
    pub(super) natural_speed: f64,
    /// The contacts that have begun and ended, in order of time.
    pub changes: Vec<ContactChange>,
    pub stopwatch: Stopwatch,
}

pub struct Member {
    pub body: BodyId,
    pub state: DynamicState,
    /// What particles have done to it in this step, for as long as no solid has touched it.
    pub unhindered_push: Option<Push>,
    /// Its substeps, if sensors or measures need them.
    pub legs: Vec<Leg>,
}

pub struct PathBody<'a> {
    pub body: BodyId,
    pub path: &'a Path,
    /// Where it is at the island's `time`, and how it moves just after that.
    state: RigidState,
}

/// A joint that holds in this step.
#[derive(Clone, Copy)]
pub struct Joined {
    /// Its place in the scene.
    pub index: usize,
    /// The slots of `b` and of `a`.
    pub(super) slots: [usize; 2],
    pub run: JointRun,
    /// Its spring's impulse in the first half of this substep.
    pub(super) spring_impulse: f64,
    /// The mean speed of its spring's row over this substep.
    pub(super) spring_speed: f64,
}

const FIXED: RigidState = RigidState {
    center: glam::DVec3::ZERO,
    rotation: glam::DQuat::IDENTITY,
    velocity: glam::DVec3::ZERO,
    spin: glam::DVec3::ZERO,
};

impl Member {
    pub fn new(body: BodyId, state: DynamicState, push: Option<Push>) -> Self {
        Self { body, state, unhindered_push: push, legs: Vec::new() }
    }
}

impl<'a> Island<'a> {
    /// `joints` has an entry for each of the scene's joints.
    pub fn new(
        context: StepContext<'a>,
        members: Vec<Member>,
        mut manifolds: Vec<Manifold>,
        joints: &[JointRun],
    ) -> Self {
        debug_assert!(members.is_sorted_by_key(|member| member.body));
        let world = context.world;
        let traits = || members.iter().map(|member| &world.traits[member.body]);
        let objects =
            traits().enumerate().flat_map(|(slot, traits)| traits.objects.iter().copied().zip(iter::repeat(slot)));
        let solids: Vec<(ObjectId, usize)> =
            objects.filter(|&(object, _)| context.present[object] && world.is_solid(Party::Object(object))).collect();
        let mut island = Self {
            context,
            world,
            longest_substep: traits().map(|traits| traits.longest_substep).fold(f64::INFINITY, f64::min),
            natural_speed: traits().map(|traits| traits.natural_speed).fold(f64::INFINITY, f64::min),
            members,
            path_bodies: Vec::new(),
            manifolds: Vec::new(),
            joints: Vec::new(),
            followers: 0,
            covered: vec![Bounds::EMPTY; solids.len()],
            solids,
            time: context.start,
            changes: Vec::new(),
            stopwatch: Stopwatch::default(),
        };
        if !manifolds.is_sorted_by_key(|manifold| manifold.key) {
            manifolds.sort_by_cached_key(|manifold| manifold.key);
        }
        for manifold in &mut manifolds {
            for (slot, &party) in manifold.slots.iter_mut().zip(&manifold.parties) {
                // An island is often the same as in the last step, and the search is then needless.
                if island.members.get(*slot).is_none_or(|member| Some(member.body) != world.body_of(party)) {
                    *slot = island.slot_for(party);
                }
            }
        }
        island.manifolds = manifolds;
        if !joints.is_empty() {
            island.add_joints(joints);
        }
        island
    }

    /// Each solid object, with a box around all the places where it has been.
    pub fn covered(&self) -> impl Iterator<Item = (ObjectId, Bounds)> {
        self.solids.iter().map(|&(object, _)| object).zip(self.covered.iter().copied())
    }

    /// A budget for work that only adds accuracy. It falls as the island grows, and is 0 for a large one.
    pub fn spare_work(&self) -> usize {
        SMALL_ISLAND / self.members.len()
    }

    /// How many extra substeps it may take for accuracy alone, in the time of each `longest_substep`.
    pub(super) fn spare_cuts(&self) -> usize {
        MAX_SPARE_CUTS / (self.pieces() + self.followers / JOINED_BODIES_PER_BODY).pow(2)
    }

    /// How many things move by themselves: its assemblies, and the members that are in none.
    pub(super) fn pieces(&self) -> usize {
        (self.members.len() - self.followers).max(1)
    }

    /// The slot of the body that carries a thing. A body on a path gets one when it is first asked for.
    pub(super) fn slot_for(&mut self, party: Party) -> usize {
        let fixed = self.members.len();
        if let Some(body) = self.world.dynamic_body_of(party) {
            return self
                .members
                .binary_search_by_key(&body, |member| member.body)
                .expect("an island holds what it meets");
        }
        let Some(body) = self.world.body_of(party) else { return fixed };
        let Some(path) = self.world.path_of(body) else { return fixed };
        let index = self.path_bodies.iter().position(|known| known.body == body).unwrap_or_else(|| {
            let state = RigidState::on_path(path, self.time, self.world.instant);
            self.path_bodies.push(PathBody { body, path, state });
            self.path_bodies.len() - 1
        });
        fixed + 1 + index
    }

    pub(super) fn slot_count(&self) -> usize {
        self.members.len() + 1 + self.path_bodies.len()
    }

    pub(super) fn is_member(&self, slot: usize) -> bool {
        slot < self.members.len()
    }

    #[inline]
    fn path_body_in(&self, slot: usize) -> Option<&PathBody<'a>> {
        slot.checked_sub(self.members.len() + 1).map(|index| &self.path_bodies[index])
    }

    /// None unless the slot's body is on a path.
    pub(super) fn path_in(&self, slot: usize) -> Option<&'a Path> {
        self.path_body_in(slot).map(|on_path| on_path.path)
    }

    /// None for the slot of all that is fixed.
    pub(super) fn body_in(&self, slot: usize) -> Option<BodyId> {
        match self.members.get(slot) {
            Some(member) => Some(member.body),
            None => self.path_body_in(slot).map(|on_path| on_path.body),
        }
    }

    pub(super) fn body_of(&self, member: &Member) -> &'a Body {
        &self.world.scene.bodies[member.body]
    }

    pub(super) fn inertia_of(&self, member: &Member) -> &'a Inertia {
        &self.world.traits[member.body].inertia
    }

    #[inline]
    pub(super) fn state_in(&self, slot: usize) -> &RigidState {
        match self.members.get(slot) {
            Some(member) => &member.state.rigid,
            None => self.path_body_in(slot).map_or(&FIXED, |on_path| &on_path.state),
        }
    }

    #[inline]
    pub(super) fn states_of(&self, manifold: &Manifold) -> [&RigidState; 2] {
        [self.state_in(manifold.slots[0]), self.state_in(manifold.slots[1])]
    }

    /// Whether it has any joint or any point of contact.
    pub(super) fn has_constraints(&self) -> bool {
        !self.joints.is_empty() || self.manifolds.iter().any(|manifold| !manifold.points.is_empty())
    }

    /// Every point of contact with its manifold, in the order of the first solve's rows.
    pub(super) fn points(&self) -> impl Iterator<Item = (&Manifold, &Point)> {
        self.manifolds.iter().flat_map(|manifold| manifold.points.iter().map(move |point| (manifold, point)))
    }

    /// Puts the bodies on paths where they are at `time`, moving as they do `offset` later.
    pub(super) fn follow_paths(&mut self, offset: f64) {
        for on_path in &mut self.path_bodies {
            on_path.state = RigidState::on_path(on_path.path, self.time, offset);
        }
    }

    /// Records the members' ways from their states at the time `start` until now, if sensors or measures need them.
    pub(super) fn record_legs(&mut self, start: f64, states: &[RigidState]) {
        if self.world.keeps_legs {
            for (member, &from) in self.members.iter_mut().zip(states) {
                member.legs.push(Leg { start, end: self.time, from, to: member.state.rigid });
            }
        }
    }
}
