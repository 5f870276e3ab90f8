//! The device buffers that grow with the number of particles, and copying columns to and from them.

use rayon::prelude::*;
use vulkano::buffer::Subbuffer;

use super::bonds::BondBuffer;
use super::interface::{self as shared, ColumnSet, DeviceColumn, StorageSwitches};
use super::layout::{Layout, RECORD_BYTES};
use super::parts::Parts;
use super::records::{ParticleRecords, Record};
use super::room::{check_room, part_size};
use super::setup::Setup;
use super::springs::RecordsWithPool;
use super::structs::ListedContact;
use crate::error::Result;
use crate::gpu::{Binding, Commands, Gpu, VulkanResult};

/// Columns are read back together until they have this many records, which saves small scenes a wait for each.
const RECORDS_PER_READ: u32 = 500_000;

pub struct Storage {
    pub layout: Layout,
    /// The current one for a substep is that of its clock's parity.
    states: [Parts; 2],
    store: Parts,
    pub part_size: u32,
    pub grid: Subbuffer<[u32]>,
    near_list: Subbuffer<[u32]>,
    clump_list: Subbuffer<[u32]>,
    pub listed: Subbuffer<[ListedContact]>,
}

impl Storage {
    /// Room for particles as they stand before the substep `clock`. What is not put there starts as zeros.
    pub fn new(gpu: &Gpu, layout: Layout, clock: u64) -> Result<Self> {
        check_room(gpu, &layout)?;
        let part_size = part_size(gpu, layout.capacity);
        let state = || Parts::new(gpu, layout.state_size(), part_size);
        let storage = Self {
            layout,
            states: [state()?, state()?],
            store: Parts::new(gpu, layout.store_size, part_size)?,
            part_size,
            grid: gpu.buffer(layout.grid_size as usize)?,
            near_list: gpu.buffer(layout.capacity as usize)?,
            clump_list: gpu.buffer(layout.most_clumps() as usize)?,
            listed: gpu.buffer(0)?,
        };
        let mut commands = Commands::begin(gpu)?;
        commands.fill(&storage.grid, 0)?;
        for column in lasting_columns().filter(|column| column.is_cleared()) {
            for repeat in 0..column.width(&layout.switches) {
                commands.fill(&storage.column(column, repeat, layout.capacity, clock), 0)?;
            }
        }
        storage.store.clear(&mut commands, layout.pool_start..layout.store_size)?;
        commands.finish()?;
        Ok(storage)
    }

    /// Puts some particles at the indices from `first` on, and their blocks in the pool.
    pub fn upload(&mut self, gpu: &Gpu, first: u32, copy: &RecordsWithPool, clock: u64) -> Result<()> {
        let pool_end = u64::from(copy.pool_start) + copy.pool.len() as u64;
        if pool_end > self.layout.store_size.into() {
            self.grow_pool(gpu, pool_end)?;
        }
        let count = copy.records.count();
        let mut commands = Commands::begin(gpu)?;
        for column in lasting_columns() {
            for (records, repeat) in copy.records.column(column).chunks(count as usize).zip(0..) {
                let so_far = self.column(column, repeat, first + count, clock);
                commands.write(&so_far.slice(u64::from(first)..), records)?;
            }
        }
        let mut unwritten = &copy.pool[..];
        for piece in self.store.pieces(copy.pool_start..pool_end as u32) {
            let records;
            (records, unwritten) = unwritten.split_at(piece.len() as usize);
            commands.write(&piece, records)?;
        }
        commands.finish()
    }

    /// These columns of the first `count` particles, before the substep `clock`.
    pub fn download(
        &self,
        gpu: &Gpu,
        columns: impl IntoIterator<Item = DeviceColumn>,
        count: u32,
        clock: u64,
    ) -> Result<ParticleRecords> {
        let mut records = ParticleRecords::new(self.layout.switches, count);
        self.read_columns(gpu, columns, count, clock, |column, repeat, all| {
            records.repeat_mut(column, repeat).copy_from_slice(all);
        })?;
        Ok(records)
    }

    /// All that lasts from one substep to the next, for those of the first `count` particles that have these indices.
    pub fn gather(&self, gpu: &Gpu, indices: &[u32], count: u32, clock: u64) -> Result<ParticleRecords> {
        let mut records = ParticleRecords::new(self.layout.switches, indices.len() as u32);
        self.read_columns(gpu, lasting_columns(), count, clock, |column, repeat, all| {
            let chosen = records.repeat_mut(column, repeat);
            chosen.par_iter_mut().zip(indices).for_each(|(record, &i)| *record = all[i as usize]);
        })?;
        Ok(records)
    }

    /// The pool up to this address.
    pub fn download_pool(&self, gpu: &Gpu, end: u32) -> Result<Vec<Record>> {
        let pieces = self.store.pieces(self.layout.pool_start..end);
        Ok(pieces.map(|piece| gpu.download(&piece)).collect::<Result<Vec<_>>>()?.concat())
    }

    /// Lengthens the pool beyond the address `wanted_end`, with a share to spare.
    pub fn grow_pool(&mut self, gpu: &Gpu, wanted_end: u64) -> Result<()> {
        let wanted = wanted_end - u64::from(self.layout.pool_start);
        self.layout.store_size = (wanted_end + wanted / 2).min(u32::MAX.into()) as u32;
        check_room(gpu, &self.layout)?;
        self.store.lengthen(gpu, self.layout.store_size)
    }

    pub fn switches(&self, gpu: &Gpu, setup: &Setup, bonds: &BondBuffer) -> StorageSwitches {
        StorageSwitches {
            levels: setup.tuning.level_radii.len() as u32,
            state_width: ColumnSet::State.width(&self.layout.switches),
            store_width: ColumnSet::Store.width(&self.layout.switches),
            state_parts: self.states[0].buffers.len() as u32,
            store_parts: self.store.buffers.len() as u32,
            oversize_state: self.states[0].buffers[0].size() > gpu.max_bound_bytes(),
            oversize_store: self.store.buffers[0].size() > gpu.max_bound_bytes(),
            oversize_bonds: bonds.is_oversize(),
        }
    }

    /// For the substep `clock`, and any other of the same parity.
    ///
    /// Each binding has one purpose, but four short-lived ones borrow memory that is idle while they are in use:
    /// - `BINNED` lasts through a rebuild, which ends before anything of the next state is written.
    /// - `STAGING` lasts through the last two stages of a sort. Only the first two use `BINNED`.
    /// - `OLD_INDICES` lasts through a sort, after which the near list is always made again.
    /// - `DEFERRED_LIST` lasts through a substep, and only a rebuild reads where the grid's buckets start.
    pub fn bindings(&self, gpu: &Gpu, clock: u64) -> Vec<Binding> {
        let next = self.next(clock);
        let record_buffers = [
            (shared::CURRENT_BINDING, self.current(clock)),
            (shared::NEXT_BINDING, next),
            (shared::STORE_BINDING, &self.store),
            (shared::BINNED_BINDING, next),
            (shared::STAGING_BINDING, next),
        ];
        let bucket_starts = self.grid.clone().slice(u64::from(self.layout.bucket_starts)..self.layout.run_sums.into());
        let word_buffers = [
            (shared::DEFERRED_LIST_BINDING, &bucket_starts),
            (shared::GRID_BINDING, &self.grid),
            (shared::NEAR_LIST_BINDING, &self.near_list),
            (shared::OLD_INDICES_BINDING, &self.near_list),
            (shared::CLUMP_LIST_BINDING, &self.clump_list),
        ];
        let mut bindings = vec![Binding::buffer(shared::LISTED_BINDING, &self.listed)];
        for (number, parts) in record_buffers {
            let buffer = &parts.buffers[0];
            // An oversize buffer is not written through its second binding, but something must be there.
            let bindable = buffer.clone().slice(..buffer.len().min(gpu.max_bound_bytes() / RECORD_BYTES));
            bindings.extend([Binding::array(number, &parts.buffers), Binding::buffer(number + 1, &bindable)]);
        }
        for (number, buffer) in word_buffers {
            bindings.extend([Binding::buffer(number, buffer), Binding::buffer(number + 1, buffer)]);
        }
        bindings
    }

    fn current(&self, clock: u64) -> &Parts {
        &self.states[clock as usize % 2]
    }

    fn next(&self, clock: u64) -> &Parts {
        self.current(clock + 1)
    }

    /// Hands each record of each column to `take`, for all the particles at once. Only a few are on the host at a time.
    fn read_columns(
        &self,
        gpu: &Gpu,
        columns: impl IntoIterator<Item = DeviceColumn>,
        count: u32,
        clock: u64,
        mut take: impl FnMut(DeviceColumn, u32, &[Record]),
    ) -> Result<()> {
        if count == 0 {
            return Ok(());
        }
        let repeats = |column: DeviceColumn| (0..column.width(&self.layout.switches)).map(move |k| (column, k));
        let wanted: Vec<(DeviceColumn, u32)> = columns.into_iter().flat_map(repeats).collect();
        for some in wanted.chunks(RECORDS_PER_READ.div_ceil(count) as usize) {
            let mut commands = Commands::begin(gpu)?;
            let copies = some.iter().map(|&(column, repeat)| commands.read(&self.column(column, repeat, count, clock)));
            let copies = copies.collect::<Result<Vec<_>>>()?;
            commands.finish()?;
            for (&(column, repeat), copy) in some.iter().zip(copies) {
                take(column, repeat, &copy.read().failed_to("read a buffer")?);
            }
        }
        Ok(())
    }

    /// The records numbered `repeat` in a column, of the first `count` particles.
    pub fn column(&self, column: DeviceColumn, repeat: u32, count: u32, clock: u64) -> Subbuffer<[Record]> {
        debug_assert!(count <= self.layout.capacity);
        let buffer = match column.set() {
            ColumnSet::State => self.current(clock),
            ColumnSet::Store => &self.store,
            ColumnSet::Binned
            | ColumnSet::BoundarySums
            | ColumnSet::SphereSums
            | ColumnSet::Census
            | ColumnSet::Shown => self.next(clock),
        };
        let start = self.layout.address(column, repeat);
        buffer.pieces(start..start + count).next().expect("a column lies in one part, and `count` is not 0")
    }
}

fn lasting_columns() -> impl Iterator<Item = DeviceColumn> {
    ColumnSet::State.columns().chain(ColumnSet::Store.columns())
}
