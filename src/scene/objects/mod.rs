//! The `objects` and `scatter` sections.

mod axes;
mod filter;
mod mass;
mod scatter;
mod spec;
mod tree;

use glam::{DMat3, DVec3};

pub use axes::Axes;
pub use filter::Filters;
pub use scatter::ScatterSpec;
pub use spec::ObjectSpec;

use super::Path;
use super::context::Context;
use super::fault::{Checked, Within};
use super::values::Color;
use crate::geometry::{Pose, Shape};
use crate::material::MaterialId;

/// One shape of the object tree.
#[derive(Debug, Clone, PartialEq)]
pub struct Object {
    pub name: String,
    pub shape: Shape,
    pub material: MaterialId,
    pub paint: Option<Color>,
    pub role: Role,
    /// The object that it is a child of.
    pub parent: Option<usize>,
    /// The body that carries it.
    pub body: usize,
    /// Its place in that body's frame.
    pub local: Pose,
    /// Its place in the world at step 0.
    pub start: Pose,
    /// Whether it is there at step 0.
    pub starts_present: bool,
    pub lifetime: Lifetime,
    /// False if its filters let particles through unnoticed.
    pub meets_particles: bool,
    pub detection: Detection,
    pub filters: Filters,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Solid,
    /// Detects objects, and counts particles.
    Sensor,
    /// A sensor that is removed at its first touch by an object. Particles ignore it.
    Collectable,
    /// A sensor that removes the particles whose centres enter it.
    Sink,
}

/// How a sensor decides that something is in it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Detection {
    Exact,
    /// The vertex test, at this level.
    Vertices(u32),
}

/// The steps after which an object is there: from `appears` up to but not including `vanishes`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Lifetime {
    pub appears: u64,
    pub vanishes: u64,
}

/// Objects that move as one.
#[derive(Debug, Clone, PartialEq)]
pub struct Body {
    /// Its frame at step 0.
    pub start: Pose,
    pub motion: Motion,
    /// The highest speed of any of its points that its path or its starting motion implies, before any fall.
    pub top_speed: f64,
    /// Infinite unless it is dynamic.
    pub mass: f64,
    /// The centre of mass in its frame; the frame's origin unless it is dynamic.
    pub center: DVec3,
    /// About `center`, in its frame's axes; zero unless it is dynamic.
    pub inertia: DMat3,
    /// How far its objects reach from `center`.
    pub reach: f64,
    pub axes: Axes,
    /// The first of its objects, whose frame is the body's.
    pub root: usize,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Motion {
    Fixed,
    /// In world coordinates, whatever carries it.
    Path(Path),
    /// `velocity` is that of the frame's origin.
    Dynamic {
        velocity: DVec3,
        spin: DVec3,
    },
}

impl Lifetime {
    pub const ALWAYS: Self = Self { appears: 0, vanishes: u64::MAX };

    pub fn covers(self, step: u64) -> bool {
        (self.appears..self.vanishes).contains(&step)
    }
}

impl Body {
    pub fn is_dynamic(&self) -> bool {
        matches!(self.motion, Motion::Dynamic { .. })
    }
}

pub fn resolve(specs: &[ObjectSpec], scatters: &[ScatterSpec], context: &Context) -> Checked<(Vec<Object>, Vec<Body>)> {
    let mut tree = tree::Tree::new(context);
    for (index, spec) in specs.iter().enumerate() {
        tree.add_root(spec).within(index).within("objects")?;
    }
    for (index, scatter) in scatters.iter().enumerate() {
        scatter.add_to(&mut tree, context).within(index).within("scatter")?;
    }
    let words = filter::known_words(&tree.objects);
    for (index, spec) in specs.iter().enumerate() {
        filter::check_words(spec, &words).within(index).within("objects")?;
    }
    for (index, scatter) in scatters.iter().enumerate() {
        filter::check_words(&scatter.template(), &words).within(index).within("scatter")?;
    }
    Ok((tree.objects, tree.bodies))
}
