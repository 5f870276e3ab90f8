//! Which of the scene's objects and bodies are on the device, and in what order.

use std::ops::Range;

use crate::placement::PlacedScene;
use crate::scene::Role;

#[derive(Debug, Clone, Default)]
pub struct MetObjects {
    /// The index of the object that each of the device's solids stands for. Those of one body are together.
    pub solids: Vec<usize>,
    pub bodies: Vec<MetBody>,
}

#[derive(Debug, Clone)]
pub struct MetBody {
    /// An index into the scene's bodies.
    pub index: usize,
    /// Its part of [`MetObjects::solids`].
    pub solids: Range<usize>,
}

/// The objects that particles notice, by index.
pub fn met_objects(scene: &PlacedScene) -> impl Iterator<Item = usize> {
    let objects = scene.objects.iter().enumerate();
    objects.filter(|(_, object)| object.meets_particles && object.role != Role::Collectable).map(|(index, _)| index)
}

impl MetObjects {
    pub fn new(scene: &PlacedScene) -> Self {
        let body_of = |object: usize| scene.objects[object].body;
        let mut solids: Vec<usize> = met_objects(scene).collect();
        solids.sort_by_key(|&object| body_of(object));
        let mut bodies = Vec::new();
        let mut start = 0;
        for own in solids.chunk_by(|&a, &b| body_of(a) == body_of(b)) {
            bodies.push(MetBody { index: body_of(own[0]), solids: start..start + own.len() });
            start += own.len();
        }
        Self { solids, bodies }
    }
}
