//! A ray against each kind of shape.

use glam::DVec3;

use super::line::{Crossing, Ray};
use super::span::Span;
use super::trees::first_in_tree;
use crate::geometry::frustum::Frustum;
use crate::geometry::{Bounds, Mesh, Shape};

impl Shape {
    /// Where a local ray first meets the surface, also from inside. The normal points out of a solid, and from a sheet
    /// to the side that the ray comes from.
    pub fn first_crossing(&self, ray: Ray) -> Option<Crossing> {
        let span = match *self {
            Self::Sphere { radius } => Span::of_sphere(ray, DVec3::ZERO, radius),
            Self::Box { size } => Span::of_box(ray, Bounds::around(DVec3::ZERO, 0.5 * size)),
            Self::Capsule { radius, height } => {
                let caps = [-0.5, 0.5].map(|side| Span::of_sphere(ray, side * height * DVec3::Z, radius));
                let shaft = Span::of_frustum(ray, Frustum { radius_bottom: radius, radius_top: radius, height });
                caps.into_iter().chain([shaft]).flatten().reduce(Span::joined)
            }
            Self::Cylinder { radius_bottom, radius_top, height } => {
                Span::of_frustum(ray, Frustum { radius_bottom, radius_top, height })
            }
            Self::Tube { radius_bottom, radius_top, height, wall } => {
                let bore = Frustum { radius_bottom, radius_top, height };
                let whole = Span::of_frustum(ray, bore.widened(wall))?;
                let pieces = Span::of_frustum(ray, bore).map_or([Some(whole), None], |hole| whole.without(hole));
                return pieces.into_iter().flatten().find_map(Span::first_ahead);
            }
            Self::Hull(ref mesh) | Self::Mesh(ref mesh) => return mesh.first_crossing(ray),
        };
        span?.first_ahead()
    }
}

impl Mesh {
    fn first_crossing(&self, ray: Ray) -> Option<Crossing> {
        let surface = self.section.as_deref().unwrap_or(self);
        let test = ray.triangle_test();
        let (_, crossing) = first_in_tree(&surface.nodes, ray, |triangle| test(surface.triangle(triangle)))?;
        if self.closed && self.section.is_none() {
            return Some(crossing);
        }
        // The walls of a section face either way, so the side that the ray starts on has to tell.
        let is_inside = self.closed && self.offset(ray.origin).distance < 0.0;
        Some(crossing.facing(if is_inside { ray.direction } else { -ray.direction }))
    }
}
