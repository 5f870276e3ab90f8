//! The `scatter` section: seeded shapes of random proportions and paints, placed without overlap.

mod shapes;
mod site;

use std::f64::consts::TAU;

use glam::{DQuat, DVec3};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use self::shapes::{DrawnKind, Shapes, direction};
use self::site::Site;
use super::ObjectSpec;
use super::filter::Filters;
use super::spec::MotionSpec;
use super::tree::{MAX_OBJECTS, Tree};
use crate::geometry::{Bounds, Pose};
use crate::random::Random;
use crate::scene::context::Context;
use crate::scene::fault::{Checked, Fault, Within, between};
use crate::scene::shape::ShapeSpec;
use crate::scene::values::{Color, Dimensions, Planar, Vector};

/// How many places are tried for one shape before the region counts as full.
const MAX_TRIES: usize = 500;

/// Many objects, placed at random on or above the ground without overlap.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ScatterSpec {
    /// The objects are called NAME-1, NAME-2 and so on, and have NAME as a tag.
    name: String,
    /// How many to place.
    count: usize,
    /// The kinds to draw from. Default sphere, box, capsule and cylinder; in 2D, circle and rect.
    kinds: Option<Vec<DrawnKind>>,
    /// The range from which each full length of a shape is drawn, in m. Default [0.5, 1].
    size: Option<[f64; 2]>,
    /// One shape for all, in place of `kinds` and `size`.
    shape: Option<ShapeSpec>,
    /// The lowest x and y of the region, in m; in 2D, one number. Default that of the terrain, within the domain.
    min: Option<Planar>,
    /// The highest x and y of the region, in m; in 2D, one number. Default that of the terrain, within the domain.
    max: Option<Planar>,
    /// The range of the gap between a shape and the ground, in m. Default [0, 0]: they touch it.
    height: Option<[f64; 2]>,
    /// Turns them every way. Default false: they stand upright, facing at random.
    #[serde(default)]
    tumbled: bool,
    /// The paints to draw from. Default any hue.
    palette: Option<Vec<Color>>,
    /// One of `materials`. Default "default".
    material: Option<String>,
    /// What moves them. Default "fixed".
    motion: Option<MotionSpec>,
    /// In m/s, as an object's. Default 0.
    velocity: Option<Vector>,
    /// Makes them sensors. Default false.
    #[serde(default)]
    sensor: bool,
    /// Makes them collectables. Default false.
    #[serde(default)]
    collectable: bool,
    /// The only names or tags that may collect them. Default every solid object.
    collected_by: Option<Vec<String>>,
    /// The only names or tags whose events with them are reported; `[]` for none. Default everything.
    reports_with: Option<Vec<String>>,
    /// More words by which filters can name them. Default none.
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

    pub(super) fn add_to(&self, tree: &mut Tree, context: &Context) -> Checked<()> {
        between("count", self.count as f64, 1.0, (MAX_OBJECTS - tree.objects.len()) as f64)?;
        Filters::check_tag(&self.name).within("name")?;
        if self.palette.as_ref().is_some_and(Vec::is_empty) {
            return Err(Fault::at("palette", "is empty. Give it a colour, or remove it"));
        }
        let (shapes, heights) = (self.shapes(context)?, range("height", self.height.unwrap_or([0.0; 2]), 0.0)?);
        let (region, mut site) = (self.region(context)?, Site::new(context, &tree.objects, shapes.widest()));
        let mut random = Random::new(context.seed, &format!("scatter {}", self.name));
        // Paints have their own stream, so that a new palette moves nothing.
        let mut paints = Random::new(context.seed, &format!("scatter paints {}", self.name));
        let mut spec = self.template();
        for placed in 0..self.count {
            let shape = shapes.draw(&mut random, context.dimensions);
            let attempt = |_| {
                let place = DVec3::from([0, 1, 2].map(|axis| random.between(region.min[axis], region.max[axis])));
                let pose = Pose { position: place, rotation: self.rotation(&mut random, context.dimensions) };
                site.take(&shape, pose, random.between(heights[0], heights[1]))
            };
            let pose = (0..MAX_TRIES).find_map(attempt).ok_or_else(|| {
                let mend = "Ask for fewer or smaller ones, a larger region, or a wider range of `height`";
                Fault::at("count", format!("is {}, but only {placed} found room. {mend}", self.count))
            })?;
            spec.name = format!("{}-{}", self.name, placed + 1);
            spec.position = Some(Vector(pose.position.to_array()[..context.dimensions.count()].to_vec()));
            spec.quaternion = Some(pose.rotation.to_array());
            spec.paint = Some(match &self.palette {
                Some(palette) => palette[paints.index(palette.len())],
                None => any_hue(&mut paints),
            });
            tree.add(&spec, shape, None, 0)?;
        }
        Ok(())
    }

    fn shapes(&self, context: &Context) -> Checked<Shapes> {
        if let Some(shape) = &self.shape {
            if self.kinds.is_some() || self.size.is_some() {
                return Err(Fault::at("shape", "cannot go with `kinds` or `size`, which draw shapes at random"));
            }
            return Ok(Shapes::One(shape.resolve(context).within("shape")?));
        }
        let (usual, foreign): (&[DrawnKind], &[DrawnKind]) = match context.dimensions {
            Dimensions::Two => {
                (&[DrawnKind::Circle, DrawnKind::Rect], &[DrawnKind::Capsule, DrawnKind::Cylinder, DrawnKind::Cone])
            }
            Dimensions::Three => (
                &[DrawnKind::Sphere, DrawnKind::Box, DrawnKind::Capsule, DrawnKind::Cylinder],
                &[DrawnKind::Circle, DrawnKind::Rect],
            ),
        };
        let kinds = self.kinds.clone().unwrap_or_else(|| usual.to_vec());
        if kinds.is_empty() {
            return Err(Fault::at("kinds", "is empty. Name a kind of shape, or remove it"));
        }
        if let Some(index) = kinds.iter().position(|kind| foreign.contains(kind)) {
            let message = format!("is no shape of a {}D scene. Remove it", context.dimensions.count());
            return Err(Fault::at(index, message)).within("kinds");
        }
        Ok(Shapes::Drawn(kinds, range("size", self.size.unwrap_or([0.5, 1.0]), 1e-5)?))
    }

    /// Where positions are drawn. It has no height.
    fn region(&self, context: &Context) -> Checked<Bounds> {
        let boxes =
            context.terrain.map(|map| map.bounds()).into_iter().chain(context.domain.map(|domain| domain.bounds));
        let usual = boxes.reduce(Bounds::intersection);
        let axes = context.dimensions.count() - 1;
        let corner = |key: &str, given: &Option<Planar>, usual: Option<DVec3>| match (given, usual) {
            (Some(Planar::List(numbers)), _) if numbers.len() > axes => {
                Err(Fault::at(key, "must be x and y, or only x in a 2D scene. `height` says how high they are"))
            }
            (Some(given), _) => given.resolve(context.dimensions).map(|corner| corner.extend(0.0)).within(key),
            (None, Some(usual)) => Ok(DVec3::new(usual.x, if axes == 2 { usual.y } else { 0.0 }, 0.0)),
            (None, None) => Err(Fault::new(format!("needs `{key}`, as the scene has no terrain or domain"))),
        };
        let min = corner("min", &self.min, usual.map(|usual| usual.min))?;
        let region = Bounds { min, max: corner("max", &self.max, usual.map(|usual| usual.max))? };
        match region.is_empty() {
            true => {
                Err(Fault::new("has an empty region. `max` must be above `min`, and the terrain within the domain"))
            }
            false => Ok(region),
        }
    }

    fn rotation(&self, random: &mut Random, dimensions: Dimensions) -> DQuat {
        let heading = DQuat::from_rotation_z(random.between(0.0, TAU));
        match (dimensions, self.tumbled) {
            (Dimensions::Two, false) => DQuat::IDENTITY,
            (Dimensions::Two, true) | (Dimensions::Three, false) => heading,
            (Dimensions::Three, true) => DQuat::from_rotation_arc(DVec3::Z, direction(random)) * heading,
        }
    }
}

/// Clear but not garish.
fn any_hue(random: &mut Random) -> Color {
    let (hue, saturation, value) = (random.between(0.0, 6.0), random.between(0.55, 0.8), random.between(0.75, 0.95));
    Color([5.0, 3.0, 1.0].map(|offset: f64| {
        let sector = (offset + hue) % 6.0;
        (255.0 * value * (1.0 - saturation * sector.min(4.0 - sector).clamp(0.0, 1.0))).round() as u8
    }))
}

fn range(key: &str, [low, high]: [f64; 2], least: f64) -> Checked<[f64; 2]> {
    let low = between("0", low, least, 1e6).within(key)?;
    Ok([low, between("1", high, low, 1e6).within(key)?])
}
