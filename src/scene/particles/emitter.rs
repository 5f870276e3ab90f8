//! The `emit` key: where and when a group adds particles during a run.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::region::{Region, RegionSpec};
use super::sizes::Sizes;
use crate::scene::context::Context;
use crate::scene::fault::{Checked, Fault, Within, positive};
use crate::scene::values::Dimensions;
use crate::scene::window::Window;

#[derive(Debug, Clone, PartialEq)]
pub struct EmitterSettings {
    pub region: Region,
    pub sizes: Sizes,
    /// In particles per second.
    pub rate: f64,
    pub window: Window,
    /// How many particles it emits in all, if there is an end.
    pub total: Option<u64>,
}

impl EmitterSettings {
    /// How many particles it should have emitted by this time.
    pub fn due_by(&self, time: f64) -> u64 {
        let due = (self.rate * self.window.open_for(time)) as u64;
        due.min(self.total.unwrap_or(u64::MAX))
    }

    /// The time after which it adds no more; infinite if there is none.
    pub fn last_change(&self) -> f64 {
        match self.total {
            Some(total) => self.window.until.min(self.window.from + total as f64 / self.rate),
            None => self.window.until,
        }
    }
}

/// A source of particles. It needs `rate` or `mass_rate`. While its region is blocked it waits, and then catches up.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct EmitSpec {
    /// Where particles appear.
    region: RegionSpec,
    /// In particles per second.
    rate: Option<f64>,
    /// In kg/s.
    mass_rate: Option<f64>,
    /// When it starts, in s. Default 0.
    from: Option<f64>,
    /// When it stops, in s. Default never.
    until: Option<f64>,
}

impl EmitSpec {
    pub(super) fn resolve(
        &self,
        sizes: Sizes,
        density: f64,
        total: Option<u64>,
        context: &Context,
    ) -> Checked<EmitterSettings> {
        // A particle weighs as a sphere, in 2D too.
        let mean_mass = density * sizes.mean_volume(Dimensions::Three);
        let rate = match (self.rate, self.mass_rate) {
            (Some(rate), None) => positive("rate", rate)?,
            (None, Some(mass_rate)) => positive("mass_rate", mass_rate)? / mean_mass,
            _ => return Err(Fault::new("needs either `rate`, in particles per second, or `mass_rate`, in kg/s")),
        };
        let region = self.region.resolve(context, sizes.largest()).within("region")?;
        let window = Window::new(self.from, self.until)?;
        Ok(EmitterSettings { region, sizes, rate, window, total })
    }
}
