//! Shapes, and where they are.

mod bounds;
mod mesh;
mod pose;
mod shape;
mod tessellate;

pub use bounds::Bounds;
pub use mesh::{Mesh, Node};
pub use pose::Pose;
pub use shape::{MassProperties, Shape};
pub use tessellate::{Tessellation, tessellate};
