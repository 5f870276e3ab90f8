//! How bodies and their friction are described to Rapier.

use glam::{DMat3, DVec3};
use rapier3d_f64::prelude::{MassProperties, RigidBodyActivation, RigidBodyBuilder};

use crate::objects::contact::{Pair, Point};
use crate::objects::mover::{Mover, world_inertia};
use crate::objects::stage::Stage;
use crate::scene::Body;

/// Rapier's own rotation locks leave its friction solve singular, and then give no friction at all. A held axis gets
/// this many times the inertia instead.
const HELD_INERTIA: f64 = 1e6;

pub fn dynamic_body(body: &Body, mover: &Mover) -> RigidBodyBuilder {
    let moves = body.axes.moves();
    RigidBodyBuilder::dynamic()
        .additional_mass_properties(mass_properties(body, mover))
        .enabled_translations(moves.x, moves.y, moves.z)
        .gyroscopic_forces_enabled(body.axes.turns().all())
}

/// With a held axis, they are true only for the body's present rotation.
pub fn mass_properties(body: &Body, mover: &Mover) -> MassProperties {
    let diagonal = |matrix: DMat3| DVec3::new(matrix.x_axis.x, matrix.y_axis.y, matrix.z_axis.z);
    let (turns, own) = (body.axes.turns(), diagonal(body.inertia));
    if !turns.all() {
        let held = DVec3::splat(HELD_INERTIA * own.max_element());
        let inertia = DVec3::select(turns, diagonal(world_inertia(body, mover.rotation)), held);
        MassProperties::with_principal_inertia_frame(DVec3::ZERO, body.mass, inertia, mover.rotation.conjugate())
    } else if body.inertia.abs_diff_eq(DMat3::from_diagonal(own), 1e-12 * own.max_element()) {
        MassProperties::new(DVec3::ZERO, body.mass, own)
    } else {
        MassProperties::with_inertia_matrix(DVec3::ZERO, body.mass, body.inertia)
    }
}

/// Rapier caps the impulse that would stop a sliding point, which at a corner does not point against the slip: a box
/// then has a tenth too little friction. This surface velocity of the first side turns that impulse to where it belongs.
pub fn steering(stage: &Stage, pair: &Pair, point: &Point, movers: &[Mover]) -> DVec3 {
    let [first, second] = pair.movers.map(|mover| movers[mover].velocity_at(point.position));
    let slip = (first - second).reject_from_normalized(point.normal);
    // What may stick within the substep is left alone.
    let sticking = 2.0 * stage.scene.gravity.length() * stage.pace.span + 1e-3 * stage.pace.natural_speed;
    if slip.length() <= sticking {
        return DVec3::ZERO;
    }
    let response = |index: usize| {
        let (mover, arm) = (&movers[index], point.position - movers[index].center);
        let turning = stage.body(index).map_or(DVec3::ZERO, |body| mover.inverse_inertia(body) * arm.cross(slip));
        mover.inverse_mass * slip + turning.cross(arm)
    };
    let response = (response(pair.movers[0]) + response(pair.movers[1])).reject_from_normalized(point.normal);
    let steering = response * (slip.length_squared() / response.dot(slip)) - slip;
    if steering.length() < 2.0 * slip.length() { steering } else { DVec3::ZERO }
}

/// A body sleeps once it has been slow, for its size, for longer than it would take to topple. Without gravity
/// nothing presses a slow body to a halt, and a driven one has no rest.
pub fn activation(stage: &Stage, body: &Body) -> RigidBodyActivation {
    let mut activation = RigidBodyActivation::cannot_sleep();
    let (size, gravity) = (2.0 * body.reach, stage.scene.gravity.length());
    if gravity > 0.0 && !body.axes.is_driven() {
        activation = RigidBodyActivation::active();
        activation.normalized_linear_threshold = 2e-4 * (size * gravity).sqrt();
        activation.time_until_sleep = (size / gravity).sqrt().max(4.0 * stage.pace.span);
    }
    activation
}
