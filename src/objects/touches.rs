//! When dynamic objects begin and end their contacts with other solids.
//!
//! A contact begins at a true touch, but ends only at a gap that could be seen, so that rest gives no chatter.

use glam::DVec3;

use super::contact::{Pair, Point};
use super::impact::near_enough;
use super::log::{Log, Touch};
use super::mover::Mover;
use super::sorted;
use super::stage::Stage;

/// Notes the pairs that have met in the substep from `start` to `end`, before they bounce.
pub fn note_arrivals(log: &mut Log, stage: &Stage, pairs: &[Pair], movers: &[Mover], [start, end]: [f64; 2]) {
    for pair in pairs.iter().filter(|pair| pair.movers.iter().any(|&mover| movers[mover].is_moving)) {
        if log.is_open(pair.parties) {
            continue;
        }
        let (parties, gauge, depth) = (pair.parties, stage.gauge(pair.parties), (-pair.distance).max(0.0));
        if let Some(blow) = pair.blow {
            let time = (start + blow.delay).min(end);
            log.open(
                stage,
                Touch { parties, time, point: blow.position, normal: blow.normal, depth, speed: blow.speed },
            );
            continue;
        }
        let Some(nearest) = nearest_point(pair, gauge.touch()) else { continue };
        let speed = pair.closing_speed(movers, &nearest);
        let fastest = pair.points.iter().map(|point| pair.closing_speed(movers, point)).fold(speed, f64::max);
        let is_parting = -speed * stage.pace.span > gauge.skin() && depth < gauge.skin();
        let touches = !is_parting && pair.distance <= gauge.touch() + fastest.max(0.0) * near_enough(stage);
        if touches || (pair.load() > 0.0 && pair.distance <= gauge.skin().min(gauge.release())) {
            log.open(
                stage,
                Touch { parties, time: end, point: nearest.position, normal: nearest.normal, depth, speed },
            );
        }
    }
}

/// Notes the pairs that have parted by `time`, or that have just `bounced` apart.
pub fn note_partings(log: &mut Log, stage: &Stage, pairs: &[Pair], movers: &[Mover], bounced: &[bool], time: f64) {
    let has_parted = |&parties: &[_; 2]| match pairs.binary_search_by_key(&parties, |pair| sorted(pair.parties)) {
        Ok(index) => {
            let (pair, release) = (&pairs[index], stage.gauge(parties).release());
            pair.distance > release
                || pair.movers.iter().any(|&mover| bounced[mover]) && flies_apart(stage, pair, movers, release)
        }
        Err(_) => true,
    };
    let dynamic = log.open_pairs().filter(|&parties| stage.has_dynamic(parties) && !stage.has_sensor(parties));
    for parties in dynamic.filter(has_parted).collect::<Vec<_>>() {
        log.close(stage, Touch::among(stage, parties, movers, time));
    }
}

/// Whether every point that is near is on its way to well beyond `release`.
fn flies_apart(stage: &Stage, pair: &Pair, movers: &[Mover], release: f64) -> bool {
    let mut near = pair.points.iter().filter(|point| point.gap <= release).peekable();
    let escapes = |point: &Point| {
        let (speed, pull) = (-pair.closing_speed(movers, point), stage.scene.gravity.dot(point.normal).abs());
        speed * stage.pace.span > 0.5 * release && speed * speed > 4.0 * pull * release
    };
    near.peek().is_some() && near.all(escapes)
}

/// The middle of the points that are nearest, to within `tolerance`.
fn nearest_point(pair: &Pair, tolerance: f64) -> Option<Point> {
    let nearest = *pair.points.iter().min_by(|a, b| a.gap.total_cmp(&b.gap))?;
    let level =
        || pair.points.iter().filter(|point| point.normal == nearest.normal && point.gap <= nearest.gap + tolerance);
    let position = level().map(|point| point.position).sum::<DVec3>() / level().count() as f64;
    Some(Point { position, ..nearest })
}
