//! Pushing a list of pairs apart, in the way that a processor does it quickly.
//!
//! Whether a pair overlaps cannot be predicted, and a push must wait for the last one that moved the same ball. So a
//! list is taken in batches whose pairs seldom share a ball, and those that overlap are picked out without a branch.

use super::bits::set_bits;
use crate::placement::particles::ball::Ball;
use crate::placement::particles::push::push_pair;
use crate::placement::particles::wrap::Wrap;

/// A push leaves a gap of at most this share of a radius. After longer ones, balls soon meet unlisted others.
const MAX_GAP: f64 = 0.2;

/// A batch has one pair for each bit of a word.
const BATCH: usize = u64::BITS as usize;

/// The pairs of a batch lie this far apart in the list. A ball has fewer pairs than that, so they seldom share one.
const STRIDE: usize = 16;

/// The index of a ball in its slab, and that of one which it watches, in the same slab or in one beside it.
pub type Pair = [u32; 2];

/// Orders pairs that come ball by ball into batches.
pub fn batched(pairs: &[Pair]) -> Vec<Pair> {
    let mut batches = Vec::with_capacity(pairs.len());
    let (blocks, rest) = pairs.as_chunks::<{ BATCH * STRIDE }>();
    for block in blocks {
        for first in 0..STRIDE {
            batches.extend((0..BATCH).map(|place| block[first + place * STRIDE]));
        }
    }
    batches.extend(rest);
    batches
}

/// Pushes pairs in which the first ball comes later than the second.
pub fn push_within(pairs: &[Pair], balls: &mut [Ball], wrap: Wrap, strain: &mut [f64]) {
    for batch in pairs.chunks(BATCH) {
        for [later, earlier] in set_bits(overlapping(batch, balls, balls, wrap)).map(|place| batch[place]) {
            let (before, rest) = balls.split_at_mut(later as usize);
            push_pair(&mut rest[0], &mut before[earlier as usize], MAX_GAP, &wrap, strain);
        }
    }
}

/// Pushes pairs whose balls are in two slabs.
pub fn push_across(pairs: &[Pair], watchers: &mut [Ball], watched: &mut [Ball], wrap: Wrap, strain: &mut [f64]) {
    for batch in pairs.chunks(BATCH) {
        for [a, b] in set_bits(overlapping(batch, watchers, watched, wrap)).map(|place| batch[place]) {
            push_pair(&mut watchers[a as usize], &mut watched[b as usize], MAX_GAP, &wrap, strain);
        }
    }
}

/// One bit for each pair of a batch.
fn overlapping(batch: &[Pair], watchers: &[Ball], watched: &[Ball], wrap: Wrap) -> u64 {
    let overlaps = |&[a, b]: &Pair| watchers[a as usize].overlaps(&watched[b as usize], &wrap);
    batch.iter().enumerate().fold(0, |bits, (place, pair)| bits | u64::from(overlaps(pair)) << place)
}
