//! The contacts of dynamic objects, kept from one substep to the next.
//!
//! `broad` finds the pairs whose boxes overlap, and `narrow` their points. `outline` follows those points as the two
//! bodies move on, without another search.

mod belt;
mod broad;
mod ground;
mod manifold;
mod narrow;
mod outline;

pub use broad::{Mover, pairs_among, pairs_with, pairs_with_unmoved};
pub use manifold::{Manifold, PairKey, Point};
pub use narrow::{examine, examine_within};
pub use outline::Geometry;
