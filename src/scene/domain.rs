//! The box that a scene lives in.

use glam::DVec3;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::fault::{Checked, Fault, Within};
use super::values::{AXIS_NAMES, Dimensions, Vector};
use crate::geometry::Bounds;

#[derive(Debug, Clone, PartialEq)]
pub struct Domain {
    /// In 2D it has no extent in z.
    pub bounds: Bounds,
    /// The low and the high side of each axis. In 2D those of z are open.
    pub sides: [[Side; 2]; 3],
}

/// What happens at one side of the domain.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Side {
    /// Stops particles and dynamic objects.
    Wall,
    /// A particle that leaves is removed and counted.
    Open,
    /// A particle or a dynamic object that leaves comes back at the opposite side.
    Periodic,
}

/// The box that the scene lives in. Without it, space is unbounded.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct DomainSpec {
    /// The lowest corner, in m.
    min: Vector,
    /// The highest corner, in m.
    max: Vector,
    /// What each side does. A side that is not named is a wall.
    #[serde(default)]
    sides: SidesSpec,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct SidesSpec {
    /// The two sides across x.
    x: Option<SidePairSpec>,
    /// The two sides across y.
    y: Option<SidePairSpec>,
    /// The two sides across z.
    z: Option<SidePairSpec>,
}

/// One kind for both sides of an axis, or the low and the high side.
#[derive(Debug, Clone, Copy, Serialize, Deserialize, JsonSchema)]
#[serde(untagged, expecting = "\"wall\", \"open\" or \"periodic\", or a pair of them for the low and the high side")]
enum SidePairSpec {
    Both(Side),
    Each([Side; 2]),
}

impl Domain {
    /// The image of a point across periodic sides that is nearest to `target`.
    pub fn image_near(&self, mut point: DVec3, target: DVec3) -> DVec3 {
        for axis in (0..3).filter(|&axis| self.is_periodic(axis)) {
            let period = self.bounds.size()[axis];
            point[axis] -= period * ((point[axis] - target[axis]) / period).round();
        }
        point
    }

    pub fn is_periodic(&self, axis: usize) -> bool {
        self.sides[axis] == [Side::Periodic; 2]
    }

    /// The whole periods that take a point to its image nearest to another.
    pub fn shift_towards(&self, point: DVec3, other: DVec3) -> DVec3 {
        let size = self.bounds.size();
        let is_periodic = [0, 1, 2].map(|axis| self.is_periodic(axis));
        DVec3::select(is_periodic.into(), ((other - point) / size).round() * size, DVec3::ZERO)
    }

    /// The outward normal and a point of each wall.
    pub fn walls(&self) -> impl Iterator<Item = (DVec3, DVec3)> {
        let sides = (0..3).flat_map(|axis| {
            let [low, high] = self.sides[axis];
            let along = DVec3::AXES[axis];
            [(low, -along, self.bounds.min), (high, along, self.bounds.max)]
        });
        sides.filter(|&(side, ..)| side == Side::Wall).map(|(_, outward, corner)| (outward, corner))
    }
}

impl DomainSpec {
    pub fn resolve(&self, dimensions: Dimensions) -> Checked<Domain> {
        let min = self.min.resolve(dimensions).within("min")?;
        let max = self.max.resolve(dimensions).within("max")?;
        let mut sides = [[Side::Open; 2]; 3];
        let specs = [self.sides.x, self.sides.y, self.sides.z];
        for (axis, (key, spec)) in AXIS_NAMES.into_iter().zip(specs).enumerate() {
            if axis >= dimensions.count() {
                if spec.is_some() {
                    return Err(Fault::at(key, "does not exist in a 2D scene. Remove it")).within("sides");
                }
                continue;
            }
            if max[axis] <= min[axis] {
                return Err(Fault::at("max", format!("must be above `min` along {key}")));
            }
            sides[axis] = match spec.unwrap_or(SidePairSpec::Both(Side::Wall)) {
                SidePairSpec::Both(side) => [side; 2],
                SidePairSpec::Each(pair) => pair,
            };
            let [low, high] = sides[axis];
            if (low == Side::Periodic) != (high == Side::Periodic) {
                return Err(Fault::at(key, "has only one periodic side. Write \"periodic\" for both")).within("sides");
            }
        }
        Ok(Domain { bounds: Bounds { min, max }, sides })
    }
}
