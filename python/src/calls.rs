//! How Python calls the library: without the GIL, with an ear for Ctrl-C, and never in a forked process.

use std::sync::OnceLock;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;
use std::{mem, panic, process, thread};

use parking_lot::{FairMutex, FairMutexGuard};
use pyo3::prelude::*;
use scree::Error;

pyo3::import_exception!(scree._errors, InputError);
pyo3::import_exception!(scree._errors, RunError);

/// Python handles a signal only when it is asked to, so long calls ask this often.
pub const SIGNAL_INTERVAL: Duration = Duration::from_millis(100);

/// Does `work` while other Python threads run, and turns its error into an exception.
pub fn call<T: Send>(py: Python<'_>, work: impl FnOnce() -> scree::Result<T> + Send) -> PyResult<T> {
    if is_forked() {
        return Err(RunError::new_err(
            "this process is a fork of one that has used Scree, and a fork lacks the threads that Scree has started. \
             Use threads, or multiprocessing.get_context(\"spawn\")",
        ));
    }
    py.detach(work).map_err(|error| match error {
        Error::Input(message) => InputError::new_err(message),
        other => RunError::new_err(other.to_string()),
    })
}

/// The same for work that cannot be stopped. On Ctrl-C it is left to finish in the background, and its result is dropped.
pub fn call_abandonable<T: Send + 'static>(
    py: Python<'_>,
    work: impl FnOnce() -> scree::Result<T> + Send + 'static,
) -> PyResult<T> {
    call(py, || {
        let (sender, receiver) = mpsc::channel();
        let worker = thread::spawn(move || drop(sender.send(work())));
        loop {
            match receiver.recv_timeout(SIGNAL_INTERVAL) {
                Ok(result) => return result.map(Ok),
                Err(RecvTimeoutError::Timeout) => {
                    if let Err(interruption) = Python::attach(|py| py.check_signals()) {
                        return Ok(Err(interruption));
                    }
                }
                Err(RecvTimeoutError::Disconnected) => {
                    panic::resume_unwind(worker.join().expect_err("a worker that returns sends its result"))
                }
            }
        }
    })?
}

fn is_forked() -> bool {
    static FIRST_USER: OnceLock<u32> = OnceLock::new();
    *FIRST_USER.get_or_init(process::id) != process::id()
}

/// Something on a device, which Python's threads take turns with.
///
/// The lock is a fair one, since a thread that steps would otherwise take it back before one that watches has woken.
pub struct Shared<T>(Option<FairMutex<T>>);

impl<T> Shared<T> {
    pub fn new(value: T) -> Self {
        Self(Some(FairMutex::new(value)))
    }

    /// Call this only within [`call`], since the thread that has the lock may be waiting for the GIL.
    pub fn lock(&self) -> FairMutexGuard<'_, T> {
        self.0.as_ref().expect("it is there until it is dropped").lock()
    }
}

impl<T> Drop for Shared<T> {
    fn drop(&mut self) {
        // Closing a device waits for the driver's threads, which a fork does not have.
        if is_forked() {
            mem::forget(self.0.take());
        }
    }
}
