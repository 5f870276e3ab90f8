//! An object as the scene file has it.

use std::sync::Arc;

use glam::DVec3;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::axes::AxesSpec;
use super::body::StartingMotion;
use super::copies_spec::CopiesSpec;
use super::filter::{Filters, Words};
use super::object::{Detection, Lifetime, Role};
use crate::geometry::MAX_SAMPLE_LEVEL;
use crate::scene::context::Context;
use crate::scene::fault::{Checked, Fault, Within, between, not_negative};
use crate::scene::path::{PathSpec, WavesSpec};
use crate::scene::shape::ShapeSpec;
use crate::scene::values::{Color, Turn, Vector};
use crate::scene::window::step_reaching;

/// In m/s.
const MAX_SURFACE_SPEED: f64 = 1e6;

/// A solid or a sensor, with the parts that move with it.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ObjectSpec {
    /// The object's name, which no other object may have. "terrain" and "domain" are reserved.
    pub(super) name: String,
    #[schemars(with = "ShapeSpec")]
    pub(super) shape: Option<ShapeSpec>,
    /// The position, in m. A child's is in its parent's frame. Default: the origin.
    pub(super) position: Option<Vector>,
    /// The rotation, in degrees about the fixed x, y and z axes, in that order. In 2D it is one angle. Default: none.
    pub(super) rotation: Option<Turn>,
    /// The rotation as `[x, y, z, w]`, in place of `rotation`.
    pub(super) quaternion: Option<[f64; 4]>,
    /// Makes the last number of the position, and of each path key's, a height above the terrain there. Default false.
    #[serde(default)]
    pub(super) above_ground: bool,
    /// A name from `materials`. Default "default".
    pub(super) material: Option<String>,
    /// The object's colour. Default: its parent's, or one that Scree picks.
    pub(super) paint: Option<Color>,
    /// What moves the object, unless a `path` does. Default "fixed".
    pub(super) motion: Option<MotionSpec>,
    /// The velocity of the object's position, in m/s. A dynamic object starts with it, and a steady one keeps it.
    /// Default 0.
    pub(super) velocity: Option<Vector>,
    /// The angular velocity, in rad/s about the world's axes, or for a child its parent's. A dynamic object starts with
    /// it. An object that is steady or on a path keeps it. Default 0.
    pub(super) spin: Option<Turn>,
    /// The mass of a dynamic object with its children, in kg. Default: what the shapes and densities give.
    pub(super) mass: Option<f64>,
    /// Locks or drives axes of a dynamic object. Default: all free.
    pub(super) axes: Option<AxesSpec>,
    /// A steady force at a dynamic object's centre of mass, in N along the world's axes. Default 0.
    pub(super) force: Option<Vector>,
    /// A steady torque on a dynamic object, in N m about the world's axes. Default 0.
    pub(super) torque: Option<Turn>,
    /// Moves the object through these keys, whatever is in the way. A child's keys are in its parent's frame.
    pub(super) path: Option<PathSpec>,
    /// Repeats the path, which must end where it starts. Default false.
    #[serde(default, rename = "loop")]
    pub(super) looped: bool,
    /// Shakes an object that is not dynamic, on top of any other motion. Two sines can make an ellipse. Default: none.
    pub(super) oscillate: Option<WavesSpec>,
    /// Makes the surface move as a belt does, while the object stays in place. It is a velocity in m/s in the object's
    /// own frame, of which only the part along the surface counts. Children do not inherit it. Default 0.
    pub(super) surface_velocity: Option<Vector>,
    /// Makes the object a sensor, which detects objects and counts particles but pushes nothing. Default false.
    #[serde(default)]
    pub(super) sensor: bool,
    /// Makes the object a sensor that is removed at its first touch by an object. Default false.
    #[serde(default)]
    pub(super) collectable: bool,
    /// Makes the object a sensor that removes the particles whose centres enter it. Default false.
    #[serde(default)]
    pub(super) sink: bool,
    /// How a sensor decides that something is in it. Default "exact".
    pub(super) detection: Option<DetectionSpec>,
    /// Words by which filters can name the object and its children. Default: none.
    #[serde(default)]
    pub(super) tags: Vec<String>,
    /// The only names or tags that the object collides with or detects. Default: its parent's, or everything.
    pub(super) collides_with: Option<Vec<String>>,
    /// Names or tags that the object passes through unnoticed. Default: its parent's, or nothing.
    pub(super) ignores: Option<Vec<String>>,
    /// The only names or tags that may collect the object. Default: every solid object.
    pub(super) collected_by: Option<Vec<String>>,
    /// The only names or tags whose events with the object are reported. `[]` reports none. Default: its parent's, or
    /// everything.
    pub(super) reports_with: Option<Vec<String>>,
    /// Whether particles meet the object. If it is false, they pass through unnoticed. Default: its parent's, or true.
    pub(super) meets_particles: Option<bool>,
    /// When the object and its children appear, in s. Default 0.
    pub(super) appear_at: Option<f64>,
    /// When the object and its children vanish, in s. Default: never.
    pub(super) vanish_at: Option<f64>,
    pub(super) copies: Option<CopiesSpec>,
    /// Objects that are placed in this object's frame and move with it. Default: none.
    #[serde(default)]
    pub(super) children: Vec<ObjectSpec>,
}

/// What moves an object.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub(super) enum MotionSpec {
    /// Nothing moves it, except its parent.
    Fixed,
    /// Gravity and its contacts move it.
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
        /// The level of the test. Level 0 samples only the visitor's corners, and each level up to 8 halves the spacing
        /// of the samples on its surface.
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

    pub(super) fn surface_velocity(&self, role: Role, context: &Context) -> Checked<DVec3> {
        const KEY: &str = "surface_velocity";
        if self.surface_velocity.is_some() && role != Role::Solid {
            return Err(Fault::at(KEY, "has no effect on a sensor, which pushes nothing. Remove it"));
        }
        let velocity = context.vector(KEY, self.surface_velocity.as_ref())?;
        if velocity.length() > MAX_SURFACE_SPEED {
            return Err(Fault::at(KEY, format!("is past the limit of {MAX_SURFACE_SPEED} m/s. Lower it")));
        }
        Ok(velocity)
    }

    /// The object's own times, each rounded up to the end of a step, and limited to its parent's lifetime.
    pub(super) fn lifetime(&self, dt: f64, parent: Lifetime) -> Checked<Lifetime> {
        let step_at = |key: &str, time: f64| Ok(step_reaching(not_negative(key, time)?, dt));
        let appears = self.appear_at.map_or(Ok(0), |time| step_at("appear_at", time))?;
        let vanishes = self.vanish_at.map_or(Ok(u64::MAX), |time| step_at("vanish_at", time))?;
        if let (Some(appear_at), Some(vanish_at)) = (self.appear_at, self.vanish_at)
            && vanish_at <= appear_at
        {
            return Err(Fault::at("vanish_at", "must be later than `appear_at`"));
        }
        Ok(Lifetime { appears: appears.max(parent.appears), vanishes: vanishes.min(parent.vanishes) })
    }

    /// The object's own filters, and its parent's for those that it does not give.
    pub(super) fn filters(&self, parent: &Filters) -> Checked<Filters> {
        for (index, tag) in self.tags.iter().enumerate() {
            Filters::check_tag(tag).within(index).within("tags")?;
        }
        let words = |own: &Option<Vec<String>>, inherited: &Words| own.as_deref().map(Arc::from).or(inherited.clone());
        Ok(Filters {
            labels: [&self.name].into_iter().chain(&self.tags).chain(&parent.labels).cloned().collect(),
            crowd: parent.crowd,
            collides_with: words(&self.collides_with, &parent.collides_with),
            ignores: words(&self.ignores, &parent.ignores),
            collected_by: words(&self.collected_by, &None),
            reports_with: words(&self.reports_with, &parent.reports_with),
        })
    }

    /// How it moves unless it has a `path`.
    pub(super) fn starting_motion(&self, context: &Context) -> Checked<StartingMotion> {
        let velocity = context.vector("velocity", self.velocity.as_ref())?;
        let spin = context.turn("spin", self.spin)?;
        Ok(match self.motion {
            None | Some(MotionSpec::Fixed) => StartingMotion::Fixed,
            Some(MotionSpec::Steady) => StartingMotion::Steady { velocity, spin },
            Some(MotionSpec::Dynamic) => StartingMotion::Dynamic { velocity, spin },
        })
    }

    /// Refuses keys that would have no effect, or that contradict each other.
    pub(super) fn check_motion_keys(&self, is_child: bool) -> Checked<()> {
        const ONLY_MOVING: &str =
            "has no effect on a fixed object. Add \"motion\": \"dynamic\", or \"steady\" to keep it up for ever";
        const ONLY_DYNAMIC: &str = "is for dynamic objects. Add \"motion\": \"dynamic\", or remove it";
        let on_path = self.path.is_some();
        let dynamic = self.motion == Some(MotionSpec::Dynamic);
        let moves_itself = dynamic || self.motion == Some(MotionSpec::Steady);
        let (key, message) = if on_path && moves_itself {
            ("motion", "cannot go with a `path`, which already moves the object. Keep one of the two")
        } else if on_path && self.velocity.is_some() {
            ("velocity", "cannot go with a `path`, whose keys set the speed. Remove it")
        } else if !moves_itself && self.velocity.is_some() {
            ("velocity", ONLY_MOVING)
        } else if !moves_itself && !on_path && self.spin.is_some() {
            ("spin", ONLY_MOVING)
        } else if !dynamic && self.mass.is_some() {
            ("mass", ONLY_DYNAMIC)
        } else if !dynamic && self.axes.is_some() {
            ("axes", ONLY_DYNAMIC)
        } else if !dynamic && self.force.is_some() {
            ("force", ONLY_DYNAMIC)
        } else if !dynamic && self.torque.is_some() {
            ("torque", ONLY_DYNAMIC)
        } else if dynamic && self.oscillate.is_some() {
            ("oscillate", "is not for dynamic objects. Remove `motion`, or join this one to an object that oscillates")
        } else if !on_path && self.looped {
            ("loop", "needs a `path` to repeat")
        } else if is_child && self.copies.is_some() {
            ("copies", "is not for children. Put it on the outermost object, whose children are copied with it")
        } else if on_path && self.copies.is_some() {
            ("copies", "cannot go with a `path`, which would put them all in one place. Keep one of the two")
        } else if is_child && self.above_ground {
            ("above_ground", "is not for children, which are placed in their parent's frame")
        } else {
            return Ok(());
        };
        Err(Fault::at(key, message))
    }
}
