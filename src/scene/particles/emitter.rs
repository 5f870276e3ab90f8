//! The `emit` key: where and when a group adds particles during a run.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::region::{Region, RegionSpec};
use super::sizes::Sizes;
use crate::scene::context::Context;
use crate::scene::fault::{Checked, Fault, Within, not_negative, positive};
use crate::scene::values::Dimensions;
use crate::scene::window::Window;

#[derive(Debug, Clone, PartialEq)]
pub struct EmitterSettings {
    pub region: Region,
    pub sizes: Sizes,
    /// In particles per second.
    pub rate: f64,
    /// The highest rate that it has at the start or after any change.
    pub top_rate: f64,
    /// The time at which its rate was last changed, and the particles that were due by then.
    changed_at: f64,
    due_before: f64,
    pub window: Window,
    /// How many particles it emits in all, if there is an end.
    pub total: Option<u64>,
}

impl EmitterSettings {
    /// How many particles it should have emitted by this time.
    pub fn due_by(&self, time: f64) -> u64 {
        (self.amount_due_by(time) as u64).min(self.total.unwrap_or(u64::MAX))
    }

    /// The number of particles that are due by a time, as a fraction. The time must not be before the last change.
    fn amount_due_by(&self, time: f64) -> f64 {
        let duration = self.window.open_for(time) - self.window.open_for(self.changed_at);
        self.due_before + if self.rate > 0.0 { self.rate * duration } else { 0.0 }
    }

    /// The time after which it adds no more; infinite if there is none.
    pub fn last_change(&self) -> f64 {
        match self.total {
            _ if self.rate == 0.0 => self.changed_at,
            Some(total) => {
                let start = self.window.from.max(self.changed_at);
                self.window.until.min(start + (total as f64 - self.due_before) / self.rate)
            }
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
    /// The number of particles that are emitted each second.
    rate: Option<f64>,
    /// The mass that is emitted, in kg/s.
    mass_rate: Option<f64>,
    /// When the emitter starts, in s. Default 0.
    from: Option<f64>,
    /// When the emitter stops, in s. Default: never.
    until: Option<f64>,
}

impl EmitSpec {
    /// `reach` is how far a grain's surface gets from its centre, in radii.
    pub(super) fn resolve(
        &self,
        sizes: Sizes,
        reach: f64,
        density: f64,
        total: Option<u64>,
        context: &Context,
    ) -> Checked<EmitterSettings> {
        let rate = self.rate(&sizes, density, positive)?;
        let region = self.region.resolve(context, reach * sizes.largest()).within("region")?;
        let window = Window::new(self.from, self.until)?;
        Ok(EmitterSettings { region, sizes, rate, top_rate: rate, changed_at: 0.0, due_before: 0.0, window, total })
    }

    /// Gives an emitter this rate from a time on. A rate of 0 stops it.
    pub(super) fn amend(&self, emitter: &mut EmitterSettings, density: f64, time: f64) -> Checked<()> {
        let rate = self.rate(&emitter.sizes, density, not_negative)?;
        if rate != emitter.rate {
            emitter.due_before = emitter.amount_due_by(time);
            emitter.changed_at = time;
            emitter.rate = rate;
        }
        Ok(())
    }

    /// In particles per second. `checked` refuses a number that is out of range.
    fn rate(&self, sizes: &Sizes, density: f64, checked: fn(&str, f64) -> Checked<f64>) -> Checked<f64> {
        // A particle weighs as a sphere, in 2D too.
        let mean_mass = density * sizes.mean_volume(Dimensions::Three);
        match (self.rate, self.mass_rate) {
            (Some(rate), None) => checked("rate", rate),
            (None, Some(mass_rate)) => Ok(checked("mass_rate", mass_rate)? / mean_mass),
            _ => Err(Fault::new("needs either `rate`, in particles per second, or `mass_rate`, in kg/s")),
        }
    }
}
