//! Vulkan plumbing that knows no physics.

mod bake;
mod buffers;
mod commands;
mod device;
#[cfg(test)]
mod exactness;
mod kernel;
#[cfg(test)]
mod testing;
#[cfg(target_os = "linux")]
mod workers;

pub use bake::Constant;
pub use commands::{Commands, Pending, Stopwatch};
pub use device::{DeviceInfo, Gpu, list_devices};
pub use kernel::{Binding, Kernel, Pass};

use std::fmt::Debug;

use crate::error::{Error, Result};

/// Declares a module with the types and the code of one of the simulation's compute shaders, named `spirv/<folder>-<stem>.spv`.
macro_rules! exact_shader {
    ($name:ident, $file:tt) => {
        pub mod $name {
            vulkano_shaders::shader! { root_path_env: "OUT_DIR", bytes: $file }
            #[allow(dead_code, reason = "some shaders give the product only their types")]
            pub const SPIRV: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/", $file));
        }
    };
}
pub(crate) use exact_shader;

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
