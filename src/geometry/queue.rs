//! The queue of a best-first search.

use std::cmp::Ordering;
use std::collections::BinaryHeap;

/// Hands out the item with the lowest key, and among equal keys the oldest.
pub struct Queue<T> {
    heap: BinaryHeap<Entry<T>>,
    pushed: usize,
}

struct Entry<T> {
    key: f64,
    /// How many were pushed before it.
    order: usize,
    item: T,
}

impl<T> Queue<T> {
    pub fn with_capacity(capacity: usize) -> Self {
        Self { heap: BinaryHeap::with_capacity(capacity), pushed: 0 }
    }

    pub fn push(&mut self, key: f64, item: T) {
        self.heap.push(Entry { key, order: self.pushed, item });
        self.pushed += 1;
    }

    pub fn pop(&mut self) -> Option<(f64, T)> {
        self.heap.pop().map(|entry| (entry.key, entry.item))
    }
}

impl<T> Ord for Entry<T> {
    fn cmp(&self, other: &Self) -> Ordering {
        // Reversed, since the heap hands out its greatest entry.
        other.key.total_cmp(&self.key).then(other.order.cmp(&self.order))
    }
}

impl<T> PartialOrd for Entry<T> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl<T> PartialEq for Entry<T> {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl<T> Eq for Entry<T> {}
