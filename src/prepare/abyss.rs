//! Where a rock that has left the terrain is beyond anything that could stop it or bring it back.

use glam::DVec3;

use crate::geometry::Bounds;
use crate::placement::{PlacedParticles, PlacedScene};
use crate::scene::{Body, Group, Motion, Side};

/// The height below which a falling particle or object is lost. None if there is no terrain, or no such height is sure.
pub fn level(scene: &PlacedScene, particles: &PlacedParticles) -> Option<f64> {
    let terrain = scene.terrain.as_ref()?;
    let has_floor =
        scene.domain.as_ref().is_some_and(|domain| domain.sides[scene.dimensions.count() - 1][0] != Side::Open);
    if has_floor || scene.can_lift() || scene.changes.foreseen.lift {
        return None;
    }
    let ways = scene.bodies.iter().map(|body| match &body.motion {
        Motion::Path(path) => path.bounds().grown(body.reach),
        _ => Bounds::around(body.start.to_world(body.center), DVec3::splat(body.reach)),
    });
    let placed = Bounds::of_points(particles.columns.position.iter().copied());
    let starts = particles.emitters.iter().map(|emitter| emitter.bounds()).chain([placed]);
    let all = ways.chain(starts).fold(terrain.heightmap.bounds(), Bounds::union);
    // A rock that hangs over the terrain's edge has parts below it, but none farther than its own width.
    let radii = scene.groups.iter().map(Group::reach);
    let reaches = scene.bodies.iter().filter(|body| body.is_dynamic()).map(|body: &Body| body.reach);
    let level = all.min[scene.dimensions.count() - 1] - 2.0 * radii.chain(reaches).fold(0.0, f64::max);
    level.is_finite().then_some(level)
}
