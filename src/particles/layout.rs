//! Where everything lies in the buffers that grow with the number of particles.

use super::interface::{
    BLOCK_RUNS, COLUMNS, ColumnSet, DeviceColumn, RUN_LENGTH, STAGED_RECORDS, SceneSwitches, WORKGROUP_SIZE,
};
use super::records::Record;
use crate::gpu::Constant;

pub const RECORD_BYTES: u64 = size_of::<Record>() as u64;
const WORD_BYTES: u64 = size_of::<u32>() as u64;
/// Columns a power of two apart would compete for the same cache sets, so each is this many records longer.
/// It must be a multiple of `SHARING_LANES`, since the spare lanes of the last subgroup write records too.
const COLUMN_STAGGER: u32 = 24;
/// The pool starts with half a record for each particle, and this many more.
const MIN_POOL_RECORDS: u32 = 4096;
const BLOCK_BUCKETS: u32 = RUN_LENGTH * BLOCK_RUNS;

/// Addresses in the store count records, and those in the grid count words.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Layout {
    pub switches: SceneSwitches,
    /// The particles that a column has room for.
    pub capacity: u32,
    /// The pool follows the store's columns, and runs to its end.
    pub pool_start: u32,
    pub store_size: u32,
    /// The grid's buffer starts with a count for each bucket.
    pub bucket_count: u32,
    pub bucket_starts: u32,
    pub run_sums: u32,
    pub block_sums: u32,
    pub grid_size: u32,
}

impl Layout {
    pub fn new(switches: SceneSwitches, particles: usize) -> Self {
        let capacity = (particles as u32).next_multiple_of(2 * WORKGROUP_SIZE) + COLUMN_STAGGER;
        let pool_start = ColumnSet::Store.width(&switches).saturating_mul(capacity);
        let bucket_count = capacity.next_power_of_two().max(BLOCK_BUCKETS * switches.grid_sections.next_power_of_two());
        // Each part of the grid is read four words at a time. The starts have one more, for the end of the last bucket.
        let bucket_starts = bucket_count;
        let run_sums = bucket_starts + bucket_count + 4;
        let block_sums = run_sums + bucket_count / RUN_LENGTH;
        Self {
            switches,
            capacity,
            pool_start,
            store_size: pool_start.saturating_add(capacity / 2 + MIN_POOL_RECORDS),
            bucket_count,
            bucket_starts,
            run_sums,
            block_sums,
            grid_size: block_sums + (bucket_count / BLOCK_BUCKETS).next_multiple_of(4),
        }
    }

    /// The records in each of the two states. A state has room for everything that borrows its memory too.
    pub fn state_size(&self) -> u32 {
        let outside_store = COLUMNS.iter().map(|declared| declared.set).filter(|&set| set != ColumnSet::Store);
        outside_store.map(|set| set.width(&self.switches)).fold(STAGED_RECORDS, u32::max) * self.capacity
    }

    /// The records of each particle that a sort moves.
    pub fn sorted_records(&self) -> u32 {
        ColumnSet::State.width(&self.switches) + ColumnSet::Store.width(&self.switches)
    }

    /// A clump has at least two spheres, and the list is read four words at a time.
    pub fn most_clumps(&self) -> u32 {
        if self.switches.has_clumps { self.capacity / 2 } else { 0 }
    }

    /// Of the two states, the store, the grid, and the lists of near particles and of clumps.
    pub fn bytes(&self) -> u64 {
        let records = 2 * u64::from(self.state_size()) + u64::from(self.store_size);
        let words = u64::from(self.grid_size) + u64::from(self.capacity + self.most_clumps());
        RECORD_BYTES * records + WORD_BYTES * words
    }

    /// The address of the first particle's record numbered `repeat` in a column.
    pub fn address(&self, column: DeviceColumn, repeat: u32) -> u32 {
        debug_assert!(repeat < column.width(&self.switches));
        (self.records_before(column) + repeat) * self.capacity
    }

    /// Tells the shaders where each column starts.
    pub fn column_constants(&self) -> Vec<Constant> {
        COLUMNS.iter().map(|declared| (declared.constant_id, self.records_before(declared.column))).collect()
    }

    /// The records that each particle has in the earlier columns of the same set.
    fn records_before(&self, column: DeviceColumn) -> u32 {
        let earlier = column.set().columns().take_while(|&other| other != column);
        earlier.map(|other| other.width(&self.switches)).sum()
    }
}
