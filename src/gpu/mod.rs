//! Vulkan plumbing that knows no physics.

mod bake;
mod buffers;
mod commands;
mod device;
#[cfg(test)]
mod exactness;
mod failure;
mod kernel;
mod shader_build;
#[cfg(test)]
mod testing;
mod transfer;
#[cfg(target_os = "linux")]
mod workers;

pub use bake::Constant;
pub use commands::{Commands, Pending, Stopwatch};
pub use device::{DeviceInfo, Gpu, list_devices};
pub use failure::VulkanResult;
pub use kernel::{Binding, Kernel, Pass};
pub use shader_build::ShaderBuild;
pub(crate) use shader_build::exact_shader;
