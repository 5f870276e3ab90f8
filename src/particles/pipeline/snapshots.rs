//! Taking a snapshot of the pipeline, and starting afresh from it.

use super::Pipeline;
use crate::error::Result;
use crate::particles::loading::load;
use crate::particles::setup::Setup;
use crate::particles::snapshot::{Counters, DeviceBatches};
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
        let bond_changes = self.control.bond_changes;
        (self.storage, self.control) = load(&self.gpu, &self.setup, &self.fixtures, &counters, batch_from, capacity)?;
        self.control.bond_changes = bond_changes;
        self.gpu.write(&self.fixtures.control, &[self.control])?;
        self.forget_lists();
        self.sort_at = 0;
        self.setup.tuning.restart_measuring();
        self.rebind();
        Ok(())
    }
}
