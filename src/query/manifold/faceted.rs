//! Meshes and the terrain as facets.

use glam::DVec3;

use super::piece::Facet;
use crate::geometry::{Bounds, Mesh, Pose};
use crate::query::terrain::TerrainFacets;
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
                let segments = TerrainFacets::of(map).reaching(region).map(|facet| facet.corners);
                facets.extend(
                    segments.map(|[west, east, _]| Facet::new(&[west + back, west + front, east + front, east + back])),
                );
            }
            Self::Ground(map) => {
                facets.extend(TerrainFacets::of(map).reaching(region).map(|facet| Facet::new(&facet.corners)));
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

/// The triangles of a mesh that may reach into a region, and below a plane.
pub fn triangles_below(mesh: &Mesh, pose: Pose, region: Bounds, origin: DVec3, normal: DVec3) -> Vec<usize> {
    let region = to_local(region, pose);
    let origin = pose.to_local(origin);
    let normal = pose.rotation.conjugate() * normal;
    let mut found = Vec::new();
    let mut next = 0;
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
