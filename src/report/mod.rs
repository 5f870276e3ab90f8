//! The result of a run: its file, its figures, and the verdict on the scene's expectations.

mod expect;
mod figures;
mod file;
mod first_sums;
mod ground;
mod hash;
mod measures;
mod numbers;
mod remark;
mod samples;
mod values;
pub mod words;

pub use expect::Verdict;
pub use figures::StateFigures;
pub use file::{EventRecord, Heading, Report, Stopped, parse};
pub use hash::HashVersion;
pub use numbers::Components;
pub use remark::{MAX_EXPLAINED, Miss, Remark};
pub use samples::Samples;
pub use values::{ValuesByPath, length, numbers_of, object_in};
