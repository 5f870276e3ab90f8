//! Picking the best of several candidates.

/// The item with the highest score, and the first of those that tie.
pub fn highest<T: Copy>(items: impl IntoIterator<Item = T>, score: impl Fn(T) -> f64) -> Option<T> {
    let scored = items.into_iter().map(|item| (item, score(item)));
    scored.reduce(|best, next| if next.1 > best.1 { next } else { best }).map(|(item, _)| item)
}
