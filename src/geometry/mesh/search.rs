//! The ways to search a mesh's tree.

use glam::DVec3;

use super::surface::Mesh;
use crate::geometry::highest::highest;
use crate::geometry::nearest::{self, Offset, area_normal};
use crate::geometry::{Bounds, overlapping};

/// Up to this many vertices, looking at each is quicker than walking the tree.
const FEW_VERTICES: usize = 200;

/// Within this share of the mesh's radius from the surface, the direction to it is rounding error.
const ON_SURFACE: f64 = 1e-12;

impl Mesh {
    /// The triangles whose bounds overlap a local box.
    pub fn overlapping(&self, region: Bounds) -> impl Iterator<Item = usize> {
        overlapping(&self.nodes, region)
    }

    /// The two children of a node that is no leaf.
    pub(in crate::geometry) fn children(&self, node: usize) -> [usize; 2] {
        debug_assert!(self.nodes[node].item.is_none());
        [node + 1, self.nodes[node + 1].skip as usize]
    }

    /// The vertex that lies furthest along a local direction.
    pub(in crate::geometry) fn support(&self, direction: DVec3) -> DVec3 {
        let furthest =
            |points: &[DVec3]| highest(points.iter().copied(), |point| point.dot(direction)).unwrap_or_default();
        if self.vertices.len() <= FEW_VERTICES {
            return furthest(&self.vertices);
        }
        // The search is for a least cost, so the cost is how far a point lags behind the origin along the direction.
        let lag = |bounds: Bounds| -(bounds.min * direction).max(bounds.max * direction).element_sum();
        self.least(lag, |triangle| {
            let corner = furthest(&triangle);
            (-corner.dot(direction), corner)
        })
    }

    /// From the nearest triangle, whichever side the point is on.
    pub(in crate::geometry) fn offset_from_surface(&self, point: DVec3) -> Offset {
        let to_bounds = |bounds: Bounds| point.clamp(bounds.min, bounds.max).distance_squared(point);
        let (offset, triangle) = self.least(to_bounds, |triangle| {
            let offset = point - nearest::blend(triangle, nearest::weights_in_triangle(triangle, point));
            (offset.length_squared(), (offset, triangle))
        });
        let face = area_normal(triangle).normalize();
        if offset.length() < ON_SURFACE * self.radius {
            Offset { distance: 0.0, normal: face }
        } else {
            Offset::along(offset, face)
        }
    }

    /// Negative inside a closed mesh.
    pub(in crate::geometry) fn offset(&self, point: DVec3) -> Offset {
        let offset = self.section.as_deref().unwrap_or(self).offset_from_surface(point);
        // A mesh that ends at the plane of a 2D scene has its inside just below it.
        let ends_at_plane = self.section.is_some() && self.bounds().max.z == 0.0;
        let probe = if ends_at_plane { point.with_z(-ON_SURFACE * self.radius) } else { point };
        let is_inside = offset.distance > 0.0 && self.contains(probe);
        if is_inside { Offset { distance: -offset.distance, normal: -offset.normal } } else { offset }
    }

    /// What `measure` gives for the triangle of least cost. No triangle within a box may cost less than its `floor`.
    fn least<T>(&self, floor: impl Fn(Bounds) -> f64, measure: impl Fn([DVec3; 3]) -> (f64, T)) -> T {
        let (mut best_cost, mut best) = measure(self.triangle(0));
        // Nodes to visit, each after its floor. The tree is balanced, so its depth is at most the bits of a node's index.
        let mut stack = [(f64::NEG_INFINITY, 0); u32::BITS as usize + 1];
        let mut height = 1;
        while height > 0 {
            height -= 1;
            let (least_cost, node) = stack[height];
            if least_cost >= best_cost {
                continue;
            }
            if let Some(triangle) = self.nodes[node].item {
                let (cost, measured) = measure(self.triangle(triangle as usize));
                if cost < best_cost {
                    best_cost = cost;
                    best = measured;
                }
            } else {
                let [a, b] = self.children(node).map(|child| (floor(self.nodes[child].bounds), child));
                let (near, far) = if a.0 < b.0 { (a, b) } else { (b, a) };
                stack[height] = far;
                stack[height + 1] = near;
                height += 2;
            }
        }
        best
    }
}
