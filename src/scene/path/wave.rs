//! A sine that is added to a path's position.

use std::f64::consts::TAU;

use glam::DVec3;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::scene::context::Context;
use crate::scene::fault::{Checked, Fault, Within, positive};
use crate::scene::values::{MAX_REACH, Vector};

/// The objects' substeps follow each cycle, so a sine that is fast enough would never let a step end.
const MAX_CYCLES_PER_STEP: f64 = 100.0;
const MAX_WAVES: usize = 64;

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Wave {
    amplitude: DVec3,
    frequency: f64,
    /// In radians.
    phase: f64,
}

/// One sine, or a list of them that add up.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(untagged, expecting = "{\"amplitude\": […], \"frequency\": …, \"phase\": …}, or a list of those")]
pub enum WavesSpec {
    Several(Vec<WaveSpec>),
    One(WaveSpec),
}

/// Adds amplitude × sin(2π × frequency × time + phase) to the position.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct WaveSpec {
    /// The largest displacement, in m. A child's is in its parent's frame.
    amplitude: Vector,
    /// The frequency, in Hz.
    frequency: f64,
    /// The phase, in degrees. Default 0.
    #[serde(default)]
    phase: f64,
}

impl Wave {
    pub(super) fn shift_at(&self, time: f64) -> DVec3 {
        self.amplitude * libm::sin(self.angle_at(time))
    }

    pub(super) fn velocity_at(&self, time: f64) -> DVec3 {
        self.amplitude * (TAU * self.frequency * libm::cos(self.angle_at(time)))
    }

    fn angle_at(&self, time: f64) -> f64 {
        TAU * self.frequency * time + self.phase
    }

    pub(super) fn period(&self) -> f64 {
        self.frequency.recip()
    }

    pub(super) fn reach(&self) -> f64 {
        self.amplitude.length()
    }

    pub(super) fn top_speed(&self) -> f64 {
        TAU * self.frequency * self.reach()
    }
}

impl WavesSpec {
    /// The sines, without those that have no amplitude.
    pub fn resolve(&self, context: &Context) -> Checked<Vec<Wave>> {
        let waves = match self {
            Self::One(spec) => vec![spec.resolve(context)?],
            Self::Several(specs) if specs.len() > MAX_WAVES => {
                return Err(Fault::new(format!("has {} sines, but the limit is {MAX_WAVES}", specs.len())));
            }
            Self::Several(specs) => specs
                .iter()
                .enumerate()
                .map(|(index, spec)| spec.resolve(context).within(index))
                .collect::<Checked<_>>()?,
        };
        Ok(waves.into_iter().filter(|wave| wave.amplitude != DVec3::ZERO).collect())
    }
}

impl WaveSpec {
    fn resolve(&self, context: &Context) -> Checked<Wave> {
        let amplitude = context.vector("amplitude", Some(&self.amplitude))?;
        if amplitude.abs().max_element() > MAX_REACH {
            return Err(Fault::at("amplitude", format!("is past the limit of {MAX_REACH} m. Make it smaller")));
        }
        let frequency = positive("frequency", self.frequency)?;
        if frequency * context.dt > MAX_CYCLES_PER_STEP {
            let message = format!("gives more than {MAX_CYCLES_PER_STEP} cycles in each step. Lower it, or lower `dt`");
            return Err(Fault::at("frequency", message));
        }
        Ok(Wave { amplitude, frequency, phase: (self.phase % 360.0).to_radians() })
    }
}
