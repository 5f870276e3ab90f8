//! How a run has turned out. Its page says so near its start, where the list of runs can read it cheaply.

use std::path::Path;

use serde::Serialize;

use crate::files;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum BadOutcome {
    /// It broke down, or failed an expectation or a check.
    Failed,
    Interrupted,
}

impl BadOutcome {
    pub fn tag(self) -> String {
        format!("<meta name=\"outcome\" content={}>\n", crate::json::compact(&self))
    }

    pub fn of_page(page: &Path) -> Option<Self> {
        let start = files::start_of(page)?;
        [Self::Failed, Self::Interrupted].into_iter().find(|outcome| start.contains(&outcome.tag()))
    }
}
