//! The host's part in the measures: what it prepares for them, and how sums become answers.
//!
//! `particles/measures/` gathers the sums on the device. Dynamic objects are on the host, so `rocks` follows them here.

mod arrivals;
mod cells;
mod facets;
mod heap;
mod map;
mod rocks;

pub use arrivals::{arrival_figures, arrival_of};
pub use cells::{CellSums, bulk_figures};
pub use facets::{facets_of, surface_figures};
pub use heap::Columns;
pub use map::{MapSummary, Runouts};
pub use rocks::ObjectRocks;
