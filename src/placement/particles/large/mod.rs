//! Arranging large fills, on every core.
//!
//! The method is that of small fills, with space cut into slabs. A slab is only a share of the work: balls feel each
//! other across its faces and move through them, so it leaves no seam. Nothing depends on the number of threads.

mod bits;
mod cells;
mod layout;
mod pairs;
mod relax;
mod scatter;
mod sieve;
mod sweep;

use super::ball::Ball;
use super::request::{Failure, Request};
use crate::random::Random;
use layout::Layout;
pub use layout::SlabSize;
use scatter::Dropped;

/// Places every ball of the request with no overlap. It returns them and the obstacles, slab by slab.
pub fn arrange(request: &Request, streams: &mut [Random], slab: SlabSize) -> Result<Vec<Vec<Ball>>, Failure> {
    let layout = Layout::new(request, slab);
    let mut dropped = Dropped::new(request.obstacles, &layout);
    for (index, random) in streams.iter_mut().enumerate() {
        dropped.drop_in(request.balls_of(index), request.rooms[index], random).ok_or(Failure::NoPlace(index))?;
    }
    let has_overlaps = dropped.has_overlaps;
    let slabs = dropped.into_slabs();
    if has_overlaps { relax::push_apart(slabs, &request.rooms, &layout) } else { Ok(slabs) }
}
