//! Triangle meshes with a bounding-volume tree.

mod repair;
mod search;

use glam::DVec3;

use super::highest::highest;
use super::nearest::{self, Offset, area_normal};
use super::predicates::{side_of_line, side_of_plane};
use super::{Bounds, Node, build_tree};

/// Up to this many vertices, looking at each is quicker than walking the tree.
const FEW_VERTICES: usize = 200;

#[derive(Debug, Clone, PartialEq)]
pub struct Mesh {
    pub vertices: Vec<DVec3>,
    /// Counter-clockwise from outside, in the order of the tree's leaves. None is degenerate.
    pub triangles: Vec<[u32; 3]>,
    /// In depth-first order, so that it can be walked without a stack.
    pub nodes: Vec<Node>,
    /// Whether it encloses a volume. An open mesh is a two-sided sheet.
    pub closed: bool,
    /// From the origin to the furthest vertex.
    pub(super) radius: f64,
}

impl Mesh {
    /// Welds vertices, drops repeated and degenerate triangles, and turns the faces of a closed mesh outward.
    /// None if no triangle has an area.
    pub fn new(vertices: &[DVec3], triangles: &[[u32; 3]]) -> Option<Self> {
        let (vertices, triangles) = repair::weld(vertices, triangles);
        let (mut triangles, closed) = repair::close(&vertices, triangles);
        // A sliver may be what closes the mesh, so it goes only now.
        triangles.retain(|corners| has_area(corners.map(|corner| vertices[corner as usize])));
        if triangles.is_empty() {
            return None;
        }
        let vertices = repair::drop_unused(&vertices, &mut triangles);
        let bounds = |corners: &[u32; 3]| Bounds::of_points(corners.map(|corner| vertices[corner as usize]));
        let mut nodes = build_tree(&triangles.iter().map(bounds).collect::<Vec<_>>());
        let leaves = nodes.iter_mut().filter_map(|node| node.item.as_mut()).zip(0..);
        let triangles = leaves.map(|(item, place)| triangles[std::mem::replace(item, place) as usize]).collect();
        let radius = vertices.iter().map(|vertex| vertex.length()).fold(0.0, f64::max);
        let mut mesh = Self { vertices, triangles, nodes, closed, radius };
        if closed {
            repair::face_outward(&mut mesh);
        }
        Some(mesh)
    }

    pub fn bounds(&self) -> Bounds {
        self.nodes[0].bounds
    }

    pub fn triangle(&self, index: usize) -> [DVec3; 3] {
        self.triangles[index].map(|corner| self.vertices[corner as usize])
    }

    /// The middle of an edge at which the surface is open.
    pub fn gap(&self) -> Option<DVec3> {
        let (from, to) = repair::open_edge(&self.triangles)?;
        Some(self.vertices[from as usize].midpoint(self.vertices[to as usize]))
    }

    /// Where a triangle meets the plane z = 0: a segment, with its first end repeated, unless it lies in the plane.
    pub fn slice(&self, index: usize) -> Option<[DVec3; 3]> {
        let corners = self.triangle(index);
        let mut points = (0..3).filter_map(|edge| {
            let (from, to) = (corners[edge], corners[(edge + 1) % 3]);
            let crossing = (from.z * to.z < 0.0).then(|| from.lerp(to, from.z / (from.z - to.z)).with_z(0.0));
            if from.z == 0.0 { Some(from) } else { crossing }
        });
        let first = points.next()?;
        Some([first, points.next().unwrap_or(first), points.next().unwrap_or(first)])
    }

    pub(super) fn support(&self, direction: DVec3) -> DVec3 {
        let furthest =
            |points: &[DVec3]| highest(points.iter().copied(), |point| point.dot(direction)).unwrap_or_default();
        if self.vertices.len() <= FEW_VERTICES {
            return furthest(&self.vertices);
        }
        let lag = |bounds: Bounds| -(bounds.min * direction).max(bounds.max * direction).element_sum();
        self.least(lag, |triangle| {
            let corner = furthest(&triangle);
            (-corner.dot(direction), corner)
        })
    }

    /// From the nearest triangle, whichever side the point is on.
    pub(super) fn offset_from_surface(&self, point: DVec3) -> Offset {
        let to_bounds = |bounds: Bounds| point.clamp(bounds.min, bounds.max).distance_squared(point);
        let (offset, triangle) = self.least(to_bounds, |triangle| {
            let offset = point - nearest::blend(triangle, nearest::weights_in_triangle(triangle, point));
            (offset.length_squared(), (offset, triangle))
        });
        let face = area_normal(triangle).normalize();
        // So near the surface the offset's direction is rounding error.
        match offset.length() < 1e-12 * self.radius {
            true => Offset { distance: 0.0, normal: face },
            false => Offset::along(offset, face),
        }
    }

    pub(super) fn offset(&self, point: DVec3) -> Offset {
        let offset = self.offset_from_surface(point);
        match offset.distance > 0.0 && self.contains(point) {
            true => Offset { distance: -offset.distance, normal: -offset.normal },
            false => offset,
        }
    }

    pub(super) fn contains(&self, point: DVec3) -> bool {
        self.closed && self.bounds().overlaps(Bounds::of_points([point])) && self.winding(point, |_| true) != 0
    }

    /// How often the chosen triangles wrap around a point: the signed count of those straight above it.
    fn winding(&self, point: DVec3, chosen: impl Fn(usize) -> bool) -> i32 {
        let ray = Bounds { min: point, max: point.with_z(f64::INFINITY) };
        self.overlapping(ray).filter(|&index| chosen(index)).map(|index| crossing(self.triangle(index), point)).sum()
    }
}

/// 1 or -1 if a ray straight up from `point` leaves or enters by this triangle, else 0. A ray that meets an edge counts as
/// moved a hair along x and less along y, so exactly one of the triangles that share the edge gets it.
fn crossing(triangle: [DVec3; 3], point: DVec3) -> i32 {
    let sign = |value: f64| i32::from(value > 0.0) - i32::from(value < 0.0);
    let [first, second, third] = [0, 1, 2].map(|edge| {
        let (from, to) = (triangle[edge].truncate(), triangle[(edge + 1) % 3].truncate());
        let sides = [side_of_line(from, to, point.truncate()), from.y - to.y, to.x - from.x];
        sides.into_iter().find(|&side| side != 0.0).map_or(0, sign)
    });
    if first == second && second == third && sign(side_of_plane(triangle, point)) == -first { first } else { 0 }
}

fn has_area(triangle: [DVec3; 3]) -> bool {
    area_normal(triangle).length() > 1e-10 * Bounds::of_points(triangle).size().length_squared()
}
