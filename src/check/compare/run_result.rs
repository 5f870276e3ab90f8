//! The form in which reports and baselines are compared.

use crate::report::{EventRecord, Heading, Report, StateFigures, ValuesByPath};
use crate::scene::InputDigests;

/// What reports and baselines have in common.
#[derive(Debug, Clone)]
pub struct RunResult {
    pub heading: Heading,
    pub events: Vec<EventRecord>,
    pub samples: Vec<SampleValues>,
    pub end: StateFigures,
    /// A report has none, and neither has a baseline of the first release.
    pub inputs: Option<InputDigests>,
}

#[derive(Debug, Clone)]
pub struct SampleValues {
    pub step: u64,
    pub time: f64,
    pub hash: String,
    /// A baseline has only a few of them.
    pub values: ValuesByPath,
}

impl RunResult {
    pub fn of(report: &Report) -> Self {
        Self {
            heading: report.heading.clone(),
            events: report.events.clone(),
            samples: report.samples.iter().map(|sample| SampleValues::of(&sample)).collect(),
            end: report.end.clone(),
            inputs: None,
        }
    }
}

impl SampleValues {
    pub fn of(figures: &StateFigures) -> Self {
        Self { step: figures.step, time: figures.time, hash: figures.hash.clone(), values: figures.values() }
    }
}
