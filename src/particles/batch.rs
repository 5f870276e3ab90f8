//! Some of a snapshot's particles, with their contact histories.
//!
//! Particles go to and from the device a batch at a time, so that the host never holds all that the device does.
//!
//! A batch's bytes are postcard's encoding of its fields in order. The particles are a list of rows, and each row holds
//! the attributes that their declaration says are saved.

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::conversion::{add_derived, order_of_places, position_of, to_device};
use super::interface::{BOUNDARY_HISTORIES, Scalar, links, tile};
use super::records::ParticleRecords;
use super::setup::Setup;
use super::springs::{RecordsWithPool, Springs};
use crate::error::{Error, Result};
use crate::state::ParticleColumns;

/// Each batch that is read back passes over all the device's columns, so there are no more batches than this.
const MAX_BATCHES: usize = 10;
const MIN_BATCH_SIZE: usize = 50_000;

pub struct Batch {
    /// By ascending id if they come from the device. Each one's tile is that of its position.
    pub particles: ParticleRecords,
    /// By ascending particle, then other.
    springs: Vec<Springs>,
    boundary_springs: Vec<Springs>,
}

/// The particles in each batch but the last. It depends on no device, so neither do the bytes of a checkpoint.
pub fn batch_size(count: usize) -> usize {
    count.div_ceil(MAX_BATCHES).max(MIN_BATCH_SIZE)
}

impl Batch {
    /// The batch that starts with the grain `next`, which it moves past its own. Its contacts have no history.
    pub fn of_columns(setup: &Setup, all: &ParticleColumns, next: &mut usize) -> Self {
        let indices = *next..all.len().min(*next + batch_size(all.len()));
        *next = indices.end;
        let (mut particles, order) = rayon::join(
            || to_device(setup, all, indices.clone()),
            || order_of_places(setup, &all.position[indices.clone()]),
        );
        particles.reorder(&order);
        if setup.features.switches.has_clumps {
            particles = setup.clumps.expand(&setup.space, &particles);
        }
        Self { particles, springs: Vec::new(), boundary_springs: Vec::new() }
    }

    /// Takes the records out of a copy of some particles. `numbers` has one for each index on the device.
    pub fn of_device(setup: &Setup, copy: &mut RecordsWithPool, numbers: &[u32], clock: u64) -> Self {
        let springs = copy.springs(numbers, clock as u32);
        let boundary_springs = copy.boundary_springs();
        let mut particles = copy.records.select_saved();
        for i in 0..particles.count() {
            particles.set(tile::INDEX, i, position_of(setup, &copy.records, i).tile);
        }
        copy.records = ParticleRecords::new(setup.features.switches, 0);
        Self { particles, springs, boundary_springs }
    }

    /// What goes to the device before the substep `clock`, from the index `first` and the address `pool_start` on.
    pub fn into_records(self, setup: &Setup, first: u32, pool_start: u32, clock: u64) -> RecordsWithPool {
        let mut copy = RecordsWithPool { records: self.particles, pool: Vec::new(), pool_start };
        add_derived(setup, &mut copy.records, first);
        copy.put_springs(&self.springs, clock as u32);
        copy.put_boundary_springs(&self.boundary_springs);
        copy
    }

    pub fn encode(&self) -> Result<Vec<u8>> {
        self.to_bytes().map_err(cannot_store)
    }

    fn to_bytes(&self) -> postcard::Result<Vec<u8>> {
        let mut bytes = Vec::new();
        put(&mut bytes, self.particles.count())?;
        let words = self.particles.saved_words();
        for i in 0..self.particles.count() {
            for &word in &words {
                let bits = self.particles.saved_word(word, i);
                match word.scalar {
                    Scalar::Uint => put(&mut bytes, bits)?,
                    Scalar::Int => put(&mut bytes, bits.cast_signed())?,
                    Scalar::Float => put(&mut bytes, f32::from_bits(bits))?,
                }
            }
        }
        put(&mut bytes, (&self.springs, &self.boundary_springs))?;
        Ok(bytes)
    }

    /// None if the bytes are not what [`Self::encode`] gives.
    pub fn decode(setup: &Setup, mut bytes: &[u8]) -> Option<Self> {
        let count: u32 = take(&mut bytes)?;
        let mut particles = ParticleRecords::new(setup.features.switches, count);
        let words = particles.saved_words();
        // Each word takes at least a byte, so a wrong count is found before it takes any memory.
        if bytes.len() / words.len() < count as usize {
            return None;
        }
        for i in 0..count {
            for &word in &words {
                let bits = match word.scalar {
                    Scalar::Uint => take::<u32>(&mut bytes)?,
                    Scalar::Int => take::<i32>(&mut bytes)?.cast_unsigned(),
                    Scalar::Float => take::<f32>(&mut bytes)?.to_bits(),
                };
                particles.set_saved_word(word, i, bits);
            }
        }
        let (springs, boundary_springs) = take(&mut bytes)?;
        Some(Self { particles, springs, boundary_springs })
    }

    /// Whether it can follow `first` of a scene's `total` particles, and every index in it is in range.
    pub fn suits(&self, setup: &Setup, first: u32, total: u32) -> bool {
        let count = self.particles.count();
        let boundary_histories = if setup.features.switches.has_boundaries { BOUNDARY_HISTORIES } else { 0 };
        let are_within = |all: &[Springs], others| all.iter().all(|one| one.particle < count && one.other < others);
        (1..=total - first).contains(&count)
            && (0..count).all(|i| (self.particles.get(links::GROUP, i) as usize) < setup.scene.groups.len())
            && (!setup.features.switches.has_clumps || setup.clumps.can_link(&self.particles, first, total))
            && are_within(&self.springs, total)
            && are_within(&self.boundary_springs, boundary_histories)
    }
}

pub fn cannot_store(error: postcard::Error) -> Error {
    Error::Run(format!("cannot store the particles: {error}"))
}

fn put(bytes: &mut Vec<u8>, value: impl Serialize) -> postcard::Result<()> {
    *bytes = postcard::to_extend(&value, std::mem::take(bytes))?;
    Ok(())
}

fn take<T: DeserializeOwned>(bytes: &mut &[u8]) -> Option<T> {
    let (value, rest) = postcard::take_from_bytes(bytes).ok()?;
    *bytes = rest;
    Some(value)
}
