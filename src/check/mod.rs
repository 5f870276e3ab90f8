//! Regression checks: storing baselines, and saying what has changed since.

mod baseline;
mod case;
mod ci;
mod compare;
mod images;
mod suite;

pub use baseline::read_report_or_baseline;
pub use case::{Case, Status, accept, check};
pub use ci::{json_summary, junit};
pub use compare::{Comparison, compare, compare_records};
pub use suite::{Suite, Target};
