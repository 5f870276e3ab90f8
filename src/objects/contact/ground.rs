//! Contacts with ground that is of several materials, or rough.

use glam::DVec3;

use super::manifold::Manifold;
use super::outline::Geometry;
use crate::geometry::Shape;
use crate::material::Surface;
use crate::objects::world::World;
use crate::scene::Terrain;
use crate::state::Party;

impl Manifold {
    /// The terrain, if that is the host.
    pub fn ground<'a>(&self, world: &'a World) -> Option<&'a Terrain> {
        if self.parties[0] == Party::Terrain { world.scene.terrain.as_ref() } else { None }
    }

    /// The contact parameters at its points.
    pub fn surface(&self, world: &World) -> Surface {
        self.surface_on_ground_types(world).unwrap_or_else(|| world.surface(self.parties))
    }

    /// Brings the law up to date with the ground under its points.
    pub fn take_ground_types(&mut self, world: &World) {
        if let Some(Surface { friction, restitution, rolling_friction, .. }) = self.surface_on_ground_types(world) {
            self.law.friction = friction;
            self.law.restitution = restitution;
            self.law.rolling_friction = rolling_friction;
        }
    }

    /// A solid that lies across a border between two types has the mean over its lowest points.
    fn surface_on_ground_types(&self, world: &World) -> Option<Surface> {
        let terrain = self.ground(world).filter(|terrain| terrain.cover.types.is_some())?;
        let own = world.scene.objects[self.parties[1].object()?].material;
        let geometries = self.points.iter().map(|point| &point.geometry);
        let least_gap = geometries.clone().map(|geometry| geometry.gap).reduce(f64::min)?;
        let lowest = geometries.filter(|geometry| geometry.gap <= least_gap.max(0.0) + self.law.slop);
        Surface::mean_of(
            lowest.map(|geometry| world.scene.materials.surface(own, terrain.material_at(geometry.points[0]))),
        )
    }

    /// The normal of a point on rough ground. None anywhere else.
    pub fn tilted_normal(&self, world: &World, geometry: &Geometry) -> Option<DVec3> {
        let terrain = self.ground(world).filter(|terrain| terrain.cover.bumps.is_some())?;
        Some(terrain.tilt_at(self.places(geometry)[0], geometry.normal)? * geometry.normal)
    }

    /// A point as it would be on the tilted ground. A corner stays where it is, but a sphere touches somewhere else.
    pub fn tilted(&self, world: &World, geometry: &Geometry) -> Option<Geometry> {
        let normal = self.tilted_normal(world, geometry)?;
        let shift = match world.shapes[self.parties[1].object()?] {
            Shape::Sphere { radius } => radius * (geometry.normal - normal),
            _ => DVec3::ZERO,
        };
        Some(Geometry { points: geometry.points.map(|point| point + shift), normal, gap: geometry.gap })
    }
}
