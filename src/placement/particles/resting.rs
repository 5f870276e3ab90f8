//! How low a particle can lie on the ground.

use glam::{DQuat, DVec3};

use crate::geometry::{Pose, Shape};
use crate::query::lift_onto;
use crate::terrain::Heightmap;

/// A sphere is left this share of its radius higher, which is more than the search for the ground may be off.
const CLEARANCE: f64 = 1e-6;

/// The height of the centre of a sphere that rests on the ground under a point. None over a hole or an edge.
pub fn resting_height(map: &Heightmap, point: DVec3, radius: f64) -> Option<f64> {
    if radius == 0.0 {
        return map.height_under(point);
    }
    let lift = lift_onto(map, &Shape::Sphere { radius }, Pose { position: point, rotation: DQuat::IDENTITY })?;
    Some(point.dot(map.up()) + lift + CLEARANCE * radius)
}

/// A sphere's centre, raised as far as it takes to be clear of the ground.
pub fn clear_of_ground(map: &Heightmap, point: DVec3, radius: f64) -> DVec3 {
    let beside_edge = || map.height_under(point).map(|ground| ground + radius);
    let lowest = resting_height(map, point, radius).or_else(beside_edge);
    point + map.up() * lowest.map_or(0.0, |lowest| (lowest - point.dot(map.up())).max(0.0))
}
