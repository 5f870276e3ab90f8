//! Where a ray first meets the surface of a shape.

mod line;
mod solids;
mod span;
#[cfg(test)]
mod tests;
mod trees;

pub use line::{Crossing, Ray};
pub use trees::{first_in_tree, with_slack};
