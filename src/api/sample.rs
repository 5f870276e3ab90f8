//! Samples, as the library shows them.

use std::sync::OnceLock;

use crate::json;
use crate::report::{StateFigures, ValuesByPath};

/// The figures of one step, as a report's sample has them.
#[derive(Debug, Clone)]
pub struct Sample {
    figures: StateFigures,
    values: OnceLock<ValuesByPath>,
}

impl Sample {
    pub(super) fn of(figures: StateFigures) -> Self {
        Self { figures, values: OnceLock::new() }
    }

    /// 16 hex digits that depend on every bit of the state.
    pub fn hash(&self) -> &str {
        &self.figures.hash
    }

    /// The numbers of the value at a path, such as `objects.lid.position`. A single number is a slice of one.
    pub fn get(&self, path: &str) -> Option<&[f64]> {
        self.values.get_or_init(|| self.figures.values()).get(path).map(Vec::as_slice)
    }

    /// The sample as `report.json` would hold it.
    pub fn to_json(&self) -> String {
        json::compact(&self.figures)
    }
}
