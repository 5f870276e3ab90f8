//! Sharing a large island's pairs among threads. The results keep their order, so the sharing changes none.

use rayon::prelude::*;

/// Fewer pairs than this are not worth handing to another thread.
const PAIRS_PER_THREAD: usize = 128;
/// Fewer pairs than this are not worth waking another thread for.
const MIN_SHARED_PAIRS: usize = 4 * PAIRS_PER_THREAD;

pub fn update_all<T: Send>(items: &mut [T], update: impl Fn(&mut T) + Sync + Send) {
    if items.len() < MIN_SHARED_PAIRS {
        items.iter_mut().for_each(update)
    } else {
        items.par_iter_mut().with_min_len(PAIRS_PER_THREAD).for_each(update)
    }
}

/// All that is found at the indices up to `count`.
pub fn find_all<T: Send>(count: usize, find: impl Fn(usize) -> Option<T> + Sync + Send) -> Vec<T> {
    if count < MIN_SHARED_PAIRS {
        (0..count).filter_map(find).collect()
    } else {
        (0..count).into_par_iter().with_min_len(PAIRS_PER_THREAD).filter_map(find).collect()
    }
}

/// Does two jobs that each deal with so many `pairs`. They run side by side if that is worth it.
pub fn both<A: Send, B: Send>(
    pairs: usize,
    first: impl FnOnce() -> A + Send,
    second: impl FnOnce() -> B + Send,
) -> (A, B) {
    if pairs < MIN_SHARED_PAIRS { (first(), second()) } else { rayon::join(first, second) }
}
