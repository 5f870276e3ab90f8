//! A state's figures by path, such as `particles.sand.count`.

use indexmap::IndexMap;
use serde_json::Value;

use super::figures::StateFigures;
use crate::json;

/// Each path has a list of numbers. A single number is a list of one.
pub type ValuesByPath = IndexMap<String, Vec<f64>>;

impl StateFigures {
    /// Every number and vector of its objects, joints, particles, bonds, sensors, contacts and measures.
    pub fn values(&self) -> ValuesByPath {
        let mut values = ValuesByPath::new();
        let tree = json::value(self);
        for section in ["objects", "joints", "particles", "bonds", "sensors", "contacts", "measures"] {
            collect(section.to_owned(), &tree[section], &mut values);
        }
        values
    }
}

fn collect(path: String, value: &Value, values: &mut ValuesByPath) {
    if let Value::Object(entries) = value {
        entries.iter().for_each(|(key, value)| collect(format!("{path}.{key}"), value, values));
    } else if let Some(numbers) = numbers_of(value) {
        values.insert(path, numbers);
    } else if let Value::Array(rows) = value {
        rows.iter().enumerate().for_each(|(row, value)| collect(format!("{path}.{row}"), value, values));
    }
}

/// The name of the object that a path such as `objects.boat.position` or `sensors.gate.passed` is about.
pub fn object_in(path: &str) -> Option<&str> {
    let below = path.strip_prefix("objects.").or(path.strip_prefix("sensors."))?;
    Some(below.rsplit_once('.')?.0)
}

/// None unless the value is a number or a list of numbers.
pub fn numbers_of(value: &Value) -> Option<Vec<f64>> {
    match value {
        Value::Array(items) => items.iter().map(Value::as_f64).collect(),
        _ => Some(vec![value.as_f64()?]),
    }
}

/// The Euclidean length of a vector with any number of components.
pub fn length(numbers: impl IntoIterator<Item = f64>) -> f64 {
    numbers.into_iter().map(|number| number * number).sum::<f64>().sqrt()
}
