//! The tables of a sweep: one with a row for each member, and one of means over seeds.

use std::collections::BTreeSet;

use serde_json::json;

use super::choice::ColumnChoice;
use super::over_seeds::OverSeeds;
use super::plan::Member;
use super::record::{MemberRecord, MemberStatus};
use super::when::SummaryRow;
use crate::report::Report;

/// Gathers the rows, and notices choices that no member can answer.
pub struct Summary {
    choices: Vec<ColumnChoice>,
    rows: Vec<SummaryRow>,
    over_seeds: OverSeeds,
    /// The indices of the choices for which some member has a value.
    answered: BTreeSet<usize>,
    /// The last report, to make suggestions from.
    example: Option<Report>,
}

impl Summary {
    /// Without any choice, the table holds every final value.
    pub fn new(choices: &[ColumnChoice]) -> Self {
        let choices = if choices.is_empty() { vec![ColumnChoice::EVERY_FINAL_VALUE] } else { choices.into() };
        Self { choices, rows: Vec::new(), over_seeds: OverSeeds::default(), answered: BTreeSet::new(), example: None }
    }

    pub fn add(&mut self, member: &Member, record: Option<&MemberRecord>, report: Option<Report>) {
        let mut row = SummaryRow::from([("member".to_owned(), json!(member.name))]);
        // A varied path, such as objects.ball.position.2, may also be that of a reported value.
        row.extend(member.values.iter().map(|(path, value)| (format!("set.{path}"), value.clone())));
        row.insert("status".to_owned(), json!(record.map_or(MemberStatus::Missing, |record| record.status)));
        row.insert("message".to_owned(), json!(record.map(|record| &record.message)));
        let values = report.map(|report| self.chosen_values(report));
        self.over_seeds.add(member, values.as_ref());
        row.extend(values.into_iter().flatten());
        self.rows.push(row);
    }

    fn chosen_values(&mut self, report: Report) -> SummaryRow {
        let mut values = SummaryRow::new();
        for (index, choice) in self.choices.iter().enumerate() {
            let cells = choice.cells(&report);
            if !cells.is_empty() {
                self.answered.insert(index);
            }
            values.extend(cells);
        }
        self.example = Some(report);
        values
    }

    /// The rows of the members, and those over seeds.
    pub fn finish(self) -> Result<[Vec<SummaryRow>; 2], String> {
        let unanswered = self.choices.iter().enumerate().find(|(index, _)| !self.answered.contains(index));
        match (unanswered, &self.example) {
            (Some((_, choice)), Some(report)) => Err(choice.complaint(report)),
            _ => Ok([self.rows, self.over_seeds.rows()]),
        }
    }
}
