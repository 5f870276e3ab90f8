//! How a run tells its caller of progress and warnings.

/// Follows a run as it goes.
pub trait Watcher {
    /// Called at the first step, and after each later one.
    fn progress(&mut self, _step: u64) {}

    /// The scene's own warnings come this way too.
    fn warning(&mut self, text: String);
}

/// Collects the warnings.
impl Watcher for Vec<String> {
    fn warning(&mut self, text: String) {
        self.push(text);
    }
}
