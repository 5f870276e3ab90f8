//! Vulkan's errors, in words that a user can act on.

use std::fmt::Debug;

use crate::error::{Error, Result};

/// Turns any of vulkano's errors into one that a user can act on.
pub trait VulkanResult<T> {
    /// `action` completes the sentence "Vulkan failed to …".
    fn failed_to(self, action: &str) -> Result<T>;
}

impl<T, E: Debug> VulkanResult<T> for Result<T, E> {
    fn failed_to(self, action: &str) -> Result<T> {
        self.map_err(|error| {
            // vulkano nests its causes in many error types, and only their debug form shows the innermost.
            let cause = format!("{error:?}");
            let says = |words: [&str; 2]| words.iter().any(|word| cause.contains(word));
            Error::Run(if says(["DeviceLost", "DEVICE_LOST"]) {
                format!(
                    "the Vulkan device was lost while trying to {action}. Its driver may have been reset: \
                     resume from a checkpoint, or choose another with --device"
                )
            } else if says(["OutOf", "OUT_OF"]) {
                format!("not enough memory to {action}. Use fewer particles, a smaller frame or another --device")
            } else {
                format!("Vulkan failed to {action}: {cause}")
            })
        })
    }
}
