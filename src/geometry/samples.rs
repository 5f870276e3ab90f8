//! The points of a shape that the vertex test tries.
//!
//! Level 0 is the corners. Each level cuts every edge and arc in two, and keeps the points of the level before.

use std::f64::consts::{FRAC_PI_2, TAU};

use glam::{DVec2, DVec3};

use super::frustum::Frustum;
use super::{Mesh, Shape};

pub const MAX_SAMPLE_LEVEL: u32 = 8;
/// Only a mesh of very many long triangles reaches this.
pub const MAX_SAMPLES: usize = 4_000_000;

/// Keeps rounding from adding a part to a length that is a whole number of parts.
const PART_TOLERANCE: f64 = 1e-9;

impl Shape {
    /// Local points on the surface, or on the outline if `planar`. None if there would be more than [`MAX_SAMPLES`].
    pub fn surface_samples(&self, level: u32, planar: bool) -> Option<Vec<DVec3>> {
        let mut sampler = Sampler { points: Vec::new(), parts: 1 << level.min(MAX_SAMPLE_LEVEL) };
        if planar {
            sampler.outline(self)?;
        } else {
            sampler.surface(self)?;
        }
        Some(sampler.points)
    }
}

/// Gathers points. Its methods return none once there are too many.
struct Sampler {
    points: Vec<DVec3>,
    /// How many parts an edge or a quarter circle is cut into.
    parts: usize,
}

impl Sampler {
    fn surface(&mut self, shape: &Shape) -> Option<()> {
        match *shape {
            Shape::Sphere { radius } => self.capsule(radius, 0.0),
            Shape::Capsule { radius, height } => self.capsule(radius, height),
            Shape::Box { size } => self.cuboid(size),
            Shape::Cylinder { radius_bottom, radius_top, height } => {
                let [bottom, top] = Frustum { radius_bottom, radius_top, height }.rims();
                self.band(bottom, top);
                self.ring(top, self.parts);
                for rim in [bottom, top] {
                    if rim.x > 0.0 && self.parts > 1 {
                        self.disc(rim);
                    }
                }
            }
            Shape::Tube { radius_bottom, radius_top, height, wall } => {
                let bore = Frustum { radius_bottom, radius_top, height };
                let [inner_bottom, inner_top] = bore.rims();
                let [outer_bottom, outer_top] = bore.widened(wall).rims();
                self.band(inner_bottom, outer_bottom);
                self.band(outer_bottom, outer_top);
                self.band(outer_top, inner_top);
                self.band(inner_top, inner_bottom);
            }
            Shape::Hull(ref mesh) | Shape::Mesh(ref mesh) => return self.mesh(mesh),
        }
        Some(())
    }

    fn outline(&mut self, shape: &Shape) -> Option<()> {
        let mut circle = |radius: f64| self.ring(DVec2::new(radius, 0.0), self.parts);
        match *shape {
            Shape::Sphere { radius } | Shape::Capsule { radius, .. } => circle(radius),
            Shape::Cylinder { radius_bottom, radius_top, .. } => circle(radius_bottom.max(radius_top)),
            Shape::Tube { radius_bottom, radius_top, wall, .. } => {
                circle(radius_bottom.min(radius_top));
                circle(radius_bottom.max(radius_top) + wall);
            }
            Shape::Box { size } => {
                let corners =
                    [(-0.5, -0.5), (0.5, -0.5), (0.5, 0.5), (-0.5, 0.5)].map(|(x, y)| size * DVec3::new(x, y, 0.0));
                (0..4).for_each(|side| self.line(corners[side], corners[(side + 1) % 4], self.parts));
            }
            // A planar hull is a prism, and one triangle of each side has that side's upper edge.
            Shape::Hull(ref mesh) => self.edges(mesh, |triangle| {
                let upper = mesh.triangle(triangle).into_iter().filter(|corner| corner.z > 0.0);
                let ends: [DVec3; 2] = upper.map(|corner| corner.with_z(0.0)).collect::<Vec<_>>().try_into().ok()?;
                Some([ends[0], ends[1], ends[0]])
            })?,
            Shape::Mesh(ref mesh) => self.edges(mesh, |triangle| mesh.slice(triangle))?,
        }
        Some(())
    }

    fn share(&self, part: usize) -> f64 {
        part as f64 / self.parts as f64
    }

    /// From `from` up to, but without, `to`.
    fn line(&mut self, from: DVec3, to: DVec3, parts: usize) {
        self.points.extend((0..parts).map(|part| from + (to - from) * (part as f64 / parts as f64)));
    }

    /// A circle through (radius, z), with `parts` to each quarter.
    fn ring(&mut self, through: DVec2, parts: usize) {
        let count = if through.x > 0.0 { 4 * parts } else { 1 };
        self.points.extend((0..count).map(|index| {
            let (sin, cos) = libm::sincos(TAU * index as f64 / count as f64);
            DVec3::new(through.x * cos, through.x * sin, through.y)
        }));
    }

    /// The rings from the axis up to, but without, a rim. Each has as many points as suit its size.
    fn disc(&mut self, rim: DVec2) {
        for ring in 0..self.parts {
            self.ring(rim.with_x(rim.x * self.share(ring)), ring);
        }
    }

    /// The rings from one (radius, z) up to, but without, another.
    fn band(&mut self, from: DVec2, to: DVec2) {
        (0..self.parts).for_each(|ring| self.ring(from + (to - from) * self.share(ring), self.parts));
    }

    fn capsule(&mut self, radius: f64, height: f64) {
        let [bottom, top] = Frustum { radius_bottom: radius, radius_top: radius, height }.rims();
        if height > 0.0 {
            self.band(bottom, top);
        }
        self.ring(top, self.parts);
        for side in [-1.0, 1.0] {
            for ring in 0..self.parts {
                let (sin, cos) = libm::sincos(FRAC_PI_2 * self.share(ring));
                self.ring(DVec2::new(radius * sin, side * (top.y + radius * cos)), ring);
            }
        }
    }

    fn cuboid(&mut self, size: DVec3) {
        let last = self.parts;
        for (x, y) in (0..=last).flat_map(|x| (0..=last).map(move |y| (x, y))) {
            let on_a_side = x % last == 0 || y % last == 0;
            for z in (0..=last).step_by(if on_a_side { 1 } else { last }) {
                self.points.push(size * (DVec3::from([x, y, z].map(|part| self.share(part))) - 0.5));
            }
        }
    }

    /// How many parts, a power of two, bring a length on a mesh down to the level's share of the mesh's size.
    fn parts_of(&self, length: f64, mesh: &Mesh) -> usize {
        let wanted = self.parts as f64 * length / mesh.bounds().size().length();
        ((wanted - PART_TOLERANCE).ceil() as usize).next_power_of_two()
    }

    fn mesh(&mut self, mesh: &Mesh) -> Option<()> {
        self.points.clone_from(&mesh.vertices);
        for index in 0..mesh.triangles.len() {
            // Rows along the shortest edge, so that a sliver gets few points.
            let corners = mesh.triangle(index);
            let turned = (0..3).map(|first| [0, 1, 2].map(|corner| corners[(first + corner) % 3]));
            let base = |&[_, left, right]: &[DVec3; 3]| left.distance(right);
            let [apex, left, right] = turned.min_by(|a, b| base(a).total_cmp(&base(b)))?;
            let rows = self.parts_of(apex.distance(left).max(apex.distance(right)), mesh);
            if rows > 1 {
                for row in 1..=rows {
                    let [from, to] = [left, right].map(|end| apex + (end - apex) * (row as f64 / rows as f64));
                    self.line(from, to, self.parts_of(from.distance(to), mesh));
                    self.points.push(to);
                }
            }
            if self.points.len() > MAX_SAMPLES {
                return None;
            }
        }
        Some(())
    }

    /// Along the edges of what each triangle gives in the plane: a triangle, or a segment with its first end repeated.
    fn edges(&mut self, mesh: &Mesh, in_plane: impl Fn(usize) -> Option<[DVec3; 3]>) -> Option<()> {
        for [a, b, c] in (0..mesh.triangles.len()).filter_map(in_plane) {
            let edge_count = if a == c { 1 } else { 3 };
            for (from, to) in [(a, b), (b, c), (c, a)].into_iter().take(edge_count) {
                self.line(from, to, self.parts_of(from.distance(to), mesh));
                self.points.push(to);
            }
            if self.points.len() > MAX_SAMPLES {
                return None;
            }
        }
        Some(())
    }
}
