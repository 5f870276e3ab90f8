//! The request that ends every run in the process at its next step.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, LazyLock};

static REQUESTED: LazyLock<Arc<AtomicBool>> = LazyLock::new(Arc::default);

/// The flag that a signal handler sets to make the request.
pub fn flag() -> Arc<AtomicBool> {
    REQUESTED.clone()
}

pub fn is_requested() -> bool {
    REQUESTED.load(Ordering::Relaxed)
}
