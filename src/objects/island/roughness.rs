//! What rough ground does to the bodies that strike it, and to those that roll or slide over it.

use glam::DVec3;

use super::data::Island;
use crate::objects::contact::{Geometry, Manifold, Point};
use crate::objects::rigid::RigidState;
use crate::terrain::{CREEP_SHARE, CREST_CURVATURE};

impl Island<'_> {
    /// Tilts the points of an impact on rough ground. One that would not strike the tilted ground stays as it is, since
    /// it still has to be kept out of the true ground.
    pub(super) fn tilt_for_impact(&self, manifold: &Manifold, points: &mut [Geometry], states: [&RigidState; 2]) {
        let strikes = |geometry: &Geometry| manifold.is_impact(geometry, states, self.world.scene.gravity);
        for point in points {
            if let Some(tilted) = manifold.tilted(self.world, point)
                && strikes(point)
                && strikes(&tilted)
            {
                *point = tilted;
            }
        }
    }

    /// Lets the tilt act on each body that bears on rough ground, and is free to go any way.
    pub(super) fn steer_over_rough_ground(&mut self, duration: f64) {
        let world = self.world;
        let scene = &world.scene;
        let Some(terrain) = scene.terrain.as_ref().filter(|terrain| terrain.cover.bumps.is_some()) else { return };
        let mut is_steered = vec![false; self.members.len()];
        for manifold in self.manifolds.iter().filter(|manifold| manifold.ground(world).is_some()) {
            let loaded = manifold.points.iter().filter(|point| point.is_loaded());
            let heaviest = loaded.max_by(|a, b| a.force.length_squared().total_cmp(&b.force.length_squared()));
            let Some(Point { geometry, .. }) = heaviest else { continue };
            let Some(tilted) = manifold.tilted_normal(world, geometry) else { continue };
            let member = &mut self.members[manifold.slots[1]];
            let body = &scene.bodies[member.body];
            let is_held = body.is_joined || (0..scene.dimensions.count()).any(|axis| !body.axes.moves().test(axis));
            if is_held || std::mem::replace(&mut is_steered[manifold.slots[1]], true) {
                continue;
            }
            let length = scene.materials[terrain.material_at(geometry.points[0])].roughness.length;
            let bump = Bump { normal: geometry.normal, tilted, length };
            let velocity = &mut member.state.rigid.velocity;
            *velocity = bump.steer(*velocity, scene.gravity, body.reach, duration);
        }
    }
}

/// The rough ground under a body.
struct Bump {
    normal: DVec3,
    tilted: DVec3,
    length: f64,
}

impl Bump {
    /// A body's velocity after a time in which its weight has steered it and slowed it down, or after it has taken off.
    ///
    /// It never gains speed. A contact that simply pushed along the tilted normal would drive it on for ever.
    fn steer(&self, velocity: DVec3, gravity: DVec3, radius: f64, duration: f64) -> DVec3 {
        let weight = -gravity.dot(self.normal);
        if weight <= 0.0 {
            return velocity;
        }
        let along = velocity.reject_from_normalized(self.normal);
        let climbing_speed = -along.dot(self.tilted);
        let is_too_fast_for_crest = climbing_speed * along.length() * CREST_CURVATURE > weight * self.length;
        if is_too_fast_for_crest && velocity.dot(self.tilted) < 0.0 {
            return velocity.reject_from_normalized(self.tilted).normalize_or_zero() * velocity.length();
        }
        let creep_squared = CREEP_SHARE * CREEP_SHARE * gravity.length() * radius;
        let felt = along.length_squared() / (along.length_squared() + creep_squared);
        let steered = along + self.tilted.reject_from_normalized(self.normal) * (weight * duration * felt);
        velocity + (steered.clamp_length_max(along.length()) - along)
    }
}
