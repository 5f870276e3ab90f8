//! Recognising ground that is flat, so that the seams between its facets can be left out.

use glam::DVec3;

use super::facets::CellRange;
use crate::geometry::Bounds;
use crate::terrain::Heightmap;

/// A point and the normal of the ground under a region, if all of it lies in one plane.
pub fn plane_under(map: &Heightmap, region: Bounds) -> Option<(DVec3, DVec3)> {
    let level_axes = if map.is_profile() { 1 } else { 2 };
    let far_corner = map.origin + map.size;
    if (0..level_axes).any(|axis| region.min[axis] < map.origin[axis] || region.max[axis] > far_corner[axis]) {
        return None;
    }
    let CellRange { columns, rows } = CellRange::under(map, region);
    let last_row = if map.is_profile() { 0 } else { rows.end };
    let origin = map.vertex(columns.start, rows.start)?;
    let eastward = map.vertex(columns.end, rows.start)? - origin;
    let northward = if map.is_profile() { DVec3::NEG_Z } else { map.vertex(columns.start, last_row)? - origin };
    let normal = eastward.cross(northward).try_normalize()?;

    // Heights are rounded to f32, and that is no roughness.
    let up = map.up();
    let is_in_plane = |vertex: DVec3| {
        let magnitude = vertex.dot(up).abs() + origin.dot(up).abs() + vertex.distance(origin);
        (vertex - origin).dot(normal).abs() <= 2.0 * f64::from(f32::EPSILON) * magnitude
    };
    let row_is_flat =
        |row: usize| (columns.start..=columns.end).all(|column| map.vertex(column, row).is_some_and(is_in_plane));
    (rows.start..=last_row).all(row_is_flat).then_some((origin, normal))
}
