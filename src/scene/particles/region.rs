//! The box, sphere or cylinder that a fill or an emitter puts particles in.

use glam::DVec3;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::sizes::padded;
use crate::geometry::Bounds;
use crate::scene::context::Context;
use crate::scene::fault::{Checked, Fault, Within, not_negative, positive};
use crate::scene::values::{Dimensions, Vector};

/// A box (`min`, `max`), a sphere (`center`, `radius`) or a cylinder (`center`, `height`, and `radius` or
/// `radius_bottom` and `radius_top`). Particles lie wholly inside it; where it is too thin for that, they lie along its
/// middle.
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
}

/// An axis of the world.
#[derive(Debug, Clone, Copy, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum AxisSpec {
    X,
    Y,
    Z,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Region {
    /// In 2D it has no extent in z.
    pub bounds: Bounds,
    /// The part of `bounds` that lies in the domain. It has a volume, or an area in 2D.
    pub bounds_in_domain: Bounds,
    pub outline: Outline,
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
        let least = padded(largest);
        let (mut center, form) = self.center_and_form(dimensions, least)?;
        if self.above_ground {
            let ground = context.terrain.and_then(|map| map.height_under(center)).ok_or_else(|| {
                Fault::at("above_ground", "needs terrain under the region's middle. Move it, or remove this key")
            })?;
            center += ground * dimensions.up();
        }
        let mut half_size = form.half_size.max(DVec3::splat(least));
        if dimensions == Dimensions::Two {
            half_size.z = 0.0;
        }
        let bounds = Bounds::around(center, half_size);
        let bounds_in_domain = context.domain.map_or(bounds, |domain| bounds.intersection(domain.bounds));
        if (0..dimensions.count()).any(|axis| bounds_in_domain.size()[axis] <= 0.0) {
            return Err(Fault::new(
                "lies outside the domain, so no particle would fit. Move it, or enlarge the domain",
            ));
        }
        Ok(Region { bounds, bounds_in_domain, outline: form.outline })
    }

    /// No radius of the form is below `least`.
    fn center_and_form(&self, dimensions: Dimensions, least: f64) -> Checked<(DVec3, Form)> {
        let is_tapered = self.radius_bottom.is_some() || self.radius_top.is_some();
        let is_cylinder = is_tapered || self.height.is_some() || self.axis.is_some();
        match self {
            Self { min: Some(min), max: Some(max), center: None, radius: None, .. } if !is_cylinder => {
                let min = min.resolve(dimensions).within("min")?;
                let max = max.resolve(dimensions).within("max")?;
                if max.cmplt(min).any() {
                    return Err(Fault::at("max", "must not be below `min` along any axis"));
                }
                Ok((0.5 * (min + max), Form { half_size: 0.5 * (max - min), outline: Outline::Box }))
            }
            Self { min: None, max: None, center: Some(center), radius: Some(radius), .. } if !is_cylinder => {
                let radius = not_negative("radius", *radius)?.max(least);
                let form = Form { half_size: DVec3::splat(radius), outline: Outline::Sphere { radius } };
                Ok((center.resolve(dimensions).within("center")?, form))
            }
            Self { min: None, max: None, center: Some(center), .. } if is_cylinder => {
                let form = self.cylinder(dimensions, least)?;
                Ok((center.resolve(dimensions).within("center")?, form))
            }
            _ => Err(Fault::new(
                "must be a box (`min`, `max`), a sphere (`center`, `radius`) or a cylinder (`center`, `radius`, \
                 `height`)",
            )),
        }
    }

    fn cylinder(&self, dimensions: Dimensions, least: f64) -> Checked<Form> {
        let axis = self.axis.map_or(dimensions.count() - 1, |axis| axis as usize);
        if axis >= dimensions.count() {
            return Err(Fault::at("axis", "cannot be z in a 2D scene. For a disc, give only `center` and `radius`"));
        }
        let height = self.height.ok_or_else(|| Fault::new("is a cylinder, which needs a `height`"))?;
        let height = not_negative("height", height)?.max(2.0 * least);
        let (bottom, top) = match (self.radius, self.radius_bottom, self.radius_top) {
            (Some(radius), None, None) => (positive("radius", radius)?, radius),
            (None, Some(bottom), Some(top)) => {
                (not_negative("radius_bottom", bottom)?, not_negative("radius_top", top)?)
            }
            _ => return Err(Fault::new("needs either `radius`, or both `radius_bottom` and `radius_top`")),
        };
        let bottom = bottom.max(least);
        let top = top.max(least);
        let mut half_size = DVec3::splat(bottom.max(top));
        half_size[axis] = 0.5 * height;
        let outline = Outline::Cylinder { axis, radius: 0.5 * (bottom + top), taper: (top - bottom) / height };
        Ok(Form { half_size, outline })
    }
}

impl Region {
    /// Moves a centre inward until its sphere is within the outline. It leaves one that is there exactly as it is.
    pub fn pull_inside(&self, point: DVec3, margin: f64) -> DVec3 {
        let mut outward = point - self.bounds.center();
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
