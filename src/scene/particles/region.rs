//! The box, sphere, cylinder or polygon that a fill or an emitter puts particles in.

use std::sync::Arc;

use glam::DVec3;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::drape::Drape;
use super::sizes::padded;
use crate::geometry::{Area, Bounds};
use crate::scene::context::Context;
use crate::scene::coordinates::{Coordinates, Frame};
use crate::scene::fault::{Checked, Fault, Within, not_negative, only_for, positive};
use crate::scene::polygon::{PolygonSpec, Polygons};
use crate::scene::values::{Dimensions, Vector};

/// A box (`min`, `max`), a sphere (`center`, `radius`), a cylinder (`center`, `height`, and `radius` or `radius_bottom`
/// and `radius_top`) or a `polygon` with `heights`. Particles lie wholly inside it; where it is too thin for that, they
/// lie along its middle.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct RegionSpec {
    /// The lowest corner of a box, in m.
    min: Option<Vector>,
    /// The highest corner of a box, in m.
    max: Option<Vector>,
    /// The middle of a sphere or a cylinder, in m.
    center: Option<Vector>,
    /// The radius of a sphere or a cylinder, in m.
    radius: Option<f64>,
    /// The radius at the low end of a tapered cylinder, in m.
    radius_bottom: Option<f64>,
    /// The radius at the high end of a tapered cylinder, in m.
    radius_top: Option<f64>,
    /// The length of a cylinder, in m.
    height: Option<f64>,
    /// The axis of a cylinder. Default: the upward one.
    axis: Option<AxisSpec>,
    /// Lifts the region by the height of the terrain under its middle. Default false.
    #[serde(default)]
    above_ground: bool,
    /// An area in x and y that holds the particles' centres.
    polygon: Option<PolygonSpec>,
    /// The bottom and the top of a `polygon` in 3D, in m. With `drape` it may be left out, and the particles then lie
    /// on the ground.
    heights: Option<[f64; 2]>,
    /// Counts the region's heights from the terrain under each particle. Default false.
    #[serde(default)]
    drape: bool,
    /// The coordinates that the x and y of `min`, `max`, `center` and `polygon` are in. Default "scene".
    coordinates: Option<Coordinates>,
}

/// An axis of the world.
#[derive(Debug, Clone, Copy, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum AxisSpec {
    X,
    Y,
    Z,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Region {
    /// In the world. In 2D it has no extent in z.
    pub bounds: Bounds,
    /// The part of `bounds` that lies in the domain. It has a volume, or an area in 2D.
    pub bounds_in_domain: Bounds,
    pub outline: Outline,
    /// If there is one, the x and y of every centre lie in it.
    pub area: Option<Arc<Area>>,
    pub drape: Option<Drape>,
}

/// What else limits a region within its bounds, about their centre.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Outline {
    Box,
    Sphere {
        radius: f64,
    },
    /// `radius` is that halfway along, and grows by `taper` with each metre along the axis.
    Cylinder {
        axis: usize,
        radius: f64,
        taper: f64,
    },
}

/// A region without its place.
struct Form {
    half_size: DVec3,
    outline: Outline,
}

impl RegionSpec {
    /// The region, thickened where it would not hold a particle of the `largest` radius.
    pub fn resolve(&self, context: &Context, largest: f64) -> Checked<Region> {
        let dimensions = context.dimensions;
        let clearance = padded(largest);
        only_for([
            ("heights", self.heights.is_some(), self.polygon.is_some(), "a `polygon`. Remove it"),
            ("above_ground", self.above_ground, !self.drape, "a region without `drape`. Keep one of the two"),
        ])?;
        let frame = Frame::new(self.coordinates, context)?;
        let polygons = self.polygon.as_ref().map(|spec| spec.resolve(&frame, context)).transpose().within("polygon")?;
        let (mut center, form) = match &polygons {
            Some(polygons) => self.prism(polygons, dimensions, clearance)?,
            None => self.center_and_form(&frame, dimensions, clearance)?,
        };
        if self.above_ground {
            let ground = context.terrain.and_then(|map| map.height_under(center)).ok_or_else(|| {
                Fault::at("above_ground", "needs terrain under the region's middle. Move it, or remove this key")
            })?;
            center += ground * dimensions.up();
        }
        let mut half_size = form.half_size.max(DVec3::splat(clearance));
        if dimensions == Dimensions::Two {
            half_size.z = 0.0;
        }
        let own_bounds = Bounds::around(center, half_size);
        let draped = self.drape.then(|| Drape::of(own_bounds, clearance, context)).transpose().within("drape")?;
        let (drape, bounds) = draped.map_or((None, own_bounds), |(drape, bounds)| (Some(drape), bounds));
        let bounds_in_domain = context.domain.map_or(bounds, |domain| bounds.intersection(domain.bounds));
        if (0..dimensions.count()).any(|axis| bounds_in_domain.size()[axis] <= 0.0) {
            return Err(Fault::new(
                "lies outside the domain, so no particle would fit. Move it, or enlarge the domain",
            ));
        }
        // The heights of a draped region in 2D are not those of the world.
        let limits = drape.map_or(bounds_in_domain, |drape| drape.flattened(bounds_in_domain));
        let area = polygons.map(|polygons| polygons.area_within(limits)).transpose().within("polygon")?;
        Ok(Region { bounds, bounds_in_domain, outline: form.outline, area, drape })
    }

    /// The box of a region with a polygon, which leaves room for a particle on the polygon's edge.
    fn prism(&self, polygons: &Polygons, dimensions: Dimensions, clearance: f64) -> Checked<(DVec3, Form)> {
        let lengths = [self.radius, self.radius_bottom, self.radius_top, self.height];
        let points = [&self.min, &self.max, &self.center];
        if lengths.iter().any(Option::is_some) || points.iter().any(|point| point.is_some()) || self.axis.is_some() {
            let message =
                "cannot go with the keys of a box, a sphere or a cylinder. `heights` gives its bottom and top";
            return Err(Fault::at("polygon", message));
        }
        let [bottom, top] = match (self.heights, dimensions) {
            (Some(_), Dimensions::Two) => {
                return Err(Fault::at("heights", "is not for a 2D scene, whose `polygon` is upright. Remove it"));
            }
            (Some([bottom, top]), _) if top < bottom => {
                return Err(Fault::at("heights", "must give the lower height first"));
            }
            (None, Dimensions::Three) if !self.drape => {
                return Err(Fault::new("has a `polygon`, which needs `heights` such as [0, 2], or \"drape\": true"));
            }
            (heights, _) => heights.unwrap_or_default(),
        };
        let half_size = (0.5 * polygons.bounds.size() + clearance).with_z(0.5 * (top - bottom));
        Ok((polygons.bounds.center().with_z(bottom.midpoint(top)), Form { half_size, outline: Outline::Box }))
    }

    /// Takes the corners or the centre that the region gives to the scene's coordinates.
    fn in_scene<const N: usize>(&self, points: [DVec3; N], frame: &Frame) -> Checked<[DVec3; N]> {
        // A region that neither follows the ground nor names its coordinates may lie anywhere.
        if self.drape || self.coordinates.is_some() {
            frame.check(Bounds::of_points(points))?;
        }
        Ok(points.map(|point| frame.to_scene(point)))
    }

    /// No radius of the form is below `clearance`.
    fn center_and_form(&self, frame: &Frame, dimensions: Dimensions, clearance: f64) -> Checked<(DVec3, Form)> {
        let center_at = |center: &Vector| {
            let [center] = self.in_scene([center.resolve(dimensions).within("center")?], frame)?;
            Ok(center)
        };
        let is_tapered = self.radius_bottom.is_some() || self.radius_top.is_some();
        let is_cylinder = is_tapered || self.height.is_some() || self.axis.is_some();
        match self {
            Self { min: Some(min), max: Some(max), center: None, radius: None, .. } if !is_cylinder => {
                let min = min.resolve(dimensions).within("min")?;
                let max = max.resolve(dimensions).within("max")?;
                if max.cmplt(min).any() {
                    return Err(Fault::at("max", "must not be below `min` along any axis"));
                }
                let [min, max] = self.in_scene([min, max], frame)?;
                Ok((0.5 * (min + max), Form { half_size: 0.5 * (max - min), outline: Outline::Box }))
            }
            Self { min: None, max: None, center: Some(center), radius: Some(radius), .. } if !is_cylinder => {
                let radius = not_negative("radius", *radius)?.max(clearance);
                let form = Form { half_size: DVec3::splat(radius), outline: Outline::Sphere { radius } };
                Ok((center_at(center)?, form))
            }
            Self { min: None, max: None, center: Some(center), .. } if is_cylinder => {
                let form = self.cylinder(dimensions, clearance)?;
                Ok((center_at(center)?, form))
            }
            _ => Err(Fault::new(
                "must be a box (`min`, `max`), a sphere (`center`, `radius`), a cylinder (`center`, `radius`, \
                 `height`) or a `polygon`",
            )),
        }
    }

    fn cylinder(&self, dimensions: Dimensions, clearance: f64) -> Checked<Form> {
        let axis = self.axis.map_or(dimensions.count() - 1, |axis| axis as usize);
        if axis >= dimensions.count() {
            return Err(Fault::at("axis", "cannot be z in a 2D scene. For a disc, give only `center` and `radius`"));
        }
        let height = self.height.ok_or_else(|| Fault::new("is a cylinder, which needs a `height`"))?;
        let height = not_negative("height", height)?.max(2.0 * clearance);
        let (bottom, top) = match (self.radius, self.radius_bottom, self.radius_top) {
            (Some(radius), None, None) => (positive("radius", radius)?, radius),
            (None, Some(bottom), Some(top)) => {
                (not_negative("radius_bottom", bottom)?, not_negative("radius_top", top)?)
            }
            _ => return Err(Fault::new("needs either `radius`, or both `radius_bottom` and `radius_top`")),
        };
        let bottom = bottom.max(clearance);
        let top = top.max(clearance);
        let mut half_size = DVec3::splat(bottom.max(top));
        half_size[axis] = 0.5 * height;
        let outline = Outline::Cylinder { axis, radius: 0.5 * (bottom + top), taper: (top - bottom) / height };
        Ok(Form { half_size, outline })
    }
}

impl Region {
    /// The part that lies in the domain, with heights from the ground if the region is draped.
    pub fn own_bounds(&self) -> Bounds {
        self.drape.map_or(self.bounds_in_domain, |drape| drape.flattened(self.bounds_in_domain))
    }

    /// Moves a centre inward until its sphere is within the outline, or it is in the area. A centre that is inside
    /// stays exactly as it is. If the region is draped, heights count from the ground.
    pub fn pull_inside(&self, point: DVec3, margin: f64) -> DVec3 {
        if let Some(area) = &self.area {
            return area.pull_inside(point.truncate()).extend(point.z);
        }
        let mut outward = point - self.drape.map_or(self.bounds.center(), |drape| drape.center);
        let limit = match self.outline {
            Outline::Box => return point,
            Outline::Sphere { radius } => radius - margin,
            Outline::Cylinder { axis, radius, taper } => {
                let along_axis = outward[axis];
                outward[axis] = 0.0;
                // A margin along the normal of a sloping wall is √(1 + taper²) times as wide along the radius.
                radius + taper * along_axis - margin * (1.0 + taper * taper).sqrt()
            }
        };
        let limit = limit.max(0.0);
        let distance = outward.length();
        if distance > limit { point - outward * (1.0 - limit / distance) } else { point }
    }
}
