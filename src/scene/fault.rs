//! A mistake in a scene, with the key that holds it.

use std::fmt::Display;

/// The result of checking part of a scene.
pub type Checked<T> = Result<T, Fault>;

/// The loader turns `keys` into a line of the file.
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
    require(key, value, (low..=high).contains(&value), &format!("from {low} to {high}"))
}

fn require(key: &str, value: f64, holds: bool, wanted: &str) -> Checked<f64> {
    match holds && value.is_finite() {
        true => Ok(value),
        false => Err(Fault::at(key, format!("is {value}, but must be {wanted}"))),
    }
}

/// The candidate that `word` is most likely a slip for.
pub fn nearest<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let plain = |text: &str| text.chars().take(80).filter(|c| !"_- ".contains(*c)).collect::<String>().to_lowercase();
    let word = plain(word);
    let slips = |candidate: &str| {
        let candidate = plain(candidate);
        let (edits, shorter) = (strsim::osa_distance(&word, &candidate), word.len().min(candidate.len()));
        let is_part = shorter >= 3 && (candidate.contains(&word) || word.contains(&candidate));
        (edits * 3 <= word.len().max(candidate.len()) || is_part).then_some(edits)
    };
    let scored = candidates.into_iter().filter_map(|candidate| Some((slips(candidate)?, candidate)));
    scored.min_by_key(|(edits, _)| *edits).map(|(_, candidate)| candidate)
}

/// A sentence that offers the nearest candidate for an unknown word, or else lists them.
pub fn advise<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> String {
    const MOST_LISTED: usize = 30;
    let candidates: Vec<&str> = candidates.into_iter().collect();
    match nearest(word, candidates.iter().copied()) {
        Some(candidate) => format!("Did you mean \"{candidate}\"?"),
        None if candidates.is_empty() => "There is none to choose from".to_owned(),
        None if candidates.len() > MOST_LISTED => format!("Use one of: {}, …", candidates[..MOST_LISTED].join(", ")),
        None => format!("Use one of: {}", candidates.join(", ")),
    }
}
