//! Pushing overlapping balls apart, in many slabs at once.
//!
//! A pass takes the even slabs and then the odd ones, each with its pairs across the face to the next. That is
//! red-black Gauss-Seidel: no two threads move one ball, and every pair is pushed once, wherever it lies.

use rayon::prelude::*;

use super::cells::Cells;
use super::layout::Layout;
use super::pairs::Pairs;
use super::sweep;
use crate::placement::particles::ball::Ball;
use crate::placement::particles::progress::Progress;
use crate::placement::particles::push::{Plane, WATCHED_RADII, confine, find_planes, push_off_planes};
use crate::placement::particles::request::Failure;
use crate::placement::particles::room::Room;
use crate::placement::particles::wrap::Wrap;

/// The passes after each search. At first balls move far, and soon meet others than those that they watch.
const FIRST_PASSES: [usize; 4] = [2, 5, 10, 12];
const LATER_PASSES: usize = 24;

/// A slab between two searches.
struct Slab {
    balls: Vec<Ball>,
    pairs: Pairs,
    planes: Vec<Plane>,
    /// The indices of the balls that are near a side of their room.
    outermost: Vec<u32>,
    /// What the latest pass found in each room.
    strain: Vec<f64>,
    is_awake: bool,
}

/// Moves the balls of each slab until nothing overlaps.
pub fn push_apart(mut balls: Vec<Vec<Ball>>, rooms: &[&Room], layout: &Layout) -> Result<Vec<Vec<Ball>>, Failure> {
    let mut progress = Progress::new(balls.iter().map(Vec::len).sum());
    let mut turn = 0;
    loop {
        let passes = FIRST_PASSES.get(turn).copied().unwrap_or(LATER_PASSES);
        let mut slabs = search(balls, rooms, &layout.shifted(turn));
        // Only the first pass is sure to have seen every pair.
        pass(&mut slabs, &layout.wrap);
        let total: f64 = strain_of_rooms(&slabs).iter().sum();
        for _ in 1..passes {
            wake(&mut slabs, layout);
            slabs.par_iter_mut().filter(|slab| slab.is_awake).for_each(|slab| slab.confine(rooms));
            pass(&mut slabs, &layout.wrap);
        }
        let strain = strain_of_rooms(&slabs);
        balls = slabs.into_iter().map(|slab| slab.balls).collect();
        if total == 0.0 {
            return Ok(balls);
        }
        progress.record(total, passes);
        progress.check(&strain)?;
        turn += 1;
    }
}

/// Puts every ball in its room and its slab, and finds what it must watch.
fn search(mut balls: Vec<Vec<Ball>>, rooms: &[&Room], layout: &Layout) -> Vec<Slab> {
    let take_leavers = |(slab, balls): (usize, &mut Vec<Ball>)| -> Vec<Ball> {
        let leaves = |ball: &mut Ball| {
            confine(ball, rooms);
            ball.position = layout.wrap.inside(ball.position);
            layout.slab_of(ball) != slab
        };
        balls.extract_if(.., leaves).collect()
    };
    let leavers: Vec<Vec<Ball>> = balls.par_iter_mut().enumerate().map(take_leavers).collect();
    let arrivals = layout.deal(leavers.iter().flatten());
    drop(leavers);
    let sort = |(mut balls, arrivals): (Vec<Ball>, Vec<Ball>)| {
        balls.extend(arrivals);
        Cells::new(&balls, layout)
    };
    let cells: Vec<Cells> = balls.into_par_iter().zip(arrivals).map(sort).collect();
    let pairs: Vec<Pairs> = (0..layout.slabs).into_par_iter().map(|slab| Pairs::find(&cells, slab, layout)).collect();
    cells.into_par_iter().zip(pairs).map(|(cells, pairs)| Slab::new(cells.balls, pairs, rooms)).collect()
}

/// Pushes everything that overlaps once.
fn pass(slabs: &mut [Slab], wrap: &Wrap) {
    if let [only] = slabs {
        if only.is_awake {
            only.push_within(wrap);
        }
        return;
    }
    let mut ring: Vec<&mut Slab> = slabs.iter_mut().collect();
    for _colour in ["even", "odd"] {
        ring.as_chunks_mut().0.par_iter_mut().filter(|[slab, _]| slab.is_awake).for_each(|[slab, next]| {
            slab.push_within(wrap);
            slab.push_across(next, wrap);
        });
        ring.rotate_left(1);
    }
}

/// A slab sleeps through a pass if the last one has pushed nothing in it or beside it.
fn wake(slabs: &mut [Slab], layout: &Layout) {
    let is_strained: Vec<bool> = slabs.iter().map(|slab| slab.strain.iter().any(|&strain| strain > 0.0)).collect();
    for (index, slab) in slabs.iter_mut().enumerate() {
        slab.is_awake = layout.around(index).any(|near| is_strained[near]);
    }
}

fn strain_of_rooms(slabs: &[Slab]) -> Vec<f64> {
    (0..slabs[0].strain.len()).map(|room| slabs.iter().map(|slab| slab.strain[room]).sum()).collect()
}

impl Slab {
    fn new(balls: Vec<Ball>, pairs: Pairs, rooms: &[&Room]) -> Self {
        let is_outermost = |&index: &u32| {
            let ball = &balls[index as usize];
            ball.room().is_some_and(|room| rooms[room].is_near_side(ball.position, WATCHED_RADII * ball.radius))
        };
        let outermost = (0..balls.len() as u32).filter(is_outermost).collect();
        Self {
            planes: find_planes(&balls, rooms),
            balls,
            pairs,
            outermost,
            strain: vec![0.0; rooms.len()],
            is_awake: true,
        }
    }

    fn push_within(&mut self, wrap: &Wrap) {
        self.strain.fill(0.0);
        sweep::push_within(&self.pairs.within, &mut self.balls, *wrap, &mut self.strain);
        push_off_planes(&mut self.balls, &self.planes, &mut self.strain);
    }

    fn confine(&mut self, rooms: &[&Room]) {
        for &index in &self.outermost {
            confine(&mut self.balls[index as usize], rooms);
        }
    }

    fn push_across(&mut self, next: &mut Self, wrap: &Wrap) {
        sweep::push_across(&self.pairs.with_next, &mut self.balls, &mut next.balls, *wrap, &mut self.strain);
        sweep::push_across(&next.pairs.with_previous, &mut next.balls, &mut self.balls, *wrap, &mut self.strain);
    }
}
