//! Shapes and terrain packed for the device, as `shaders/common/shapes.glsl` and `terrain.glsl` read them.

mod ground;
mod interface;
mod shapes;
#[cfg(test)]
mod tests;

pub use ground::{DeviceGround, with_few_bits};
pub use shapes::{DeviceNode, DeviceShapes, datum_of, pack_node};
