//! The moment or the window of time from which a column takes its values.

use std::fmt;

use indexmap::IndexMap;
use serde_json::{Value, json};

use crate::export::flatten;
use crate::report::{Report, StateFigures};
use crate::scene::Scene;
use crate::state::EventKind;

pub type SummaryRow = IndexMap<String, Value>;

const EVENT_KINDS: [EventKind; 5] =
    [EventKind::Begin, EventKind::End, EventKind::Enter, EventKind::Exit, EventKind::Collect];

/// The keys of a measure that are means since the sample before, and not values at a moment.
const MEANS_SINCE_LAST_SAMPLE: [&str; 2] = ["force", "torque"];

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum When {
    End,
    At(f64),
    /// The values' change per second from one end of the window to the other.
    Rate(Window),
    /// The values' means over the window's time.
    Mean(Window),
}

/// From one sample to a later one.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Window {
    from: f64,
    /// None for the end of the run, whenever that comes.
    until: Option<f64>,
}

impl Window {
    /// `FROM..UNTIL` or `FROM..`.
    pub fn parse(text: &str) -> Option<Self> {
        if text.contains("...") {
            return None;
        }
        let (from, until) = text.split_once("..")?;
        let from = from.parse().ok()?;
        let until = if until.is_empty() { None } else { Some(until.parse().ok()?) };
        until.is_none_or(|until| from < until).then_some(Self { from, until })
    }

    /// The first state and the last. An error says what the report lacks.
    fn ends(self, report: &Report) -> Result<[StateFigures; 2], String> {
        let first = state_at(report, self.from)?;
        let last = self.until.map_or_else(|| Ok(report.end.clone()), |until| state_at(report, until))?;
        if first.step < last.step { Ok([first, last]) } else { Err(format!("a step after {} s", self.from)) }
    }
}

impl When {
    /// Refuses a time at which a run of the scene takes no sample.
    pub fn check(self, scene: &Scene) -> Result<(), String> {
        match self {
            Self::End => Ok(()),
            Self::At(time) => sampled_step(scene, time).map(drop),
            Self::Rate(Window { from, until }) | Self::Mean(Window { from, until }) => {
                let first = sampled_step(scene, from)?;
                let last = until.map_or(Ok(scene.steps), |until| sampled_step(scene, until))?;
                let time = seconds(scene, first);
                if first < last { Ok(()) } else { Err(format!("the window starts and ends at {time} s. Widen it")) }
            }
        }
    }

    /// The values of a report whose paths are chosen. An error says what the report lacks.
    pub fn values(self, report: &Report, is_chosen: impl Fn(&str) -> bool) -> Result<SummaryRow, String> {
        let chosen = |figures: &StateFigures| -> SummaryRow {
            values_of(figures, report).into_iter().filter(|(path, _)| is_chosen(path)).collect()
        };
        match self {
            Self::End => Ok(chosen(&report.end)),
            Self::At(time) => Ok(chosen(&state_at(report, time)?)),
            Self::Rate(window) => {
                let [first, last] = window.ends(report)?;
                let before = chosen(&first);
                let rates = chosen(&last).into_iter().filter_map(|(path, after)| {
                    let rate = (after.as_f64()? - before.get(&path)?.as_f64()?) / (last.time - first.time);
                    Some((path, rate.into()))
                });
                Ok(rates.collect())
            }
            Self::Mean(window) => {
                let [first, last] = window.ends(report)?;
                let inside = first.step + 1..last.step;
                let between = report.samples.iter().filter(|figures| inside.contains(&figures.step));
                let later = between.chain([last]).map(|figures| (figures.step, chosen(&figures)));
                Ok(means(first.step, chosen(&first), later))
            }
        }
    }
}

impl fmt::Display for When {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::End => Ok(()),
            Self::At(time) => write!(formatter, "@{time}"),
            Self::Rate(Window { from, until }) | Self::Mean(Window { from, until }) => {
                write!(formatter, "@{from}..{}", until.map(|until| until.to_string()).unwrap_or_default())
            }
        }
    }
}

/// The paths that a column can have in any scene, whatever its objects and groups are.
pub fn own_paths() -> Vec<String> {
    ["step", "time", "hash"].map(str::to_owned).into_iter().chain(EVENT_KINDS.map(count_path)).collect()
}

fn count_path(kind: EventKind) -> String {
    format!("events.{kind:?}").to_lowercase()
}

/// A sample's values, and the numbers of events up to it.
fn values_of(figures: &StateFigures, report: &Report) -> SummaryRow {
    let mut values = flatten("", &json!(figures));
    for kind in EVENT_KINDS {
        let count = report.events.iter().filter(|event| event.kind == kind && event.step <= figures.step).count();
        values.insert(count_path(kind), count.into());
    }
    values
}

/// The mean over time of each number that all the samples have, by the trapezoid rule.
/// `later` yields the step and the values of each sample after the first.
fn means(first_step: u64, first: SummaryRow, later: impl Iterator<Item = (u64, SummaryRow)>) -> SummaryRow {
    /// Summing the differences from the first value keeps the mean of a constant exact.
    struct Sum {
        first: f64,
        previous: f64,
        area: f64,
    }
    let start =
        |(path, value): (String, Value)| value.as_f64().map(|first| (path, Sum { first, previous: first, area: 0.0 }));
    let mut sums: IndexMap<String, Sum> = first.into_iter().filter_map(start).collect();
    let mut reached = first_step;
    for (step, values) in later {
        sums.retain(|path, sum| {
            let Some(value) = values.get(path).and_then(Value::as_f64) else { return false };
            let mean = if is_mean_since_last_sample(path) { value } else { sum.previous.midpoint(value) };
            sum.area += (mean - sum.first) * (step - reached) as f64;
            sum.previous = value;
            true
        });
        reached = step;
    }
    let steps = (reached - first_step) as f64;
    sums.into_iter().map(|(path, sum)| (path, (sum.first + sum.area / steps).into())).collect()
}

fn is_mean_since_last_sample(path: &str) -> bool {
    let keys: Vec<&str> = path.split('.').collect();
    matches!(keys[..], ["measures", _, key, ..] if MEANS_SINCE_LAST_SAMPLE.contains(&key))
}

fn state_at(report: &Report, time: f64) -> Result<StateFigures, String> {
    let mut states = [report.end.clone()].into_iter().chain(report.samples.iter());
    let found = states.find(|figures| is_same_step(figures.time, time, report.heading.dt));
    found.ok_or_else(|| format!("a sample at {time} s"))
}

fn is_same_step(time: f64, other: f64, dt: f64) -> bool {
    (time - other).abs() <= dt / 2.0
}

/// The step of the sample, or of the final state, that a run of the scene has at a time.
fn sampled_step(scene: &Scene, time: f64) -> Result<u64, String> {
    let every = scene.report.every;
    let step = ((time / scene.dt) as u64).min(scene.steps);
    let before = step - step % every;
    let after = before.saturating_add(every).min(scene.steps);
    if let Some(step) = [after, before].into_iter().find(|&step| is_same_step(scene.time_at(step), time, scene.dt)) {
        return Ok(step);
    }
    let advice = if step == scene.steps {
        format!("The run ends at {} s", seconds(scene, step))
    } else {
        let [before, after] = [before, after].map(|step| seconds(scene, step));
        format!("The nearest are at {before} s and {after} s, since `report.every` is {every}")
    };
    Err(format!("there is no sample at {time} s. {advice}"))
}

/// The time of a step, without the noise that rounding leaves in its last digits.
fn seconds(scene: &Scene, step: u64) -> f64 {
    let time = scene.time_at(step);
    format!("{time:.11e}").parse().unwrap_or(time)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_mean_weighs_each_interval_by_its_length() {
        let row = |value: f64| {
            let paths = ["joints.pivot.force.0", "measures.tray.force.0", "measures.tray.work"];
            paths.map(|path| (path.to_owned(), json!(value))).into_iter().collect::<SummaryRow>()
        };
        let means = means(10, row(0.0), [(40, row(4.0)), (50, row(8.0))].into_iter());
        // A load's force is already the mean of the interval that ends at its sample.
        assert_eq!(Vec::from_iter(means.into_values()), [3.0, 5.0, 3.0]);
    }
}
