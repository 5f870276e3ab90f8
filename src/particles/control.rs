//! The host's changes to the state of the pipeline, which `control.glsl` describes.

use glam::IVec3;

use super::interface::tile;
use super::springs::RecordsWithPool;
use super::structs::Control;

impl Control {
    /// For buffers that hold no particle yet. The first dispatches will rebuild the lists.
    pub fn new(next_id: u32, store_used: u32) -> Self {
        Self {
            strides: Default::default(),
            lowest_tile: [0; 3],
            count: 0,
            highest_tile: [0; 3],
            next_id,
            wants_rebuild: 1,
            is_rebuilding: 0,
            near_count: 0,
            store_used,
            halt_reasons: 0,
            halt_clock: 0,
            blown_up_id: u32::MAX,
            rebuilds: 0,
            fast_clock: 0,
            deep_id: u32::MAX,
            has_been_deep: 0,
            contacts_listed: 0,
            emission_clock: 0,
            first_emitted_id: 0,
            clump_count: 0,
            bond_changes: 0,
        }
    }

    /// Notes particles that have just been put on the device, after those that were there.
    pub fn add(&mut self, copy: &RecordsWithPool) {
        let earlier = (self.count > 0).then(|| [self.lowest_tile, self.highest_tile].map(IVec3::from));
        let added = (0..copy.records.count()).map(|i| copy.records.get(tile::INDEX, i));
        let tiles = added.chain(earlier.into_iter().flatten());
        self.lowest_tile = tiles.clone().reduce(IVec3::min).unwrap_or_default().into();
        self.highest_tile = tiles.reduce(IVec3::max).unwrap_or_default().into();
        self.count += copy.records.count();
        self.store_used += copy.pool.len() as u32;
    }

    /// Lets dispatches run again after a halt, starting with a rebuild.
    pub fn restart(&mut self) {
        self.wants_rebuild = 1;
        self.halt_reasons = 0;
        self.halt_clock = 0;
    }

    pub fn has_halted_for(&self, reason: u32) -> bool {
        self.halt_reasons & reason != 0
    }
}
