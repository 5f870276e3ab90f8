//! Regression checks: storing baselines, and saying what has changed since.

mod baseline;
mod case;
mod causes;
mod ci;
mod commands;
mod compare;
mod diff;
mod evidence;
mod images;
mod suite;
mod target;

pub use case::{Case, CaseStatus};
pub use ci::ResultsFile;
pub use commands::{accept, check};
pub use compare::{Comparison, compare};
pub use diff::diff;
pub use suite::Suite;
pub use target::CheckTarget;
