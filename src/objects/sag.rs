//! The speed at which a rolling body only seems to sink.
//!
//! Within a substep the solver takes a contact point to be fixed in the body. On something round that point turns up
//! and away from the ground, so the body ends the substep on its way down after it, at up to gravity × the substep. The
//! next substep finds the true contact and stops that at once: the body never gets anywhere by it.

use super::contact::{Pair, Point};
use super::mover::Mover;
use super::stage::Stage;
use crate::geometry::Shape;

/// The movers, with no round one moving into what bears it.
pub fn without_sag(stage: &Stage, pairs: &[Pair], movers: &[Mover]) -> Vec<Mover> {
    let mut movers = movers.to_vec();
    for pair in pairs {
        let rolls = [0, 1].map(|side| {
            let mover = &movers[pair.movers[side]];
            let is_round = pair.parties[side].object().is_some_and(|object| is_round(&stage.shapes[object]));
            is_round && mover.is_dynamic && mover.is_moving
        });
        let rollers = || [(0, -1.0), (1, 1.0)].into_iter().filter(|&(side, _)| rolls[side]);
        let skin = stage.gauge(pair.parties).skin();
        for point in pair.points.iter().filter(|point| point.force > 0.0 && point.gap <= skin) {
            let sag = pair.closing_speed(&movers, point).max(0.0);
            for (side, sign) in rollers() {
                let mover = &mut movers[pair.movers[side]];
                let share = (sag / rollers().count() as f64).min(most_sag(stage, mover, point));
                mover.velocity += mover.along_free_axes(sign * share * point.normal);
            }
        }
    }
    movers
}

/// Any more than this is true motion, as of something that rocks. A turn of θ lifts the point by r θ² / 2, which the
/// solver would close in one beat; this is twice that speed.
fn most_sag(stage: &Stage, mover: &Mover, point: &Point) -> f64 {
    let turn = mover.spin.cross(point.normal).length() * stage.pace.span;
    point.position.distance(mover.center) * turn * turn / stage.pace.beat
}

fn is_round(shape: &Shape) -> bool {
    matches!(shape, Shape::Sphere { .. } | Shape::Capsule { .. } | Shape::Cylinder { .. } | Shape::Tube { .. })
}
