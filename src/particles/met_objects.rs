//! Which of the scene's objects and bodies are on the device, and in what order.

use std::collections::BTreeSet;
use std::ops::Range;

use super::interface::LIGHT_BODY_PARTICLES;
use crate::placement::PlacedScene;
use crate::scene::{Body, Group, Role, Scene};
use crate::state::{BodyId, ObjectId};

#[derive(Debug, Clone, Default)]
pub struct MetObjects {
    /// The object that each of the device's solids stands for. Those of one body are together.
    pub solids: Vec<ObjectId>,
    /// In order.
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

/// Whether the heaviest particle feels how a body turns, and what it rests on.
///
/// Any other body is taken to recoil freely without turning. If it is in fact held, a restitution is off by 0.002.
pub fn is_light(scene: &Scene, body: &Body) -> bool {
    let heaviest_of = |group: &Group| scene.materials[group.material].particle_mass(group.radius_range.1);
    let outweighs = |group: &Group| !group.fixed && f64::from(LIGHT_BODY_PARTICLES) * heaviest_of(group) > body.mass;
    body.is_dynamic() && scene.groups.iter().any(outweighs)
}

/// Whether some object that particles meet is on a light body, or is a solid on a joined one.
pub fn has_linked_sets(scene: &PlacedScene) -> bool {
    met_objects(scene).map(|index| &scene.objects[index]).any(|object| {
        let body = &scene.bodies[object.body];
        is_light(scene, body) || body.is_joined && object.role == Role::Solid
    })
}

impl MetObjects {
    pub fn new(scene: &PlacedScene) -> Self {
        let body_of = |object: ObjectId| scene.objects[object].body;
        let mut solids: Vec<ObjectId> = met_objects(scene).collect();
        solids.sort_by_key(|&object| body_of(object));
        // A member of a linked set can be pushed against any dynamic body, even if particles pass through that. It can
        // also hang on a body on a path, whose waypoints it then needs.
        let has_linked_sets = has_linked_sets(scene);
        let carriers: BTreeSet<BodyId> = scene.joints.iter().filter_map(|joint| joint.b.map(body_of)).collect();
        let mut bodies = Vec::new();
        let mut start = 0;
        for (id, body) in BodyId::enumerate(&scene.bodies) {
            let end = start + solids[start..].iter().take_while(|&&object| body_of(object) == id).count();
            let carries = body.motion.unsteady_path().is_some() && carriers.contains(&id);
            if end > start || has_linked_sets && (body.is_dynamic() || carries) {
                bodies.push(MetBody { id, solids: start..end });
            }
            start = end;
        }
        Self { solids, bodies }
    }

    /// The place in [`Self::bodies`] of a body that is on the device.
    pub fn place_of(&self, body: BodyId) -> usize {
        self.bodies.binary_search_by_key(&body, |met| met.id).expect("the body is on the device")
    }
}
