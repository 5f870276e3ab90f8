//! The table of a sweep: one row for each member.

use std::collections::BTreeSet;

use serde_json::json;

use super::choice::{ColumnChoice, SummaryRow};
use super::plan::Member;
use super::record::{MemberRecord, MemberStatus};
use crate::report::Report;

/// Gathers the rows, and notices choices that no member can answer.
pub struct Summary {
    choices: Vec<ColumnChoice>,
    rows: Vec<SummaryRow>,
    /// The indices of the choices for which some member has a value.
    answered: BTreeSet<usize>,
    /// The last report, to make suggestions from.
    example: Option<Report>,
}

impl Summary {
    /// With no choice, it holds every final value.
    pub fn new(choices: &[ColumnChoice]) -> Self {
        let choices = if choices.is_empty() { vec![ColumnChoice::EVERY_FINAL_VALUE] } else { choices.into() };
        Self { choices, rows: Vec::new(), answered: BTreeSet::new(), example: None }
    }

    pub fn add(&mut self, member: &Member, record: Option<&MemberRecord>, report: Option<Report>) {
        let mut row = SummaryRow::from([("member".to_owned(), json!(member.name))]);
        // A varied path, such as objects.ball.position.2, may also be that of a reported value.
        row.extend(member.values.iter().map(|(path, value)| (format!("set.{path}"), value.clone())));
        row.insert("status".to_owned(), json!(record.map_or(MemberStatus::Missing, |record| record.status)));
        row.insert("message".to_owned(), json!(record.map(|record| &record.message)));
        if let Some(report) = report {
            for (index, choice) in self.choices.iter().enumerate() {
                let values = choice.cells(&report);
                if !values.is_empty() {
                    self.answered.insert(index);
                }
                row.extend(values);
            }
            self.example = Some(report);
        }
        self.rows.push(row);
    }

    pub fn finish(self) -> Result<Vec<SummaryRow>, String> {
        let unanswered = self.choices.iter().enumerate().find(|(index, _)| !self.answered.contains(index));
        match (unanswered, &self.example) {
            (Some((_, choice)), Some(report)) => Err(choice.complaint(report)),
            _ => Ok(self.rows),
        }
    }
}
