//! A mesh against another solid: the nearest or deepest triangle, and whether the other lies inside.

use glam::DVec3;

use super::result::{NearestPiece, Separation};
use super::shortcuts::shortcut_or;
use super::solid::{Form, Solid, precision};
use super::tube;
use crate::geometry::highest::highest;
use crate::geometry::nearest::{area_normal, blend};
use crate::geometry::{Bounds, Mesh, Queue};

/// The search over triangles stops at this multiple of the error in each triangle's own distance.
const TRIANGLE_SEARCH_SLACK: f64 = 10.0;

/// A point inside a mesh is looked for at the mesh's size, halved up to this many times, below its surface.
const MAX_HALVINGS: u32 = 11;

/// The separation of any two solids, if its distance is at most `limit`, which may be negative.
pub fn nearer_than(a: &Solid, b: &Solid, limit: f64) -> Option<Separation> {
    match (a.form, b.form) {
        (Form::Mesh(of_a), Form::Mesh(of_b)) => shortcut_or(a, b, limit, || from_both(a, of_a, b, of_b, limit)),
        (Form::Mesh(mesh), _) => shortcut_or(a, b, limit, || from_mesh(a, mesh, b, limit)),
        (_, Form::Mesh(mesh)) => shortcut_or(a, b, limit, || from_mesh(b, mesh, a, limit).map(Separation::swapped)),
        _ => tube::nearer_than(a, b, limit),
    }
}

/// Either mesh may lie inside the other, so each has its triangles tried against the other's solid.
fn from_both(a: &Solid, of_a: &Mesh, b: &Solid, of_b: &Mesh, limit: f64) -> Option<Separation> {
    let mut nearest = NearestPiece::within(limit);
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
    let start = blend(triangle, [1.0 / 3.0; 3]);
    let inward = -area_normal(triangle).normalize();
    let steps = (1..=MAX_HALVINGS).map(|halvings| mesh.bounds().size().length() / f64::from(1 << halvings));
    let points = steps.map(|step| solid.flatten(start + step * inward)).filter(|&point| mesh.contains(point));
    highest(points, |point| mesh.offset_from_surface(point).distance)
}

fn from_mesh(solid: &Solid, mesh: &Mesh, other: &Solid, limit: f64) -> Option<Separation> {
    let mut nearest = NearestPiece::within(limit);
    nearest.offer(from_inside(solid, mesh, other));
    nearest.offer(from_surface(solid, mesh, other, nearest.limit));
    nearest.found
}

/// If a point amid `other` lies inside the mesh: the way out through the surface that is nearest to that point.
fn from_inside(solid: &Solid, mesh: &Mesh, other: &Solid) -> Option<Separation> {
    let local_amid = match other.form {
        Form::Tube { bore, wall } => DVec3::X * 0.5 * (bore.radius_bottom + bore.radius_top + wall),
        Form::Hull(hull) if mesh.closed => hull.vertices.iter().sum::<DVec3>() / hull.vertices.len() as f64,
        Form::Mesh(own) => point_inside(other, own)?,
        _ => DVec3::ZERO,
    };
    let amid = other.flatten(other.position + other.rotation * local_amid);
    if !mesh.contains(solid.to_local(amid - solid.position)) {
        return None;
    }
    let exit = from_surface(solid, mesh, &Solid::around(&[amid], other.planar), f64::INFINITY)?;
    // On the surface itself the normal says nothing about which side is out, and the triangles find the touch.
    if exit.distance <= precision(solid, other) {
        return None;
    }
    // To get out, `other` must move by the depth of that point, and by as much as it trails behind the point.
    let outward = -exit.normal;
    let last = if other.is_convex() { other.furthest(-outward) } else { amid };
    Some(Separation::new(-exit.distance - outward.dot(amid - last), -outward, last).swapped())
}

/// The nearest or deepest triangle, by a best-first search of the mesh's tree.
fn from_surface(solid: &Solid, mesh: &Mesh, other: &Solid, limit: f64) -> Option<Separation> {
    let tolerance = TRIANGLE_SEARCH_SLACK * precision(solid, other);
    let mut floor = LowerBounds::new(solid, other);
    let mut nearest = NearestPiece::within(limit);
    let mut nodes = Queue::with_capacity(32);
    nodes.push(floor.under(mesh.bounds()), 0);
    while let Some((_, mut node)) = nodes.pop().filter(|&(least, _)| nearest.could_gain(least, tolerance)) {
        // Going straight down to a leaf gives a distance to prune with early on.
        let mut least = floor.under(mesh.nodes[node].bounds);
        while mesh.nodes[node].item.is_none() && nearest.could_gain(least, tolerance) {
            let [a, b] = mesh.children(node).map(|child| (floor.under(mesh.nodes[child].bounds), child));
            let (near, (far_floor, far_node)) = if b.0 < a.0 { (b, a) } else { (a, b) };
            if nearest.could_gain(far_floor, tolerance) {
                nodes.push(far_floor, far_node);
            }
            (least, node) = near;
        }
        if !nearest.could_gain(least, tolerance) {
            continue;
        }
        let Some(triangle) = mesh.nodes[node].item else { continue };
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
struct LowerBounds<'a> {
    solid: &'a Solid<'a>,
    other: &'a Solid<'a>,
    /// Directions in the mesh's frame, each with where the other solid begins along it: both ways along each axis, and
    /// then the latest normal.
    planes: [(DVec3, f64); 7],
}

impl<'a> LowerBounds<'a> {
    fn new(solid: &'a Solid, other: &'a Solid) -> Self {
        let mut floor = Self { solid, other, planes: [(DVec3::ZERO, f64::NEG_INFINITY); 7] };
        let axis_count = if solid.planar { 2 } else { 3 };
        for axis in 0..axis_count {
            floor.planes[2 * axis] = floor.plane(solid.rotation.col(axis));
            floor.planes[2 * axis + 1] = floor.plane(-solid.rotation.col(axis));
        }
        floor
    }

    fn plane(&self, direction: DVec3) -> (DVec3, f64) {
        (self.solid.to_local(direction), (self.other.furthest(-direction) - self.solid.position).dot(direction))
    }

    fn try_along(&mut self, normal: DVec3) {
        let plane = self.plane(normal);
        let [.., latest] = &mut self.planes;
        *latest = plane;
    }

    fn under(&self, bounds: Bounds) -> f64 {
        let Self { solid, other, .. } = *self;
        if solid.planar && (bounds.min.z > 0.0 || bounds.max.z < 0.0) {
            return f64::MAX;
        }
        let center = bounds.center();
        let half_size = solid.flatten(0.5 * bounds.size());
        // Along a direction d, the box ends at d·center + |d|·half_size.
        let gap = |(direction, begins): (DVec3, f64)| begins - direction.dot(center) - direction.abs().dot(half_size);
        let place = solid.position + solid.rotation * center;
        // One more bound, along the way from this box to the other solid.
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
