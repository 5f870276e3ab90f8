//! The point of a Minkowski difference that is nearest to the origin, by the Gilbert-Johnson-Keerthi method.

use glam::DVec3;

use super::difference::{Difference, Vertex};
use crate::geometry::nearest::{area_normal, share_of_segment, weights_in_triangle};
use crate::geometry::predicates::side_of_plane;

/// Polytopes take a handful of rounds, curved forms a few dozen.
const MAX_ROUNDS: usize = 128;

/// Up to four points of the difference, none of which could be left out without moving away from the origin.
#[derive(Debug, Clone, Copy)]
pub struct Simplex {
    corners: [Vertex; 4],
    count: usize,
    pub nearest: Vertex,
    /// To the origin; 0 if it holds the origin.
    pub distance: f64,
}

/// The simplex nearest to the origin. None as soon as the distance is known to exceed `limit`.
pub fn approach(difference: &mut Difference, limit: f64) -> Option<Simplex> {
    let first = difference.probe(difference.between.normalize_or(DVec3::X));
    let mut simplex = Simplex::of(&[first], &[1.0]);
    let mut best = simplex;
    for _ in 0..MAX_ROUNDS {
        if best.distance <= difference.tolerance || difference.gap > limit {
            break;
        }
        let vertex = difference.probe(simplex.toward_origin());
        let repeats = simplex.vertices().iter().any(|known| known.point == vertex.point);
        if repeats || best.distance - difference.gap <= difference.tolerance {
            break;
        }
        // A round that gains less than rounding still turns the direction, so it does not end the search.
        simplex = simplex.with(vertex);
        if simplex.distance <= best.distance {
            best = simplex;
        }
    }
    (difference.gap <= limit).then_some(best)
}

impl Simplex {
    pub fn vertices(&self) -> &[Vertex] {
        &self.corners[..self.count]
    }

    /// Of the vertices that have weight.
    fn of(vertices: &[Vertex], weights: &[f64]) -> Self {
        let nearest = Vertex::blend(vertices, weights);
        let mut simplex = Self { corners: [nearest; 4], count: 0, nearest, distance: nearest.point.length() };
        for (&vertex, _) in vertices.iter().zip(weights).filter(|&(_, &weight)| weight > 0.0) {
            simplex.corners[simplex.count] = vertex;
            simplex.count += 1;
        }
        simplex
    }

    fn of_triangle(vertices: [Vertex; 3]) -> Self {
        Self::of(&vertices, &weights_in_triangle(vertices.map(|vertex| vertex.point), DVec3::ZERO))
    }

    /// The part nearest to the origin of this simplex with one more vertex.
    fn with(self, new: Vertex) -> Self {
        let [a, b, c, _] = self.corners;
        match self.count {
            1 => {
                let share = share_of_segment(a.point, new.point, DVec3::ZERO);
                Self::of(&[a, new], &[1.0 - share, share])
            }
            2 => Self::of_triangle([a, b, new]),
            _ => {
                // The origin is nearest to one of the new faces that it lies outside of. If there is none, it is inside.
                let inward = side_of_plane([a.point, b.point, c.point], new.point);
                let faces_origin = |face: &[Vertex; 3]| {
                    inward == 0.0 || side_of_plane(face.map(|vertex| vertex.point), DVec3::ZERO) * inward.signum() > 0.0
                };
                let faces = [[a, b, new], [b, c, new], [c, a, new]].into_iter().filter(faces_origin);
                let nearest = faces.map(Self::of_triangle).min_by(|a, b| a.distance.total_cmp(&b.distance));
                nearest.unwrap_or(Self { corners: [a, b, c, new], count: 4, distance: 0.0, ..self })
            }
        }
    }

    /// Taken square to the edge or face, since close to the origin the nearest point's own direction is mostly rounding.
    fn toward_origin(&self) -> DVec3 {
        let [a, b, c, _] = self.corners.map(|vertex| vertex.point);
        let rough = -self.nearest.point;
        let direction = match self.count {
            1 => rough,
            2 => rough.reject_from(b - a),
            _ => rough.project_onto(area_normal([a, b, c])),
        };
        direction.try_normalize().unwrap_or_else(|| rough.normalize_or(DVec3::X))
    }
}
