//! How far an object is from another, from the terrain and from the walls. The object is always `a`.

mod facets;
mod ground;
#[cfg(test)]
mod tests;

use glam::DVec3;

use crate::geometry::{Pose, Separation, Shape, Solid, planar_separation, separation};
use crate::scene::{Dimensions, Domain, Side};

pub use ground::to_terrain;

/// None if the two are more than `within` apart.
pub fn between(
    dimensions: Dimensions,
    a: &Shape,
    pose_a: Pose,
    b: &Shape,
    pose_b: Pose,
    within: f64,
) -> Option<Separation> {
    match dimensions {
        Dimensions::Two => planar_separation(a, pose_a, b, pose_b, within),
        Dimensions::Three => separation(a, pose_a, b, pose_b, within),
    }
}

/// To the nearest wall, or the one that the shape reaches furthest beyond.
pub fn to_domain(shape: &Shape, pose: Pose, domain: &Domain, within: f64) -> Option<Separation> {
    let solid = Solid::new(shape, pose, domain.bounds.size().z == 0.0);
    let walls = walls(domain).map(|(outward, corner)| {
        let point = solid.furthest(outward);
        Separation::new(outward.dot(corner - point), outward, point)
    });
    walls.min_by(|a, b| a.distance.total_cmp(&b.distance))?.settled(solid.rounding(), within)
}

/// The outward normal and a point of each wall.
pub(super) fn walls(domain: &Domain) -> impl Iterator<Item = (DVec3, DVec3)> {
    let sides = (0..3).flat_map(|axis| {
        let ([low, high], along) = (domain.sides[axis], DVec3::AXES[axis]);
        [(low, -along, domain.bounds.min), (high, along, domain.bounds.max)]
    });
    sides.filter(|&(side, ..)| side == Side::Wall).map(|(_, outward, corner)| (outward, corner))
}
