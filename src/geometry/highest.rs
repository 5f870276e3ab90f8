//! Picking the best of several candidates.

/// The item with the highest score, and the first of those that tie.
pub fn highest<T: Copy>(items: impl IntoIterator<Item = T>, score: impl Fn(T) -> f64) -> Option<T> {
    let scored = items.into_iter().map(|item| (item, score(item)));
    let best = scored.reduce(|best @ (_, best_score), next @ (_, score)| if score > best_score { next } else { best });
    best.map(|(item, _)| item)
}
