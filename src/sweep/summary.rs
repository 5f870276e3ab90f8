//! The table of a sweep: one row for each member.

use std::collections::BTreeSet;
use std::str::FromStr;

use indexmap::IndexMap;
use serde_json::{Value, json};

use super::{Member, Record, Status};
use crate::export::flatten;
use crate::report::Report;
use crate::scene::advise;
use crate::state::EventKind;

pub type Row = IndexMap<String, Value>;

/// The reported values at or below a path, at the end or in the sample at a time: `PATH` or `PATH@SECONDS`.
#[derive(Debug, Clone, PartialEq)]
pub struct Choice {
    path: String,
    time: Option<f64>,
}

impl FromStr for Choice {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let timed = text.rsplit_once('@').and_then(|(path, time)| Some((path, Some(time.parse::<f64>().ok()?))));
        match timed.unwrap_or((text, None)) {
            ("", _) => Err("write it as PATH or PATH@SECONDS, such as particles.sand.count@1.5"),
            (path, time) => Ok(Self { path: path.strip_prefix("final.").unwrap_or(path).to_owned(), time }),
        }
    }
}

/// Gathers the rows, and notices choices that no member can answer.
pub struct Summary {
    choices: Vec<Choice>,
    rows: Vec<Row>,
    answered: BTreeSet<usize>,
    /// The last report, to make suggestions from.
    example: Option<Report>,
}

impl Summary {
    /// With no choice, it holds every final value.
    pub fn new(choices: &[Choice]) -> Self {
        let choices =
            if choices.is_empty() { vec![Choice { path: String::new(), time: None }] } else { choices.into() };
        Self { choices, rows: Vec::new(), answered: BTreeSet::new(), example: None }
    }

    pub fn add(&mut self, member: &Member, record: Option<&Record>, report: Option<Report>) {
        let mut row = Row::from([("member".to_owned(), json!(member.name))]);
        // A varied path, such as objects.ball.position.2, may also be that of a reported value.
        row.extend(member.values.iter().map(|(path, value)| (format!("set.{path}"), value.clone())));
        row.insert("status".to_owned(), json!(record.map_or(Status::Missing, |record| record.status)));
        row.insert("message".to_owned(), json!(record.map(|record| &record.message)));
        if let Some(report) = report {
            for (index, choice) in self.choices.iter().enumerate() {
                let values = choice.values_in(&report);
                self.answered.extend((!values.is_empty()).then_some(index));
                row.extend(values);
            }
            self.example = Some(report);
        }
        self.rows.push(row);
    }

    pub fn finish(self) -> Result<Vec<Row>, String> {
        let unanswered = self.choices.iter().enumerate().find(|(index, _)| !self.answered.contains(index));
        let (Some((_, choice)), Some(report)) = (unanswered, &self.example) else { return Ok(self.rows) };
        let why = match (values_at(report, choice.time), choice.time) {
            (Some(values), _) => {
                let paths = values.keys().map(String::as_str);
                format!("no member reports it. {}", advise(&choice.path, paths))
            }
            (None, time) => format!(
                "no member has a sample at {} s. Samples lie `report.every` steps apart",
                time.unwrap_or_default()
            ),
        };
        Err(format!("--value {}: {why}", choice.path))
    }
}

impl Choice {
    fn values_in(&self, report: &Report) -> Row {
        let is_chosen = |path: &str| {
            self.path.is_empty()
                || path.strip_prefix(&self.path).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
        };
        let suffix = self.time.map_or(String::new(), |time| format!("@{time}"));
        let values = values_at(report, self.time).into_iter().flatten();
        values.filter(|(path, _)| is_chosen(path)).map(|(path, value)| (path + &suffix, value)).collect()
    }
}

/// A sample's values, and the numbers of events up to it. With no time, those of the final state.
fn values_at(report: &Report, time: Option<f64>) -> Option<Row> {
    let mut snapshots = [&report.end].into_iter().chain(&report.samples);
    let is_wanted = |at: f64| time.is_none_or(|time| (at - time).abs() <= report.heading.dt / 2.0);
    let snapshot = snapshots.find(|snapshot| is_wanted(snapshot.time))?;
    let mut values = flatten("", &json!(snapshot));
    for kind in [EventKind::Begin, EventKind::End, EventKind::Enter, EventKind::Exit, EventKind::Collect] {
        let count = report.events.iter().filter(|event| event.kind == kind && event.step <= snapshot.step).count();
        values.insert(format!("events.{}", json!(kind).as_str()?), count.into());
    }
    Some(values)
}
