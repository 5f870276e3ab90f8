//! Taking a snapshot of the pipeline, and starting afresh from it.

use super::Pipeline;
use crate::error::Result;
use crate::particles::batch::Batch;
use crate::particles::features::Features;
use crate::particles::fixtures::mobilities_for;
use crate::particles::loading::load;
use crate::particles::setup::Setup;
use crate::particles::snapshot::{Counters, DeviceBatches};
use crate::particles::storage::Storage;
use crate::particles::structs::Control;
use crate::particles::tallies::SolidTally;

impl Pipeline {
    /// The pipeline must have settled.
    pub fn snapshot(&self, tallies: Vec<SolidTally>) -> Result<(Counters, DeviceBatches<'_>)> {
        debug_assert!(self.in_flight.is_empty());
        let batches = DeviceBatches::new(&self.gpu, &self.storage, &self.control, self.clock)?;
        let mut past_poses = self.gpu.download(&self.fixtures.past_poses)?;
        past_poses.truncate(self.setup.past_pose_count());
        let counters = Counters {
            clock: self.clock,
            next_id: self.control.next_id,
            count: batches.count(),
            groups: self.groups.clone(),
            tallies,
            past_poses,
        };
        Ok((counters, batches))
    }

    /// Lays the particles out afresh without the removed ones, in as much room as `capacity_for` their counters gives.
    pub fn reload(
        &mut self,
        tallies: Vec<SolidTally>,
        capacity_for: impl FnOnce(&Counters) -> Result<usize>,
    ) -> Result<()> {
        let (counters, mut batches) = self.snapshot(tallies)?;
        let capacity = capacity_for(&counters)?;
        let batch_from = |setup: &Setup, first| batches.read(setup, first);
        let (storage, control) = load(&self.gpu, &self.setup, &self.fixtures, &counters, batch_from, capacity)?;
        self.go_on_from(storage, control)
    }

    /// Lays them out afresh for other features, such as rolling friction. Their contacts keep their histories.
    pub fn reload_with(&mut self, features: Features, tallies: Vec<SolidTally>) -> Result<()> {
        let (counters, mut batches) = self.snapshot(tallies)?;
        // A batch's records depend on the features, and its bytes do not.
        let firsts = (0..counters.count).step_by(batches.batch_size);
        let pieces = firsts.map(|first| batches.read(&self.setup, first)?.encode());
        let mut pieces = pieces.collect::<Result<Vec<_>>>()?.into_iter();
        let batch_from = |setup: &Setup, _| {
            let batch = pieces.next().and_then(|bytes| Batch::decode(setup, &bytes));
            Ok(batch.expect("the features that a change can bring in save no words of their own"))
        };
        self.setup.features = features;
        self.fixtures.mobilities = mobilities_for(&self.gpu, &self.setup)?;
        self.refreshed_for = Default::default();
        let capacity = self.storage.layout.capacity as usize;
        // The old buffers do not suit the new features, so there is no way back.
        let loaded = load(&self.gpu, &self.setup, &self.fixtures, &counters, batch_from, capacity);
        let (storage, control) = loaded.inspect_err(|error| self.failure = Some(error.clone()))?;
        self.go_on_from(storage, control)
    }

    fn go_on_from(&mut self, storage: Storage, control: Control) -> Result<()> {
        self.storage = storage;
        self.control = Control { bond_changes: self.control.bond_changes, ..control };
        self.gpu.write(&self.fixtures.control, &[self.control])?;
        self.forget_lists();
        self.sort_at = 0;
        self.setup.tuning.restart_measuring();
        self.rebind();
        Ok(())
    }
}
