//! A convex polytope that grows one point at a time.
//!
//! Exact side tests keep it convex and closed whatever the input, coplanar and repeated points included.

use std::ops::Range;

use glam::DVec3;

use super::nearest::area_normal;
use super::predicates::side_of_plane;

#[derive(Debug, Clone, Copy)]
pub struct Face {
    /// Counter-clockwise from outside.
    pub corners: [usize; 3],
    /// The face across the edge that starts at each corner.
    neighbours: [usize; 3],
    /// Outward, or zero if the face is too thin to have one.
    pub normal: DVec3,
    /// False once a later point has covered it.
    pub exposed: bool,
}

#[derive(Debug)]
pub struct Polytope {
    pub points: Vec<DVec3>,
    pub faces: Vec<Face>,
    covered: Vec<usize>,
    /// For each point of the latest horizon, the new face that starts there.
    face_from: Vec<usize>,
}

impl Polytope {
    /// None if the four points lie in one plane.
    pub fn tetrahedron(points: [DVec3; 4]) -> Option<Self> {
        let side = side_of_plane([points[0], points[1], points[2]], points[3]);
        if side == 0.0 || side.is_nan() {
            return None;
        }
        // The face a, b, c must turn its back on d.
        let [a, b, c, d] = if side < 0.0 { [0, 1, 2, 3] } else { [1, 0, 2, 3] };
        let mut polytope = Self {
            points: Vec::with_capacity(32),
            faces: Vec::with_capacity(128),
            covered: Vec::with_capacity(16),
            face_from: Vec::with_capacity(32),
        };
        polytope.points.extend(points);
        polytope.push_face([a, b, c], [1, 2, 3]);
        polytope.push_face([b, a, d], [0, 3, 2]);
        polytope.push_face([c, b, d], [0, 1, 3]);
        polytope.push_face([a, c, d], [0, 2, 1]);
        Some(polytope)
    }

    pub fn triangle(&self, face: usize) -> [DVec3; 3] {
        self.faces[face].corners.map(|corner| self.points[corner])
    }

    /// How far a point lies outside a face's plane.
    pub fn height(&self, face: usize, point: DVec3) -> f64 {
        let Face { corners, normal, .. } = self.faces[face];
        normal.dot(point - self.points[corners[0]])
    }

    /// The faces that the latest point covered.
    pub fn covered(&self) -> &[usize] {
        &self.covered
    }

    /// Adds a point that lies outside an exposed face, and returns the new faces. None if it does not lie outside.
    pub fn grow(&mut self, face: usize, point: DVec3) -> Option<Range<usize>> {
        debug_assert!(self.faces[face].exposed);
        self.covered.clear();
        if !self.cover(face, point) {
            return None;
        }
        let apex = self.points.len();
        let first = self.faces.len();
        self.points.push(point);
        self.face_from.resize(apex, 0);
        // Spread over all the faces that see the point. Each edge to a face that does not is part of the horizon, and
        // gets a new face up to the point.
        let mut visited = 0;
        while let Some(&covered) = self.covered.get(visited) {
            visited += 1;
            let Face { corners, neighbours, .. } = self.faces[covered];
            for (edge, neighbour) in neighbours.into_iter().enumerate() {
                if self.faces[neighbour].exposed && !self.cover(neighbour, point) {
                    let from = corners[edge];
                    let to = corners[(edge + 1) % 3];
                    let new = self.faces.len();
                    self.push_face([from, to, apex], [neighbour, new, new]);
                    self.face_from[from] = new;
                    let kept = &mut self.faces[neighbour];
                    let shared = kept.corners.iter().position(|&corner| corner == to).expect("they share the edge");
                    kept.neighbours[shared] = new;
                }
            }
        }
        // Join each new face to the next one round the horizon.
        for new in first..self.faces.len() {
            let next = self.face_from[self.faces[new].corners[1]];
            self.faces[new].neighbours[1] = next;
            self.faces[next].neighbours[2] = new;
        }
        Some(first..self.faces.len())
    }

    /// Covers a face if the point lies outside it, and says whether it does.
    fn cover(&mut self, face: usize, point: DVec3) -> bool {
        let sees = side_of_plane(self.triangle(face), point) > 0.0;
        if sees {
            self.faces[face].exposed = false;
            self.covered.push(face);
        }
        sees
    }

    fn push_face(&mut self, corners: [usize; 3], neighbours: [usize; 3]) {
        let normal = area_normal(corners.map(|corner| self.points[corner])).normalize_or_zero();
        self.faces.push(Face { corners, neighbours, normal, exposed: true });
    }
}
