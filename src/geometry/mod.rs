//! Shapes, and where they are.

mod bounds;
mod hull;
mod mass;
mod mesh;
mod nearest;
mod polytope;
mod pose;
mod predicates;
mod queue;
mod separation;
mod shape;
mod tessellate;
#[cfg(test)]
pub mod testing;

pub use bounds::Bounds;
pub use mass::MassProperties;
pub use mesh::{Mesh, Node};
pub use nearest::{blend, share_of_segment, weights_in_triangle};
pub use pose::Pose;
pub use queue::Queue;
pub use separation::{Separation, Solid, planar_separation, separation};
pub use shape::Shape;
pub use tessellate::{Tessellation, tessellate};
