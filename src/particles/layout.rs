//! Where everything lies in the buffers of `store.glsl` and `grid.glsl`.

use super::plan::Features;
use super::shaders::GROUP_SIZE;

pub const RECORD_BYTES: u64 = 16;
pub const STATE_COLUMNS: u32 = 3;
pub const BOUNDARY_HISTORIES: u32 = 4;
pub const NEAR_BOUNDARY: u32 = 1 << 31;
/// The anchor, the tile and the links.
pub const HEADER_COLUMNS: u32 = 3;
const RUN_LENGTH: u32 = 64;
const BLOCK_RUNS: u32 = 64;

/// Addresses in the store count records of 16 bytes, and those in the grid count words.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Layout {
    pub capacity: u32,
    pub column_slots: u32,
    pub history_records: u32,
    pub near_solids: u32,
    pub boundary_history: u32,
    pub lists: u32,
    pub histories: u32,
    pub pool: u32,
    pub store_size: u32,
    pub cell_count: u32,
    pub cell_starts: u32,
    pub run_sums: u32,
    pub block_sums: u32,
    pub near_list: u32,
    pub new_places: u32,
    pub grid_size: u32,
}

impl Layout {
    pub fn new(features: &Features, particles: usize) -> Self {
        // Columns a power of two apart would compete for the same cache sets.
        let capacity = (particles as u32).next_multiple_of(2 * GROUP_SIZE) + 24;
        let column_slots = if features.planar { 8 } else { 12 };
        let history_records = if features.rolling { 2 } else { 1 };
        let near_solids = HEADER_COLUMNS * capacity;
        let boundary_history = near_solids + u32::from(features.solids) * capacity;
        let lists =
            boundary_history + u32::from(features.has_boundaries()) * BOUNDARY_HISTORIES * history_records * capacity;
        let histories = lists + column_slots / 4 * capacity;
        let pool = histories + column_slots * history_records * capacity;
        let cell_count = capacity.next_power_of_two().max(RUN_LENGTH * BLOCK_RUNS);
        let run_sums = 2 * cell_count + 4;
        let block_sums = run_sums + cell_count / RUN_LENGTH;
        let near_list = block_sums + (cell_count / (RUN_LENGTH * BLOCK_RUNS)).next_multiple_of(4);
        Self {
            capacity,
            column_slots,
            history_records,
            near_solids,
            boundary_history,
            lists,
            histories,
            pool,
            store_size: pool + capacity / 2 + 4096,
            cell_count,
            cell_starts: cell_count,
            run_sums,
            block_sums,
            near_list,
            new_places: near_list + capacity,
            grid_size: near_list + 2 * capacity,
        }
    }

    pub fn state_size(&self) -> u32 {
        STATE_COLUMNS * self.capacity
    }

    pub fn bytes(&self) -> u64 {
        RECORD_BYTES * (2 * u64::from(self.state_size()) + u64::from(self.store_size)) + 4 * u64::from(self.grid_size)
    }

    pub fn store_columns(&self) -> u32 {
        self.pool / self.capacity
    }

    pub fn has_boundary_history(&self) -> bool {
        self.lists > self.boundary_history
    }

    /// Record `i` of a column that is `column` after the one at `first`.
    pub fn at(&self, first: u32, column: u32, i: u32) -> usize {
        (first + column * self.capacity + i) as usize
    }

    /// The records in a block for this many neighbours beyond those in the columns.
    pub fn block_size(&self, slots: u32) -> u32 {
        slots / 4 * (1 + 4 * self.history_records)
    }

    pub fn list_address(&self, i: u32, block: u32, slot: u32) -> usize {
        match slot.checked_sub(self.column_slots) {
            None => self.at(self.lists, slot / 4, i),
            Some(beyond) => (block + self.block_size(beyond)) as usize,
        }
    }

    pub fn history_address(&self, i: u32, block: u32, slot: u32, part: u32) -> usize {
        match slot.checked_sub(self.column_slots) {
            None => self.at(self.histories, slot * self.history_records + part, i),
            Some(beyond) => (block + self.block_size(beyond) + 1 + slot % 4 * self.history_records + part) as usize,
        }
    }
}
