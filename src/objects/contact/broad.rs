//! The broad phase: which solids are near enough to each other to be looked at.

use glam::{DVec3, IVec3};

use super::manifold::PairKey;
use crate::geometry::Bounds;
use crate::objects::dynamic::{DynamicState, gravity_on};
use crate::objects::rigid::RigidState;
use crate::objects::unwrapped::Unwrapped;
use crate::objects::world::World;
use crate::query::ObjectTree;
use crate::state::{BodyId, ObjectId, Party};

/// A body's state, with what else could bend its way. It bounds where the body's objects can get to.
#[derive(Debug, Clone, Copy, Default)]
pub struct Mover {
    pub state: RigidState,
    /// The size of the acceleration that particles and its own force give it.
    pushed: f64,
    /// The size of its spin.
    spin_rate: f64,
}

impl Mover {
    /// A body that particles do not push.
    pub fn new(state: RigidState) -> Self {
        Self { state, pushed: 0.0, spin_rate: state.spin.length() }
    }

    pub fn of_dynamic(world: &World, body: BodyId, dynamic: &DynamicState) -> Self {
        let gravity = gravity_on(&world.scene.bodies[body], world.scene.gravity).acceleration;
        Self { pushed: dynamic.forcing.acceleration.distance(gravity), ..Self::new(dynamic.rigid) }
    }

    /// How far one of its points can stray from a straight line in a time, other than by gravity.
    pub fn swerve(&self, point: DVec3, duration: f64) -> f64 {
        // A turn of θ leaves the tangent by r θ² / 2 while it is small, and by less than 1.5 r θ however large.
        let turn = self.spin_rate * duration;
        self.pushed * duration * duration + point.distance(self.state.center) * turn * (0.5 * turn).min(1.5)
    }

    /// A box that holds one of its objects for a time, if nothing strikes it.
    pub fn swept_bounds(&self, world: &World, object: ObjectId, duration: f64) -> Bounds {
        self.bounds_now_and_swept(world, object, duration).1
    }

    /// The box of one of its objects now, and its [`Self::swept_bounds`].
    pub fn bounds_now_and_swept(&self, world: &World, object: ObjectId, duration: f64) -> (Bounds, Bounds) {
        let pose = world.pose_on(object, &self.state);
        let travel = duration * self.state.velocity_at(pose.position);
        let slack = world.swing(object, pose, self.state.spin, duration)
            + self.swerve(pose.position, duration)
            + world.margin(world.scales[object], duration);
        let now = world.shapes[object].bounds(pose);
        (now, now.swept(travel).grown(slack))
    }
}

/// Adds the pairs of dynamic solids whose boxes overlap, across periodic sides too. `tree` holds the same boxes.
pub fn pairs_among(world: &World, boxes: &[(ObjectId, Bounds)], tree: &ObjectTree, pairs: &mut Vec<PairKey>) {
    let mut add = |other: ObjectId, object: ObjectId, image: IVec3| {
        let parties = [other, object].map(Party::Object);
        if world.can_meet(parties) {
            pairs.push(PairKey::new(parties[0], parties[1], image));
        }
    };
    tree.for_overlapping_pairs(|a, b| add(a, b, IVec3::ZERO));
    if world.periods.is_none() {
        return;
    }
    for &(object, bounds) in boxes {
        world.for_images(bounds, tree.bounds(), |image, bounds| {
            if image != IVec3::ZERO {
                tree.overlapping(bounds, world.crowd_of(object))
                    .filter(|&other| other < object)
                    .for_each(|other| add(other, object, image));
            }
        });
    }
}

/// Adds the pairs of a dynamic solid with those in a tree, across periodic sides too.
pub fn pairs_with(world: &World, (object, bounds): (ObjectId, Bounds), tree: &ObjectTree, pairs: &mut Vec<PairKey>) {
    let own = Party::Object(object);
    world.for_images(bounds, tree.bounds(), |image, bounds| {
        let others = tree
            .overlapping(bounds, world.crowd_of(object))
            .map(Party::Object)
            .filter(|&other| world.can_meet([own, other]));
        pairs.extend(others.map(|other| PairKey::new(other, own, image)));
    });
}

/// Adds the pairs of a dynamic solid with the solids that it cannot move: the scenery, fixed objects, and the objects
/// on paths, which `kinematic` holds.
pub fn pairs_with_unmoved(
    world: &World,
    (object, bounds): (ObjectId, Bounds),
    kinematic: &Unwrapped,
    present: &[bool],
    pairs: &mut Vec<PairKey>,
) {
    let own = Party::Object(object);
    let mut add = |other: Party, image: IVec3| {
        if world.is_solid(other) && world.can_meet([own, other]) {
            pairs.push(PairKey::new(other, own, image));
        }
    };
    // Walls run along every periodic axis, so they need no images.
    if world.scenery_near(bounds).any(|party| party == Party::Domain) {
        add(Party::Domain, IVec3::ZERO);
    }
    for unwrapped in [&world.fixed, kinematic] {
        unwrapped.for_images_near(bounds, |other, image| {
            if present[other] {
                add(Party::Object(other), image);
            }
        });
    }
    let Some(ground) = world.repeated_ground else { return };
    world.for_images(bounds, ground, |image, bounds| {
        if world.scenery_near(bounds).any(|party| party == Party::Terrain) {
            add(Party::Terrain, image);
        }
    });
}
