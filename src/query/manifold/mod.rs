//! The narrow phase: the few points at which two solids touch, or are about to.
//!
//! The two solids are called the host and the visitor, and normals point from the host to the visitor.
//!
//! - `search` cuts both solids into convex pieces, and measures the pairs of pieces that are near.
//! - `ahead` measures a pair that does not touch yet at the place where it will meet.
//! - `surface` leaves out the seams between facets.
//! - `clip` turns each pair's nearest faces into points, and `thin` keeps those that outline each patch.
//! - `boxes` is a short cut for two boxes.

mod ahead;
mod boxes;
mod clip;
mod faceted;
mod piece;
mod point;
mod search;
mod staves;
mod surface;
mod thin;

pub use point::{ContactPoint, SAME_CONTACT};
pub use search::{ContactSearch, goes_visiting};
pub use thin::thin;
