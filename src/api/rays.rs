//! Rays, as the library shows them.

use std::sync::Arc;

use super::scene::Scene;
use super::simulation::Simulation;
use crate::error::{Error, Result};
use crate::prepare::PreparedScene;
use crate::query::rays::{self, checked_ray};
use crate::state::Detail;

/// Casts rays as `scree query` does. It takes a while to make, so keep it. Threads may share it.
pub struct RayCaster {
    scene: Arc<PreparedScene>,
    inner: rays::RayCaster,
}

/// What a ray meets first.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Hit {
    /// That of an object, or `terrain`, or `domain` for a wall.
    pub name: String,
    /// From the ray's origin, in m.
    pub distance: f64,
    /// In m.
    pub point: [f64; 3],
    /// Out of the solid, with a length of 1.
    pub normal: [f64; 3],
}

impl RayCaster {
    /// With the objects where they start.
    pub fn new(scene: &Scene) -> Self {
        Self { scene: scene.0.clone(), inner: rays::RayCaster::new(&scene.0, &scene.0.objects) }
    }

    /// Puts the objects where a simulation of the same scene has them now. Doing so never changes its result.
    pub fn update(&mut self, simulation: &mut Simulation) -> Result<()> {
        if !Arc::ptr_eq(&self.scene, &simulation.scene) {
            let message = "the simulation is of another scene than the ray caster. Make both from one `Scene`";
            return Err(Error::Input(message.to_owned()));
        }
        self.inner.move_to(&simulation.inner.state(Detail::Sums)?.objects);
        Ok(())
    }

    /// None if the ray hits nothing. The direction may have any length but 0. In 2D, z must be 0 in both.
    pub fn cast(&self, origin: [f64; 3], direction: [f64; 3]) -> Result<Option<Hit>> {
        let ray = checked_ray(origin.into(), direction.into(), self.scene.dimensions);
        let hit = self.inner.cast(ray.map_err(|why| Error::Input(format!("the ray {why}")))?);
        Ok(hit.map(|hit| Hit {
            name: self.scene.name_of(hit.party).to_owned(),
            distance: hit.distance,
            point: hit.point.into(),
            normal: hit.normal.into(),
        }))
    }
}
