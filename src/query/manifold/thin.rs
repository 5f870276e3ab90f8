//! Thinning the many points that pieces give to the few that carry a body.

use glam::{DVec2, DVec3};

use super::point::{ContactPoint, SAME_NORMAL};

/// A patch is the points that share a normal. Only so many patches are kept, the deepest first.
const MAX_PATCHES: usize = 96;
/// Beyond this many patches, one point stands for all with a like normal, so that a ring of contact is held all round.
const MAX_FINE_PATCHES: usize = 24;
/// Normals that agree this well (a cosine) are alike for that purpose.
const LIKE_NORMAL: f64 = 0.995;
/// A point touches if its gap is within this share of the slop of the patch's least gap, or of 0 in an overlap.
const TOUCHING_SHARE: f64 = 0.5;
/// A point wins over another only by more than this share of the slop, so that rounding does not choose between them.
const TIE_SHARE: f64 = 0.01;

/// These and their opposites are eight bearings, set askew so that no side of an upright box lies across one.
const BEARINGS: [DVec2; 4] =
    [DVec2::new(0.96, 0.28), DVec2::new(-0.28, 0.96), DVec2::new(0.68, 1.24), DVec2::new(-1.24, 0.68)];

/// Keeps the outline and the deepest point of each patch. A patch's points come together and share one normal.
pub fn thin(mut points: Vec<ContactPoint>, slop: f64) -> Vec<ContactPoint> {
    if points.len() < 2 {
        return points;
    }
    points.sort_by(|a, b| a.gap.total_cmp(&b.gap));
    let mut kept = Vec::new();
    for count in 0..MAX_PATCHES {
        let Some(&deepest @ ContactPoint { normal, gap, .. }) = points.first() else { break };
        if count >= MAX_FINE_PATCHES {
            points.retain(|found| found.normal.dot(normal) < LIKE_NORMAL);
            kept.push(deepest);
            continue;
        }
        let patch: Vec<ContactPoint> = points.extract_if(.., |found| found.normal.dot(normal) >= SAME_NORMAL).collect();
        // The outline of a rounded underside is off the ground, so what touches has an outline of its own.
        let (touching, near) =
            patch.split_at(patch.partition_point(|found| found.gap <= gap.max(0.0) + TOUCHING_SHARE * slop));
        let layers = [touching, near].into_iter().filter(|layer| !layer.is_empty());
        let outlines = layers.flat_map(|layer| outline(layer, normal, slop));
        kept.extend(outlines.map(|found| ContactPoint { normal, ..found }));
    }
    kept
}

/// The outermost points of a patch, whose deepest point must come first. The choice hardly depends on depth, which
/// flickers in a body at rest.
fn outline(patch: &[ContactPoint], normal: DVec3, slop: f64) -> Vec<ContactPoint> {
    let (first, second) = normal.any_orthonormal_pair();
    let is_apart = |a: &ContactPoint, b: &ContactPoint| {
        (a.on_visitor - b.on_visitor).reject_from_normalized(normal).length() > slop
    };
    let mut outline: Vec<ContactPoint> = Vec::with_capacity(4);
    for bearing in BEARINGS.into_iter().flat_map(|bearing| [bearing, -bearing]) {
        let direction = bearing.x * first + bearing.y * second;
        let further = |best: &'_ ContactPoint, found: &ContactPoint| {
            (found.on_visitor - best.on_visitor).dot(direction) > TIE_SHARE * slop
        };
        let outermost = patch.iter().fold(patch[0], |best, found| if further(&best, found) { *found } else { best });
        if outline.iter().all(|found| is_apart(found, &outermost)) {
            outline.push(outermost);
        }
    }
    if outline.iter().all(|found| patch[0].gap < found.gap - TIE_SHARE * slop) {
        outline.retain(|found| is_apart(found, &patch[0]));
        outline.push(patch[0]);
    }
    outline
}
