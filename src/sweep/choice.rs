//! What a sweep's table takes from each report.

use std::fmt;

use super::when::{SummaryRow, When, Window, own_paths};
use crate::report::Report;
use crate::scene::{Scene, advise};
use crate::text::is_at_or_below;

/// The reported values at or below a path.
#[derive(Debug, Clone, PartialEq)]
pub struct ColumnChoice {
    path: String,
    when: When,
}

/// Why a scene's report will not have a chosen column. Each variant holds the message.
#[derive(Debug, Clone)]
pub enum Unavailable {
    Path(String),
    Time(String),
}

impl ColumnChoice {
    pub const EVERY_FINAL_VALUE: Self = Self { path: String::new(), when: When::End };

    /// `PATH` or `PATH@SECONDS`.
    pub fn value(text: &str) -> Result<Self, &'static str> {
        let (path, when) = match text.rsplit_once('@') {
            Some((path, time)) if let Ok(time) = time.parse() => (path, When::At(time)),
            Some((_, window)) if Window::parse(window).is_some() => {
                return Err("it takes one time. For a window, use --mean or --rate");
            }
            // The @ is part of a name.
            _ => (text, When::End),
        };
        Self::new(path, when).ok_or("write it as PATH or PATH@SECONDS, such as particles.sand.count@1.5")
    }

    /// `PATH@FROM..UNTIL`.
    pub fn rate(text: &str) -> Result<Self, &'static str> {
        Self::over_window(text, When::Rate)
            .ok_or("write it as PATH@FROM..UNTIL, the earlier time first, such as sensors.exit.passed_mass@0.5..1")
    }

    /// `PATH@FROM..UNTIL`.
    pub fn mean(text: &str) -> Result<Self, &'static str> {
        Self::over_window(text, When::Mean)
            .ok_or("write it as PATH@FROM..UNTIL, the earlier time first, such as particles.sand.kinetic_energy@0.5..1")
    }

    fn over_window(text: &str, when: fn(Window) -> When) -> Option<Self> {
        let (path, window) = text.rsplit_once('@')?;
        Self::new(path, when(Window::parse(window)?))
    }

    fn new(path: &str, when: When) -> Option<Self> {
        (!path.is_empty()).then(|| Self { path: path.strip_prefix("final.").unwrap_or(path).to_owned(), when })
    }

    /// Refuses a path or a time that the scene's report will not have.
    pub(super) fn check(&self, scene: &Scene) -> Result<(), Unavailable> {
        scene.check_reported(&self.path, &own_paths()).map_err(Unavailable::Path)?;
        self.when.check(scene).map_err(Unavailable::Time)
    }

    /// The chosen columns, with their values in one report.
    pub(super) fn cells(&self, report: &Report) -> SummaryRow {
        let is_chosen = |path: &str| self.path.is_empty() || is_at_or_below(path, &self.path);
        let prefix = match self.when {
            When::End | When::At(_) => "",
            When::Rate(_) => "rate.",
            When::Mean(_) => "mean.",
        };
        let chosen = self.when.values(report, is_chosen).unwrap_or_default().into_iter();
        chosen.map(|(path, value)| (format!("{prefix}{path}{}", self.when), value)).collect()
    }

    /// Says why a report has none of the chosen values, and what to do.
    pub(super) fn complaint(&self, report: &Report) -> String {
        let why = match self.when.values(report, |_| true) {
            Ok(values) => format!("no member reports it. {}", advise(&self.path, values.keys().map(String::as_str))),
            Err(lacked) => format!("no member has {lacked}. One ends at step {}", report.end.step),
        };
        format!("{self}: {why}")
    }
}

/// As it was given on the command line.
impl fmt::Display for ColumnChoice {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let flag = match self.when {
            When::End | When::At(_) => "--value",
            When::Rate(_) => "--rate",
            When::Mean(_) => "--mean",
        };
        write!(formatter, "{flag} {}{}", self.path, self.when)
    }
}
