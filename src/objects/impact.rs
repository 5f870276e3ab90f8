//! Bounces. The solver only ever stops things; this gives them their rebound, at all points of a patch together.

use glam::{DMat3, DVec3};

use super::contact::{Pair, Point};
use super::mover::Mover;
use super::stage::Stage;

/// How far a blow is passed on from one body to the next at once. The solver takes whatever is left.
const MAX_ROUNDS: usize = 12;
const MAX_SWEEPS: usize = 40;
/// A point whose normal agrees this well (a cosine) with that of its pair's blow has taken part in it.
const SAME_BLOW: f64 = 0.7;

/// A blow that is due within this time is taken now.
pub fn near_enough(stage: &Stage) -> f64 {
    1e-3 * stage.pace.span
}

/// The speed at which two things part after meeting at this one. It is 0 if the hop would be too small to see.
pub fn rebound(stage: &Stage, pair: &Pair, normal: DVec3, speed: f64) -> f64 {
    let (pull, parting) = (stage.scene.gravity.dot(normal).abs(), stage.surface(pair.parties).restitution * speed);
    let least = (2.0 * pull * stage.gauge(pair.parties).skin()).sqrt() + 1e-3 * stage.pace.natural_speed;
    if parting > least && speed > 1.5 * pull * stage.pace.span { parting } else { 0.0 }
}

/// One point of an impact.
struct Row {
    movers: [usize; 2],
    point: Point,
    friction: f64,
    /// The speed at which it must part.
    rebound: f64,
    impulse: f64,
    shear: DVec3,
}

/// Makes whatever has just met rebound, and returns which movers that has changed. `incoming` is how they moved
/// before the last substep, in which the solver may already have stopped them.
pub fn bounce(stage: &Stage, pairs: &mut [Pair], movers: &mut [Mover], incoming: &[Mover]) -> Vec<bool> {
    let mut changed = vec![false; movers.len()];
    let mut struck: Vec<bool> = movers.iter().map(|mover| mover.is_moving).collect();
    for round in 0..MAX_ROUNDS {
        let mut rows = Vec::new();
        for pair in pairs.iter_mut().filter(|pair| pair.movers.iter().any(|&mover| struck[mover])) {
            let rebounds = |point: &Point| rebound_at(stage, pair, point, movers, (round == 0).then_some(incoming));
            if pair.points.iter().any(|point| rebounds(point).is_some_and(|speed| speed > 0.0)) {
                rows.extend(
                    pair.points.iter().filter_map(|point| Some(Row::new(stage, pair, point, rebounds(point)?))),
                );
                pair.points
                    .iter_mut()
                    .for_each(|point| (point.force, point.shear, point.settled) = (0.0, DVec3::ZERO, false));
            }
        }
        if rows.is_empty() {
            break;
        }
        struck.fill(false);
        rows.iter().flat_map(|row| row.movers).for_each(|mover| struck[mover] = movers[mover].is_dynamic);
        rows.extend(supports(stage, pairs, movers, &struck));
        solve(stage, &mut rows, movers);
        changed.iter_mut().zip(&struck).for_each(|(changed, &struck)| *changed |= struck);
    }
    changed
}

/// The points at which what is `struck` rests on something immovable, so that it takes a blow as the ground would.
fn supports(stage: &Stage, pairs: &[Pair], movers: &[Mover], struck: &[bool]) -> Vec<Row> {
    let grounded = pairs.iter().filter(|pair| {
        pair.movers.iter().any(|&mover| struck[mover]) && pair.movers.iter().any(|&mover| !movers[mover].is_dynamic)
    });
    let resting = grounded.flat_map(|pair| pair.points.iter().map(move |point| (pair, point)));
    resting.filter(|(_, point)| point.force > 0.0).map(|(pair, point)| Row::new(stage, pair, point, 0.0)).collect()
}

/// None if the point does not touch.
fn rebound_at(stage: &Stage, pair: &Pair, point: &Point, movers: &[Mover], incoming: Option<&[Mover]>) -> Option<f64> {
    let (mut speed, gauge) = (pair.closing_speed(movers, point), stage.gauge(pair.parties));
    let mut reach = gauge.touch() + speed.max(0.0) * near_enough(stage);
    if let Some(incoming) = incoming {
        if point.settled {
            return Some(0.0);
        }
        if let Some(blow) = pair.blow.filter(|blow| blow.normal.dot(point.normal) > SAME_BLOW) {
            let [first, second] = pair.movers.map(|mover| {
                incoming[mover].velocity + incoming[mover].spin.cross(point.position - movers[mover].center)
            });
            (speed, reach) = (speed.max((first - second).dot(point.normal) + blow.gain), reach.max(gauge.release()));
        }
    }
    (point.gap <= reach).then(|| rebound(stage, pair, point.normal, speed))
}

impl Row {
    fn new(stage: &Stage, pair: &Pair, point: &Point, rebound: f64) -> Self {
        let friction = stage.surface(pair.parties).friction;
        Self { movers: pair.movers, point: *point, friction, rebound, impulse: 0.0, shear: DVec3::ZERO }
    }

    /// Of the second side against the first.
    fn velocity(&self, movers: &[Mover]) -> DVec3 {
        let [first, second] = self.movers.map(|mover| movers[mover].velocity_at(self.point.position));
        second - first
    }

    /// The impulse along a direction that changes the speed along it by 1; none if nothing can move that way.
    fn mass(&self, movers: &[Mover], inverse_inertias: [DMat3; 2], direction: DVec3) -> f64 {
        let give = |side: usize| {
            let mover = &movers[self.movers[side]];
            let lever = (self.point.position - mover.center).cross(direction);
            (mover.inverse_mass * direction).dot(direction) + (inverse_inertias[side] * lever).dot(lever)
        };
        Some(give(0) + give(1)).filter(|give| give.is_normal()).map_or(0.0, f64::recip)
    }

    fn apply(&self, movers: &mut [Mover], inverse_inertias: [DMat3; 2], impulse: DVec3) {
        for (side, impulse) in [-impulse, impulse].into_iter().enumerate() {
            let mover = &mut movers[self.movers[side]];
            mover.velocity += mover.inverse_mass * impulse;
            mover.spin += inverse_inertias[side] * (self.point.position - mover.center).cross(impulse);
        }
    }
}

/// Sequential impulses, with Coulomb friction.
fn solve(stage: &Stage, rows: &mut [Row], movers: &mut [Mover]) {
    let inverse_inertia =
        |mover: usize| stage.body(mover).map_or(DMat3::ZERO, |body| movers[mover].inverse_inertia(body));
    let inverse_inertias: Vec<[DMat3; 2]> = rows.iter().map(|row| row.movers.map(inverse_inertia)).collect();
    for _ in 0..MAX_SWEEPS {
        let mut is_done = true;
        for (row, &inverse) in rows.iter_mut().zip(&inverse_inertias) {
            let normal = row.point.normal;
            let wanted = (row.rebound - row.velocity(movers).dot(normal)) * row.mass(movers, inverse, normal);
            let push = wanted.max(-row.impulse);
            row.impulse += push;
            row.apply(movers, inverse, push * normal);
            let slip = row.velocity(movers).reject_from_normalized(normal);
            let grip = row.shear - slip * row.mass(movers, inverse, slip.normalize_or_zero());
            let change = grip.clamp_length_max(row.friction * row.impulse) - row.shear;
            row.shear += change;
            row.apply(movers, inverse, change);
            is_done &= push.abs() + change.length() <= 1e-7 * row.impulse;
        }
        if is_done {
            break;
        }
    }
}
