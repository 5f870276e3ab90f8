//! A scatter as the scene file has it.

use std::sync::Arc;

use glam::DVec3;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::axes::AxesSpec;
use super::filter::Filters;
use super::flatten::ListBuilder;
use super::list::ObjectList;
use super::scatter::{DrawnKind, Scatter, ScatterShapes};
use super::spec::{MotionSpec, ObjectSpec};
use crate::geometry::{Area, Bounds, Pose};
use crate::scene::context::Context;
use crate::scene::coordinates::{Coordinates, Frame};
use crate::scene::fault::{Checked, Fault, Within, between};
use crate::scene::polygon::PolygonSpec;
use crate::scene::shape::ShapeSpec;
use crate::scene::values::{Color, Dimensions, Planar, Vector};

/// The limits of `size` and `height`, in m.
const MIN_SIZE: f64 = 1e-5;
const MAX_LENGTH: f64 = 1e6;

const DEFAULT_SIZE: [f64; 2] = [0.5, 1.0];

/// Many objects, placed at random on or above the ground, without overlap unless they are `independent`.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ScatterSpec {
    /// The objects are called NAME-1, NAME-2 and so on, and have NAME as a tag.
    name: String,
    /// How many objects to place.
    count: usize,
    /// The kinds to draw from. Default: sphere, box, capsule and cylinder; in 2D, circle and rect.
    kinds: Option<Vec<DrawnKind>>,
    /// The range from which each full length of a shape is drawn, in m. Default [0.5, 1].
    size: Option<[f64; 2]>,
    /// One shape for all the objects, in place of `kinds` and `size`.
    shape: Option<ShapeSpec>,
    /// The lowest x and y of the region, in m; in 2D, one number. Default: that of the terrain, within the domain.
    min: Option<Planar>,
    /// The highest x and y of the region, in m; in 2D, one number. Default: that of the terrain, within the domain.
    max: Option<Planar>,
    /// An area that holds the objects' positions, in place of `min` and `max`. 3D only.
    polygon: Option<PolygonSpec>,
    /// The coordinates that the x and y of `min`, `max` and `polygon` are in. Default "scene".
    coordinates: Option<Coordinates>,
    /// Lets the objects pass through each other, and start overlapping. Default false.
    #[serde(default)]
    independent: bool,
    /// The range of the gap between a shape and the ground, in m. Default [0, 0], so that the shapes touch the ground.
    height: Option<[f64; 2]>,
    /// Gives each object a random rotation. Otherwise each stands upright and faces a random way. Default false.
    #[serde(default)]
    tumbled: bool,
    /// Lays each object on a broad side that it would not tip off, along the slope of the ground. Default false.
    #[serde(default)]
    settled: bool,
    /// The paints to draw from. Default: any hue.
    palette: Option<Vec<Color>>,
    /// A name from `materials`. Default "default".
    material: Option<String>,
    /// What moves the objects. Default "fixed".
    motion: Option<MotionSpec>,
    /// The velocity of each object, in m/s, as for one under `objects`. Default 0.
    velocity: Option<Vector>,
    /// Makes the objects sensors. Default false.
    #[serde(default)]
    sensor: bool,
    /// Makes the objects collectables. Default false.
    #[serde(default)]
    collectable: bool,
    /// The only names or tags that may collect the objects. Default: every solid object.
    collected_by: Option<Vec<String>>,
    /// The only names or tags whose events with the objects are reported. `[]` reports none. Default: everything.
    reports_with: Option<Vec<String>>,
    /// More words by which filters can name the objects. Default: none.
    #[serde(default)]
    tags: Vec<String>,
}

impl ScatterSpec {
    /// What its objects have in common.
    pub(super) fn template(&self) -> ObjectSpec {
        ObjectSpec {
            material: self.material.clone(),
            motion: self.motion,
            velocity: self.velocity.clone(),
            sensor: self.sensor,
            collectable: self.collectable,
            collected_by: self.collected_by.clone(),
            reports_with: self.reports_with.clone(),
            tags: self.tags.iter().chain([&self.name]).cloned().collect(),
            ..ObjectSpec::default()
        }
    }

    /// `builder` holds the names that are taken, and takes those of the members.
    pub(super) fn resolve(&self, builder: &mut ListBuilder, context: &Context) -> Checked<Scatter> {
        between("count", self.count as f64, 1.0, builder.objects_left() as f64)?;
        Filters::check_tag(&self.name).within("name")?;
        if self.palette.as_ref().is_some_and(Vec::is_empty) {
            return Err(Fault::at("palette", "is empty. Give it a colour, or remove it"));
        }
        if self.settled && self.tumbled {
            return Err(Fault::at(
                "settled",
                "cannot go with `tumbled`, which turns them every way. Keep one of the two",
            ));
        }
        let shapes = self.shapes(builder, context.dimensions)?;
        let heights = range(self.height.unwrap_or([0.0; 2]), 0.0).within("height")?;
        let (region, area) = self.region(context)?;
        let template = self.template();
        template.check_motion_keys(false)?;
        let scatter = Scatter {
            name: self.name.clone(),
            shapes,
            region,
            area,
            heights,
            tumbled: self.tumbled,
            settled: self.settled,
            palette: self.palette.clone(),
            motion: template.starting_motion(context)?,
            role: template.role()?,
            material: context.material(self.material.as_deref())?,
            axes: AxesSpec::default().resolve(context.dimensions)?,
            members: self.members(builder)?,
        };
        if let ScatterShapes::One(shape) = &scatter.shapes {
            // A mass that is out of range is so wherever the shape is placed, and one trial member shows it.
            let mut trial = ObjectList::default();
            scatter.add_member(&mut trial, 0, shape.clone(), Pose::IDENTITY, None, context.materials)?;
        }
        Ok(scatter)
    }

    /// Names the members, and gives the filters of each.
    fn members(&self, builder: &mut ListBuilder) -> Checked<Vec<Filters>> {
        let mut spec = self.template();
        let shared = Filters::of_crowd(self.independent.then(|| builder.new_crowd()));
        let mut members = Vec::with_capacity(self.count);
        for number in 1..=self.count {
            spec.name = format!("{}-{number}", self.name);
            builder.claim_name(&spec.name)?;
            members.push(spec.filters(&shared)?);
        }
        Ok(members)
    }

    fn shapes(&self, builder: &mut ListBuilder, dimensions: Dimensions) -> Checked<ScatterShapes> {
        use DrawnKind::{Box, Capsule, Circle, Cone, Cylinder, Rect, Sphere};
        if let Some(shape) = &self.shape {
            if self.kinds.is_some() || self.size.is_some() {
                return Err(Fault::at("shape", "cannot go with `kinds` or `size`, which draw shapes at random"));
            }
            return builder.shape(shape).map(ScatterShapes::One);
        }
        let (usual, foreign): (&[DrawnKind], &[DrawnKind]) = match dimensions {
            Dimensions::Two => (&[Circle, Rect], &[Capsule, Cylinder, Cone]),
            Dimensions::Three => (&[Sphere, Box, Capsule, Cylinder], &[Circle, Rect]),
        };
        let kinds = self.kinds.clone().unwrap_or_else(|| usual.to_vec());
        if kinds.is_empty() {
            return Err(Fault::at("kinds", "is empty. Name a kind of shape, or remove it"));
        }
        if let Some(index) = kinds.iter().position(|kind| foreign.contains(kind)) {
            let message = format!("is no shape of a {}D scene. Remove it", dimensions.count());
            return Err(Fault::at(index, message)).within("kinds");
        }
        let lengths = range(self.size.unwrap_or(DEFAULT_SIZE), MIN_SIZE).within("size")?;
        Ok(ScatterShapes::Drawn { kinds, lengths })
    }

    /// Where positions are drawn. It has no height.
    fn region(&self, context: &Context) -> Checked<(Bounds, Option<Arc<Area>>)> {
        let frame = Frame::new(self.coordinates, context)?;
        let of_terrain = context.terrain.map(|map| map.bounds());
        let of_domain = context.domain.map(|domain| domain.bounds);
        let usual = of_terrain.into_iter().chain(of_domain).reduce(Bounds::intersection);
        if let Some(polygon) = &self.polygon {
            if context.dimensions == Dimensions::Two || self.min.is_some() || self.max.is_some() {
                return Err(Fault::at(
                    "polygon",
                    "is for a 3D scene, in place of `min` and `max`. Keep one of the two",
                ));
            }
            let polygons = polygon.resolve(&frame, context).within("polygon")?;
            let area = polygons.area_within(usual.unwrap_or(polygons.bounds)).within("polygon")?;
            return Ok((polygons.bounds, Some(area)));
        }
        let mut corners = [
            corner("min", self.min.as_ref(), usual.map(|usual| usual.min), context.dimensions)?,
            corner("max", self.max.as_ref(), usual.map(|usual| usual.max), context.dimensions)?,
        ];
        // Without `coordinates`, a region is checked only if it misses the terrain, where it would find no ground.
        if self.min.is_some() && self.max.is_some() && (self.coordinates.is_some() || misses_terrain(corners, context))
        {
            frame.check(Bounds::of_points(corners))?;
        }
        for (corner, _) in corners.iter_mut().zip([&self.min, &self.max]).filter(|(_, given)| given.is_some()) {
            *corner = frame.to_scene(*corner);
        }
        let region = Bounds { min: corners[0], max: corners[1] };
        if region.is_empty() {
            return Err(Fault::new(
                "has an empty region. `max` must be above `min`, and the terrain within the domain",
            ));
        }
        Ok((region, None))
    }
}

/// Whether the box between two corners lies beside the terrain.
fn misses_terrain(corners: [DVec3; 2], context: &Context) -> bool {
    context.terrain.is_some_and(|map| map.distance_beside(Bounds::of_points(corners)) > 0.0)
}

/// One corner of the region, at height 0: the given one, or else the usual one.
fn corner(key: &str, given: Option<&Planar>, usual: Option<DVec3>, dimensions: Dimensions) -> Checked<DVec3> {
    let level_axes = dimensions.count() - 1;
    match (given, usual) {
        (Some(Planar::List(numbers)), _) if numbers.len() > level_axes => {
            Err(Fault::at(key, "must be x and y, or only x in a 2D scene. `height` says how high they are"))
        }
        (Some(given), _) => given.resolve(dimensions).map(|corner| corner.extend(0.0)).within(key),
        (None, Some(usual)) if dimensions == Dimensions::Two => Ok(DVec3::new(usual.x, 0.0, 0.0)),
        (None, Some(usual)) => Ok(usual.with_z(0.0)),
        (None, None) => Err(Fault::new(format!("needs `{key}`, as the scene has no terrain or domain"))),
    }
}

/// Checks a `[low, high]` range of lengths.
fn range([low, high]: [f64; 2], least: f64) -> Checked<[f64; 2]> {
    Ok([between("0", low, least, MAX_LENGTH)?, between("1", high, low, MAX_LENGTH)?])
}
