//! Listing the balls that are near each other.

use rayon::prelude::*;

use super::ball::Ball;
use super::grid::BallGrid;
use super::push::WATCHED_GAP;
use super::wrap::Wrap;
use crate::geometry::Bounds;

/// So many balls search for their pairs on one thread.
const BATCH: usize = 4096;

/// Sorts the balls by place, and lists the pairs that touch or nearly do.
pub fn find_pairs(balls: &mut [Ball], bounds: Bounds, wrap: Wrap) -> Vec<Vec<[u32; 2]>> {
    let mut grid = BallGrid::new(balls.iter().map(|ball| ball.radius), bounds, wrap);
    balls.par_sort_by_cached_key(|ball| grid.sort_key(ball));
    balls.iter().enumerate().for_each(|(index, ball)| grid.insert(index, ball));
    let balls = &*balls;
    let search = |(batch, chunk): (usize, &[Ball])| {
        let mut pairs = Vec::new();
        for (index, ball) in (batch * BATCH..).zip(chunk) {
            let gap = WATCHED_GAP * ball.radius;
            // Larger balls come first, so the smaller of a pair finds it.
            grid.for_near(ball.position, ball.radius + gap, grid.level_of(ball.radius), |other| {
                let either_moves = || ball.room().is_some() || balls[other].room().is_some();
                if other < index && ball.is_within(gap, &balls[other], &wrap) && either_moves() {
                    pairs.push([index as u32, other as u32]);
                }
            });
        }
        pairs
    };
    balls.par_chunks(BATCH).enumerate().map(search).collect()
}
