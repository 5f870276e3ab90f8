//! Suggestions for a word that names nothing.

use indexmap::IndexSet;

use super::fault::Fault;

/// Only so many characters of a word are compared, since the work grows with the square of their number.
const MAX_COMPARED: usize = 80;

/// A word is a typo for another if it takes no more than one edit for this many characters.
const CHARACTERS_PER_EDIT: usize = 3;

/// It is also a typo if one holds the other, and the shorter has at least this many characters.
const MIN_PART: usize = 3;

const MAX_LISTED: usize = 30;

/// The candidate that `word` is most likely a typo for.
pub fn nearest<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let word = normalized(word);
    let typos =
        candidates.into_iter().filter_map(|candidate| Some((edits_if_typo(&word, &normalized(candidate))?, candidate)));
    typos.min_by_key(|(edits, _)| *edits).map(|(_, candidate)| candidate)
}

/// The text in lower case, without separators.
fn normalized(text: &str) -> String {
    text.chars().take(MAX_COMPARED).filter(|c| !"_- ".contains(*c)).collect::<String>().to_lowercase()
}

/// How many edits turn one word into the other, unless they are too unlike.
fn edits_if_typo(word: &str, candidate: &str) -> Option<usize> {
    let edits = strsim::osa_distance(word, candidate);
    let is_close = edits * CHARACTERS_PER_EDIT <= word.len().max(candidate.len());
    let is_part = word.len().min(candidate.len()) >= MIN_PART && (candidate.contains(word) || word.contains(candidate));
    (is_close || is_part).then_some(edits)
}

/// A sentence that offers the nearest candidate for an unknown word, or else lists them.
pub fn advise<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> String {
    let candidates: Vec<&str> = candidates.into_iter().collect();
    match nearest(word, candidates.iter().copied()) {
        Some(candidate) => format!("Did you mean \"{candidate}\"?"),
        None if candidates.is_empty() => "There is none to choose from".to_owned(),
        None if candidates.len() > MAX_LISTED => format!("Use one of: {}, …", candidates[..MAX_LISTED].join(", ")),
        None => format!("Use one of: {}", candidates.join(", ")),
    }
}

/// Says that `word` is no `what`, and offers those that are.
pub fn unknown(what: &str, word: &str, known: impl Iterator<Item = impl AsRef<str>>) -> Fault {
    let known: Vec<_> = known.collect();
    let known: IndexSet<&str> = known.iter().map(AsRef::as_ref).collect();
    Fault::new(format!("the scene has no {what} \"{word}\". {}", advise(word, known)))
}
