//! Which of the scene's objects and bodies are on the device, and in what order.

use std::ops::Range;

use crate::placement::PlacedScene;
use crate::scene::Role;
use crate::state::{BodyId, ObjectId};

#[derive(Debug, Clone, Default)]
pub struct MetObjects {
    /// The object that each of the device's solids stands for. Those of one body are together.
    pub solids: Vec<ObjectId>,
    pub bodies: Vec<MetBody>,
}

#[derive(Debug, Clone)]
pub struct MetBody {
    pub id: BodyId,
    /// Its part of [`MetObjects::solids`].
    pub solids: Range<usize>,
}

/// The objects that particles notice, in order.
pub fn met_objects(scene: &PlacedScene) -> impl Iterator<Item = ObjectId> {
    let objects = ObjectId::enumerate(&scene.objects);
    objects.filter(|(_, object)| object.meets_particles && object.role != Role::Collectable).map(|(index, _)| index)
}

impl MetObjects {
    pub fn new(scene: &PlacedScene) -> Self {
        let body_of = |object: ObjectId| scene.objects[object].body;
        let mut solids: Vec<ObjectId> = met_objects(scene).collect();
        solids.sort_by_key(|&object| body_of(object));
        let mut bodies = Vec::new();
        let mut start = 0;
        for own in solids.chunk_by(|&a, &b| body_of(a) == body_of(b)) {
            bodies.push(MetBody { id: body_of(own[0]), solids: start..start + own.len() });
            start += own.len();
        }
        Self { solids, bodies }
    }
}
