//! The signed distance between two solids.
//!
//! A convex pair is measured on its Minkowski difference: by GJK from outside, by EPA from inside. Tubes and meshes are
//! unions of convex pieces, searched for the nearest or the deepest one.

mod difference;
mod epa;
mod gjk;
mod mesh;
mod solid;
#[cfg(test)]
mod tests;
mod tube;

use glam::DVec3;

use super::{Pose, Shape};
use difference::Difference;
use solid::Form;

pub use solid::Solid;

/// How two things lie to each other. Always `point_b = point_a + distance * normal`.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Separation {
    /// The gap; or, if negative, the shortest move that parts a convex pair, or the deepest pair of convex pieces.
    /// Exactly 0 for things that touch to within rounding.
    pub distance: f64,
    /// From a to b: the way that b must go to get clear.
    pub normal: DVec3,
    pub point_a: DVec3,
    pub point_b: DVec3,
}

impl Separation {
    pub fn new(distance: f64, normal: DVec3, point_a: DVec3) -> Self {
        Self { distance, normal, point_a, point_b: point_a + distance * normal }
    }

    /// With a and b exchanged.
    pub fn swapped(self) -> Self {
        Self { normal: -self.normal, point_a: self.point_b, point_b: self.point_a, ..self }
    }

    /// With a distance that is within `tolerance` of 0 made 0. None if it is then beyond `within`.
    pub fn settled(self, tolerance: f64, within: f64) -> Option<Self> {
        let settled = if self.distance.abs() <= tolerance { Self::new(0.0, self.normal, self.point_a) } else { self };
        (settled.distance <= within + tolerance).then_some(settled)
    }
}

/// How two shapes lie to each other, unless they are more than `within` apart.
pub fn separation(a: &Shape, pose_a: Pose, b: &Shape, pose_b: Pose, within: f64) -> Option<Separation> {
    Solid::new(a, pose_a, false).separation(&Solid::new(b, pose_b, false), within)
}

/// The same for shapes that are held to the x-y plane.
pub fn planar_separation(a: &Shape, pose_a: Pose, b: &Shape, pose_b: Pose, within: f64) -> Option<Separation> {
    Solid::new(a, pose_a, true).separation(&Solid::new(b, pose_b, true), within)
}

impl Solid<'_> {
    /// How `other` lies to this solid, unless they are more than `within` apart.
    pub fn separation(&self, other: &Solid, within: f64) -> Option<Separation> {
        let touch = self.rounding().min(other.rounding()) + precision(self, other);
        nearer_than(self, other, within + touch)?.settled(touch, within)
    }
}

/// The error at which a search stops. The smaller solid sets it, until the larger one's rounding takes over.
fn precision(a: &Solid, b: &Solid) -> f64 {
    1e-10 * a.radius.min(b.radius) + 1e-13 * a.radius.max(b.radius)
}

/// The separation, if its distance is at most `limit`, which may be negative.
fn nearer_than(a: &Solid, b: &Solid, limit: f64) -> Option<Separation> {
    if a.position.distance(b.position) - a.radius - b.radius > limit {
        return None;
    }
    let found = from_ball(a, b).or_else(|| from_ball(b, a).map(Separation::swapped));
    let found = found.or_else(|| match (a.form, b.form) {
        (Form::Mesh(of_a), Form::Mesh(of_b)) => mesh::from_both(a, of_a, b, of_b, limit),
        (Form::Mesh(mesh), _) => mesh::from_mesh(a, mesh, b, limit),
        (_, Form::Mesh(mesh)) => mesh::from_mesh(b, mesh, a, limit).map(Separation::swapped),
        (Form::Tube { bore, wall }, _) => tube::from_tube(a, bore, wall, b, limit),
        (_, Form::Tube { bore, wall }) => tube::from_tube(b, bore, wall, a, limit).map(Separation::swapped),
        _ => Difference::new(a, b).separation(limit),
    });
    found.filter(|found| found.distance <= limit)
}

/// In closed form, if `ball` is a sphere and the distance from a point to `solid` has one.
fn from_ball(solid: &Solid, ball: &Solid) -> Option<Separation> {
    let offset = matches!(ball.form, Form::Point).then(|| solid.offset(ball.position))??;
    Some(Separation::new(offset.distance - ball.margin, offset.normal, ball.position - offset.distance * offset.normal))
}

/// The nearest of the pieces tried so far.
struct Nearest {
    found: Option<Separation>,
    /// The distance that a further piece has to beat.
    limit: f64,
}

impl Nearest {
    fn within(limit: f64) -> Self {
        Self { found: None, limit }
    }

    fn offer(&mut self, separation: Option<Separation>) {
        if let Some(separation) = separation.filter(|separation| self.could_gain(separation.distance, 0.0)) {
            (self.found, self.limit) = (Some(separation), separation.distance);
        }
    }

    /// Whether pieces that are no nearer than `floor` could improve the answer by more than `tolerance`.
    fn could_gain(&self, floor: f64, tolerance: f64) -> bool {
        if self.found.is_some() { floor < self.limit - tolerance } else { floor <= self.limit }
    }
}
