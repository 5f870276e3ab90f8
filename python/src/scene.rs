//! Devices, scenes and whole runs.

use std::path::PathBuf;
use std::time::Instant;

use pyo3::prelude::*;

use crate::calls::{SIGNAL_INTERVAL, Shared, call, call_abandonable};

#[pyclass(frozen, module = "scree._native")]
pub struct Device {
    inner: Shared<scree::Device>,
    #[pyo3(get)]
    name: String,
    #[pyo3(get)]
    warnings: Vec<String>,
}

impl Device {
    pub fn handle(&self) -> scree::Device {
        self.inner.lock().clone()
    }
}

#[pymethods]
impl Device {
    #[new]
    fn new(py: Python<'_>, name: Option<&str>) -> PyResult<Self> {
        let device = call(py, || name.map_or_else(scree::Device::best, scree::Device::named))?;
        Ok(Self { name: device.name().to_owned(), warnings: device.warnings().to_vec(), inner: Shared::new(device) })
    }
}

#[pyclass(frozen, module = "scree._native")]
pub struct Scene(pub scree::Scene);

#[pymethods]
impl Scene {
    #[staticmethod]
    fn load(py: Python<'_>, file: PathBuf, settings: Vec<String>) -> PyResult<Self> {
        let load = move || scree::Scene::load_with(file, &settings.iter().map(String::as_str).collect::<Vec<_>>());
        call_abandonable(py, load).map(Self)
    }

    #[staticmethod]
    fn from_json(py: Python<'_>, json: String, name: String, folder: PathBuf) -> PyResult<Self> {
        call_abandonable(py, move || scree::Scene::from_json(&json, &name, folder)).map(Self)
    }

    #[getter]
    fn name(&self) -> &str {
        self.0.name()
    }

    #[getter]
    fn dimensions(&self) -> usize {
        self.0.dimensions()
    }

    #[getter]
    fn dt(&self) -> f64 {
        self.0.dt()
    }

    #[getter]
    fn steps(&self) -> u64 {
        self.0.steps()
    }

    #[getter]
    fn substeps(&self) -> u32 {
        self.0.substeps()
    }

    #[getter]
    fn groups(&self) -> Vec<&str> {
        self.0.groups().collect()
    }

    #[getter]
    fn warnings(&self) -> Vec<String> {
        self.0.warnings().to_vec()
    }

    /// Returns the failures and the warnings. On Ctrl-C the folder is finished first.
    fn run(&self, py: Python<'_>, device: &Device, folder: PathBuf) -> PyResult<(Vec<String>, Vec<String>)> {
        let mut signals = Ok(());
        let mut asked_at = Instant::now();
        let is_interrupted = || {
            if signals.is_ok() && asked_at.elapsed() >= SIGNAL_INTERVAL {
                signals = Python::attach(|py| py.check_signals());
                asked_at = Instant::now();
            }
            signals.is_err()
        };
        let outcome = call(py, || self.0.run_until(&device.handle(), folder, is_interrupted));
        signals.and(outcome).map(|outcome| (outcome.failures, outcome.warnings))
    }
}
