//! A mesh against another solid: the nearest or deepest triangle, and whether the other lies inside.

use glam::DVec3;

use super::solid::{Form, Solid};
use super::{Nearest, Separation, nearer_than, precision};
use crate::geometry::highest::highest;
use crate::geometry::nearest::{area_normal, blend};
use crate::geometry::{Bounds, Mesh, Queue};

/// Either mesh may lie inside the other, so each has its triangles tried against the other's solid.
pub fn from_both(a: &Solid, of_a: &Mesh, b: &Solid, of_b: &Mesh, limit: f64) -> Option<Separation> {
    let mut nearest = Nearest::within(limit);
    nearest.offer(from_surface(a, of_a, b, limit));
    nearest.offer(from_surface(b, of_b, a, nearest.limit.min(0.0)).map(Separation::swapped));
    // Surfaces that only touch may be those of two solids in the very same place.
    if nearest.found.is_some_and(|found| found.distance.abs() <= precision(a, b)) {
        nearest.offer(from_inside(a, of_a, b));
        nearest.offer(from_inside(b, of_b, a).map(Separation::swapped));
    }
    nearest.found
}

/// A local point well inside a closed mesh: the deepest of a few under its first triangle.
fn point_inside(solid: &Solid, mesh: &Mesh) -> Option<DVec3> {
    let triangle = mesh.triangle(0);
    let (start, inward) = (blend(triangle, [1.0 / 3.0; 3]), -area_normal(triangle).normalize());
    let steps = (1..12).map(|halvings| mesh.bounds().size().length() / f64::from(1 << halvings));
    let points = steps.map(|step| solid.flatten(start + step * inward)).filter(|&point| mesh.contains(point));
    highest(points, |point| mesh.offset_from_surface(point).distance)
}

pub fn from_mesh(solid: &Solid, mesh: &Mesh, other: &Solid, limit: f64) -> Option<Separation> {
    let mut nearest = Nearest::within(limit);
    nearest.offer(from_inside(solid, mesh, other));
    nearest.offer(from_surface(solid, mesh, other, nearest.limit));
    nearest.found
}

/// If a point amid `other` lies inside the mesh: the way out through the surface that is nearest to that point.
fn from_inside(solid: &Solid, mesh: &Mesh, other: &Solid) -> Option<Separation> {
    let amid = match other.form {
        Form::Tube { bore, wall } => DVec3::X * 0.5 * (bore.radius_bottom + bore.radius_top + wall),
        Form::Hull(hull) if mesh.closed => hull.vertices.iter().sum::<DVec3>() / hull.vertices.len() as f64,
        Form::Mesh(own) => point_inside(other, own)?,
        _ => DVec3::ZERO,
    };
    let amid = [other.flatten(other.position + other.rotation * amid)];
    if !mesh.contains(solid.to_local(amid[0] - solid.position)) {
        return None;
    }
    let exit = from_surface(solid, mesh, &Solid::around(&amid, other.planar), f64::INFINITY)?;
    // On the surface itself the normal says nothing about which side is out, and the triangles find the touch.
    let (outward, depth) = (exit.distance > precision(solid, other)).then_some((-exit.normal, exit.distance))?;
    let last = if other.is_convex() { other.furthest(-outward) } else { amid[0] };
    Some(Separation::new(-depth - outward.dot(amid[0] - last), -outward, last).swapped())
}

fn from_surface(solid: &Solid, mesh: &Mesh, other: &Solid, limit: f64) -> Option<Separation> {
    let tolerance = 10.0 * precision(solid, other);
    let mut floor = Floor::new(solid, other);
    let mut nearest = Nearest::within(limit);
    let mut nodes = Queue::with_capacity(32);
    nodes.push(floor.under(mesh.bounds()), 0);
    while let Some((_, mut node)) = nodes.pop().filter(|&(least, _)| nearest.could_gain(least, tolerance)) {
        // Going straight down to a leaf gives a distance to prune with early on.
        let mut least = floor.under(mesh.nodes[node].bounds);
        while mesh.nodes[node].item.is_none() && nearest.could_gain(least, tolerance) {
            let [a, b] = mesh.children(node).map(|child| (floor.under(mesh.nodes[child].bounds), child));
            let (near, far) = if b.0 < a.0 { (b, a) } else { (a, b) };
            if nearest.could_gain(far.0, tolerance) {
                nodes.push(far.0, far.1);
            }
            (least, node) = near;
        }
        let Some(triangle) = mesh.nodes[node].item.filter(|_| nearest.could_gain(least, tolerance)) else {
            continue;
        };
        let Some(corners) = solid.piece(mesh, triangle as usize) else { continue };
        let found = nearer_than(&Solid::around(&corners, solid.planar), other, nearest.limit);
        if let Some(found) = found {
            floor.try_along(found.normal);
        }
        nearest.offer(found);
    }
    nearest.found
}

/// Lower bounds on the distance from the triangles within a box of the mesh to the other solid.
struct Floor<'a> {
    solid: &'a Solid<'a>,
    other: &'a Solid<'a>,
    /// Directions in the mesh's frame, each with where the other solid begins along it. The last is the latest normal.
    planes: [(DVec3, f64); 7],
}

impl<'a> Floor<'a> {
    fn new(solid: &'a Solid, other: &'a Solid) -> Self {
        let mut floor = Self { solid, other, planes: [(DVec3::ZERO, f64::NEG_INFINITY); 7] };
        for axis in 0..if solid.planar { 2 } else { 3 } {
            floor.planes[2 * axis] = floor.plane(solid.rotation.col(axis));
            floor.planes[2 * axis + 1] = floor.plane(-solid.rotation.col(axis));
        }
        floor
    }

    fn plane(&self, direction: DVec3) -> (DVec3, f64) {
        (self.solid.to_local(direction), (self.other.furthest(-direction) - self.solid.position).dot(direction))
    }

    fn try_along(&mut self, normal: DVec3) {
        self.planes[6] = self.plane(normal);
    }

    fn under(&self, bounds: Bounds) -> f64 {
        let (solid, other) = (self.solid, self.other);
        if solid.planar && (bounds.min.z > 0.0 || bounds.max.z < 0.0) {
            return f64::MAX;
        }
        let (center, half_size) = (bounds.center(), solid.flatten(0.5 * bounds.size()));
        let gap = |(direction, begins): (DVec3, f64)| begins - direction.dot(center) - direction.abs().dot(half_size);
        let place = solid.position + solid.rotation * center;
        let direct = match other.form {
            Form::Tube { .. } | Form::Mesh(_) => other.offset(place).map(|offset| offset.distance - half_size.length()),
            Form::Hull(_) | Form::Corners(_) => {
                solid.flatten(other.position - place).try_normalize().map(|direction| gap(self.plane(direction)))
            }
            _ => other.offset(place).map(|offset| offset.distance - solid.to_local(offset.normal).abs().dot(half_size)),
        };
        self.planes.into_iter().map(gap).chain(direct).fold(f64::NEG_INFINITY, f64::max)
    }
}
