//! What rough ground does to the bodies that strike it, and to those that roll or slide over it.

use super::data::Island;
use crate::objects::contact::{Geometry, Manifold};
use crate::objects::rigid::RigidState;
use crate::terrain::CREEP_SHARE;

impl Island<'_> {
    /// Tilts the points of a blow on rough ground. One that would not strike the tilted ground stays as it is, since it
    /// still has to be kept out of the true ground.
    pub(super) fn tilt_for_blow(&self, manifold: &Manifold, points: &mut [Geometry], states: [&RigidState; 2]) {
        let strikes = |geometry: &Geometry| manifold.is_blow(geometry, states, self.world.scene.gravity);
        for point in points {
            if let Some(tilted) = manifold.tilted(self.world, point).filter(|tilted| strikes(point) && strikes(tilted))
            {
                *point = tilted;
            }
        }
    }

    /// Lets the weight of each body that bears on rough ground steer it and slow it down, but never speed it up.
    ///
    /// A contact that pushed along the tilted normal would drive a resting body on for ever.
    pub(super) fn steer_over_rough_ground(&mut self, duration: f64) {
        let world = self.world;
        if world.scene.terrain.as_ref().is_none_or(|terrain| terrain.cover.bumps.is_none()) {
            return;
        }
        let mut is_steered = vec![false; self.members.len()];
        for manifold in self.manifolds.iter().filter(|manifold| manifold.ground(world).is_some()) {
            let loaded = manifold.points.iter().filter(|point| point.is_loaded());
            let Some(point) = loaded.max_by(|a, b| a.force.length_squared().total_cmp(&b.force.length_squared()))
            else {
                continue;
            };
            let Some(tilted) = manifold.tilted_normal(world, &point.geometry) else { continue };
            let member = &mut self.members[manifold.slots[1]];
            let body = &world.scene.bodies[member.body];
            let is_held =
                body.is_joined || (0..world.scene.dimensions.count()).any(|axis| !body.axes.moves().test(axis));
            if is_held || std::mem::replace(&mut is_steered[manifold.slots[1]], true) {
                continue;
            }
            let (normal, gravity) = (point.geometry.normal, world.scene.gravity);
            let weight = -gravity.dot(normal);
            let velocity = &mut member.state.rigid.velocity;
            let along = velocity.reject_from_normalized(normal);
            if weight > 0.0 {
                let creep_squared = CREEP_SHARE * CREEP_SHARE * gravity.length() * body.reach;
                let felt = along.length_squared() / (along.length_squared() + creep_squared);
                let steered = along + tilted.reject_from_normalized(normal) * (weight * duration * felt);
                *velocity += steered.clamp_length_max(along.length()) - along;
            }
        }
    }
}
