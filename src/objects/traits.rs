//! What follows from a body's or an object's own shape and size, and from nothing else in the scene.

use glam::DVec3;

use super::inertia::Inertia;
use crate::geometry::{Pose, Shape};
use crate::placement::PlacedScene;
use crate::scene::{Body, Object};
use crate::state::{BodyId, ObjectId};

/// Stands in for gravity where a scene has less, to give a size its natural time.
const MIN_GRAVITY: f64 = 9.81;
/// A body's longest substep, as a share of its natural time.
const SUBSTEP_SHARE: f64 = 0.08;
/// No step is cut into more even substeps than this.
pub const MAX_SUBSTEPS: f64 = 1024.0;
/// A sphere that is off a body's centre by less than this share of the body's reach is centred.
const CENTRED_SHARE: f64 = 1e-12;

#[derive(Debug, Clone)]
pub struct BodyTraits {
    pub objects: Vec<ObjectId>,
    /// The time that it takes to topple, roughly.
    pub natural_time: f64,
    /// Its reach over that time.
    pub natural_speed: f64,
    /// A whole fraction of `dt`. It is `dt` for a body that is not dynamic.
    pub longest_substep: f64,
    pub inertia: Inertia,
    /// Whether turning changes nothing of its outline.
    pub is_ball: bool,
}

/// Every pair asks for these in every substep. They are copied out of the scene so that they share cache lines.
#[derive(Debug, Clone, Copy)]
pub struct ObjectTraits {
    pub body: BodyId,
    pub is_dynamic: bool,
    pub is_fixed: bool,
    /// Whether its pose is that of its body's centre.
    pub is_centred: bool,
    /// Whether its filters or its joints keep it from meeting anything.
    pub is_choosy: bool,
    /// Its bounding radius, or 0 for a sphere, whose outline no turn changes.
    pub turning_radius: f64,
}

impl BodyTraits {
    pub fn new(scene: &PlacedScene, body: &Body, objects: Vec<ObjectId>) -> Self {
        let natural_time = (2.0 * body.reach / scene.gravity.length().max(MIN_GRAVITY)).sqrt();
        let substeps = (scene.dt / (SUBSTEP_SHARE * natural_time)).ceil().clamp(1.0, MAX_SUBSTEPS);
        let is_centred_ball = |&object: &ObjectId| {
            let object = &scene.objects[object];
            matches!(object.shape, Shape::Sphere { .. })
                && object.local.position.distance(body.center) <= CENTRED_SHARE * body.reach
        };
        Self {
            natural_time,
            natural_speed: body.reach / natural_time,
            longest_substep: if body.is_dynamic() { scene.dt / substeps } else { scene.dt },
            inertia: Inertia::of(body),
            is_ball: objects.iter().all(is_centred_ball),
            objects,
        }
    }
}

impl ObjectTraits {
    /// `shape` is the object's as contacts take it.
    pub fn new(scene: &PlacedScene, object: &Object, shape: &Shape) -> Self {
        let body = &scene.bodies[object.body];
        Self {
            body: object.body,
            is_dynamic: body.is_dynamic(),
            is_fixed: scene.is_fixed(object),
            is_centred: object.local == Pose::IDENTITY && body.center == DVec3::ZERO,
            is_choosy: object.filters.is_choosy() || body.is_joined,
            turning_radius: if matches!(shape, Shape::Sphere { .. }) { 0.0 } else { object.shape.bounding_radius() },
        }
    }
}
