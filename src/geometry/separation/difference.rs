//! The Minkowski difference a − b of two convex forms.
//!
//! Its signed distance from the origin is the pair's. That equals the widest gap between the two along any direction,
//! so every direction tried gives a lower bound, and every point found inside the difference an upper one.

use glam::DVec3;

use super::solid::{Form, Solid, precision};

/// A point of the difference, and the point of a that it comes from, measured from a's position.
#[derive(Debug, Clone, Copy, Default)]
pub struct Vertex {
    pub point: DVec3,
    pub on_a: DVec3,
}

impl Vertex {
    pub fn blend(vertices: &[Self], weights: &[f64]) -> Self {
        vertices.iter().zip(weights).fold(Self::default(), |sum, (vertex, &weight)| Self {
            point: sum.point + weight * vertex.point,
            on_a: sum.on_a + weight * vertex.on_a,
        })
    }
}

pub struct Difference<'a> {
    a: &'a Solid<'a>,
    b: &'a Solid<'a>,
    /// From a's position to b's. Working relative to a keeps the precision far from the origin.
    pub between: DVec3,
    pub tolerance: f64,
    /// The widest gap so far, and its direction.
    pub gap: f64,
    pub normal: DVec3,
}

impl<'a> Difference<'a> {
    pub fn new(a: &'a Solid, b: &'a Solid) -> Self {
        let between = a.flatten(b.position - a.position);
        Self { a, b, between, tolerance: precision(a, b), gap: f64::NEG_INFINITY, normal: DVec3::X }
    }

    /// The furthest point along a unit direction, whose gap is noted.
    pub fn probe(&mut self, direction: DVec3) -> Vertex {
        self.probe_favouring(direction, 0.0)
    }

    /// The same on a difference that has an inside: a planar one is drawn out so far along z that no way out leads there.
    pub fn probe_solid(&mut self, direction: DVec3) -> Vertex {
        let mut vertex = self.probe(direction);
        if self.a.planar {
            vertex.point.z = (2.0 * (self.a.radius + self.b.radius)).copysign(direction.z);
        }
        vertex
    }

    /// The direction is noted even if its gap falls short of the widest by up to `favour`.
    fn probe_favouring(&mut self, direction: DVec3, favour: f64) -> Vertex {
        let direction = if self.a.planar { direction.with_z(0.0).normalize_or(DVec3::X) } else { direction };
        let on_a = self.a.support(direction);
        let point = on_a - self.b.support(-direction) - self.between;
        let gap = -point.dot(direction);
        if gap > self.gap - favour {
            self.gap = gap;
            self.normal = direction;
        }
        Vertex { point, on_a }
    }

    /// On a curved difference the searches end near the best direction, not on it. Where a face or an edge gives a
    /// direction that is as good, that is the exact one.
    pub fn snap_normal(&mut self) {
        let Self { a, b, .. } = *self;
        if ![a, b].iter().any(|solid| matches!(solid.form, Form::Frustum(_) | Form::Stave { .. })) {
            return;
        }
        let normal = self.normal;
        let rounding = 4.0 * f64::EPSILON * (a.radius + b.radius);
        let mut favour = |direction: DVec3| {
            if let Some(direction) = direction.try_normalize() {
                self.probe_favouring(direction, rounding);
            }
        };
        // Two round sides that cross, however slightly, part along the line that is square to both axes.
        let square = a.rotation.z_axis.cross(b.rotation.z_axis);
        favour(square);
        favour(-square);
        let of_a = a.feature_normals(normal, b.position);
        let of_b = b.feature_normals(-normal, a.position);
        for (of_a, of_b) in of_a.into_iter().zip(of_b) {
            [of_a, of_b.map(|normal| -normal)].into_iter().flatten().for_each(&mut favour);
        }
    }
}
