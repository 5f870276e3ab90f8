//! The second table of a sweep: means and deviations over the members that differ only in their seed.

use std::collections::BTreeSet;

use indexmap::IndexMap;
use serde_json::{Value, json};

use super::plan::{Member, SEED};
use super::when::SummaryRow;

/// One entry for each combination of the other values, in the order of the members.
#[derive(Default)]
pub struct OverSeeds(IndexMap<String, Combination>);

struct Combination {
    settings: SummaryRow,
    /// How many of its members have a report.
    reports: u64,
    columns: IndexMap<String, RunningStatistics>,
}

/// Welford's running sums, which lose no digits if the values are nearly alike.
#[derive(Default)]
struct RunningStatistics {
    count: u64,
    mean: f64,
    squared_deviations: f64,
}

/// Whether any two members differ only in their seed.
pub fn has_repeats(members: &[Member]) -> bool {
    let mut seen = BTreeSet::new();
    members.iter().any(|member| !seen.insert(json!(other_settings(member)).to_string()))
}

fn other_settings(member: &Member) -> SummaryRow {
    let others = member.values.iter().filter(|(path, _)| path != SEED);
    others.map(|(path, value)| (format!("set.{path}"), value.clone())).collect()
}

impl OverSeeds {
    /// `values` are the member's chosen values, if it has a report.
    pub fn add(&mut self, member: &Member, values: Option<&SummaryRow>) {
        let settings = other_settings(member);
        let entry = self.0.entry(json!(settings).to_string());
        let combination = entry.or_insert(Combination { settings, reports: 0, columns: IndexMap::new() });
        let Some(values) = values else { return };
        combination.reports += 1;
        for (column, value) in values {
            if let Some(number) = value.as_f64() {
                combination.columns.entry(column.clone()).or_default().add(number);
            }
        }
    }

    pub fn rows(&self) -> Vec<SummaryRow> {
        // For each column, whether some member's report lacks it. Such a column gets its own count of seeds.
        let mut columns = IndexMap::<&String, bool>::new();
        for combination in self.0.values() {
            columns.extend(combination.columns.keys().map(|column| (column, false)));
        }
        for (column, has_gaps) in &mut columns {
            *has_gaps = self.0.values().any(|combination| combination.statistics(column).count < combination.reports);
        }
        let row = |combination: &Combination| {
            let mut row = combination.settings.clone();
            row.insert("seeds".to_owned(), combination.reports.into());
            for (&column, &has_gaps) in &columns {
                let statistics = combination.statistics(column);
                row.insert(format!("{column}.mean"), statistics.mean());
                row.insert(format!("{column}.deviation"), statistics.deviation());
                if has_gaps {
                    row.insert(format!("{column}.seeds"), statistics.count.into());
                }
            }
            row
        };
        self.0.values().map(row).collect()
    }
}

impl Combination {
    fn statistics(&self, column: &str) -> &RunningStatistics {
        self.columns.get(column).unwrap_or(&RunningStatistics { count: 0, mean: 0.0, squared_deviations: 0.0 })
    }
}

impl RunningStatistics {
    fn add(&mut self, value: f64) {
        let from_old_mean = value - self.mean;
        self.count += 1;
        self.mean += from_old_mean / self.count as f64;
        self.squared_deviations += from_old_mean * (value - self.mean);
    }

    fn mean(&self) -> Value {
        (self.count > 0).then_some(self.mean).into()
    }

    /// The sample standard deviation, which divides by one less than the count.
    fn deviation(&self) -> Value {
        (self.count > 1).then(|| (self.squared_deviations / (self.count - 1) as f64).sqrt()).into()
    }
}
