//! The shortest way out of a Minkowski difference, by the expanding polytope algorithm.

use glam::DVec3;

use super::difference::{Difference, Vertex};
use crate::geometry::Queue;
use crate::geometry::highest::highest;
use crate::geometry::nearest::weights_in_triangle;
use crate::geometry::polytope::Polytope;

/// Only a whole ring of equally good directions, as between coaxial cylinders, takes this many. One of them has been
/// tried long before, and the rest would only prove that the others are no better.
const MAX_ROUNDS: usize = 400;

/// A polytope within the difference, around the origin.
pub struct InnerPolytope {
    polytope: Polytope,
    /// One for each of the polytope's points.
    vertices: Vec<Vertex>,
}

/// Leaves the widest gap in `difference`, starting from a simplex that holds or touches the origin. The inner value is
/// none if the difference is flat, and the outer one as soon as the gap is known to exceed `limit`.
pub fn expand(difference: &mut Difference, simplex: &[Vertex], limit: f64) -> Option<Option<InnerPolytope>> {
    let Some(mut inside) = InnerPolytope::seed(difference, simplex) else { return Some(None) };
    let mut faces = Queue::with_capacity(64);
    let mut fresh = 0..inside.polytope.faces.len();
    for _ in 0..MAX_ROUNDS {
        for face in fresh.filter(|&face| inside.polytope.faces[face].normal != DVec3::ZERO) {
            faces.push(-inside.polytope.height(face, DVec3::ZERO), face);
        }
        let exposed = |&(_, face): &(f64, usize)| inside.polytope.faces[face].exposed;
        let Some((depth, face)) = std::iter::from_fn(|| faces.pop()).find(exposed) else { break };
        let vertex = difference.probe_solid(inside.polytope.faces[face].normal);
        if difference.gap > limit {
            return None;
        }
        // The true depth lies between that of the nearest face and that of the best direction so far.
        if -difference.gap - depth <= difference.tolerance {
            break;
        }
        // Only a sliver, whose normal is rounding error, can fail to grow. Its neighbours stand in for it.
        fresh = match inside.polytope.grow(face, vertex.point) {
            Some(new_faces) => {
                inside.vertices.push(vertex);
                new_faces
            }
            None => 0..0,
        };
    }
    Some(Some(inside))
}

impl InnerPolytope {
    /// Completes a simplex to a tetrahedron. None if the difference has no thickness.
    fn seed(difference: &mut Difference, simplex: &[Vertex]) -> Option<Self> {
        let mut vertices = Vec::with_capacity(32);
        vertices.push(simplex[0]);
        // Gram-Schmidt: each new vertex is the one that lies furthest aside from the axes that the others span.
        let mut axes = [DVec3::ZERO; 3];
        for known in 0..3 {
            let square = |offset: DVec3| axes.iter().fold(offset, |rest, &axis| rest.reject_from_normalized(axis));
            // The second projection removes the rounding error of the first.
            let aside = |vertex: Vertex| square(square(vertex.point - simplex[0].point));
            let tolerance = difference.tolerance;
            let furthest = |vertices: &[Vertex]| {
                let furthest = highest(vertices.iter().copied(), |vertex| aside(vertex).length_squared());
                furthest.filter(|&vertex| aside(vertex).length() > tolerance)
            };
            let vertex = furthest(simplex).or_else(|| {
                let direction = highest(DVec3::AXES.map(square), DVec3::length_squared)?.normalize();
                furthest(&[difference.probe_solid(direction), difference.probe_solid(-direction)])
            })?;
            axes[known] = aside(vertex).normalize();
            vertices.push(vertex);
        }
        Some(Self { polytope: Polytope::tetrahedron([0, 1, 2, 3].map(|index| vertices[index].point))?, vertices })
    }

    /// The point of the polytope's surface that is nearest to one on the difference's.
    pub fn nearest(&self, target: DVec3) -> Vertex {
        let mut nearest = self.vertices[0];
        let mut least = f64::INFINITY;
        for (index, face) in self.polytope.faces.iter().enumerate().rev().filter(|(_, face)| face.exposed) {
            if self.polytope.height(index, target).abs() < least {
                let weights = weights_in_triangle(self.polytope.triangle(index), target);
                let vertex = Vertex::blend(&face.corners.map(|corner| self.vertices[corner]), &weights);
                if vertex.point.distance(target) < least {
                    nearest = vertex;
                    least = vertex.point.distance(target);
                }
            }
        }
        nearest
    }
}
