//! Devices, as the library shows them.

use crate::error::Result;
use crate::gpu::{Gpu, Needs};

/// An open Vulkan device. Clones share it.
#[derive(Clone)]
pub struct Device(pub(super) Gpu);

impl Device {
    /// Opens the best GPU, or lavapipe if there is none.
    pub fn best() -> Result<Self> {
        Gpu::open(None, Needs::COMPUTE).map(Self)
    }

    /// Opens a device by part of its name, or by its index in `scree devices`.
    pub fn named(name: &str) -> Result<Self> {
        Gpu::open(Some(name), Needs::COMPUTE).map(Self)
    }

    /// The device's name, as its driver gives it.
    pub fn name(&self) -> &str {
        &self.0.info.name
    }

    /// Says if its results differ from those of other devices, and why any better device was passed over.
    pub fn warnings(&self) -> &[String] {
        &self.0.warnings
    }
}
