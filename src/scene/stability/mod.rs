//! Choosing a substep that is stable.

mod demands;
mod limits;
mod spring;
#[cfg(test)]
mod tests;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Scene;
use super::fault::{Checked, Fault};
use demands::Demands;
use limits::Limits;

const MAX_SUBSTEPS: u32 = 100_000;

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Stepping {
    pub substeps: u32,
    /// The highest particle speed that the scene's heights and velocities imply.
    pub expected_speed: f64,
    /// The speed above which this substep no longer resolves a collision.
    pub allowed_speed: f64,
}

/// "auto", or a count from 1 to 100,000.
#[derive(Debug, Clone, Copy, Serialize, Deserialize, JsonSchema)]
#[serde(untagged, expecting = "\"auto\" or a whole number from 1 to 100000")]
pub enum SubstepsSpec {
    Count(u32),
    Auto(Auto),
}

/// Chosen from the sizes, materials, heights and velocities in the scene.
#[derive(Debug, Clone, Copy, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Auto {
    Auto,
}

impl Default for SubstepsSpec {
    fn default() -> Self {
        Self::Auto(Auto::Auto)
    }
}

/// Sets `scene.stepping`, warning of a coarse substep and refusing an unstable one.
pub fn choose_stepping(spec: &SubstepsSpec, scene: &mut Scene) -> Checked<()> {
    let demands = Demands::of(scene);
    let limits = Limits::of(scene, &demands);
    let count_for = |substep: f64| (scene.dt / substep).ceil().max(1.0);
    let automatic = count_for(limits.automatic);
    if automatic.is_infinite() {
        return Err(Fault::new("cannot be worked out. Look for an extreme size, speed, strength or material"));
    }
    let advice = match automatic <= f64::from(MAX_SUBSTEPS) {
        true => format!("Set `substeps` to \"auto\", which takes {automatic}"),
        false => format!(
            "Lower `dt` to {:.1e} or less, or use softer or larger particles",
            0.9 * limits.automatic * f64::from(MAX_SUBSTEPS)
        ),
    };
    let substeps = match *spec {
        SubstepsSpec::Count(count @ 1..=MAX_SUBSTEPS) => count,
        SubstepsSpec::Count(count) => {
            return Err(Fault::new(format!("is {count}, but must be \"auto\" or from 1 to {MAX_SUBSTEPS}")));
        }
        SubstepsSpec::Auto(_) if automatic <= f64::from(MAX_SUBSTEPS) => automatic as u32,
        SubstepsSpec::Auto(_) => {
            return Err(Fault::new(format!(
                "would have to be {automatic:.1e}, but the limit is {MAX_SUBSTEPS}. {advice}"
            )));
        }
    };
    if f64::from(substeps) < count_for(limits.stable.substep) {
        return Err(Fault::new(format!("is {substeps}, which is unstable for {}. {advice}", limits.stable.cause)));
    }
    if f64::from(substeps) < count_for(limits.fair.substep) {
        scene.warnings.push(format!("`substeps` is {substeps}, which is coarse for {}. {advice}", limits.fair.cause));
    }
    let allowed_speed = limits.allowed_speed(scene.dt / f64::from(substeps));
    scene.stepping = Stepping { substeps, expected_speed: demands.speed, allowed_speed };
    scene.warnings.extend(limits.too_soft);
    Ok(())
}
