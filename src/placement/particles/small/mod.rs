//! Arranging small fills, one ball after another. Users' baselines rest on every bit of these places.

mod relax;

use super::ball::Ball;
use super::grid::BallGrid;
use super::progress::has_stalled;
use super::request::{Failure, Request};
use super::room::Room;
use crate::random::Random;
use crate::scene::padded;
use relax::push_apart;

/// Places every ball of the request with no overlap. It returns them and the obstacles.
pub fn arrange(request: &Request, streams: &mut [Random]) -> Result<Vec<Ball>, Failure> {
    let mut dropped = Dropped::new(request);
    for (index, random) in streams.iter_mut().enumerate() {
        dropped
            .drop_in(request.balls_of(index).collect(), request.rooms[index], random)
            .ok_or(Failure::NoPlace(index))?;
    }
    let Dropped { mut balls, grid, has_overlaps } = dropped;
    drop(grid);
    if has_overlaps {
        push_apart(&mut balls, &request.rooms, request.bounds, request.wrap)?;
    }
    Ok(balls)
}

/// The balls that have been dropped so far.
struct Dropped {
    balls: Vec<Ball>,
    /// It holds the index of each ball.
    grid: BallGrid,
    /// Whether some were dropped regardless of the others.
    has_overlaps: bool,
}

impl Dropped {
    /// It starts with the obstacles, and has room for the radii of every fill.
    fn new(request: &Request) -> Self {
        let &Request { obstacles, radii, bounds, wrap, .. } = request;
        let to_come = radii.iter().flatten().map(|&radius| padded(radius));
        let mut grid = BallGrid::new(obstacles.iter().map(|ball| ball.radius).chain(to_come), bounds, wrap);
        for (index, ball) in obstacles.iter().enumerate() {
            grid.insert(index, ball);
        }
        Self { balls: obstacles.to_vec(), grid, has_overlaps: false }
    }

    /// Adds balls at random places, the largest first. It returns None if one of them has no place in the room at all.
    fn drop_in(&mut self, mut new: Vec<Ball>, room: &Room, random: &mut Random) -> Option<()> {
        let level_of = |ball: &Ball| self.grid.level_of(ball.radius);
        new.sort_by_key(level_of);
        let levels: Vec<&[Ball]> = new.chunk_by(|a, b| level_of(a) == level_of(b)).collect();
        levels.into_iter().try_for_each(|level| self.drop_level(level.to_vec(), room, random))
    }

    /// The same for balls of about one size. In each round, every ball that still waits tries one place.
    fn drop_level(&mut self, mut waiting: Vec<Ball>, room: &Room, random: &mut Random) -> Option<()> {
        let mut regardless = false;
        for round in 1.. {
            for ball in &mut waiting {
                ball.position = room.place(ball.radius, random)?;
            }
            waiting.sort_by_cached_key(|ball| self.grid.sort_key(ball));
            let tried = waiting.len();
            waiting.retain(|ball| {
                let blocked = !regardless && self.grid.has_overlap(ball, &self.balls);
                if !blocked {
                    self.grid.insert(self.balls.len(), ball);
                    self.balls.push(*ball);
                }
                blocked
            });
            if waiting.is_empty() {
                break;
            }
            regardless = has_stalled(round, tried, waiting.len());
        }
        self.has_overlaps |= regardless;
        Some(())
    }
}
