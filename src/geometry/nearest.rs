//! The nearest point of simple figures, in closed form.

use glam::{DVec2, DVec3};

/// Where a point lies with respect to a surface.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Offset {
    /// Negative inside.
    pub distance: f64,
    /// Outward, at the nearest point of the surface, which is `point - distance * normal`.
    pub normal: DVec3,
}

impl Offset {
    /// From a point of a figure that has no inside.
    pub fn along(offset: DVec3, normal_at_zero: DVec3) -> Self {
        Self { distance: offset.length(), normal: offset.normalize_or(normal_at_zero) }
    }
}

/// A triangle's normal, twice as long as its area. The two shorter edges give it with the least rounding error.
pub fn area_normal([a, b, c]: [DVec3; 3]) -> DVec3 {
    let [ab, bc, ca] = [b - a, c - b, a - c];
    let [ab_squared, bc_squared, ca_squared] = [ab, bc, ca].map(DVec3::length_squared);
    if ab_squared >= bc_squared.max(ca_squared) {
        bc.cross(ca)
    } else if bc_squared >= ca_squared {
        ca.cross(ab)
    } else {
        ab.cross(bc)
    }
}

/// How far from `a` to `b` the nearest point of that segment lies, from 0 to 1.
pub fn share_of_segment(a: DVec3, b: DVec3, point: DVec3) -> f64 {
    let along = (point - a).dot(b - a);
    if along <= 0.0 { 0.0 } else { (along / a.distance_squared(b)).min(1.0) }
}

/// The barycentric weights of a triangle's nearest point. Those of the corners that take no part are exactly 0.
pub fn weights_in_triangle(triangle: [DVec3; 3], point: DVec3) -> [f64; 3] {
    let normal = area_normal(triangle);
    let opposite = |corner: usize| (triangle[(corner + 1) % 3], triangle[(corner + 2) % 3]);
    // A corner's weight is in proportion to the signed area between the point and the opposite edge.
    let areas = [0, 1, 2].map(opposite).map(|(from, to)| (to - from).cross(point - from).dot(normal));
    if areas.iter().all(|&area| area > 0.0) {
        return areas.map(|area| area / (areas[0] + areas[1] + areas[2]));
    }
    // Otherwise the nearest point is on one of the edges that the point lies beyond.
    let mut weights = [1.0, 0.0, 0.0];
    let mut least = f64::INFINITY;
    for corner in (0..3).filter(|&corner| areas[corner] <= 0.0) {
        let (from, to) = opposite(corner);
        let share = share_of_segment(from, to, point);
        let distance = (from + share * (to - from)).distance_squared(point);
        if distance < least {
            least = distance;
            weights[corner] = 0.0;
            weights[(corner + 1) % 3] = 1.0 - share;
            weights[(corner + 2) % 3] = share;
        }
    }
    weights
}

/// The point of a triangle that has these barycentric weights.
pub fn blend([a, b, c]: [DVec3; 3], [u, v, w]: [f64; 3]) -> DVec3 {
    u * a + v * b + w * c
}

/// From a box that is centred on the origin.
pub fn from_box(half_size: DVec3, point: DVec3) -> Offset {
    let beyond = point.abs() - half_size;
    let side = point.signum();
    if beyond.max_element() > 0.0 {
        return Offset::along(side * beyond.max(DVec3::ZERO), DVec3::Z);
    }
    let axis = beyond.max_position();
    Offset { distance: beyond[axis], normal: side[axis] * DVec3::AXES[axis] }
}

/// From the solid that a convex outline of (radius, z) points, counter-clockwise, sweeps about the z axis.
pub fn from_revolved(outline: [DVec2; 4], point: DVec3) -> Offset {
    let place = DVec2::new(point.truncate().length(), point.z);
    // The edge whose line the point lies furthest beyond. It gives the answer, unless a corner is nearest.
    let mut greatest_height = f64::NEG_INFINITY;
    let mut edge_normal = DVec2::Y;
    // The distance to the nearest edge that faces the point, and the way from its end if that is its nearest part.
    let mut least_distance = f64::INFINITY;
    let mut from_corner = None;
    for edge in 0..4 {
        let from = outline[edge];
        let to = outline[(edge + 1) % 4];
        let Some(direction) = (to - from).try_normalize() else { continue };
        let normal = -direction.perp();
        let height = normal.dot(place - from);
        if height > greatest_height {
            greatest_height = height;
            edge_normal = normal;
        }
        let along = direction.dot(place - from);
        let length = from.distance(to);
        let offset = place - (from + along.clamp(0.0, length) * direction);
        if height > 0.0 && offset.length() < least_distance {
            least_distance = offset.length();
            from_corner = (along < 0.0 || along > length).then_some(offset);
        }
    }
    let (distance, normal) = match from_corner {
        Some(offset) => (least_distance, offset.normalize_or(edge_normal)),
        None => (greatest_height, edge_normal),
    };
    let outward = point.truncate().normalize_or(DVec2::X);
    Offset { distance, normal: (normal.x * outward).extend(normal.y) }
}
