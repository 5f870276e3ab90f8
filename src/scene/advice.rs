//! What to say of a word that names nothing.

use indexmap::IndexSet;

use super::fault::Fault;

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
    const MAX_LISTED: usize = 30;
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
