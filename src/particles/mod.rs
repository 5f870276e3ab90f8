//! Particles, wholly in Vulkan compute.

use crate::scene::Scene;

/// The device memory that a scene's particles will take, worked out without a device.
pub fn estimate_device_bytes(scene: &Scene) -> u64 {
    scene.groups.iter().map(|group| group.placed.len() as u64 * 500).sum()
}
