//! Thinning the many points that pieces give to the few that carry a body.

use glam::{DVec2, DVec3};

use super::probe::Spot;

/// Points whose normals agree this well (a cosine) lie on one patch.
pub const SAME_NORMAL: f64 = 0.9999;
const MAX_PATCHES: usize = 96;
/// Beyond this many patches, one point stands for all with a like normal, so that a ring of contact is held all round.
const MAX_FINE_PATCHES: usize = 24;
const LIKE_NORMAL: f64 = 0.995;

/// Eight bearings, set askew so that no side of an upright box lies across one.
const BEARINGS: [DVec2; 4] =
    [DVec2::new(0.96, 0.28), DVec2::new(-0.28, 0.96), DVec2::new(0.68, 1.24), DVec2::new(-1.24, 0.68)];

/// Keeps the outline and the deepest point of each patch. A patch's points come together and share one normal.
pub fn thin(mut spots: Vec<Spot>, skin: f64) -> Vec<Spot> {
    if spots.len() < 2 {
        return spots;
    }
    spots.sort_by(|a, b| a.gap.total_cmp(&b.gap));
    let mut kept = Vec::new();
    for count in 0..MAX_PATCHES {
        let Some(&deepest @ Spot { normal, gap, .. }) = spots.first() else { break };
        if count >= MAX_FINE_PATCHES {
            spots.retain(|spot| spot.normal.dot(normal) < LIKE_NORMAL);
            kept.push(deepest);
            continue;
        }
        let patch: Vec<Spot> = spots.extract_if(.., |spot| spot.normal.dot(normal) >= SAME_NORMAL).collect();
        // The outline of a rounded underside is off the ground, so what touches has an outline of its own.
        let (touching, near) = patch.split_at(patch.partition_point(|spot| spot.gap <= gap.max(0.0) + 0.5 * skin));
        let layers = [touching, near].into_iter().filter(|layer| !layer.is_empty());
        kept.extend(layers.flat_map(|layer| outline(layer, normal, skin)).map(|spot| Spot { normal, ..spot }));
    }
    kept
}

/// `patch` has its deepest point first. The choice hardly depends on depth, which flickers in a body at rest.
fn outline(patch: &[Spot], normal: DVec3, skin: f64) -> Vec<Spot> {
    let (first, second) = normal.any_orthonormal_pair();
    let is_apart = |a: &Spot, b: &Spot| (a.point - b.point).reject_from_normalized(normal).length() > skin;
    let mut outline: Vec<Spot> = Vec::with_capacity(4);
    for bearing in BEARINGS.into_iter().flat_map(|bearing| [bearing, -bearing]) {
        let direction = bearing.x * first + bearing.y * second;
        let further = |best: &'_ Spot, spot: &Spot| (spot.point - best.point).dot(direction) > 0.01 * skin;
        let outermost = patch.iter().fold(patch[0], |best, spot| if further(&best, spot) { *spot } else { best });
        if outline.iter().all(|spot| is_apart(spot, &outermost)) {
            outline.push(outermost);
        }
    }
    if outline.iter().all(|spot| patch[0].gap < spot.gap - 0.01 * skin) {
        outline.retain(|spot| is_apart(spot, &patch[0]));
        outline.push(patch[0]);
    }
    outline
}
