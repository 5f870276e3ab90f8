//! A change as the scene file has it.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::change::{Change, Trigger};
use crate::scene::context::Context;
use crate::scene::fault::{Checked, Fault, Within, not_negative};
use crate::scene::quantity::{Quantity, range};
use crate::scene::roster::Roster;
use crate::scene::values::Dimensions;
use crate::scene::window::step_reaching;

/// Sets values once, in the middle of the run. It needs one of `at` and `when`.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ChangeSpec {
    /// In s. It takes effect at the end of the step that reaches this time.
    at: Option<f64>,
    when: Option<ConditionSpec>,
    /// New values by their paths, as `--set` takes them: gravity, a material's surface values, fields, emitter rates,
    /// motors, springs, forces, torques and surface velocities.
    set: Map<String, Value>,
}

/// A range for a reported value. The change takes effect at the end of the first step at which the value is in it.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct ConditionSpec {
    /// Its path in a sample, such as "sensors.scale.passed_mass". A vector without an index stands for its length.
    of: String,
    /// In the report's unit. Default: no limit.
    min: Option<f64>,
    /// In the report's unit. Default: no limit.
    max: Option<f64>,
}

impl ChangeSpec {
    pub(super) fn resolve(&self, context: &Context, roster: &Roster) -> Checked<Change> {
        let trigger = match (self.at, &self.when) {
            (Some(time), None) => Trigger::Step(step_reaching(not_negative("at", time)?, context.dt)),
            (None, Some(condition)) => condition.resolve(context, roster).within("when")?,
            _ => return Err(Fault::new("needs either `at`, a time in s, or `when`, a range for a reported value")),
        };
        if self.set.is_empty() {
            return Err(Fault::at("set", "is empty. Give it a path and a value, such as {\"gravity\": [0, 0, 0]}"));
        }
        Ok(Change { trigger, settings: self.set.clone().into_iter().collect() })
    }
}

impl ConditionSpec {
    fn resolve(&self, context: &Context, roster: &Roster) -> Checked<Trigger> {
        let quantity = Quantity::parse(&self.of, roster, context.dimensions).within("of")?;
        if quantity.path.starts_with("objects.")
            && quantity.path.ends_with(".rotation")
            && context.dimensions == Dimensions::Three
        {
            return Err(Fault::at(
                "of",
                "is reported only in 2D. Use the object's `quaternion`, or a hinge's `position`",
            ));
        }
        let (min, max) = range(self.min, self.max)?;
        Ok(Trigger::Value { quantity, min, max })
    }
}
