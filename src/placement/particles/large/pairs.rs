//! Listing the pairs of balls that touch or nearly do.

use std::ops::Range;

use multiversion::multiversion;

use super::bits::SET_BITS;
use super::cells::Cells;
use super::layout::{LISTED_GAP, Layout};
use super::sieve::{Hits, LANES};
use super::sweep::{Pair, batched};

/// So many balls search before their hits are listed. With the two loops kept apart, neither has to wait for the
/// other's stores.
const WATCHERS_AT_ONCE: usize = 128;

/// The near pairs of one slab. Each pair is listed once, by the ball that is called its watcher. That is the ball of
/// the later level, since it has the fewer cells to search. Within a level it is the later ball.
pub struct Pairs {
    pub within: Vec<Pair>,
    pub with_previous: Vec<Pair>,
    pub with_next: Vec<Pair>,
}

impl Pairs {
    pub fn find(slabs: &[Cells], slab: usize, layout: &Layout) -> Self {
        let own = &slabs[slab];
        let with = |others: &Cells, end_for: &dyn Fn(usize) -> Option<usize>| {
            let mut list = List::default();
            own.levels().for_each(|(level, members)| search(&mut list, own, members, others, end_for(level), layout));
            list.finish(own, others)
        };
        let mut pairs = Self { within: with(own, &|_| None), with_previous: Vec::new(), with_next: Vec::new() };
        if let Some([previous, next]) = layout.beside(slab).map(|beside| beside.map(|slab| &slabs[slab])) {
            pairs.with_previous = with(previous, &|level| Some(previous.start_of(level + 1)));
            pairs.with_next = with(next, &|level| Some(next.start_of(level)));
        }
        pairs
    }
}

/// Entries are written eight at a time behind the last pair, and kept by moving the end. That takes no branch.
#[derive(Default)]
struct List {
    entries: Vec<Pair>,
    count: usize,
}

/// Adds what each of the `watchers` of `own` finds among those `others` that come before `end`, or else before itself.
#[multiversion(targets("x86_64+avx2+popcnt"))]
fn search(list: &mut List, own: &Cells, watchers: Range<usize>, others: &Cells, end: Option<usize>, layout: &Layout) {
    if end == Some(0) {
        return;
    }
    let mut found = Vec::new();
    for first in watchers.clone().step_by(WATCHERS_AT_ONCE) {
        found.clear();
        for index in first..watchers.end.min(first + WATCHERS_AT_ONCE) {
            let ball = &own.balls[index];
            let reach = (1.0 + LISTED_GAP) * ball.radius;
            others.for_near(
                ball.position,
                reach,
                end.unwrap_or(index),
                layout,
                #[inline(always)]
                |hits| found.push((index as u32, hits)),
            );
        }
        list.add(&found);
    }
}

impl List {
    /// Each of the hits comes with its watcher.
    #[inline(always)]
    fn add(&mut self, found: &[(u32, Hits)]) {
        let mut count = self.count;
        self.entries.resize(self.entries.len().max(count + LANES * found.len()), [0; 2]);
        let entries = &mut self.entries[..];
        for &(watcher, Hits { mut first, bits }) in found {
            for byte in bits.to_le_bytes() {
                let pairs = SET_BITS[usize::from(byte)].map(|place| [watcher, first + place]);
                entries[count..count + pairs.len()].copy_from_slice(&pairs);
                count += byte.count_ones() as usize;
                first += u8::BITS;
            }
        }
        self.count = count;
    }

    /// The pairs in which either ball can move, in batches.
    fn finish(mut self, own: &Cells, others: &Cells) -> Vec<Pair> {
        self.entries.truncate(self.count);
        if own.has_obstacles {
            let moves = |cells: &Cells, index: u32| cells.balls[index as usize].room().is_some();
            self.entries.retain(|&[watcher, watched]| moves(own, watcher) || moves(others, watched));
        }
        batched(&self.entries)
    }
}
