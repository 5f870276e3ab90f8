//! Between a [`Snapshot`] and the columns of `store.glsl`.

use glam::{UVec3, Vec3};

use super::Setup;
use super::layout::{BOUNDARY_HISTORIES, HEADER_COLUMNS, Layout, NEAR_BOUNDARY};
use super::snapshot::{Grain, Record, Snapshot, Springs};
use super::space::Fixed;

/// A copy of the device's buffers, or of their first columns.
pub struct Columns {
    pub layout: Layout,
    pub state: Vec<Record>,
    pub store: Vec<Record>,
}

/// The first three words of a record, as floats.
pub fn vector(record: Record) -> Vec3 {
    Vec3::from_slice(&record.map(f32::from_bits))
}

fn record(vector: Vec3, last: u32) -> Record {
    [vector.x.to_bits(), vector.y.to_bits(), vector.z.to_bits(), last]
}

impl Columns {
    /// The store is cut short where the rest of it is zero.
    pub fn pack(setup: &Setup, layout: Layout, snapshot: &Snapshot) -> Self {
        let has_history = !(snapshot.springs.is_empty() && snapshot.boundary_springs.is_empty());
        let store_size = if has_history { layout.pool } else { HEADER_COLUMNS * layout.capacity };
        let mut columns = Self {
            layout,
            state: vec![[0; 4]; layout.state_size() as usize],
            store: vec![[0; 4]; store_size as usize],
        };
        for (grain, i) in snapshot.grains.iter().zip(0..) {
            columns.put_grain(setup, i, grain);
        }
        for springs in snapshot.springs.chunk_by(|a, b| a.particle == b.particle) {
            columns.put_neighbours(springs, snapshot.clock as u32);
        }
        for springs in &snapshot.boundary_springs {
            let at = |column: u32| layout.at(layout.boundary_history, column, springs.particle);
            columns.store[at(springs.other)] = springs.sliding;
            if layout.history_records > 1 {
                columns.store[at(BOUNDARY_HISTORIES + springs.other)] = springs.rolling;
            }
            // It was near every boundary, as far as the next refresh needs to know.
            columns.store[layout.at(0, 2, springs.particle)][3] = 0x7f;
        }
        columns
    }

    fn put_grain(&mut self, setup: &Setup, i: u32, grain: &Grain) {
        let at = |column: u32| self.layout.at(0, column, i);
        let (Fixed { tile, within }, material) =
            (grain.position, setup.scene.groups[grain.group as usize].material.into());
        let (z, motion) = match setup.features.planar {
            true => (material, grain.velocity.with_z(grain.spin.z)),
            false => (within.z, grain.velocity),
        };
        self.state[at(0)] = [within.x, within.y, z, grain.radius.to_bits()];
        self.state[at(1)] = record(motion, grain.inverse_mass.to_bits());
        self.state[at(2)] = record(grain.spin, material);
        self.store[at(0)] = within.extend(0).into();
        self.store[at(1)] = tile.as_uvec3().extend(0).into();
        self.store[at(2)] = [grain.id, grain.group, 0, 0];
    }

    fn put_neighbours(&mut self, springs: &[Springs], clock: u32) {
        let (layout, i, count) = (self.layout, springs[0].particle, springs.len() as u32);
        let (block, block_slots) =
            (self.store.len() as u32, count.saturating_sub(layout.column_slots).next_multiple_of(4));
        self.store.resize((block + layout.block_size(block_slots)) as usize, [0; 4]);
        self.store[layout.at(0, 0, i)][3] = count;
        self.store[layout.at(0, 1, i)][3] = block_slots;
        self.store[layout.at(0, 2, i)][2] = block;
        for (springs, slot) in springs.iter().zip(0..) {
            self.store[layout.list_address(i, block, slot)][slot as usize % 4] = springs.other;
            self.store[layout.history_address(i, block, slot, 0)] = record(vector(springs.sliding), clock);
            if layout.history_records > 1 {
                self.store[layout.history_address(i, block, slot, 1)] = springs.rolling;
            }
        }
    }

    pub fn id(&self, i: u32) -> u32 {
        self.store[self.layout.at(0, 2, i)][0]
    }

    /// The slots among the first `count` that hold a particle, by ascending id.
    pub fn slots_by_id(&self, count: u32) -> Vec<u32> {
        let present = (0..count).filter(|&i| f32::from_bits(self.state[i as usize][3]) > 0.0);
        let mut keys: Vec<u64> = present.map(|i| u64::from(self.id(i)) << 32 | u64::from(i)).collect();
        keys.sort_unstable();
        keys.into_iter().map(|key| key as u32).collect()
    }

    pub fn grain(&self, setup: &Setup, i: u32) -> Grain {
        let at = |column: u32| self.layout.at(0, column, i);
        let (head, motion, [id, group, ..]) = (self.state[at(0)], self.state[at(1)], self.store[at(2)]);
        let counts = |record: Record| UVec3::from_slice(&record) * UVec3::new(1, 1, u32::from(!setup.features.planar));
        let anchor = Fixed { tile: counts(self.store[at(1)]).as_ivec3(), within: counts(self.store[at(0)]) };
        let (velocity, spin) = match setup.features.planar {
            true => (vector(motion).with_z(0.0), Vec3::ZERO.with_z(vector(motion).z)),
            false => (vector(motion), vector(self.state[at(2)])),
        };
        let position = setup.space.follow(anchor, counts(head));
        Grain {
            id,
            group,
            position,
            radius: f32::from_bits(head[3]),
            inverse_mass: f32::from_bits(motion[3]),
            velocity,
            spin,
        }
    }

    /// Fills in a snapshot's particles and their histories. It takes the whole store.
    pub fn unpack(&self, setup: &Setup, count: u32, snapshot: &mut Snapshot) {
        let (layout, slots) = (self.layout, self.slots_by_id(count));
        let mut index_of = vec![None; count as usize];
        for (&i, index) in slots.iter().zip(0..) {
            index_of[i as usize] = Some(index);
        }
        let rolling = |address: usize| if layout.history_records > 1 { self.store[address] } else { [0; 4] };
        for (&i, particle) in slots.iter().zip(0..) {
            snapshot.grains.push(self.grain(setup, i));
            let (neighbours, block) =
                (self.store[layout.at(0, 0, i)][3] & !NEAR_BOUNDARY, self.store[layout.at(0, 2, i)][2]);
            for slot in 0..neighbours {
                let sliding = self.store[layout.history_address(i, block, slot, 0)];
                let neighbour = self.store[layout.list_address(i, block, slot)][slot as usize % 4];
                if let Some(other) = index_of[neighbour as usize].filter(|_| sliding[3] == snapshot.clock as u32) {
                    let rolling = rolling(layout.history_address(i, block, slot, 1));
                    snapshot.springs.push(Springs { particle, other, sliding, rolling });
                }
            }
            for column in (0..BOUNDARY_HISTORIES).filter(|_| layout.has_boundary_history()) {
                let at = |column: u32| layout.at(layout.boundary_history, column, i);
                if self.store[at(column)][3] != 0 {
                    let (sliding, rolling) = (self.store[at(column)], rolling(at(BOUNDARY_HISTORIES + column)));
                    snapshot.boundary_springs.push(Springs { particle, other: column, sliding, rolling });
                }
            }
        }
        snapshot.springs.sort_unstable();
    }
}
