//! Rolling resistance, which Rapier lacks: a torque that opposes the relative spin, and holds it at zero if it can.

use glam::DVec3;

use super::contact::Pair;
use super::mover::Mover;
use super::stage::Stage;
use crate::geometry::Shape;

/// The shares of the torque that would stop the spin in one substep that act at once, and that are remembered.
const DAMPING: f64 = 0.9;
const MEMORY: f64 = 0.15;

/// The torque on each mover in the coming substep.
pub fn torques(stage: &Stage, pairs: &mut [Pair], movers: &[Mover], duration: f64) -> Vec<DVec3> {
    let (mut torques, mut contacts) = (vec![DVec3::ZERO; movers.len()], vec![0.0; movers.len()]);
    let resists = |pair: &&mut Pair| {
        pair.movers.iter().any(|&mover| movers[mover].is_moving) && stage.surface(pair.parties).rolling_friction > 0.0
    };
    let mut resisting: Vec<&mut Pair> = pairs.iter_mut().filter(resists).collect();
    resisting
        .iter()
        .filter(|pair| pair.load() > 0.0)
        .flat_map(|pair| pair.movers)
        .for_each(|mover| contacts[mover] += 1.0);
    for pair in &mut resisting {
        let limit =
            stage.surface(pair.parties).rolling_friction * effective_radius(stage, pair, movers) * pair.mean_load;
        let spin = movers[pair.movers[1]].spin - movers[pair.movers[0]].spin;
        let axis = spin.normalize_or_zero();
        // Each of a body's contacts may stop only its share, or together they would overshoot.
        let give = |mover: usize| {
            stage
                .body(mover)
                .map_or(0.0, |body| contacts[mover] * (movers[mover].inverse_inertia(body) * axis).dot(axis))
        };
        let give = give(pair.movers[0]) + give(pair.movers[1]);
        let stopping = if give.is_normal() { -spin / (give * stage.pace.span) } else { DVec3::ZERO };
        let torque = (pair.holding_torque + DAMPING * stopping).clamp_length_max(limit);
        pair.holding_torque =
            (pair.holding_torque + MEMORY * duration / stage.pace.span * stopping).clamp_length_max(limit);
        torques[pair.movers[0]] -= torque;
        torques[pair.movers[1]] += torque;
    }
    torques
}

/// A dynamic body's radius is the height of its centre over the contact. Anything else is flat, unless it is a sphere.
fn effective_radius(stage: &Stage, pair: &Pair, movers: &[Mover]) -> f64 {
    let Some(point) = pair.points.iter().max_by(|a, b| a.force.total_cmp(&b.force)) else { return 0.0 };
    let curvature = |side: usize| {
        let mover = &movers[pair.movers[side]];
        match pair.parties[side].object().map(|object| &stage.scene.objects[object].shape) {
            Some(Shape::Sphere { radius }) => radius.recip(),
            _ if mover.is_dynamic => (point.position - mover.center).dot(point.normal).abs().recip(),
            _ => 0.0,
        }
    };
    (curvature(0) + curvature(1)).recip()
}
