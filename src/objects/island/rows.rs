//! Describing contacts to the solver.

use glam::DVec3;

use super::data::Island;
use crate::geometry::Shape;
use crate::objects::contact::{Geometry, Manifold};
use crate::objects::rigid::{RigidState, inverse_mass};
use crate::objects::solver::{Problem, Rolling, Row, SolverBody};
use crate::objects::world::World;

impl Island<'_> {
    /// A slot's body in a given state, as the solver knows it.
    pub(super) fn solver_body(&self, slot: usize, state: &RigidState) -> SolverBody {
        self.members.get(slot).map_or(SolverBody::IMMOVABLE, |member| SolverBody {
            velocity: state.velocity,
            spin: state.spin,
            inverse_mass: inverse_mass(self.body_of(member)),
            inverse_inertia: self.inertia_of(member).quick_inverse(state.rotation),
        })
    }

    /// A body for each slot, with the members in these states.
    pub(super) fn solver_bodies(&self, state_of: impl Fn(usize) -> RigidState) -> Vec<SolverBody> {
        let mut bodies = Vec::with_capacity(self.slot_count());
        bodies.extend((0..self.members.len()).map(|slot| self.solver_body(slot, &state_of(slot))));
        bodies.resize(self.slot_count(), SolverBody::IMMOVABLE);
        bodies
    }

    /// A body for each slot, with the members where they are but not moving.
    pub(super) fn bodies_at_rest(&self) -> Vec<SolverBody> {
        self.solver_bodies(|slot| RigidState { velocity: DVec3::ZERO, spin: DVec3::ZERO, ..*self.state_in(slot) })
    }

    /// A problem without rows, but with room for all the island's points.
    pub(super) fn empty_problem(&self, bodies: Vec<SolverBody>) -> Problem {
        let rows = Vec::with_capacity(self.manifolds.iter().map(|manifold| manifold.points.len()).sum());
        Problem { bodies, patches: Vec::with_capacity(self.manifolds.len()), rows, joint_rows: Vec::new() }
    }
}

/// A row that holds a point still between two bodies in these states.
///
/// To the solver, a body that is no member stands still. Its motion goes into the target, as that of a belt does.
#[inline]
pub fn row_between(island: &Island, manifold: &Manifold, geometry: &Geometry, states: [&RigidState; 2]) -> Row {
    let places = manifold.places(geometry);
    let unmoved_velocity = |side: usize| {
        if island.is_member(manifold.slots[side]) { DVec3::ZERO } else { states[side].velocity_at(places[side]) }
    };
    let levers = [places[0] - states[0].center, places[1] - states[1].center];
    let mut target = unmoved_velocity(0) - unmoved_velocity(1);
    if let Some(belt) = manifold.belt(island.world, states) {
        target += belt.reject_from_normalized(geometry.normal);
    }
    Row::new(levers, geometry.normal, target)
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
    let unmoved_spin =
        |side: usize| if island.is_member(manifold.slots[side]) { DVec3::ZERO } else { states[side].spin };
    let arm = rolling_arm(island.world, manifold, geometry, states);
    Some(Rolling { arm, target: unmoved_spin(0) - unmoved_spin(1), couple: DVec3::ZERO })
}

/// The greatest torque against rolling, for each newton of load.
pub fn rolling_arm(world: &World, manifold: &Manifold, geometry: &Geometry, states: [&RigidState; 2]) -> f64 {
    // 1/R is the sum of the two curvatures. A dynamic body's radius is the height of its centre over the contact.
    // Anything else is flat, unless it is a sphere.
    let curvature = |side: usize| match manifold.parties[side].object().map(|object| &world.shapes[object]) {
        Some(Shape::Sphere { radius }) => radius.recip(),
        _ if world.dynamic_body_of(manifold.parties[side]).is_some() => {
            (geometry.points[side] - states[side].center).dot(geometry.normal).abs().recip()
        }
        _ => 0.0,
    };
    manifold.law.rolling_friction / (curvature(0) + curvature(1))
}

/// The rolling resistance at the manifold's nearest point. It is warm-started with the last torque, acting for `time`.
pub fn warm_rolling(island: &Island, manifold: &Manifold, time: f64) -> Option<Rolling> {
    if manifold.law.rolling_friction == 0.0 {
        return None;
    }
    let nearest = manifold.points.iter().min_by(|a, b| a.geometry.gap.total_cmp(&b.geometry.gap))?;
    let rolling = rolling_between(island, manifold, &nearest.geometry, island.states_of(manifold))?;
    Some(Rolling { couple: time * manifold.couple, ..rolling })
}
