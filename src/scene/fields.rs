//! The `fields` section: forces that stir particles.

use glam::DVec3;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::context::Context;
use super::fault::{Checked, Fault, Within, not_negative, only_for, positive};
use super::path::{Orientation, Path, PathSpec};
use super::values::{Dimensions, Vector};
use super::window::Window;

/// Every particle reads every field in every substep.
const MAX_FIELDS: usize = 32;

/// An acceleration that fades linearly from full at the field's centre to nothing at `radius`.
#[derive(Debug, Clone, PartialEq)]
pub struct Field {
    pub kind: FieldKind,
    /// None for a field that is the same everywhere.
    pub radius: Option<f64>,
    /// The centre, unless it follows `path`.
    pub position: DVec3,
    pub path: Option<Path>,
    window: Window,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum FieldKind {
    /// Towards the centre, in m/s². It repels when negative.
    Attract { strength: f64 },
    /// Counter-clockwise round a unit axis through the centre, in m/s².
    Swirl { strength: f64, axis: DVec3 },
    /// `rate` times the difference between `velocity` and the particle's own. Drag is a wind of no velocity.
    Wind { rate: f64, velocity: DVec3 },
}

impl Field {
    /// Where its centre is, unless it is switched off at this time.
    pub fn center_at(&self, time: f64) -> Option<DVec3> {
        if !self.window.is_open_at(time) {
            return None;
        }
        Some(self.path.as_ref().map_or(self.position, |path| path.pose_at(time).position))
    }

    /// The time after which it neither moves nor switches; infinite if there is none.
    pub fn last_change(&self) -> f64 {
        let moves_until = self.path.as_ref().map_or(0.0, Path::end_time);
        if self.window.until.is_finite() { self.window.until } else { self.window.from.max(moves_until) }
    }
}

/// An acceleration of every particle within reach, whatever its mass.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct FieldSpec {
    /// A name by which `--set` can find the field. No two fields may share a name.
    name: Option<String>,
    /// What the field does.
    #[serde(rename = "type")]
    kind: FieldKindSpec,
    /// For attract, repel and swirl: the acceleration at the centre, in m/s².
    strength: Option<f64>,
    /// For wind and drag: how fast a particle takes on the wind's velocity, in 1/s. Default 1.
    rate: Option<f64>,
    /// For wind: the velocity of the air, in m/s.
    velocity: Option<Vector>,
    /// For swirl in 3D: the direction that it turns about, counter-clockwise. Default [0, 0, 1].
    axis: Option<Vector>,
    /// The centre, in m.
    position: Option<Vector>,
    /// Moves the centre, as an object's path does.
    path: Option<PathSpec>,
    /// Repeats the path, which must end where it starts. Default false.
    #[serde(default, rename = "loop")]
    looped: bool,
    /// The distance from the centre at which the field has faded to nothing, in m. Default: it does not fade.
    radius: Option<f64>,
    /// When the field switches on, in s. Default 0.
    from: Option<f64>,
    /// When the field switches off, in s. Default: never.
    until: Option<f64>,
}

/// The kinds of force field.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum FieldKindSpec {
    /// Pulls towards the centre.
    Attract,
    /// Pushes away from the centre.
    Repel,
    /// Pushes round the centre: counter-clockwise, or clockwise for a negative strength.
    Swirl,
    /// Brings particles to a velocity.
    Wind,
    /// Brings particles to rest.
    Drag,
}

pub fn resolve(specs: &[FieldSpec], context: &Context) -> Checked<Vec<Field>> {
    if specs.len() > MAX_FIELDS {
        return Err(Fault::new(format!("has {} fields, but the limit is {MAX_FIELDS}", specs.len())));
    }
    for (index, spec) in specs.iter().enumerate() {
        if let Some(name) = &spec.name
            && specs[..index].iter().any(|earlier| earlier.name == spec.name)
        {
            return Err(Fault::at("name", format!("\"{name}\" is taken by an earlier field"))).within(index);
        }
    }
    specs.iter().enumerate().map(|(index, spec)| spec.resolve(context).within(index)).collect()
}

impl FieldSpec {
    fn resolve(&self, context: &Context) -> Checked<Field> {
        let kind = self.kind(context.dimensions)?;
        let radius = self.radius.map(|radius| positive("radius", radius)).transpose()?;
        let needs_center = radius.is_some() || !matches!(kind, FieldKind::Wind { .. });
        let has_center = self.position.is_some() || self.path.is_some();
        match (needs_center, has_center) {
            (true, false) => return Err(Fault::new("needs a `position` or a `path` for its centre")),
            (false, true) => return Err(Fault::new("acts everywhere alike. Give it a `radius`, or no centre")),
            _ => {}
        }
        let position = context.vector("position", self.position.as_ref())?;
        let given_position = self.position.is_some().then_some(position);
        let path = self.path.as_ref().map(|path| path.resolve(context, given_position, Orientation::NONE, Ok));
        let path = match (path.transpose().within("path")?, self.looped) {
            (Some(path), true) => Some(path.looped(context.dt).within("loop")?),
            (None, true) => return Err(Fault::at("loop", "needs a `path`")),
            (path, false) => path,
        };
        Ok(Field { kind, radius, position, path, window: Window::new(self.from, self.until)? })
    }

    fn kind(&self, dimensions: Dimensions) -> Checked<FieldKind> {
        let blows = matches!(self.kind, FieldKindSpec::Wind | FieldKindSpec::Drag);
        let swirls_in_3d = self.kind == FieldKindSpec::Swirl && dimensions == Dimensions::Three;
        only_for([
            ("strength", self.strength.is_some(), !blows, "attract, repel and swirl. Use `rate`"),
            ("rate", self.rate.is_some(), blows, "wind and drag. Use `strength`"),
            ("velocity", self.velocity.is_some(), self.kind == FieldKindSpec::Wind, "wind. Remove it"),
            ("axis", self.axis.is_some(), swirls_in_3d, "a swirl in 3D. Remove it"),
        ])?;
        let strength = || self.strength.ok_or_else(|| Fault::new("needs a `strength`, in m/s²"));
        let rate = not_negative("rate", self.rate.unwrap_or(1.0))?;
        Ok(match self.kind {
            FieldKindSpec::Attract => FieldKind::Attract { strength: not_negative("strength", strength()?)? },
            FieldKindSpec::Repel => FieldKind::Attract { strength: -not_negative("strength", strength()?)? },
            FieldKindSpec::Swirl => {
                let axis = self.axis.as_ref().map_or(Ok(DVec3::Z), |axis| axis.resolve(dimensions)).within("axis")?;
                let axis = axis.try_normalize().ok_or_else(|| Fault::at("axis", "has no length. Give a direction"))?;
                FieldKind::Swirl { strength: strength()?, axis }
            }
            FieldKindSpec::Wind => {
                let velocity = self.velocity.as_ref().ok_or_else(|| Fault::new("needs a `velocity`, in m/s"))?;
                FieldKind::Wind { rate, velocity: velocity.resolve(dimensions).within("velocity")? }
            }
            FieldKindSpec::Drag => FieldKind::Wind { rate, velocity: DVec3::ZERO },
        })
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::scene::testing::{load, refused};

    #[test]
    fn a_field_follows_its_path_while_it_is_on() {
        let path = json!([{"time": 1, "position": [0, 0]}, {"time": 3, "position": [4, 2]}]);
        let fields = json!([{"type": "repel", "strength": 5, "path": path, "from": 0.5, "until": 2.5},
                            {"type": "swirl", "strength": 5, "path": path}]);
        let fields = load(json!({"dimensions": 2, "fields": fields})).fields;
        assert_eq!(fields[0].kind, FieldKind::Attract { strength: -5.0 });
        let centers = [0.4, 0.5, 2.0, 2.5].map(|time| fields[0].center_at(time));
        assert_eq!(centers, [None, Some(DVec3::ZERO), Some(DVec3::new(2.0, 1.0, 0.0)), None]);
        assert_eq!((fields[0].last_change(), fields[1].last_change()), (2.5, 3.0));
    }

    #[test]
    fn a_name_finds_one_field() {
        let air = json!({"name": "air", "type": "drag"});
        refused(json!({"fields": [air, air]}), &["fields.1.name", "taken"]);
    }

    #[test]
    fn keys_that_do_not_suit_the_type_are_refused() {
        refused(json!({"fields": [{"type": "drag", "strength": 1}]}), &["strength", "rate"]);
        refused(json!({"fields": [{"type": "attract", "strength": 1}]}), &["position"]);
        refused(json!({"fields": [{"type": "wind", "velocity": [1, 0, 0], "position": [0, 0, 0]}]}), &["radius"]);
    }
}
