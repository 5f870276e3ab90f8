//! Ctrl-C and SIGTERM, which end every run in the process at its next step.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};

use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::flag;

/// The exit status of an interrupted command.
pub const STATUS: u8 = 130;

static REQUESTED: OnceLock<Arc<AtomicBool>> = OnceLock::new();

/// From now on a signal asks runs to stop, and a second Ctrl-C ends the process at once.
pub fn catch_signals() {
    REQUESTED.get_or_init(|| {
        let requested = Arc::new(AtomicBool::new(false));
        // Where a handler cannot be set the signal kills the process, which still leaves only whole files.
        // SIGTERM gets no such haste, since `timeout` and job schedulers send it more than once.
        let _ = flag::register_conditional_shutdown(SIGINT, STATUS.into(), requested.clone());
        let _ = flag::register(SIGINT, requested.clone());
        let _ = flag::register(SIGTERM, requested.clone());
        // A write past `ulimit -f` then fails like one to a full disk, instead of killing the process.
        #[cfg(unix)]
        let _ = flag::register(signal_hook::consts::SIGXFSZ, Arc::default());
        requested
    });
}

pub fn is_requested() -> bool {
    REQUESTED.get().is_some_and(|requested| requested.load(Ordering::Relaxed))
}
