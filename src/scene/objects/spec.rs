//! An object as the scene file has it.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::axes::AxesSpec;
use super::{Detection, Lifetime, Role};
use crate::geometry::MAX_SAMPLE_LEVEL;
use crate::scene::fault::{Checked, Fault, Within, between, not_negative};
use crate::scene::path::PathSpec;
use crate::scene::shape::ShapeSpec;
use crate::scene::values::{Color, Turn, Vector};

/// A solid or a sensor, with the parts that move with it.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ObjectSpec {
    /// Unique in the scene. "terrain" and "domain" are reserved.
    pub(super) name: String,
    #[schemars(with = "ShapeSpec")]
    pub(super) shape: Option<ShapeSpec>,
    /// In m; for a child, in its parent's frame. Default the origin.
    pub(super) position: Option<Vector>,
    /// In degrees about the fixed x, y and z axes, in that order; one angle in 2D. Default none.
    pub(super) rotation: Option<Turn>,
    /// `[x, y, z, w]`, in place of `rotation`.
    pub(super) quaternion: Option<[f64; 4]>,
    /// Makes the last number of the position, and of each path key's, a height above the terrain there. Default false.
    #[serde(default)]
    pub(super) above_ground: bool,
    /// One of `materials`. Default "default".
    pub(super) material: Option<String>,
    /// Its colour. Default its parent's, or one that Scree picks.
    pub(super) paint: Option<Color>,
    /// What moves it, unless a `path` does. Default "fixed".
    pub(super) motion: Option<MotionSpec>,
    /// Of its position, in m/s: at the start if it is dynamic, for ever if it is steady. Default 0.
    pub(super) velocity: Option<Vector>,
    /// In rad/s about the world's axes (for a child, its parent's): at the start if it is dynamic, for ever if it is
    /// steady or on a path. Default 0.
    pub(super) spin: Option<Turn>,
    /// Of a dynamic object with its children, in kg. Default what the shapes and densities give.
    pub(super) mass: Option<f64>,
    /// Locks or drives axes of a dynamic object. Default all free.
    pub(super) axes: Option<AxesSpec>,
    /// Moves it through these keys, whatever is in the way. A child's are in its parent's frame.
    pub(super) path: Option<PathSpec>,
    /// Repeats the path, which must end where it starts. Default false.
    #[serde(default, rename = "loop")]
    pub(super) looped: bool,
    /// Detects objects and counts particles, and does not push. Default false.
    #[serde(default)]
    pub(super) sensor: bool,
    /// A sensor that is removed at its first touch by an object. Default false.
    #[serde(default)]
    pub(super) collectable: bool,
    /// A sensor that removes the particles whose centres enter it. Default false.
    #[serde(default)]
    pub(super) sink: bool,
    /// How a sensor decides that something is in it. Default "exact".
    pub(super) detection: Option<DetectionSpec>,
    /// Words by which filters can name it and its children. Default none.
    #[serde(default)]
    pub(super) tags: Vec<String>,
    /// The only names or tags that it collides with or detects. Default its parent's, or everything.
    pub(super) collides_with: Option<Vec<String>>,
    /// Names or tags that it passes through unnoticed. Default its parent's, or nothing.
    pub(super) ignores: Option<Vec<String>>,
    /// The only names or tags that may collect it. Default every solid object.
    pub(super) collected_by: Option<Vec<String>>,
    /// The only names or tags whose events with it are reported; `[]` for none. Default its parent's, or everything.
    pub(super) reports_with: Option<Vec<String>>,
    /// False lets particles through unnoticed. Default its parent's, or true.
    pub(super) meets_particles: Option<bool>,
    /// When it and its children appear, in s. Default 0.
    pub(super) appear_at: Option<f64>,
    /// When it and its children vanish, in s. Default never.
    pub(super) vanish_at: Option<f64>,
    /// Objects that are placed in its frame and move with it. Default none.
    #[serde(default)]
    pub(super) children: Vec<ObjectSpec>,
}

/// What moves an object.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub(super) enum MotionSpec {
    /// Nothing, or only its parent.
    Fixed,
    /// Gravity, and whatever it meets.
    Dynamic,
    /// It keeps its `velocity` and `spin`, whatever is in the way.
    Steady,
}

/// "exact", or the vertex test.
#[derive(Debug, Clone, Copy, Serialize, Deserialize, JsonSchema)]
#[serde(untagged, deny_unknown_fields, expecting = "\"exact\", or a level such as {\"vertices\": 2}")]
pub(super) enum DetectionSpec {
    Named(Exact),
    /// The vertex test, which runs while the true shapes overlap.
    Sampled {
        /// Its level. 0 samples only the visitor's corners, and each level up to 8 halves the spacing of the samples on
        /// its surface.
        vertices: u32,
    },
}

#[derive(Debug, Clone, Copy, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub(super) enum Exact {
    /// Any overlap of the true shapes, at any moment of a step.
    Exact,
}

impl ObjectSpec {
    pub(super) fn role(&self) -> Checked<Role> {
        let role = match (self.collectable, self.sink, self.sensor) {
            (true, true, _) => return Err(Fault::at("sink", "cannot go with `collectable`. Keep one of the two")),
            (true, false, _) => Role::Collectable,
            (false, true, _) => Role::Sink,
            (false, false, true) => Role::Sensor,
            (false, false, false) => Role::Solid,
        };
        if self.collected_by.is_some() && role != Role::Collectable {
            return Err(Fault::at("collected_by", "is for collectables. Add \"collectable\": true, or remove it"));
        }
        Ok(role)
    }

    pub(super) fn detection(&self, role: Role) -> Checked<Detection> {
        match self.detection {
            None | Some(DetectionSpec::Named(Exact::Exact)) => Ok(Detection::Exact),
            Some(DetectionSpec::Sampled { .. }) if role == Role::Solid => {
                Err(Fault::at("detection", "is for sensors and collectables. Add \"sensor\": true, or remove it"))
            }
            Some(DetectionSpec::Sampled { vertices: level }) => {
                between("vertices", level.into(), 0.0, MAX_SAMPLE_LEVEL.into()).within("detection")?;
                Ok(Detection::Vertices(level))
            }
        }
    }

    /// Its own times, each put off to the end of a step, within those of its parent.
    pub(super) fn lifetime(&self, dt: f64, parent: Lifetime) -> Checked<Lifetime> {
        let step_at = |key: &str, time: f64| Ok((not_negative(key, time)? / dt - 1e-6).ceil() as u64);
        let appears = self.appear_at.map_or(Ok(0), |time| step_at("appear_at", time))?.max(parent.appears);
        let vanishes = self.vanish_at.map_or(Ok(u64::MAX), |time| step_at("vanish_at", time))?.min(parent.vanishes);
        if self.appear_at.is_some_and(|appear| self.vanish_at.is_some_and(|vanish| vanish <= appear)) {
            return Err(Fault::at("vanish_at", "must be later than `appear_at`"));
        }
        Ok(Lifetime { appears, vanishes })
    }
}
