//! Counts of what slows a GPU. They are the same on any driver, so a machine without a GPU can watch them.

use std::sync::atomic::{AtomicU64, Ordering};

use serde::Serialize;

/// The counts of one device. Threads share it.
#[derive(Debug, Default)]
pub struct TrafficMeter {
    dispatches: AtomicU64,
    device_waits: AtomicU64,
    bytes_read_back: AtomicU64,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize)]
pub struct Traffic {
    /// The dispatches of compute shaders, counting the empty ones.
    pub dispatches: u64,
    /// The times that the host waited for the device to finish all that it had been given.
    pub device_waits: u64,
    pub bytes_read_back: u64,
}

impl TrafficMeter {
    pub fn count_dispatches(&self, count: u64) {
        self.dispatches.fetch_add(count, Ordering::Relaxed);
    }

    pub fn count_wait(&self) {
        self.device_waits.fetch_add(1, Ordering::Relaxed);
    }

    pub fn count_read_back(&self, bytes: u64) {
        self.bytes_read_back.fetch_add(bytes, Ordering::Relaxed);
    }

    pub fn read(&self) -> Traffic {
        Traffic {
            dispatches: self.dispatches.load(Ordering::Relaxed),
            device_waits: self.device_waits.load(Ordering::Relaxed),
            bytes_read_back: self.bytes_read_back.load(Ordering::Relaxed),
        }
    }
}
