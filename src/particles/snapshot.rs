//! All that decides the particles' future, apart from how it lies in the device's memory.
//!
//! A snapshot is its counters, and then its particles in batches. Each of those is one piece of a checkpoint.

use super::batch::{Batch, batch_size};
use super::conversion::indices_by_id;
use super::interface::DeviceColumn;
use super::records::ParticleRecords;
use super::setup::{Setup, sphere_count};
use super::springs::{NO_NUMBER, RecordsWithPool};
use super::storage::Storage;
use super::structs::{Control, GroupCounts};
use super::tallies::SolidTally;
use crate::error::Result;
use crate::gpu::Gpu;
use crate::state::{ObjectId, State};

/// The number of a run's first substep.
pub const FIRST_CLOCK: u64 = 1;

/// The shaders' `SolidPose`.
pub type PastPose = [f32; 12];

/// The part of a snapshot that belongs to no one particle.
#[derive(Clone)]
pub struct Counters {
    /// The number of the coming substep.
    pub clock: u64,
    pub next_id: u32,
    /// The particles in all the batches.
    pub count: u32,
    pub groups: Vec<GroupCounts>,
    pub tallies: Vec<SolidTally>,
    /// Where the solids stood one substep ago. Only a scene with a sensor or a sink that moves has and saves these.
    pub past_poses: Vec<PastPose>,
}

/// Reads the particles that are on a device as batches.
pub struct DeviceBatches<'a> {
    gpu: &'a Gpu,
    storage: &'a Storage,
    clock: u64,
    /// The index on the device of each particle that has not been removed, by ascending id.
    indices: Vec<u32>,
    /// The inverse of `indices`, for every index in use.
    numbers: Vec<u32>,
    /// The whole pool, and the records of the batch that is being read.
    copy: RecordsWithPool,
    pub batch_size: usize,
}

impl Counters {
    /// The scene at step 0.
    pub fn at_start(setup: &Setup) -> Self {
        let grains = &setup.scene.particles.columns;
        Self {
            clock: FIRST_CLOCK,
            next_id: grains.len() as u32,
            count: sphere_count(&setup.scene, grains) as u32,
            groups: vec![GroupCounts { emitted: 0, removed: 0 }; setup.scene.groups.len()],
            tallies: vec![SolidTally::default(); setup.met.solids.len()],
            past_poses: no_past_poses(setup),
        }
    }

    /// For a physical state.
    pub fn of_state(setup: &Setup, state: &State) -> Self {
        let groups: Vec<GroupCounts> = (state.groups.iter())
            .map(|group| GroupCounts { emitted: group.emitted as u32, removed: group.removed as u32 })
            .collect();
        let placed = setup.scene.particles.columns.len() as u32;
        let emitted: u32 = groups.iter().map(|group| group.emitted).sum();
        let tally = |&object: &ObjectId| match state.sensors.iter().find(|sensor| sensor.object == object) {
            Some(sensor) => SolidTally::of_sensor(sensor, &setup.units),
            None => SolidTally::default(),
        };
        Self {
            clock: FIRST_CLOCK,
            next_id: placed + emitted,
            count: sphere_count(&setup.scene, &state.particles) as u32,
            groups,
            tallies: setup.met.solids.iter().map(tally).collect(),
            past_poses: no_past_poses(setup),
        }
    }

    pub fn encode(&self) -> postcard::Result<Vec<u8>> {
        let Self { clock, next_id, count, groups, tallies, past_poses } = self;
        let groups: Vec<(u32, u32)> = groups.iter().map(|group| (group.emitted, group.removed)).collect();
        postcard::to_stdvec(&(clock, next_id, count, groups, tallies, past_poses))
    }

    /// None if the bytes are not what [`Self::encode`] gives.
    pub fn decode(bytes: &[u8]) -> Option<Self> {
        let (clock, next_id, count, groups, tallies, past_poses) = postcard::from_bytes(bytes).ok()?;
        let groups: Vec<(u32, u32)> = groups;
        let groups = groups.into_iter().map(|(emitted, removed)| GroupCounts { emitted, removed }).collect();
        Some(Self { clock, next_id, count, groups, tallies, past_poses })
    }

    pub fn suit(&self, setup: &Setup) -> bool {
        self.groups.len() == setup.scene.groups.len()
            && self.tallies.len() == setup.met.solids.len()
            && self.past_poses.len() == setup.past_pose_count()
    }
}

impl<'a> DeviceBatches<'a> {
    /// The device must be idle, before the substep `clock`.
    pub fn new(gpu: &'a Gpu, storage: &'a Storage, control: &Control, clock: u64) -> Result<Self> {
        let columns = [DeviceColumn::Head, DeviceColumn::Links, DeviceColumn::ClumpPart];
        let indices = indices_by_id(&storage.download(gpu, columns, control.count, clock)?);
        let mut numbers = vec![NO_NUMBER; control.count as usize];
        for (&i, number) in indices.iter().zip(0..) {
            numbers[i as usize] = number;
        }
        let copy = RecordsWithPool {
            records: ParticleRecords::new(storage.layout.switches, 0),
            pool: storage.download_pool(gpu, control.store_used)?,
            pool_start: storage.layout.pool_start,
        };
        Ok(Self { gpu, storage, clock, batch_size: batch_size(indices.len()), indices, numbers, copy })
    }

    /// The particles in all the batches.
    pub fn count(&self) -> u32 {
        self.indices.len() as u32
    }

    /// The batch that starts with particle number `first`.
    pub fn read(&mut self, setup: &Setup, first: u32) -> Result<Batch> {
        let rest = &self.indices[first as usize..];
        let indices = &rest[..rest.len().min(self.batch_size)];
        self.copy.records = self.storage.gather(self.gpu, indices, self.numbers.len() as u32, self.clock)?;
        Ok(Batch::of_device(setup, &mut self.copy, &self.numbers, self.clock))
    }
}

/// The first substep has no past, so nothing reads these.
fn no_past_poses(setup: &Setup) -> Vec<PastPose> {
    vec![PastPose::default(); setup.past_pose_count()]
}
