//! How far an object is from another and from the walls. The object is always `a`.

use crate::geometry::{Pose, Separation, Shape, Solid, planar_separation, separation};
use crate::scene::{Dimensions, Domain};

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
    let walls = domain.walls().map(|(outward, corner)| {
        let point = solid.furthest(outward);
        Separation::new(outward.dot(corner - point), outward, point)
    });
    walls.min_by(|a, b| a.distance.total_cmp(&b.distance))?.settled(solid.rounding(), within)
}
