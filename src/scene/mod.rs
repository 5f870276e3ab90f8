//! From a JSON file to a checked [`Scene`].
//!
//! Each section has a `…Spec`, which mirrors the file, and a plain resolved type that the rest of Scree uses.

mod advice;
mod check;
mod context;
mod domain;
mod expect;
mod fault;
mod fields;
mod load;
mod materials;
mod objects;
mod particles;
mod path;
mod quantity;
mod render;
mod render_camera;
mod report;
mod rest;
mod shape;
mod spec;
mod stability;
mod terrain;
#[cfg(test)]
pub mod testing;
mod values;
mod window;

use std::path::PathBuf;
use std::sync::Arc;

use glam::DVec3;

pub use advice::advise;
pub use check::{CheckSettings, ImageSettings, Tolerances};
pub use domain::{Domain, Side};
pub use expect::{Expectation, Expectations, Meeting};
pub use fields::{Field, FieldKind};
pub use load::{Draft, SCHEMA, parse_value};
pub use objects::{Body, Detection, Filters, Lifetime, Motion, Object, Role};
pub use particles::{Emitter, Group, MAX_PARTICLES, Seed};
pub use path::Path;
pub use quantity::Quantity;
pub use render::{ColorBy, ColorMap, Overlay, Quality, RenderSettings, frame_size};
pub use render_camera::{Camera, Cut, find_object};
pub use report::ReportSettings;
pub use rest::Rest;
pub use spec::MAX_STEPS;
pub use stability::Stepping;
pub use terrain::Terrain;
pub use values::{Color, Dimensions};
pub use window::Window;

use crate::material::{ContactLaw, Materials};

/// A checked scene, with its files read and everything placed.
#[derive(Debug, Clone)]
pub struct Scene {
    /// The file's stem.
    pub(crate) name: String,
    pub(crate) file: PathBuf,
    /// The file's JSON, after any `--set`.
    pub(crate) document: Arc<serde_json::Value>,
    pub(crate) dimensions: Dimensions,
    pub(crate) dt: f64,
    pub(crate) steps: u64,
    pub(crate) stepping: Stepping,
    pub(crate) seed: u64,
    pub(crate) gravity: DVec3,
    pub(crate) domain: Option<Domain>,
    pub(crate) materials: Materials,
    pub(crate) contact: ContactLaw,
    pub(crate) terrain: Option<Terrain>,
    /// The object tree, flattened with parents before their children.
    pub(crate) objects: Vec<Object>,
    pub(crate) bodies: Vec<Body>,
    pub(crate) groups: Vec<Group>,
    pub(crate) fields: Vec<Field>,
    pub(crate) render: RenderSettings,
    pub(crate) report: ReportSettings,
    pub(crate) stop_at_rest: Option<Rest>,
    pub(crate) expect: Expectations,
    pub(crate) check: CheckSettings,
    /// Things that are allowed but probably not meant.
    pub(crate) warnings: Vec<String>,
}

impl Scene {
    /// The time at the end of a step.
    pub(crate) fn time_at(&self, step: u64) -> f64 {
        step as f64 * self.dt
    }

    /// Whether an object is part of a body that never moves.
    pub(crate) fn is_fixed(&self, object: &Object) -> bool {
        matches!(self.bodies[object.body].motion, Motion::Fixed)
    }

    /// How many particles a group is due to emit by the last step.
    pub(crate) fn due_from(&self, group: &Group) -> u64 {
        group.emitter.as_ref().map_or(0, |emitter| emitter.due_by(self.time_at(self.steps)))
    }
}
