//! A mistake in a scene, with the key that holds it.

use std::fmt::Display;

/// The result of checking part of a scene.
pub type Checked<T> = Result<T, Fault>;

/// A mistake in a scene. The scene's draft turns `keys` into a line of the file.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Fault {
    /// From the top of the scene down; a list item goes by its index.
    pub keys: Vec<String>,
    /// What is wrong, and the mend.
    pub message: String,
}

impl Fault {
    /// A fault in the value being checked. Callers add its keys with [`Within::within`] on the way up.
    pub fn new(message: impl Into<String>) -> Self {
        Self { keys: Vec::new(), message: message.into() }
    }

    pub fn at(key: impl Display, message: impl Into<String>) -> Self {
        Self { keys: vec![key.to_string()], message: message.into() }
    }
}

pub trait Within {
    /// Says that a fault lies under this key or index.
    fn within(self, key: impl Display) -> Self;
}

impl<T> Within for Checked<T> {
    fn within(self, key: impl Display) -> Self {
        self.map_err(|mut fault| {
            fault.keys.insert(0, key.to_string());
            fault
        })
    }
}

pub fn positive(key: &str, value: f64) -> Checked<f64> {
    require(key, value, value > 0.0, "above 0")
}

pub fn not_negative(key: &str, value: f64) -> Checked<f64> {
    require(key, value, value >= 0.0, "0 or more")
}

pub fn between(key: &str, value: f64, low: f64, high: f64) -> Checked<f64> {
    require(
        key,
        value,
        (low..=high).contains(&value),
        std::fmt::from_fn(|out| write!(out, "from {} to {}", shown(low), shown(high))),
    )
}

fn require(key: &str, value: f64, holds: bool, wanted: impl Display) -> Checked<f64> {
    match holds && value.is_finite() {
        true => Ok(value),
        false => Err(Fault::at(key, format!("is {}, but must be {wanted}", shown(value)))),
    }
}

/// A number as messages show it: with an exponent where it would otherwise be a row of zeros.
fn shown(number: f64) -> String {
    if number == 0.0 || (1e-5..1e12).contains(&number.abs()) { number.to_string() } else { format!("{number:e}") }
}

/// Refuses the first key that is given but not allowed. Each entry is a key, whether it is given, whether it is
/// allowed, and a text that says what the key is for and how to mend the scene.
pub fn only_for<'a>(keys: impl IntoIterator<Item = (&'a str, bool, bool, &'a str)>) -> Checked<()> {
    match keys.into_iter().find(|&(_, given, allowed, _)| given && !allowed) {
        Some((key, _, _, users)) => Err(Fault::at(key, format!("is only for {users}"))),
        None => Ok(()),
    }
}
