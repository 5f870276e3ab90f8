//! Pushing overlapping spheres apart until none touches another.

use crate::geometry::Bounds;
use crate::placement::particles::ball::Ball;
use crate::placement::particles::pairs::find_pairs;
use crate::placement::particles::progress::{PASSES_PER_SEARCH, Progress};
use crate::placement::particles::push::{WATCHED_GAP, confine, find_planes, push_off_planes, push_pair};
use crate::placement::particles::request::Failure;
use crate::placement::particles::room::Room;
use crate::placement::particles::wrap::Wrap;

/// Moves and reorders `balls` until nothing overlaps.
pub fn push_apart(balls: &mut [Ball], rooms: &[&Room], bounds: Bounds, wrap: Wrap) -> Result<(), Failure> {
    let mut progress = Progress::new(balls.len());
    loop {
        balls.iter_mut().for_each(|ball| confine(ball, rooms));
        balls.iter_mut().for_each(|ball| ball.position = wrap.inside(ball.position));
        let pairs = find_pairs(balls, bounds, wrap);
        let planes = find_planes(balls, rooms);
        let mut strain = vec![0.0; rooms.len()];
        for pass in 0..PASSES_PER_SEARCH {
            strain.fill(0.0);
            push_pairs(balls, &pairs, wrap, &mut strain);
            push_off_planes(balls, &planes, &mut strain);
            let total: f64 = strain.iter().sum();
            // Only the first pass is sure to have seen every pair.
            let is_first = pass == 0;
            match (is_first, total > 0.0) {
                (true, false) => return Ok(()),
                (true, true) => progress.record(total, PASSES_PER_SEARCH),
                (false, false) => break,
                (false, true) => {}
            }
            balls.iter_mut().for_each(|ball| confine(ball, rooms));
        }
        progress.check(&strain)?;
    }
}

fn push_pairs(balls: &mut [Ball], pairs: &[Vec<[u32; 2]>], wrap: Wrap, strain: &mut [f64]) {
    for &[later, earlier] in pairs.iter().flatten() {
        let (before, rest) = balls.split_at_mut(later as usize);
        // The overshoot stays within the gap that is watched, beyond which it could hit something unseen.
        push_pair(&mut rest[0], &mut before[earlier as usize], WATCHED_GAP, &wrap, strain);
    }
}
