//! Shapes and terrain packed for the device, as `shaders/common/shapes.glsl` and `terrain.glsl` read them.

mod ground;
mod shapes;
#[cfg(test)]
mod tests;

pub use ground::DeviceGround;
pub use shapes::{DeviceShapes, pack_node};

crate::gpu::exact_shader!(probe, "spirv/common-probe.spv");

/// A box of a bounding-volume tree.
pub type DeviceNode = probe::Node;
