//! Choosing a substep that is stable, from the speeds and loads that the placed particles and objects imply.

mod bonds;
mod demands;
mod limits;
mod softness;
mod spring;
#[cfg(test)]
mod tests;

use crate::error::Result;
use crate::placement::{PlacedParticles, PlacedScene};
use crate::scene::{Checked, Fault, MAX_SUBSTEPS, Substeps, Within};
pub use bonds::BondLimits;
use demands::Demands;
use limits::Limits;
pub use limits::{ADVISED_OVERLAP, wall_materials};
pub use softness::stiffness_advice;
pub use spring::{Sphere, Spring};

/// A suggested `dt` is this share of the longest that would do, so that it still does once it is rounded for print.
const SUGGESTED_DT_SHARE: f64 = 0.9;

/// How a step is divided for the particles.
#[derive(Debug, Clone, PartialEq)]
pub struct Stepping {
    pub substeps: u32,
    /// The highest particle speed that the scene's heights and velocities imply.
    pub expected_speed: f64,
    /// The speed above which this substep no longer resolves a collision.
    pub allowed_speed: f64,
    /// What would keep every overlap shallow at the expected speed and loads. See [`Spring::stiffness_to_bear`].
    pub advised_stiffness: f64,
    /// Of a substep that is coarse, and of particles that are too soft for any substep.
    pub warnings: Vec<String>,
}

impl Stepping {
    /// Chooses the count of substeps, or checks the scene's own. It fails if that is unstable, at the start or after
    /// any of the scene's changes.
    pub fn choose(scene: &PlacedScene, particles: &PlacedParticles) -> Result<Self> {
        let (mut limits, mut speed) = limits_and_speed(scene, particles);
        if !scene.changes.list.is_empty() && !scene.groups.is_empty() {
            let mut changed = scene.clone();
            for index in scene.expected_changes() {
                changed.make_change(index, 0)?;
                let (later_limits, later_speed) = limits_and_speed(&changed, particles);
                limits.tighten(later_limits);
                speed = speed.max(later_speed);
            }
        }
        choose(scene, limits, speed).within("substeps").map_err(|fault| scene.explain(&fault))
    }

    /// Checks the count against a change that was not foreseen when it was chosen. It fails if the count is now unstable,
    /// and gives a warning if it is coarse.
    pub fn check_in(&self, changed: &PlacedScene, particles: &PlacedParticles) -> Checked<Option<String>> {
        if changed.groups.is_empty() {
            return Ok(None);
        }
        let (limits, _) = limits_and_speed(changed, particles);
        let count = self.substeps;
        let is_too_few = |substep: f64| f64::from(count) < count_in_step(changed, substep);
        let advice = || format!("Start with `substeps` set to {}", count_in_step(changed, limits.automatic));
        if is_too_few(limits.stable.substep) {
            let cause = &limits.stable.cause;
            return Err(Fault::new(format!("would make the {count} substeps unstable for {cause}. {}", advice())));
        }
        let cause = &limits.fair.cause;
        let warning = || format!("a value that was set has made the {count} substeps coarse for {cause}. {}", advice());
        Ok(is_too_few(limits.fair.substep).then(warning))
    }
}

/// The speed is the highest that is expected.
fn limits_and_speed(scene: &PlacedScene, particles: &PlacedParticles) -> (Limits, f64) {
    let demands = Demands::of(scene, particles);
    (Limits::of(scene, particles, &demands), demands.speed)
}

/// The fewest substeps in a step that are no longer than this.
fn count_in_step(scene: &PlacedScene, substep: f64) -> f64 {
    (scene.dt / substep).ceil().max(1.0)
}

fn choose(scene: &PlacedScene, limits: Limits, expected_speed: f64) -> Checked<Stepping> {
    let count_for = |substep: f64| count_in_step(scene, substep);
    let automatic = count_for(limits.automatic);
    if automatic.is_infinite() {
        return Err(Fault::new("cannot be worked out. Look for an extreme size, speed, strength or material"));
    }
    let automatic_is_allowed = automatic <= f64::from(MAX_SUBSTEPS);
    let advice = if automatic_is_allowed {
        format!("Set `substeps` to \"auto\", which takes {automatic}")
    } else {
        let dt = SUGGESTED_DT_SHARE * limits.automatic * f64::from(MAX_SUBSTEPS);
        format!("Lower `dt` to {dt:.1e} or less, or use softer or larger particles")
    };
    let substeps = match scene.substeps {
        Substeps::Count(count) => count,
        Substeps::Automatic if automatic_is_allowed => automatic as u32,
        Substeps::Automatic => {
            return Err(Fault::new(format!(
                "would have to be {automatic:.1e}, but the limit is {MAX_SUBSTEPS}. {advice}"
            )));
        }
    };
    if f64::from(substeps) < count_for(limits.stable.substep) {
        return Err(Fault::new(format!("is {substeps}, which is unstable for {}. {advice}", limits.stable.cause)));
    }
    let mut warnings = Vec::new();
    if f64::from(substeps) < count_for(limits.fair.substep) {
        warnings.push(format!("`substeps` is {substeps}, which is coarse for {}. {advice}", limits.fair.cause));
    }
    let allowed_speed = limits.allowed_speed(scene.dt / f64::from(substeps));
    let advised_stiffness = limits.advised_stiffness;
    warnings.extend(limits.too_soft.map(|fault| format!("{fault}. {}", stiffness_advice(scene, advised_stiffness))));
    Ok(Stepping { substeps, expected_speed, allowed_speed, advised_stiffness, warnings })
}
