//! Lowering a shape onto the ground.

use super::facets::{CellRange, TerrainFacet, TerrainFacets};
use crate::geometry::{Pose, Shape, Solid};
use crate::terrain::Heightmap;

/// The search ends within this share of the shape's size, or after this many steps.
const TOLERANCE_SHARE: f64 = 1e-7;
const MAX_STEPS: usize = 32;

/// How far up a shape must go to rest on the ground. None unless the ground is whole under all of it.
pub fn lift_onto(map: &Heightmap, shape: &Shape, pose: Pose) -> Option<f64> {
    let bounds = shape.bounds(pose);
    let planar = map.is_profile();
    let up = map.up();
    let [low, high] = [bounds.min, bounds.max].map(|corner| (corner.truncate() - map.origin) / map.spacing());
    let span = |axis: usize, samples: usize| {
        (low[axis] >= 0.0 && high[axis] <= (samples - 1) as f64).then(|| low[axis] as usize..high[axis].ceil() as usize)
    };
    let cells = CellRange { columns: span(0, map.columns)?, rows: if planar { 0..1 } else { span(1, map.rows)? } };
    let without_holes = cells.columns.len() * cells.rows.len() * if planar { 1 } else { 2 };

    // A facet lifts it no further than its plane, or its highest corner, would.
    let solid = Solid::new(shape, pose, planar);
    let most_lift = |facet: &TerrainFacet| {
        let normal = facet.normal();
        let by_plane = (facet.corners[0] - solid.furthest(-normal)).dot(normal) / normal.dot(up);
        by_plane.min(facet.reach(up) - bounds.min.dot(up))
    };
    let mut facets: Vec<_> = TerrainFacets::of(map).in_cells(cells).map(|facet| (most_lift(&facet), facet)).collect();
    if facets.len() < without_holes {
        return None;
    }
    facets.sort_by(|a, b| b.0.total_cmp(&a.0));

    let tolerance = TOLERANCE_SHARE * bounds.size().length();
    let mut best = f64::MIN;
    for (mut lift, facet) in facets {
        // Newton's method on the distance, which comes down to the touch and never passes it.
        for steps_left in (0..MAX_STEPS).rev() {
            if lift <= best + tolerance {
                break;
            }
            let lifted = Solid::new(shape, Pose { position: pose.position + lift * up, ..pose }, planar);
            let found = Solid::around(&facet.corners, planar).separation(&lifted, f64::INFINITY)?;
            if found.distance <= tolerance || steps_left == 0 {
                best = lift;
            } else if found.normal.dot(up) > 0.0 {
                lift -= found.distance / found.normal.dot(up);
            } else {
                break;
            }
        }
    }
    (best > f64::MIN).then_some(best)
}
