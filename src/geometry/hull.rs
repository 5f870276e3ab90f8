//! The convex hull of points, by Quickhull.

use glam::DVec3;

use super::highest::highest;
use super::polytope::Polytope;
use super::{Bounds, Mesh};

/// A point that stands out by less than this share of the hull's size is no corner.
const FLATNESS: f64 = 1e-7;

impl Mesh {
    /// The convex hull, with only true corners as vertices. None if the points lie in one plane.
    pub fn hull(points: &[DVec3]) -> Option<Self> {
        let tolerance = FLATNESS * Bounds::of_points(points.iter().copied()).size().length();
        // Among equally far points Quickhull may take one from the middle of an edge or a face.
        let rough = quickhull(points, tolerance)?;
        let hull = quickhull(&corners(&rough), tolerance).unwrap_or(rough);
        let exposed = hull.faces.iter().filter(|face| face.exposed);
        let triangles: Vec<_> = exposed.map(|face| face.corners.map(|corner| corner as u32)).collect();
        Self::new(&hull.points, &triangles).filter(|mesh| mesh.closed)
    }
}

fn quickhull(points: &[DVec3], tolerance: f64) -> Option<Polytope> {
    let mut hull = first_tetrahedron(points, tolerance)?;
    // For each face, the points that lie further outside it than outside the other faces that came with it.
    let mut outside = vec![Vec::new(); hull.faces.len()];
    let assign = |hull: &Polytope, outside: &mut [Vec<DVec3>], first_face: usize, point: DVec3| {
        let face = highest(first_face..hull.faces.len(), |face| hull.height(face, point));
        if let Some(face) = face.filter(|&face| hull.height(face, point) > tolerance) {
            outside[face].push(point);
        }
    };
    for &point in points {
        assign(&hull, &mut outside, 0, point);
    }
    let mut face = 0;
    while face < hull.faces.len() {
        let furthest = highest(outside[face].iter().copied(), |point| hull.height(face, point));
        if let Some(new) = furthest.and_then(|point| hull.grow(face, point)) {
            outside.resize(new.end, Vec::new());
            for &covered in hull.covered() {
                for point in std::mem::take(&mut outside[covered]) {
                    assign(&hull, &mut outside, new.start, point);
                }
            }
        }
        face += 1;
    }
    Some(hull)
}

/// Four points that lie far apart. None if all the points lie in one plane.
fn first_tetrahedron(points: &[DVec3], tolerance: f64) -> Option<Polytope> {
    let furthest = |score: &dyn Fn(DVec3) -> f64| highest(points.iter().copied(), score);
    let a = furthest(&|point| point.distance(points[0]))?;
    let b = furthest(&|point| point.distance(a))?;
    let c = furthest(&|point| (point - a).cross(b - a).length())?;
    let normal = (b - a).cross(c - a).try_normalize()?;
    let d = furthest(&|point| normal.dot(point - a).abs())?;
    if normal.dot(d - a).abs() > tolerance { Polytope::tetrahedron([a, b, c, d]) } else { None }
}

/// The points where at least three different planes meet.
fn corners(hull: &Polytope) -> Vec<DVec3> {
    let mut planes: Vec<Vec<DVec3>> = vec![Vec::new(); hull.points.len()];
    for face in hull.faces.iter().filter(|face| face.exposed && face.normal != DVec3::ZERO) {
        for corner in face.corners {
            let known = &mut planes[corner];
            if known.len() < 3 && known.iter().all(|normal| normal.distance(face.normal) > FLATNESS) {
                known.push(face.normal);
            }
        }
    }
    hull.points.iter().zip(planes).filter(|(_, planes)| planes.len() == 3).map(|(&point, _)| point).collect()
}
