//! Dropping balls into gaps, many at a time.

use rayon::prelude::*;

use super::cells::Cells;
use super::layout::Layout;
use crate::placement::particles::ball::{Ball, MAX_LEVELS, sphere_volume};
use crate::placement::particles::progress::has_stalled;
use crate::placement::particles::room::Room;
use crate::random::Random;

/// So many balls draw their places from one stream of random numbers.
const BALLS_PER_STREAM: usize = 4096;

/// Balls that take this share of an empty room would run out of gaps. Pushing is as quick without that start.
const CROWDED: f64 = 0.35;

/// Two batches of a slab are merged unless the older is this many times as large. So there are few to search, and no
/// ball is sorted more than a few times.
const BATCH_RATIO: usize = 4;

/// The balls that have been dropped so far.
pub struct Dropped<'a> {
    layout: &'a Layout,
    /// For each slab, its balls in batches, the oldest first.
    slabs: Vec<Vec<Cells>>,
    /// Whether some were dropped regardless of the others.
    pub has_overlaps: bool,
}

impl<'a> Dropped<'a> {
    pub fn new(obstacles: &[Ball], layout: &'a Layout) -> Self {
        let slabs = (0..layout.slabs).map(|_| Vec::new()).collect();
        let mut dropped = Self { layout, slabs, has_overlaps: false };
        dropped.add(layout.deal(obstacles.iter()));
        dropped
    }

    pub fn into_slabs(self) -> Vec<Vec<Ball>> {
        let joined = |batches: Vec<Cells>| {
            let parts = batches.into_iter().map(|batch| batch.balls);
            parts.reduce(|older, newer| [older, newer].concat()).unwrap_or_default()
        };
        self.slabs.into_par_iter().map(joined).collect()
    }

    /// Adds balls at random places, the largest first. It returns None if one of them has no place in the room at all.
    pub fn drop_in(&mut self, new: impl Iterator<Item = Ball>, room: &Room, random: &mut Random) -> Option<()> {
        // The balls wait in parts, each of which is freed as soon as it has been dealt out.
        let mut levels = vec![Vec::<Vec<Ball>>::new(); MAX_LEVELS];
        for ball in new {
            let parts = &mut levels[self.layout.level_of(&ball)];
            match parts.last_mut() {
                Some(part) if part.len() < BALLS_PER_STREAM => part.push(ball),
                _ => parts.push(vec![ball]),
            }
        }
        levels.into_iter().filter(|parts| !parts.is_empty()).try_for_each(|parts| self.drop_level(parts, room, random))
    }

    /// The same for balls of about one size. In each round, every ball that still waits tries one place.
    fn drop_level(&mut self, mut waiting: Vec<Vec<Ball>>, room: &Room, random: &mut Random) -> Option<()> {
        let mut regardless = self.slabs.iter().all(Vec::is_empty) && would_crowd(&waiting, room);
        for round in 1.. {
            let tried = count(&waiting);
            draw_places(&mut waiting, room, random)?;
            let candidates = self.layout.deal(waiting.iter().flatten());
            waiting.clear();
            if regardless {
                self.add(candidates);
                break;
            }
            waiting = self.add_unblocked(candidates);
            if count(&waiting) == 0 {
                break;
            }
            regardless = has_stalled(round, tried, count(&waiting));
        }
        self.has_overlaps |= regardless;
        Some(())
    }

    /// Adds the candidates that have found a gap, and gives the others back.
    ///
    /// Of two that overlap in a gap, the lower number wins. Numbers have nothing to do with places, so no part of a
    /// slab is favoured, as it would be if the first to be looked at won.
    fn add_unblocked(&mut self, candidates: Vec<Vec<Ball>>) -> Vec<Vec<Ball>> {
        let layout = self.layout;
        let sift = |(slab, candidates): (usize, Vec<Ball>)| {
            let batches: Vec<&Cells> = layout.around(slab).flat_map(|slab| &self.slabs[slab]).collect();
            let is_in_gap = |ball: &Ball| !batches.iter().any(|batch| batch.has_overlap(ball, layout, |_| true));
            // In order of place, each candidate finds the cells that it needs in the cache.
            let sorted = Cells::new(&candidates, layout).balls;
            let (in_gaps, blocked): (Vec<Ball>, Vec<Ball>) = sorted.into_iter().partition(is_in_gap);
            (Cells::new(&in_gaps, layout), blocked)
        };
        let (in_gaps, mut blocked): (Vec<Cells>, Vec<Vec<Ball>>) =
            candidates.into_par_iter().enumerate().map(sift).unzip();

        let contest = |(slab, blocked): (usize, &mut Vec<Ball>)| {
            let rivals: Vec<&Cells> = layout.around(slab).map(|slab| &in_gaps[slab]).collect();
            let wins = |ball: &&Ball| {
                !rivals.iter().any(|rivals| rivals.has_overlap(ball, layout, |rival| rival.number < ball.number))
            };
            let (winners, losers): (Vec<Ball>, Vec<Ball>) = in_gaps[slab].balls.iter().partition(wins);
            blocked.extend(losers);
            blocked.shrink_to_fit();
            winners
        };
        let winners = blocked.par_iter_mut().enumerate().map(contest).collect();
        drop(in_gaps);
        self.add(winners);
        blocked
    }

    fn add(&mut self, new: Vec<Vec<Ball>>) {
        self.slabs.par_iter_mut().zip(new).filter(|(_, balls)| !balls.is_empty()).for_each(|(batches, mut balls)| {
            while let Some(older) = batches.pop_if(|older| older.balls.len() < BATCH_RATIO * balls.len()) {
                balls = [older.balls, balls].concat();
            }
            batches.push(Cells::new(&balls, self.layout));
        });
    }
}

fn count(parts: &[Vec<Ball>]) -> usize {
    parts.iter().map(Vec::len).sum()
}

fn would_crowd(parts: &[Vec<Ball>], room: &Room) -> bool {
    let volume: f64 = parts.iter().flatten().map(|ball| sphere_volume(ball.radius, room.dimensions)).sum();
    volume > CROWDED * room.free_volume(0.0)
}

/// Gives each ball a new place in the room, whatever other balls are there.
fn draw_places(parts: &mut [Vec<Ball>], room: &Room, random: &mut Random) -> Option<()> {
    let chunks = parts.iter_mut().flat_map(|part| part.chunks_mut(BALLS_PER_STREAM));
    let tasks: Vec<(&mut [Ball], Random)> = chunks.map(|chunk| (chunk, random.fork())).collect();
    tasks.into_par_iter().try_for_each(|(chunk, mut random)| {
        for ball in chunk {
            ball.position = room.place(ball.radius, &mut random)?;
        }
        Some(())
    })
}
