//! Hands out the words of the measures' buffer.

use std::ops::Range;

/// Every piece starts at a multiple of four, since shaders read four words at a time.
#[derive(Default)]
pub struct Words {
    pub end: u64,
    /// The tables, each with its address. All other words start as zeros.
    pub tables: Vec<(u64, Vec<u32>)>,
}

impl Words {
    pub fn take(&mut self, count: u64) -> Range<u64> {
        let start = self.end;
        self.end += count.next_multiple_of(4);
        start..start + count
    }

    /// Returns the table's address. It is only right if the buffer turns out to be within its limit.
    pub fn put(&mut self, table: impl IntoIterator<Item = u32>) -> u32 {
        let table: Vec<u32> = table.into_iter().collect();
        let start = self.take(table.len() as u64).start;
        if !table.is_empty() {
            self.tables.push((start, table));
        }
        start as u32
    }
}
