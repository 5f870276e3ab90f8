//! Ctrl-C and SIGTERM.

use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::flag;

use super::exit::INTERRUPTED;
use crate::run::interrupt;

/// After this call a signal asks runs to stop, and a second Ctrl-C ends the process at once. A command calls it once.
pub fn catch() {
    // Where a handler cannot be set the signal kills the process, which still leaves only whole files.
    let _ = flag::register_conditional_shutdown(SIGINT, INTERRUPTED.into(), interrupt::flag());
    let _ = flag::register(SIGINT, interrupt::flag());
    // A second SIGTERM does not end the process, since `timeout` and job schedulers send it more than once.
    let _ = flag::register(SIGTERM, interrupt::flag());
    // A write past `ulimit -f` then fails like one to a full disk, instead of killing the process.
    #[cfg(unix)]
    let _ = flag::register(signal_hook::consts::SIGXFSZ, std::sync::Arc::default());
}
