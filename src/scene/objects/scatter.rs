//! Objects that are to be placed at random.

use std::sync::Arc;

use glam::DVec3;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::axes::Axes;
use super::body::{Body, StartingMotion};
use super::filter::Filters;
use super::list::ObjectList;
use super::object::{Detection, Lifetime, Object, Role};
use crate::geometry::{Area, Bounds, Pose, Shape};
use crate::material::{MaterialId, Materials};
use crate::scene::fault::Checked;
use crate::scene::values::Color;
use crate::state::{BodyId, ObjectId};

/// Everything about a scatter's members but their shapes, poses and paints, which are drawn as they are placed.
#[derive(Debug, Clone, PartialEq)]
pub struct Scatter {
    pub name: String,
    /// The filters of each member, which hold its name.
    pub members: Vec<Filters>,
    pub shapes: ScatterShapes,
    /// Where positions are drawn. It has no height.
    pub region: Bounds,
    /// If there is an area, positions are drawn in the part of `region` that it covers.
    pub area: Option<Arc<Area>>,
    /// The lowest and the highest gap between a member and the ground.
    pub heights: [f64; 2],
    pub tumbled: bool,
    /// Whether each lies on a stable side. It is then not `tumbled`.
    pub settled: bool,
    /// It is not empty. None stands for any hue.
    pub palette: Option<Vec<Color>>,
    pub material: MaterialId,
    pub role: Role,
    pub(super) motion: StartingMotion,
    /// The locked axes of a member that is dynamic.
    pub(super) axes: Axes,
}

#[derive(Debug, Clone, PartialEq)]
pub enum ScatterShapes {
    /// Every member has this shape.
    One(Shape),
    /// Each member is of one of these kinds, and each of its lengths is drawn from this range.
    Drawn { kinds: Vec<DrawnKind>, lengths: [f64; 2] },
}

/// A kind of shape whose proportions are drawn at random.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum DrawnKind {
    /// A ball of a random diameter.
    Sphere,
    /// A box with three random lengths.
    Box,
    /// A capsule that is longer than it is wide.
    Capsule,
    /// A tapered cylinder with two random diameters.
    Cylinder,
    /// A cone with its tip up.
    Cone,
    /// The convex hull of random points.
    Rock,
    /// The sphere of a 2D scene.
    Circle,
    /// The box of a 2D scene.
    Rect,
}

impl Scatter {
    pub fn moves(&self) -> bool {
        self.motion != StartingMotion::Fixed
    }

    /// Whether its members pass through each other.
    pub fn is_independent(&self) -> bool {
        self.members[0].crowd.is_some()
    }

    /// Adds the member with this number to a list, as a body of its own.
    pub fn add_member(
        &self,
        list: &mut ObjectList,
        number: usize,
        shape: Shape,
        pose: Pose,
        paint: Option<Color>,
        materials: &Materials,
    ) -> Checked<()> {
        let filters = &self.members[number];
        let mut body = Body::new(pose, self.motion.starting_at(pose), ObjectId::new(list.objects.len()));
        let local = Pose::IDENTITY;
        let object = Object {
            name: filters.name().to_owned(),
            shape,
            material: self.material,
            surface_velocity: DVec3::ZERO,
            paint,
            role: self.role,
            parent: None,
            copy: None,
            body: BodyId::new(list.bodies.len()),
            local,
            start: body.start * local,
            starts_present: true,
            lifetime: Lifetime::ALWAYS,
            meets_particles: true,
            detection: Detection::Exact,
            filters: filters.clone(),
        };
        if body.is_dynamic() {
            body.weigh(&[&object], materials, None)?;
            body.axes = self.axes;
        }
        body.measure(&[&object]);
        list.objects.push(object);
        list.bodies.push(body);
        Ok(())
    }
}
