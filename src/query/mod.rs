//! Questions about shapes that stand still: how far apart they are, where they touch, what lies inside what, and
//! what a ray hits.
//!
//! Placement, `scree contacts` and the object solver all ask here, so that they agree about every solid.

mod distance;
mod images;
pub mod manifold;
mod object_tree;
pub mod rays;
pub mod survey;
mod terrain;
#[cfg(test)]
mod tests;
pub mod vertex_test;

pub use distance::{between, to_domain};
pub use images::Images;
pub use object_tree::ObjectTree;
pub use terrain::{ground_offset, lift_onto, to_terrain};
