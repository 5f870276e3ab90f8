//! A shape, or a convex piece of one, placed in the world.

use glam::{DMat3, DVec2, DVec3};

use crate::geometry::frustum::Frustum;
use crate::geometry::highest::highest;
use crate::geometry::nearest::{self, Offset};
use crate::geometry::{Bounds, Mesh, Pose, Shape};

/// How far a surface may be off, as a share of its solid's radius and of its distance from the origin.
const SIZE_ROUNDING: f64 = 1e-9;
const PLACE_ROUNDING: f64 = 8.0 * f64::EPSILON;

/// The error at which a search stops, as a share of the smaller and of the larger solid's radius.
const SMALLER_PRECISION: f64 = 1e-10;
const LARGER_PRECISION: f64 = 1e-13;

/// A form grown by a margin, so that spheres and capsules are a point and a segment, and exactly round.
#[derive(Debug, Clone, Copy)]
pub struct Solid<'a> {
    pub(super) form: Form<'a>,
    pub(super) margin: f64,
    pub(super) position: DVec3,
    pub(super) rotation: DMat3,
    /// Of a sphere about `position` that holds it.
    pub(super) radius: f64,
    /// Whether it is held to the x-y plane, where only its outline counts.
    pub(super) planar: bool,
}

#[derive(Debug, Clone, Copy)]
pub(super) enum Form<'a> {
    Point,
    Segment {
        half_height: f64,
    },
    Box {
        half_size: DVec3,
    },
    Frustum(Frustum),
    Hull(&'a Mesh),
    /// The convex hull of a few world points.
    Corners(&'a [DVec3]),
    /// What lies beyond a plane that touches a tube's bore, on the side `toward`, at the two rims and straight between them.
    Stave {
        bore: Frustum,
        outside: Frustum,
        toward: DVec2,
    },
    Tube {
        bore: Frustum,
        wall: f64,
    },
    Mesh(&'a Mesh),
}

impl<'a> Solid<'a> {
    pub fn new(shape: &'a Shape, pose: Pose, planar: bool) -> Self {
        let (form, margin) = match *shape {
            Shape::Sphere { radius } => (Form::Point, radius),
            Shape::Capsule { radius, .. } if planar => (Form::Point, radius),
            Shape::Capsule { radius, height } => (Form::Segment { half_height: 0.5 * height }, radius),
            Shape::Cylinder { radius_bottom, radius_top, .. } if planar => (Form::Point, radius_bottom.max(radius_top)),
            Shape::Cylinder { radius_bottom, radius_top, height } => {
                (Form::Frustum(Frustum { radius_bottom, radius_top, height }), 0.0)
            }
            // Planar boxes and rings are made so deep that no way out along z is the shortest.
            Shape::Box { size } if planar => (Form::Box { half_size: 0.5 * size.with_z(size.x + size.y) }, 0.0),
            Shape::Box { size } => (Form::Box { half_size: 0.5 * size }, 0.0),
            Shape::Tube { radius_bottom, radius_top, wall, .. } if planar => {
                let radius = radius_bottom.min(radius_top);
                let wall = wall + (radius_top - radius_bottom).abs();
                let bore = Frustum { radius_bottom: radius, radius_top: radius, height: 2.0 * wall };
                (Form::Tube { bore, wall }, 0.0)
            }
            Shape::Tube { radius_bottom, radius_top, height, wall } => {
                (Form::Tube { bore: Frustum { radius_bottom, radius_top, height }, wall }, 0.0)
            }
            Shape::Hull(ref mesh) => (Form::Hull(mesh), 0.0),
            Shape::Mesh(ref mesh) => (Form::Mesh(mesh), 0.0),
        };
        let rotation = DMat3::from_quat(pose.rotation.normalize());
        Self { form, margin, position: pose.position, rotation, radius: shape.bounding_radius(), planar }
    }

    /// The convex hull of a few world points, such as a triangle or the prism under one.
    pub fn around(corners: &'a [DVec3], planar: bool) -> Self {
        debug_assert!(!corners.is_empty());
        let position = corners.iter().sum::<DVec3>() / corners.len() as f64;
        let radius = corners.iter().map(|corner| corner.distance_squared(position)).fold(0.0, f64::max).sqrt();
        Self { form: Form::Corners(corners), margin: 0.0, position, rotation: DMat3::IDENTITY, radius, planar }
    }

    /// A world point of the solid that lies furthest along a unit direction.
    pub fn furthest(&self, direction: DVec3) -> DVec3 {
        match self.form {
            Form::Mesh(mesh) if self.planar => {
                let in_plane = Bounds { min: DVec3::NEG_INFINITY.with_z(0.0), max: DVec3::INFINITY.with_z(0.0) };
                let slices = mesh.overlapping(in_plane).filter_map(|triangle| self.piece(mesh, triangle));
                highest(slices.flatten(), |point| point.dot(direction)).unwrap_or(self.position)
            }
            _ => self.position + self.support(direction) + self.margin * direction,
        }
    }

    /// A triangle of this solid's mesh in the world, or its slice if the solid is planar.
    pub(super) fn piece(&self, mesh: &Mesh, triangle: usize) -> Option<[DVec3; 3]> {
        let corners = if self.planar { mesh.slice(triangle)? } else { mesh.triangle(triangle) };
        Some(corners.map(|corner| self.position + self.rotation * corner))
    }

    /// How far the solid's surface may be off, from its size and the rounding of its place.
    pub fn rounding(&self) -> f64 {
        SIZE_ROUNDING * self.radius + PLACE_ROUNDING * self.position.abs().max_element()
    }

    pub fn is_convex(&self) -> bool {
        !matches!(self.form, Form::Tube { .. } | Form::Mesh(_))
    }

    pub(super) fn to_local(self, direction: DVec3) -> DVec3 {
        self.rotation.transpose() * direction
    }

    /// Drops z from a vector of a planar solid.
    pub(super) fn flatten(&self, vector: DVec3) -> DVec3 {
        if self.planar { vector.with_z(0.0) } else { vector }
    }

    /// From the position to the point of the form that lies furthest along a world direction.
    pub(super) fn support(&self, direction: DVec3) -> DVec3 {
        let direction = self.to_local(self.flatten(direction));
        let furthest = |points: &mut dyn Iterator<Item = DVec3>| highest(points, |point| point.dot(direction));
        let local = match self.form {
            Form::Point => DVec3::ZERO,
            Form::Segment { half_height } => half_height.copysign(direction.z) * DVec3::Z,
            Form::Box { half_size } => half_size.copysign(direction),
            Form::Frustum(frustum) => frustum.support(direction),
            Form::Tube { bore, wall } => bore.widened(wall).support(direction),
            Form::Hull(mesh) | Form::Mesh(mesh) => mesh.support(direction),
            Form::Corners(corners) => {
                furthest(&mut corners.iter().map(|&corner| corner - self.position)).unwrap_or_default()
            }
            Form::Stave { bore, outside, toward } => {
                let outward = direction.truncate().normalize_or(toward);
                let rims = bore.rims().into_iter().zip(outside.rims());
                let mut ends =
                    rims.map(|(inner, outer)| stave_end_support(inner.x, outer.x, toward, outward).extend(outer.y));
                furthest(&mut ends).unwrap_or_default()
            }
        };
        self.flatten(self.rotation * local)
    }

    /// Where a world point lies with respect to the surface, for the forms that tell without a search over directions.
    pub(super) fn offset(&self, point: DVec3) -> Option<Offset> {
        let local = self.to_local(self.flatten(point - self.position));
        let Offset { distance, normal } = match self.form {
            Form::Point => Offset::along(local, DVec3::X),
            Form::Segment { half_height } => {
                Offset::along(local.with_z(local.z - local.z.clamp(-half_height, half_height)), DVec3::X)
            }
            Form::Box { half_size } => nearest::from_box(half_size, local),
            Form::Frustum(frustum) => frustum.offset(local),
            Form::Tube { bore, wall } => bore.offset_from_wall(wall, local),
            Form::Hull(mesh) | Form::Mesh(mesh) if !self.planar => mesh.offset(local),
            _ => return None,
        };
        Some(Offset { distance: distance - self.margin, normal: self.rotation * normal })
    }

    /// The normals of the edge and of the face whose own are nearest to a world direction, in that order.
    /// `beside` is the world point that a round side most likely faces.
    pub(super) fn feature_normals(&self, direction: DVec3, beside: DVec3) -> [Option<DVec3>; 3] {
        let local = self.to_local(direction);
        let side = |frustum: Frustum, facing: DVec3| {
            // A side that narrows by `flare` for each unit of height has a normal that rises by as much.
            let flare = (frustum.radius_bottom - frustum.radius_top) / frustum.height;
            facing.truncate().try_normalize().map(|outward| outward.extend(flare))
        };
        let only = |axis: usize| local * DVec3::AXES[axis];
        let normals = match self.form {
            Form::Segment { .. } => [Some(local.with_z(0.0)), None, None],
            Form::Box { .. } => {
                [Some(local - only(local.abs().min_position())), Some(only(local.abs().max_position())), None]
            }
            Form::Frustum(frustum) | Form::Stave { outside: frustum, .. } => {
                [side(frustum, local), side(frustum, self.to_local(beside - self.position)), Some(only(2))]
            }
            Form::Corners(&[a, b, c, ..]) => {
                let face = nearest::area_normal([a, b, c]);
                [Some(face * face.dot(local).signum()), None, None]
            }
            _ => [None; 3],
        };
        normals.map(|normal| normal.map(|normal| self.rotation * normal))
    }
}

/// The error at which a search stops. The smaller solid sets it, until the larger one's rounding takes over.
pub fn precision(a: &Solid, b: &Solid) -> f64 {
    SMALLER_PRECISION * a.radius.min(b.radius) + LARGER_PRECISION * a.radius.max(b.radius)
}

/// The end of a stave is what a chord at `inner_radius` along `toward` cuts off a disc. Its furthest point along
/// `outward` lies on the arc if the arc reaches that direction, and otherwise at the nearer end of the chord.
fn stave_end_support(inner_radius: f64, outer_radius: f64, toward: DVec2, outward: DVec2) -> DVec2 {
    if outer_radius * outward.dot(toward) >= inner_radius {
        return outer_radius * outward;
    }
    let half_chord = (outer_radius * outer_radius - inner_radius * inner_radius).sqrt();
    inner_radius * toward + half_chord.copysign(toward.perp_dot(outward)) * toward.perp()
}
