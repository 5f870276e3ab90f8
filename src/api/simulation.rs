//! Stepping and steering, as the library shows them.

use std::fmt::Display;
use std::sync::Arc;

use super::device::Device;
use super::sample::Sample;
use super::scene::Scene;
use super::state::{Event, Particles, State};
use crate::error::Result;
use crate::gpu::Gpu;
use crate::prepare::PreparedScene;
use crate::report::{EventRecord, HashVersion, StateFigures};
use crate::scene::{Fault, parse_value};
use crate::state::Detail;
use crate::{json, simulation};

/// A scene in motion. Reading from it waits for the device, and never changes the result.
pub struct Simulation {
    pub(super) gpu: Gpu,
    pub(super) scene: Arc<PreparedScene>,
    pub(super) inner: simulation::Simulation,
}

impl Simulation {
    /// Puts a scene on a device, at step 0.
    pub fn new(device: &Device, scene: &Scene) -> Result<Self> {
        let gpu = device.0.for_one_simulation();
        let inner = simulation::Simulation::new(&gpu, scene.0.clone())?;
        Ok(Self { gpu, scene: scene.0.clone(), inner })
    }

    /// Takes one step, which may go beyond the scene's `steps`. Once a step has failed, all later ones fail alike.
    ///
    /// The device may still be at work when it returns, so a blow-up can surface a few calls later.
    pub fn step(&mut self) -> Result<()> {
        self.inner.advance(true)
    }

    /// Takes this many steps, and waits until they are done. That is faster than taking them one by one.
    pub fn advance(&mut self, steps: u64) -> Result<()> {
        self.advance_until(steps, || false)
    }

    /// The same, but it asks `stop` before each step. If that says yes, the step is the last.
    pub fn advance_until(&mut self, steps: u64, mut stop: impl FnMut() -> bool) -> Result<()> {
        for step in 1..=steps {
            let is_last = step == steps || stop();
            self.inner.advance(is_last)?;
            if is_last {
                break;
            }
        }
        self.inner.wait()
    }

    /// How many steps have been taken.
    pub fn steps_taken(&self) -> u64 {
        self.inner.steps_taken()
    }

    /// In s.
    pub fn time(&self) -> f64 {
        self.scene.time_at(self.steps_taken())
    }

    /// Sets a value from now on, as one of the scene's `changes` would. The value prints as JSON, like `0.5` or
    /// `"[0, 0, -1]"`. If it is refused, nothing has changed.
    pub fn set(&mut self, path: &str, value: impl Display) -> Result<()> {
        self.set_all([(path, value)])
    }

    /// Sets several values as one change, so that they need only be valid together.
    pub fn set_all(&mut self, settings: impl IntoIterator<Item = (impl Display, impl Display)>) -> Result<()> {
        let mut parsed = Vec::new();
        for (path, value) in settings {
            let value = parse_value(&value.to_string()).map_err(|why| self.scene.explain_set(&Fault::at(&path, why)));
            parsed.push((path.to_string(), value?));
        }
        self.inner.set(&parsed)
    }

    /// The figures that a report's sample of this step would hold. They are summed on the device, so this is quick.
    pub fn sample(&mut self) -> Result<Sample> {
        let state = self.inner.state(Detail::Sums)?;
        Ok(Sample::of(StateFigures::of(&self.scene, &state, HashVersion::LATEST)))
    }

    /// Reads every object and particle back.
    pub fn state(&mut self) -> Result<State> {
        Ok(State::of(&self.scene, &self.inner.state(Detail::EveryParticle)?))
    }

    /// Reads every particle back, as columns.
    pub fn particles(&mut self) -> Result<Particles> {
        Ok(Particles::of(&self.scene, self.inner.state(Detail::EveryParticle)?))
    }

    /// Every event so far, in order.
    pub fn events(&self) -> impl ExactSizeIterator<Item = Event> + DoubleEndedIterator {
        self.inner.events().iter().map(Event::of)
    }

    /// The events from the index `first` on, as the JSON list that a report would hold.
    pub fn events_json(&self, first: usize) -> String {
        let events = self.inner.events().iter().skip(first);
        json::compact(&events.map(|event| EventRecord::of(event, self.scene.dimensions)).collect::<Vec<_>>())
    }

    /// Warnings that have come up since the last call, such as a deep overlap.
    pub fn take_warnings(&mut self) -> Vec<String> {
        self.inner.take_warnings()
    }
}
