//! Putting a snapshot on the device.

use super::batch::Batch;
use super::fixtures::Fixtures;
use super::layout::Layout;
use super::setup::Setup;
use super::snapshot::Counters;
use super::storage::Storage;
use super::structs::Control;
use crate::error::Result;
use crate::gpu::{Commands, Gpu};

/// Puts a snapshot on the device, with room for `capacity` particles. The next submission must retune.
///
/// `batch_from` gives the batch that starts with the particle of a number, and is asked for them in order.
pub fn load(
    gpu: &Gpu,
    setup: &Setup,
    fixtures: &Fixtures,
    counters: &Counters,
    mut batch_from: impl FnMut(&Setup, u32) -> Result<Batch>,
    capacity: usize,
) -> Result<(Storage, Control)> {
    let layout = Layout::new(setup.features.switches, capacity);
    let mut storage = Storage::new(gpu, layout, counters.clock)?;
    let mut control = Control::new(counters.next_id, layout.pool_start);
    while control.count < counters.count {
        let batch = batch_from(setup, control.count)?;
        let copy = batch.into_records(setup, control.count, control.store_used, counters.clock);
        storage.upload(gpu, control.count, &copy, counters.clock)?;
        control.add(&copy);
    }

    let mut commands = Commands::begin(gpu)?;
    commands.write(&fixtures.control, &[control])?;
    commands.write(&fixtures.groups, &counters.groups)?;
    commands.write(&fixtures.tallies, &counters.tallies)?;
    commands.write(&fixtures.past_poses, &counters.past_poses)?;
    commands.finish()?;
    Ok((storage, control))
}
