//! The compiled part of Scree's Python module. It uses only the public library, and passes plain values.
//!
//! `python/scree` holds the classes that users see, and `_native.pyi` there lists what this crate gives them.

mod calls;
mod scene;
mod simulation;

use std::ffi::OsString;
use std::process::ExitCode;

use pyo3::prelude::*;

/// The command has the same one, for the reason that its `main.rs` gives.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Runs the `scree` command, and returns its exit status.
#[pyfunction]
fn command_line(py: Python<'_>, arguments: Vec<OsString>) -> u8 {
    let status = py.detach(|| scree::command_line_with(arguments));
    // An `ExitCode` can be compared with a number, but not turned into one.
    (0..u8::MAX).find(|&number| ExitCode::from(number) == status).unwrap_or(u8::MAX)
}

#[pymodule]
fn _native(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add("VERSION", env!("CARGO_PKG_VERSION"))?;
    module.add_function(wrap_pyfunction!(command_line, module)?)?;
    module.add_class::<scene::Device>()?;
    module.add_class::<scene::Scene>()?;
    module.add_class::<simulation::Simulation>()?;
    module.add_class::<simulation::Camera>()?;
    module.add_class::<simulation::RayCaster>()
}
