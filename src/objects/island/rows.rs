//! Describing contacts to the solver.

use glam::DVec3;

use super::data::Island;
use crate::geometry::Shape;
use crate::objects::contact::{Geometry, Manifold};
use crate::objects::rigid::RigidState;
use crate::objects::solver::{Rolling, Row};

/// A row that holds a point still between two bodies in these states.
///
/// To the solver, a body that is no member stands still. Its motion goes into the target, as a belt's would.
pub fn row_between(island: &Island, manifold: &Manifold, geometry: &Geometry, states: [&RigidState; 2]) -> Row {
    let places = manifold.places(geometry);
    let unmoved_velocity = |side: usize| match island.is_member(manifold.slots[side]) {
        true => DVec3::ZERO,
        false => states[side].velocity_at(places[side]),
    };
    let levers = [places[0] - states[0].center, places[1] - states[1].center];
    Row::new(levers, geometry.normal, unmoved_velocity(0) - unmoved_velocity(1))
}

/// The manifold's rolling resistance, if it has any. Its greatest torque is `rolling_friction` × R × the normal force.
pub fn rolling_between(
    island: &Island,
    manifold: &Manifold,
    geometry: &Geometry,
    states: [&RigidState; 2],
) -> Option<Rolling> {
    if manifold.law.rolling_friction == 0.0 {
        return None;
    }
    // 1/R is the sum of the two curvatures. A dynamic body's radius is the height of its centre over the contact.
    // Anything else is flat, unless it is a sphere.
    let curvature = |side: usize| match manifold.parties[side].object().map(|object| &island.world.shapes[object]) {
        Some(Shape::Sphere { radius }) => radius.recip(),
        _ if island.is_member(manifold.slots[side]) => {
            (geometry.points[side] - states[side].center).dot(geometry.normal).abs().recip()
        }
        _ => 0.0,
    };
    let unmoved_spin =
        |side: usize| if island.is_member(manifold.slots[side]) { DVec3::ZERO } else { states[side].spin };
    let arm = manifold.law.rolling_friction / (curvature(0) + curvature(1));
    Some(Rolling::new(arm, unmoved_spin(0) - unmoved_spin(1), DVec3::ZERO))
}
