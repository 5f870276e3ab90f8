//! The box, sphere or cylinder that a fill or an emitter puts particles in.

use glam::DVec3;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::ball::padded;
use crate::geometry::Bounds;
use crate::scene::fault::{Checked, Fault, Within, not_negative, positive};
use crate::scene::values::{Dimensions, Vector};
use crate::terrain::Heightmap;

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

impl RegionSpec {
    /// The region, thickened where it would not hold a particle of the `largest` radius.
    pub fn resolve(&self, dimensions: Dimensions, terrain: Option<&Heightmap>, largest: f64) -> Checked<Region> {
        let least = padded(largest);
        let tapered = self.radius_bottom.is_some() || self.radius_top.is_some();
        let cylindrical = tapered || self.height.is_some() || self.axis.is_some();
        let (mut center, mut half_size, outline) = match (&self.min, &self.max, &self.center, self.radius, cylindrical)
        {
            (Some(min), Some(max), None, None, false) => {
                let (min, max) = (min.resolve(dimensions).within("min")?, max.resolve(dimensions).within("max")?);
                if max.cmplt(min).any() {
                    return Err(Fault::at("max", "must not be below `min` along any axis"));
                }
                (0.5 * (min + max), 0.5 * (max - min), Outline::Box)
            }
            (None, None, Some(center), Some(radius), false) => {
                let radius = not_negative("radius", radius)?.max(least);
                (center.resolve(dimensions).within("center")?, DVec3::splat(radius), Outline::Sphere { radius })
            }
            (None, None, Some(center), _, true) => {
                let (half_size, outline) = self.cylinder(dimensions, least)?;
                (center.resolve(dimensions).within("center")?, half_size, outline)
            }
            _ => {
                return Err(Fault::new(
                    "must be a box (`min`, `max`), a sphere (`center`, `radius`) or a cylinder (`center`, `radius`, `height`)",
                ));
            }
        };
        if self.above_ground {
            let no_ground =
                || Fault::at("above_ground", "needs terrain under the region's middle. Move it, or remove this key");
            center += terrain.and_then(|map| map.height_under(center)).ok_or_else(no_ground)? * dimensions.up();
        }
        half_size = half_size.max(DVec3::splat(least));
        if dimensions == Dimensions::Two {
            half_size.z = 0.0;
        }
        Ok(Region { bounds: Bounds::around(center, half_size), outline })
    }

    fn cylinder(&self, dimensions: Dimensions, least: f64) -> Checked<(DVec3, Outline)> {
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
        let (bottom, top) = (bottom.max(least), top.max(least));
        let mut half_size = DVec3::splat(bottom.max(top));
        half_size[axis] = 0.5 * height;
        Ok((half_size, Outline::Cylinder { axis, radius: 0.5 * (bottom + top), taper: (top - bottom) / height }))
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
                radius + taper * std::mem::take(&mut outward[axis]) - margin * (1.0 + taper * taper).sqrt()
            }
        };
        let (distance, limit) = (outward.length(), limit.max(0.0));
        if distance > limit { point - outward * (1.0 - limit / distance) } else { point }
    }
}
