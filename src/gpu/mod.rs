//! Vulkan plumbing that knows no physics.

mod abilities;
mod arithmetic;
mod bake;
mod buffers;
mod candidates;
mod choice;
mod commands;
mod device;
#[cfg(test)]
mod exactness;
mod failure;
mod float_controls;
mod kernel;
mod lavapipe;
mod limits;
mod loader;
#[cfg(all(test, target_os = "linux"))]
mod pretence;
mod prune;
mod shader_build;
mod spirv;
#[cfg(test)]
mod testing;
#[cfg(all(test, target_os = "linux"))]
mod tests;
mod traffic;
mod transfer;
#[cfg(target_os = "linux")]
mod workers;

pub use abilities::Needs;
pub use bake::Constant;
pub use buffers::Workgroups;
pub use candidates::{DeviceInfo, list_devices};
pub use commands::{Commands, Pending, Recording, Stopwatch};
pub use device::Gpu;
pub use failure::VulkanResult;
pub use kernel::{Binding, Kernel, Pass};
pub use shader_build::ShaderBuild;
pub(crate) use shader_build::exact_shader;
pub use traffic::Traffic;
pub use transfer::to_vec;
