//! Shapes, and where they are.

mod bounds;
mod hull;
mod mass;
mod mesh;
mod nearest;
mod polytope;
mod pose;
mod predicates;
mod shape;
mod tessellate;

pub use bounds::Bounds;
pub use mass::MassProperties;
pub use mesh::{Mesh, Node};
pub use pose::Pose;
pub use shape::Shape;
pub use tessellate::{Tessellation, tessellate};
