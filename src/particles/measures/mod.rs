//! The measures' part on the device. `shaders/particles/measures.glsl` describes their buffer.
//!
//! `plan` lays it out, `reading` turns its sums into figures and findings, and `gathered` keeps what the host adds up.

mod facet_lookup;
mod gathered;
mod gauges;
mod lattice;
mod plan;
mod reading;
mod scales;
mod snapshots;
mod words;

pub use gathered::{Gathered, Means, SubmittedLoads};
pub use plan::{MeasurePlan, Population, Site};
pub use reading::{Measured, Reading};
pub use snapshots::GridSnapshots;
