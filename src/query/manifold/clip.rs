//! Where two features lie against each other, seen along a normal.

use arrayvec::ArrayVec;
use glam::DVec3;

use super::piece::{Corners, Feature, RIM_CORNERS, mean, sides};

/// A polygon that is seen more nearly edge-on than this (a cosine) has no area to lie against.
const MIN_FACING: f64 = 0.2;
/// Segments that cross at more than this (a sine) touch at one point.
const MAX_SKEW: f64 = 0.05;

/// Points of the visitor, each with its gap to the host.
pub type Overlap = ArrayVec<(DVec3, f64), { 2 * RIM_CORNERS }>;

/// The corners of the area or the line that the features share. `normal` points from the host to the visitor.
pub fn overlap(host: &Feature, visitor: &Feature, normal: DVec3) -> Overlap {
    let (host_facing, visitor_facing) = (host.normal.dot(normal).abs(), visitor.normal.dot(normal).abs());
    if host_facing.max(visitor_facing) < MIN_FACING {
        return match (&host.corners[..], &visitor.corners[..]) {
            (&[from, to], &[first, second]) => side_by_side([from, to], [first, second], normal),
            _ => Overlap::new(),
        };
    }
    if host_facing >= visitor_facing {
        over_polygon(host, &visitor.corners, normal).collect()
    } else {
        over_polygon(visitor, &host.corners, -normal).map(|(point, gap)| (point + gap * normal, gap)).collect()
    }
}

/// The part of `subject` that lies over a polygon, with each corner's height along `up`.
fn over_polygon(polygon: &Feature, subject: &Corners, up: DVec3) -> impl Iterator<Item = (DVec3, f64)> {
    let middle = mean(&polygon.corners);
    let mut kept = subject.clone();
    for (from, to) in sides(&polygon.corners) {
        let across = up.cross(to - from);
        let inward = across * across.dot(middle - from).signum();
        if kept.iter().any(|&corner| (corner - from).dot(inward) < 0.0) {
            kept = cut(&kept, from, inward);
        }
    }
    let normal = polygon.normal;
    kept.into_iter().map(move |point| (point, (point - middle).dot(normal) / up.dot(normal)))
}

/// The part of a point, a segment or a polygon on the inner side of a plane.
fn cut(corners: &Corners, origin: DVec3, inward: DVec3) -> Corners {
    let mut kept = Corners::new();
    for (index, (from, to)) in sides(corners).enumerate() {
        let (from_depth, to_depth) = ((from - origin).dot(inward), (to - origin).dot(inward));
        // A segment's way back crosses at the same place.
        let crosses = from_depth * to_depth < 0.0 && (corners.len(), index) != (2, 1);
        let crossing = crosses.then(|| from + (to - from) * (from_depth / (from_depth - to_depth)));
        // Only rounding in a polygon without area could make more corners than there is room for.
        let room = kept.remaining_capacity();
        kept.extend((from_depth >= 0.0).then_some(from).into_iter().chain(crossing).take(room));
    }
    kept
}

/// The ends of the stretch along which two nearly parallel segments run together.
fn side_by_side([from, to]: [DVec3; 2], visitor: [DVec3; 2], normal: DVec3) -> Overlap {
    let along = (to - from).reject_from_normalized(normal);
    let other = visitor[1] - visitor[0];
    let skew = along.cross(other).dot(normal).abs();
    let is_across = |segment: DVec3| segment.dot(normal).abs() < MIN_FACING * segment.length();
    if !(is_across(to - from) && is_across(other) && skew < MAX_SKEW * along.length() * other.length()) {
        return Overlap::new();
    }
    let stretch = cut(&cut(&visitor.into_iter().collect(), from, along), to, -along);
    let beside = |point: DVec3| from + (to - from) * ((point - from).dot(along) / along.length_squared());
    stretch.into_iter().map(|point| (point, (point - beside(point)).dot(normal))).collect()
}
