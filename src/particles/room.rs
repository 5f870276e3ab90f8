//! Whether a device can hold the particles, and into how many buffers they must be split.

use super::features::Features;
use super::layout::{Layout, RECORD_BYTES};
use crate::error::{Error, Result};
use crate::gpu::{Gpu, ShaderBuild};
use crate::placement::PlacedScene;
use crate::scene::{Amount, FillSettings, Group, Source};

/// A shader binds no more states than this, counting the buffers that borrow their memory.
const MAX_BOUND_STATES: u32 = 3;

/// Refuses at once a scene that would be refused after minutes of placing its particles.
pub fn check_room_for(gpu: &Gpu, scene: &PlacedScene) -> Result<()> {
    let known_count = |group: &Group| match &group.source {
        Source::Given(given) => given.particles.len(),
        Source::Fill(FillSettings { amount: Amount::Count(count), .. }) => *count as usize,
        Source::Fill(_) | Source::Emit(_) => 0,
    };
    match scene.groups.iter().map(|group| known_count(group) * group.spheres_per_grain()).sum() {
        0 => Ok(()),
        count => check_room(gpu, &Layout::new(Features::of(scene, gpu.shader_build).switches, count)),
    }
}

/// The records in each buffer that a state or the store is split into. They are a whole number of columns.
pub fn part_size(gpu: &Gpu, capacity: u32) -> u32 {
    match gpu.shader_build {
        ShaderBuild::Gpu => max_part_records(gpu) / capacity * capacity,
        // These are never split.
        ShaderBuild::Software => max_part_records(gpu),
    }
}

/// Refuses a layout that the device cannot hold, and says how many particles it can.
pub fn check_room(gpu: &Gpu, layout: &Layout) -> Result<()> {
    let store_parts = match gpu.shader_build {
        // Each state may take a part for each of its columns.
        ShaderBuild::Gpu => {
            let state_columns = layout.state_size() / layout.capacity;
            1 + gpu.limits.spare_buffers.saturating_sub(MAX_BOUND_STATES * (state_columns - 1))
        }
        ShaderBuild::Software => 1,
    };
    // An address has 32 bits, and a store that would need more has been given the largest size.
    let store_records = part_size(gpu, layout.capacity).saturating_mul(store_parts).min(u32::MAX - 1);
    let share_of_memory = gpu.info.memory_bytes as f64 / layout.bytes() as f64;
    let share_of_one_part = f64::from(max_part_records(gpu)) / f64::from(layout.store_size);
    let share_that_fits = share_of_memory.min(f64::from(store_records) / f64::from(layout.store_size));
    if share_that_fits >= 1.0 {
        return Ok(());
    }
    // The advice errs on the safe side, by 1% and down to a round number.
    let sure_share = share_that_fits.max(share_of_one_part.min(share_of_memory)).min(1.0);
    let room = (0.99 * sure_share * f64::from(layout.capacity)) as u64 / 1000 * 1000;
    Err(Error::Run(format!(
        "the particles need {} MiB of device memory, more than {} can give them. It has room for about {room} of them: \
         lower `count`, or choose another --device",
        layout.bytes() >> 20,
        gpu.info.name,
    )))
}

pub fn max_part_records(gpu: &Gpu) -> u32 {
    let properties = gpu.device.physical_device().properties();
    let max_bound_bytes = match gpu.shader_build {
        ShaderBuild::Software => RECORD_BYTES * u64::from(properties.max_texel_buffer_elements),
        ShaderBuild::Gpu => gpu.max_bound_bytes(),
    };
    let max_allocated_bytes = properties.max_memory_allocation_size.unwrap_or(u64::MAX);
    // A texel's address is a signed integer.
    (max_bound_bytes.min(max_allocated_bytes) / RECORD_BYTES).min(i32::MAX as u64) as u32
}
