//! One scene to check or accept, and where its files lie.

use std::path::PathBuf;

#[derive(Debug, Clone)]
pub struct CheckTarget {
    pub scene: PathBuf,
    pub baseline: PathBuf,
    /// The folder that its run writes.
    pub out: PathBuf,
}
