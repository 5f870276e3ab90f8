//! Paths of keys with dots between them, such as `particles.sand.count`.

/// Whether `path` is `start`, or goes on from it with more keys.
pub fn is_at_or_below(path: &str, start: &str) -> bool {
    path.strip_prefix(start).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
}
