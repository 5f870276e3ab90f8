//! Contact histories: as a checkpoint lists them, and as they lie in the columns and the pool.

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::interface::{
    BOUNDARY_HISTORIES, DeviceColumn, NEAR_BOUNDARY, NEIGHBOUR_COUNT_BITS, SIDES_AND_TERRAIN, anchor, links, tile,
};
use super::records::{ParticleRecords, Record};

pub const MAX_NEIGHBOURS: u32 = (1 << NEIGHBOUR_COUNT_BITS) - 1;
/// The records of one history, as in `neighbour_lists.glsl`.
const SLIDING_SPRING: u32 = 0;
const ROLLING_SPRING: u32 = 1;
/// A spring takes the words before this one. A sliding spring in a block has here the clock at which it is valid, and
/// one with a boundary has its key.
const LAST_WORD: usize = 3;
/// In place of the number of a particle that has been removed.
pub const NO_NUMBER: u32 = u32::MAX;

/// The history of one contact, as one particle holds it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Springs {
    /// An index into the batch's particles.
    pub particle: u32,
    /// The number of another particle among all of the snapshot's, or which of the particle's contacts with boundaries this is.
    pub other: u32,
    pub sliding: Record,
    pub rolling: Record,
}

/// The particles' columns, with a part of the pool that has their blocks.
pub struct RecordsWithPool {
    pub records: ParticleRecords,
    pub pool: Vec<Record>,
    /// Where that part starts in the store.
    pub pool_start: u32,
}

/// Where one record of a particle's list or histories lies.
#[derive(Clone, Copy)]
enum Address {
    InColumn { column: DeviceColumn, repeat: u32 },
    InPool { address: u32 },
}

impl RecordsWithPool {
    pub fn neighbour_count(&self, i: u32) -> u32 {
        self.records.get(anchor::NEIGHBOURS, i) & MAX_NEIGHBOURS
    }

    /// A bit for each slot in the columns that has a history.
    fn last_contacts(&self, i: u32) -> u32 {
        (self.records.get(anchor::NEIGHBOURS, i) & !NEAR_BOUNDARY) >> NEIGHBOUR_COUNT_BITS
    }

    pub fn neighbour(&self, i: u32, slot: u32) -> u32 {
        self.read(i, self.list_address(i, slot))[slot as usize % 4]
    }

    /// The contacts between particles that are valid at `clock`. `numbers` has one for each index on the device.
    pub fn springs(&self, numbers: &[u32], clock: u32) -> Vec<Springs> {
        let springs_in = |particle: u32, slot: u32| {
            let other = numbers[self.neighbour(particle, slot) as usize];
            // A neighbour may have been removed since it was listed.
            let is_valid = other != NO_NUMBER && self.has_history(particle, slot, clock);
            let spring = |spring| self.spring(particle, slot, spring);
            let rolling = || if self.has_rolling() { spring(ROLLING_SPRING) } else { Record::default() };
            is_valid.then(|| Springs { particle, other, sliding: spring(SLIDING_SPRING), rolling: rolling() })
        };
        let springs_of = |i: u32| (0..self.neighbour_count(i)).filter_map(move |slot| springs_in(i, slot));
        let mut springs: Vec<Springs> = (0..self.records.count()).into_par_iter().flat_map_iter(springs_of).collect();
        springs.par_sort_unstable();
        springs
    }

    /// The particles' contacts with boundaries.
    pub fn boundary_springs(&self) -> Vec<Springs> {
        let mut springs = Vec::new();
        if !self.records.switches().has_boundaries {
            return springs;
        }
        for particle in 0..self.records.count() {
            let has_block = self.records.get(tile::MEMORY_BLOCK, particle) != 0;
            for other in 0..if has_block { BOUNDARY_HISTORIES } else { 1 } {
                let spring = |spring| self.read(particle, self.memory_address(particle, other, spring));
                let sliding = spring(SLIDING_SPRING);
                if sliding[LAST_WORD] != 0 {
                    let rolling = if self.has_rolling() { spring(ROLLING_SPRING) } else { Record::default() };
                    springs.push(Springs { particle, other, sliding, rolling });
                }
            }
        }
        springs
    }

    /// Makes each particle's list from its contacts, which must be in order. The next rebuild adds the rest.
    pub fn put_springs(&mut self, springs: &[Springs], clock: u32) {
        for own in springs.chunk_by(|a, b| a.particle == b.particle) {
            let i = own[0].particle;
            self.start_list(i, own.len() as u32);
            for (springs, slot) in own.iter().zip(0..) {
                self.write(i, self.list_address(i, slot))[slot as usize % 4] = springs.other;
                self.put_spring(i, slot, SLIDING_SPRING, springs.sliding);
                if self.has_rolling() {
                    self.put_spring(i, slot, ROLLING_SPRING, springs.rolling);
                }
                if slot >= self.records.switches().column_slots {
                    self.write(i, self.spring_address(i, slot, SLIDING_SPRING))[LAST_WORD] = clock;
                }
            }
        }
    }

    pub fn put_boundary_springs(&mut self, springs: &[Springs]) {
        for &Springs { particle, other, sliding, rolling } in springs {
            if other > 0 && self.records.get(tile::MEMORY_BLOCK, particle) == 0 {
                let block = self.take_block((BOUNDARY_HISTORIES - 1) * self.records.switches().history_records);
                self.records.set(tile::MEMORY_BLOCK, particle, block);
            }
            *self.write(particle, self.memory_address(particle, other, SLIDING_SPRING)) = sliding;
            if self.has_rolling() {
                *self.write(particle, self.memory_address(particle, other, ROLLING_SPRING)) = rolling;
            }
            // The next refresh looks at the springs only of a particle that was near a boundary.
            self.records.set(links::NEAR_FLAGS, particle, SIDES_AND_TERRAIN);
        }
    }

    /// Gives a particle a list of this many contacts, with a block for the part that its columns have no room for.
    fn start_list(&mut self, i: u32, count: u32) {
        let in_columns = count.min(self.records.switches().column_slots);
        let contacts = (1 << in_columns) - 1;
        self.records.set(anchor::NEIGHBOURS, i, count | contacts << NEIGHBOUR_COUNT_BITS);
        let slots = (count - in_columns).next_multiple_of(4);
        if slots > 0 {
            let header = self.take_block(1 + self.block_size(slots));
            *self.write(i, Address::InPool { address: header }) = [slots; 4];
            self.records.set(links::BLOCK, i, header + 1);
        }
    }

    fn take_block(&mut self, records: u32) -> u32 {
        let block = self.pool_start + self.pool.len() as u32;
        self.pool.resize(self.pool.len() + records as usize, Record::default());
        block
    }

    fn has_history(&self, i: u32, slot: u32, clock: u32) -> bool {
        match slot < self.records.switches().column_slots {
            true => self.last_contacts(i) >> slot & 1 != 0,
            false => self.read(i, self.spring_address(i, slot, SLIDING_SPRING))[LAST_WORD] == clock,
        }
    }

    fn spring(&self, i: u32, slot: u32, spring: u32) -> Record {
        let [x, y, z] = self.spring_words(i, slot, spring).map(|(address, word)| self.read(i, address)[word]);
        [x, y, z, 0]
    }

    fn put_spring(&mut self, i: u32, slot: u32, spring: u32, value: Record) {
        for ((address, word), bits) in self.spring_words(i, slot, spring).into_iter().zip(value) {
            self.write(i, address)[word] = bits;
        }
    }

    /// The record and the word of each of a spring's components.
    fn spring_words(&self, i: u32, slot: u32, spring: u32) -> [(Address, usize); 3] {
        let own_records = self.records.switches().history_columns;
        let address = self.spring_address(i, slot, spring);
        std::array::from_fn(|k| match address {
            Address::InColumn { column, repeat } if repeat >= own_records => {
                (Address::InColumn { column, repeat: 3 * (repeat - own_records) + k as u32 }, LAST_WORD)
            }
            _ => (address, k),
        })
    }

    fn has_rolling(&self) -> bool {
        self.records.switches().rolling
    }

    /// The records that a block takes for this many slots, rounded down to a multiple of 4.
    fn block_size(&self, slots: u32) -> u32 {
        slots / 4 * (1 + 4 * self.records.switches().history_records)
    }

    fn list_address(&self, i: u32, slot: u32) -> Address {
        match slot.checked_sub(self.records.switches().column_slots) {
            None => Address::InColumn { column: DeviceColumn::NeighbourList, repeat: slot / 4 },
            Some(beyond) => Address::InPool { address: self.records.get(links::BLOCK, i) + self.block_size(beyond) },
        }
    }

    /// Where a spring would lie if each had a record of its own.
    fn spring_address(&self, i: u32, slot: u32, spring: u32) -> Address {
        let stride = self.records.switches().history_records;
        match self.list_address(i, slot) {
            Address::InColumn { .. } => {
                let rank = (self.last_contacts(i) & ((1 << slot) - 1)).count_ones();
                Address::InColumn { column: DeviceColumn::ContactHistory, repeat: rank * stride + spring }
            }
            Address::InPool { address } => Address::InPool { address: address + 1 + slot % 4 * stride + spring },
        }
    }

    /// Where a spring lies for a particle's contact number `k` with a boundary, as in `boundary_memory.glsl`.
    fn memory_address(&self, i: u32, k: u32, spring: u32) -> Address {
        let stride = self.records.switches().history_records;
        match (k, spring) {
            (0, SLIDING_SPRING) => Address::InColumn { column: DeviceColumn::BoundarySliding, repeat: 0 },
            (0, _) => Address::InColumn { column: DeviceColumn::BoundaryRolling, repeat: 0 },
            _ => Address::InPool { address: self.records.get(tile::MEMORY_BLOCK, i) + (k - 1) * stride + spring },
        }
    }

    fn read(&self, i: u32, address: Address) -> Record {
        match address {
            Address::InColumn { column, repeat } => self.records.record(column, repeat, i),
            Address::InPool { address } => self.pool[(address - self.pool_start) as usize],
        }
    }

    fn write(&mut self, i: u32, address: Address) -> &mut Record {
        match address {
            Address::InColumn { column, repeat } => self.records.record_mut(column, repeat, i),
            Address::InPool { address } => &mut self.pool[(address - self.pool_start) as usize],
        }
    }
}
