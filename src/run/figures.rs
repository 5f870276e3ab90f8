//! How a run went on this device, as `run.json` holds it.

use std::collections::BTreeMap;
use std::time::Instant;

use serde::Serialize;

use crate::gpu::{DeviceInfo, Traffic};
use crate::scene::InputDigests;

#[derive(Debug, Clone, Default, PartialEq, Serialize)]
pub struct RunFigures {
    /// The release of Scree.
    pub scree: &'static str,
    pub device: String,
    pub driver: String,
    pub wall_seconds: f64,
    pub simulate_seconds: f64,
    pub render_seconds: f64,
    /// Particles times substeps, over `simulate_seconds`.
    pub particle_steps_per_second: f64,
    pub device_bytes: u64,
    #[serde(flatten)]
    pub traffic: Traffic,
    /// The seconds in each stage of the particle pipeline and each phase of the objects' step, in a profiled run.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub profile: BTreeMap<&'static str, f64>,
    /// By these `scree diff` says which input differs between two runs.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub inputs: Option<InputDigests>,
}

impl RunFigures {
    pub(super) fn new(device: &DeviceInfo) -> Self {
        Self {
            scree: env!("CARGO_PKG_VERSION"),
            device: device.name.clone(),
            driver: device.driver.clone(),
            ..Self::default()
        }
    }
}

/// Does `work`, and adds the time that it takes to `seconds`.
pub(super) fn timed<T>(seconds: &mut f64, work: impl FnOnce() -> T) -> T {
    let started = Instant::now();
    let result = work();
    *seconds += started.elapsed().as_secs_f64();
    result
}
