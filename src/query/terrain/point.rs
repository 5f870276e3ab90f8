//! The point of the ground that is nearest to a point above it.

use glam::{DVec2, DVec3};

use super::facets::{CellRange, TerrainFacets};
use crate::geometry::{blend, share_of_segment, weights_in_triangle};
use crate::terrain::Heightmap;

/// From the nearest point of the ground to a point above it. It is only sure to be the nearest within `reach`.
pub fn ground_offset(map: &Heightmap, point: DVec3, reach: f64) -> DVec3 {
    let last = DVec2::new((map.columns - 2) as f64, map.rows.saturating_sub(2) as f64);
    let cell = |offset: f64| ((point.truncate() + offset - map.origin) / map.spacing()).min(last).as_usizevec2();
    let (low, high) = (cell(-reach), cell(reach));
    let rows = if map.is_profile() { 0..1 } else { low.y..high.y + 1 };
    let mut nearest = DVec3::INFINITY;
    // Of equally near facets the first counts, so this order is part of where a fill puts its particles.
    for column in low.x..=high.x {
        for facet in TerrainFacets::of(map).in_cells(CellRange { columns: column..column + 1, rows: rows.clone() }) {
            let corners @ [west, east, _] = facet.corners;
            let found = if map.is_profile() {
                west.lerp(east, share_of_segment(west, east, point))
            } else if corners.iter().any(|&corner| (point - corner).dot(map.up()) < reach) {
                blend(corners, weights_in_triangle(corners, point))
            } else {
                continue;
            };
            if (point - found).length_squared() < nearest.length_squared() {
                nearest = point - found;
            }
        }
    }
    nearest
}
