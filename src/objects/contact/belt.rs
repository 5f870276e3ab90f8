//! Surfaces that move along their solids.

use glam::DVec3;

use super::manifold::Manifold;
use crate::objects::rigid::RigidState;
use crate::objects::world::World;

impl Manifold {
    /// The surface velocity of the host, less that of the visitor. None if neither has one.
    #[inline]
    pub fn belt(&self, world: &World, states: [&RigidState; 2]) -> Option<DVec3> {
        if !world.has_belts {
            return None;
        }
        let of_side = |side: usize| {
            let index = self.parties[side].object()?;
            let object = &world.scene.objects[index];
            // An island has one state for all that is fixed, which says nothing of how each thing is turned.
            let pose =
                || if world.object_traits[index].is_fixed { object.start } else { world.pose_on(index, states[side]) };
            (object.surface_velocity != DVec3::ZERO).then(|| pose().rotation * object.surface_velocity)
        };
        let (of_host, of_visitor) = (of_side(0), of_side(1));
        if of_host.is_none() && of_visitor.is_none() {
            return None;
        }
        let difference = of_host.unwrap_or_default() - of_visitor.unwrap_or_default();
        Some(if world.is_planar { difference.with_z(0.0) } else { difference })
    }

    /// The velocity of one side against the other at which a point with this normal does not slip.
    pub fn slide(&self, world: &World, states: [&RigidState; 2], side: usize, normal: DVec3) -> DVec3 {
        let sign = if side == 1 { 1.0 } else { -1.0 };
        self.belt(world, states).map_or(DVec3::ZERO, |belt| sign * belt.reject_from_normalized(normal))
    }
}
