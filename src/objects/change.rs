//! Going on in a scene whose values have been changed.

use std::sync::Arc;

use super::contact::Manifold;
use super::run::Objects;
use super::world::World;
use crate::placement::PlacedScene;
use crate::state::{BodyId, ObjectId, Party};

impl Objects {
    /// Takes up the values of a scene that differs from theirs only by a change. What that has no bearing on sleeps on.
    pub fn change_to(&mut self, scene: &Arc<PlacedScene>) {
        let old = std::mem::replace(&mut self.world, Arc::new(World::new(scene)));
        let (world, present, bodies) = (&self.world, &self.run.present, &mut self.run.bodies);
        let has_new_surface = |party: Party| {
            party
                .object()
                .is_some_and(|it| old.scene.objects[it].surface_velocity != scene.objects[it].surface_velocity)
        };
        let is_changed = |manifold: &&Manifold| {
            manifold.surface(&old) != manifold.surface(world) || manifold.parties.into_iter().any(has_new_surface)
        };
        let touching = bodies.all_manifolds().filter(is_changed).flat_map(|manifold| manifold.parties);
        let mut disturbed: Vec<ObjectId> = touching.filter_map(Party::object).collect();
        let driven = scene.joints.iter().zip(&old.scene.joints).filter(|(new, old)| new != old);
        disturbed.extend(driven.map(|(joint, _)| joint.a));
        for (index, body) in BodyId::enumerate(&scene.bodies) {
            let before = &old.scene.bodies[index];
            let is_forced_anew =
                (old.scene.gravity, before.force, before.torque) != (scene.gravity, body.force, body.torque);
            disturbed.extend(is_forced_anew.then_some(body.root));
        }
        for object in disturbed.into_iter().filter(|&object| world.object_traits[object].is_dynamic) {
            bodies.disturb(world, present, object);
        }
        for manifold in &mut bodies.manifolds {
            manifold.law = Manifold::new(world, manifold.key, manifold.slots).law;
            manifold.take_ground_types(world);
        }
    }
}
