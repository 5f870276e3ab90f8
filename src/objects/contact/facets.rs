//! Meshes and the terrain as facets.

use glam::{DVec2, DVec3};

use super::piece::Facet;
use crate::geometry::{Bounds, Mesh, Pose};
use crate::terrain::Heightmap;

/// A neighbour that rises less steeply than this over a contact's plane lies in it.
const FLAT_SLOPE: f64 = 1e-4;

/// A surface of facets, which are made as they are needed.
#[derive(Debug, Clone, Copy)]
pub enum Faceted<'a> {
    Mesh(&'a Mesh, Pose),
    Ground(&'a Heightmap),
}

impl Faceted<'_> {
    /// Whether it can be met from both sides.
    pub fn is_sheet(self) -> bool {
        matches!(self, Self::Mesh(mesh, _) if !mesh.closed)
    }

    /// At least the facets that reach into a region.
    pub fn facets(self, region: Bounds) -> Vec<Facet> {
        let mut facets = Vec::new();
        match self {
            Self::Mesh(mesh, pose) => {
                let near = mesh.overlapping(to_local(region, pose));
                facets.extend(near.map(|index| Facet::of_mesh(mesh, index, pose)));
            }
            Self::Ground(map) if map.is_profile() => {
                // Wide enough that nothing in the region could leave by the side.
                let [back, front] =
                    [-1.0, 1.0].map(|side| (region.center().z + side * (region.size().length() + 1.0)) * DVec3::Z);
                let segments = cells(map, region).filter_map(|(column, _)| map.segment(column));
                let near = segments.filter(|(west, east)| west.y.max(east.y) >= region.min.y);
                facets.extend(
                    near.map(|(west, east)| Facet::new(&[west + back, west + front, east + front, east + back])),
                );
            }
            Self::Ground(map) => {
                let is_high = |index: usize| f64::from(map.heights[index]) >= region.min.z;
                for (column, row) in cells(map, region) {
                    let south_west = row * map.columns + column;
                    if [0, 1, map.columns, map.columns + 1].into_iter().any(|offset| is_high(south_west + offset)) {
                        facets.extend(map.triangles(column, row).iter().flatten().map(|corners| Facet::new(corners)));
                    }
                }
            }
        }
        facets
    }

    /// Whether something could touch it at this point from this direction. If a facet that meets there rises over
    /// the contact's plane, the point is on a seam, where only the facets' own normals are real.
    pub fn is_exposed(self, point: DVec3, normal: DVec3, slack: f64) -> bool {
        let meets = |facet: &&Facet| facet.height_of(point).abs() <= slack && facet.covers(point, slack);
        let rises = |&corner: &DVec3| (corner - point).dot(normal) > slack + FLAT_SLOPE * corner.distance(point);
        let facets = self.facets(Bounds::of_points([point]).grown(slack));
        !facets.iter().filter(meets).any(|facet| facet.corners.iter().any(rises))
    }
}

/// A point and the normal of the ground under a region, if all of it lies in one plane.
pub fn plane_under(map: &Heightmap, region: Bounds) -> Option<(DVec3, DVec3)> {
    let (inside, up) = (if map.is_profile() { 1 } else { 2 }, map.up());
    if (0..inside).any(|axis| region.min[axis] < map.origin[axis] || region.max[axis] > (map.origin + map.size)[axis]) {
        return None;
    }
    let [(west, south), (east, north)] = samples_around(map, region);
    let origin = map.vertex(west, south)?;
    let across = if map.is_profile() { DVec3::NEG_Z } else { map.vertex(west, north)? - origin };
    let normal = (map.vertex(east, south)? - origin).cross(across).try_normalize()?;
    // Heights are rounded to f32, and that is no roughness.
    let is_in_plane = |vertex: DVec3| {
        (vertex - origin).dot(normal).abs()
            <= 2.0 * f64::from(f32::EPSILON) * (vertex.dot(up).abs() + origin.dot(up).abs() + vertex.distance(origin))
    };
    let is_flat =
        (south..=north).all(|row| (west..=east).all(|column| map.vertex(column, row).is_some_and(is_in_plane)));
    is_flat.then_some((origin, normal))
}

/// The column and row of the south-west and the north-east sample of the cells under a region.
fn samples_around(map: &Heightmap, region: Bounds) -> [(usize, usize); 2] {
    let place = |corner: DVec3| -> DVec2 { (corner.truncate() - map.origin) / map.spacing() };
    let (low, high) = (place(region.min).floor(), place(region.max).floor() + 1.0);
    [low, high].map(|at| ((at.x as usize).min(map.columns - 1), (at.y as usize).min(map.rows - 1)))
}

fn cells(map: &Heightmap, region: Bounds) -> impl Iterator<Item = (usize, usize)> {
    let [(west, south), (east, north)] = samples_around(map, region);
    let rows = if map.is_profile() { 0..1 } else { south..north };
    rows.flat_map(move |row| (west..east).map(move |column| (column, row)))
}

/// The triangles of a mesh that may reach into a region, and below a plane.
pub fn triangles_below(mesh: &Mesh, pose: Pose, region: Bounds, origin: DVec3, normal: DVec3) -> Vec<usize> {
    let (region, origin, normal) = (to_local(region, pose), pose.to_local(origin), pose.rotation.conjugate() * normal);
    let (mut found, mut next) = (Vec::new(), 0);
    while let Some(node) = mesh.nodes.get(next) {
        let lowest = (node.bounds.center() - origin).dot(normal) - 0.5 * node.bounds.size().dot(normal.abs());
        if lowest <= 0.0 && node.bounds.overlaps(region) {
            found.extend(node.item.map(|index| index as usize));
            next += 1;
        } else {
            next = node.skip as usize;
        }
    }
    found
}

/// A box in a frame's own axes that holds a region of the world.
fn to_local(region: Bounds, pose: Pose) -> Bounds {
    let half_size = DVec3::AXES.map(|axis| 0.5 * region.size().dot((pose.rotation * axis).abs()));
    Bounds::around(pose.to_local(region.center()), half_size.into())
}
