//! How a run tells its caller of progress and warnings.

/// Follows a run as it goes.
pub trait Watcher {
    /// Called at the first step, and after each later one.
    fn progress(&mut self, _step: u64) {}

    /// Asked before each step. A yes does to this run what Ctrl-C does to all.
    fn wants_to_stop(&mut self) -> bool {
        false
    }

    /// The scene's own warnings come this way too.
    fn warning(&mut self, text: String);
}

/// Collects the warnings.
impl Watcher for Vec<String> {
    fn warning(&mut self, text: String) {
        self.push(text);
    }
}
