//! A simulation, and the cameras and ray casters that look at it.

use std::time::Instant;

use bytemuck::{Pod, cast_slice};
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyDict};

use crate::calls::{SIGNAL_INTERVAL, Shared, call};
use crate::scene::{Device, Scene};

/// A hit's name, distance, point and normal.
type Hit = (String, f64, [f64; 3], [f64; 3]);

#[pyclass(frozen, module = "scree._native")]
pub struct Simulation(Shared<scree::Simulation>);

impl Simulation {
    fn with<T: Send>(
        &self,
        py: Python<'_>,
        work: impl FnOnce(&mut scree::Simulation) -> scree::Result<T> + Send,
    ) -> PyResult<T> {
        call(py, || work(&mut self.0.lock()))
    }
}

#[pymethods]
impl Simulation {
    #[new]
    fn new(py: Python<'_>, device: &Device, scene: &Scene) -> PyResult<Self> {
        call(py, || scree::Simulation::new(&device.handle(), &scene.0)).map(|it| Self(Shared::new(it)))
    }

    /// It steps in short spells. Signal handlers run between them, so they may use the simulation.
    fn step(&self, py: Python<'_>, mut count: u64) -> PyResult<()> {
        while count > 0 {
            count -= self.with(py, |simulation| {
                let first = simulation.steps_taken();
                let started = Instant::now();
                simulation.advance_until(count, || started.elapsed() >= SIGNAL_INTERVAL)?;
                Ok(simulation.steps_taken() - first)
            })?;
            py.check_signals()?;
        }
        Ok(())
    }

    fn steps_taken(&self, py: Python<'_>) -> PyResult<u64> {
        self.with(py, |simulation| Ok(simulation.steps_taken()))
    }

    fn time(&self, py: Python<'_>) -> PyResult<f64> {
        self.with(py, |simulation| Ok(simulation.time()))
    }

    fn set(&self, py: Python<'_>, settings: Vec<(String, String)>) -> PyResult<()> {
        self.with(py, |simulation| simulation.set_all(settings))
    }

    fn sample(&self, py: Python<'_>) -> PyResult<String> {
        self.with(py, |simulation| Ok(simulation.sample()?.to_json()))
    }

    fn events(&self, py: Python<'_>, first: usize) -> PyResult<String> {
        self.with(py, |simulation| Ok(simulation.events_json(first)))
    }

    fn take_warnings(&self, py: Python<'_>) -> PyResult<Vec<String>> {
        self.with(py, |simulation| Ok(simulation.take_warnings()))
    }

    /// The bytes of each column, by its name.
    fn particles<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        fn add<T: Pod>(columns: &Bound<'_, PyDict>, name: &str, column: Vec<T>) -> PyResult<()> {
            columns.set_item(name, PyBytes::new(columns.py(), cast_slice(&column)))
        }
        let particles = self.with(py, scree::Simulation::particles)?;
        let columns = PyDict::new(py);
        add(&columns, "id", particles.id)?;
        add(&columns, "group", particles.group)?;
        add(&columns, "position", particles.position)?;
        add(&columns, "velocity", particles.velocity)?;
        add(&columns, "spin", particles.spin)?;
        add(&columns, "radius", particles.radius)?;
        add(&columns, "mass", particles.mass)?;
        add(&columns, "load", particles.load)?;
        if let Some(quaternions) = particles.quaternion {
            add(&columns, "quaternion", quaternions)?;
        }
        if let Some(fragments) = particles.fragment {
            add(&columns, "fragment", fragments)?;
        }
        Ok(columns)
    }
}

#[pyclass(frozen, module = "scree._native")]
pub struct Camera(Shared<scree::Camera>);

#[pymethods]
impl Camera {
    #[new]
    fn new(py: Python<'_>, simulation: &Simulation, name: Option<&str>, size: Option<[u32; 2]>) -> PyResult<Self> {
        simulation.with(py, |simulation| scree::Camera::new(simulation, name, size)).map(|it| Self(Shared::new(it)))
    }

    /// The pixels, and their shape as an array.
    fn draw<'py>(&self, py: Python<'py>, simulation: &Simulation) -> PyResult<(Bound<'py, PyBytes>, [u32; 3])> {
        let frame = simulation.with(py, |simulation| self.0.lock().draw(simulation))?;
        Ok((PyBytes::new(py, &frame.pixels), [frame.height, frame.width, frame.channels.into()]))
    }
}

#[pyclass(frozen, module = "scree._native")]
pub struct RayCaster(Shared<scree::RayCaster>);

#[pymethods]
impl RayCaster {
    #[new]
    fn new(py: Python<'_>, scene: &Scene) -> PyResult<Self> {
        call(py, || Ok(Self(Shared::new(scree::RayCaster::new(&scene.0)))))
    }

    fn update(&self, py: Python<'_>, simulation: &Simulation) -> PyResult<()> {
        simulation.with(py, |simulation| self.0.lock().update(simulation))
    }

    /// Each ray is an origin and a direction.
    fn cast(&self, py: Python<'_>, rays: Vec<[[f64; 3]; 2]>) -> PyResult<Vec<Option<Hit>>> {
        let plain = |hit: scree::Hit| (hit.name, hit.distance, hit.point, hit.normal);
        call(py, || {
            let caster = self.0.lock();
            rays.into_iter().map(|[origin, direction]| Ok(caster.cast(origin, direction)?.map(plain))).collect()
        })
    }
}
