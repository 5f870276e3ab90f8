//! The `shape` key of a group, which makes each grain a clump of spheres.

use glam::DVec3;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::formats::table::{Limits, read_particle_table};
use crate::geometry::{Clump, ClumpSphere, MAX_CLUMP_SPHERES, ready_clumps};
use crate::random::Random;
use crate::scene::context::Context;
use crate::scene::fault::{Checked, Fault, Within, between, only_for, positive};
use crate::scene::values::{Dimensions, MAX_REACH, Vector};

/// Beyond these, the device's numbers for a clump's spheres would lose their digits.
const MAX_REACH_IN_RADII: f64 = 100.0;
const MIN_SPHERE_RADII: f64 = 0.01;
/// The longest axis of a ready shape over its shortest.
const MIN_ELONGATION: f64 = 1.01;
const MAX_ELONGATION: f64 = 10.0;
const MAX_PELLET_LENGTH: f64 = 32.0;
/// A table that is only somewhat too long is read, so that the message can give its count.
const MAX_TABLE_ROWS: usize = 100_000;

const DEFAULT_PELLET_LENGTH: f64 = 2.0;
const DEFAULT_ELLIPSOID_AXES: DVec3 = DVec3::new(1.5, 1.0, 0.75);
const DEFAULT_ROCK_AXES: DVec3 = DVec3::new(1.3, 1.0, 0.8);
const DEFAULT_ROCK_SPHERES: usize = 10;

/// Makes each grain a rigid clump of 2 to 64 spheres, with the mass and the inertia of their union. It needs exactly
/// one of `spheres`, `file` and `type`.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(rename = "GrainShapeSpec")]
pub struct ShapeSpec {
    /// Each sphere as [x, y, z, radius], or [x, y, radius] in a 2D scene. They are in m unless the group has a
    /// `radius`.
    spheres: Option<Vec<Vec<f64>>>,
    /// A CSV table of the spheres, relative to the scene file.
    file: Option<String>,
    /// A ready shape. The group's `radius` gives its size.
    #[serde(rename = "type")]
    kind: Option<ReadySpec>,
    /// For a pellet: its length in diameters, above 1 and up to 32. Default 2.
    length: Option<f64>,
    /// For an ellipsoid or a rock: its proportions, the longest first. Default [1.5, 1, 0.75] and [1.3, 1, 0.8].
    axes: Option<Vector>,
    /// For a ready shape: the number of its spheres, which for an ellipsoid is an upper limit. Default 10 for a rock,
    /// and otherwise enough for a smooth surface.
    count: Option<usize>,
    /// For a rock: the seed that picks its faces. The scene's `seed` has no effect on them. Default 0.
    seed: Option<u64>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum ReadySpec {
    /// A row of equal spheres along x.
    Pellet,
    /// A smooth pebble.
    Ellipsoid,
    /// An angular block.
    Rock,
}

impl ShapeSpec {
    /// Whether it has a size of its own.
    pub(super) fn has_size(&self) -> bool {
        self.kind.is_none()
    }

    pub(super) fn resolve(&self, context: &Context) -> Checked<Clump> {
        let has_axes = matches!(self.kind, Some(ReadySpec::Ellipsoid | ReadySpec::Rock));
        only_for([
            ("length", self.length.is_some(), self.kind == Some(ReadySpec::Pellet), "the type \"pellet\". Remove it"),
            ("axes", self.axes.is_some(), has_axes, "the types \"ellipsoid\" and \"rock\". Remove it"),
            ("count", self.count.is_some(), self.kind.is_some(), "a ready shape, which has a `type`. Remove it"),
            ("seed", self.seed.is_some(), self.kind == Some(ReadySpec::Rock), "the type \"rock\". Remove it"),
        ])?;
        let (key, spheres) = match (&self.spheres, &self.file, self.kind) {
            (Some(listed), None, None) => ("spheres", list(listed, context.dimensions)),
            (None, Some(file), None) => ("file", read(file, context)),
            (None, None, Some(kind)) => ("type", Ok(self.ready(kind, context.dimensions)?)),
            _ => return Err(Fault::new("needs exactly one of `spheres`, `file` and `type`")),
        };
        spheres.and_then(|spheres| clump_of(&spheres, context.dimensions)).within(key)
    }

    fn ready(&self, kind: ReadySpec, dimensions: Dimensions) -> Checked<Vec<ClumpSphere>> {
        // An ellipsoid has a sphere in its middle, and may need one at each end of two axes.
        let fewest = if kind == ReadySpec::Ellipsoid { 5.0 } else { 2.0 };
        if let Some(count) = self.count {
            between("count", count as f64, fewest, MAX_CLUMP_SPHERES as f64)?;
        }
        Ok(match kind {
            ReadySpec::Pellet => {
                let length =
                    between("length", self.length.unwrap_or(DEFAULT_PELLET_LENGTH), MIN_ELONGATION, MAX_PELLET_LENGTH)?;
                ready_clumps::pellet(length, self.count)
            }
            ReadySpec::Ellipsoid => {
                let axes = self.axes(DEFAULT_ELLIPSOID_AXES, dimensions).within("axes")?;
                // In 2D, its section is what counts.
                let axes = if dimensions == Dimensions::Two { axes.with_z(axes.y) } else { axes };
                if axes.x < MIN_ELONGATION * axes.z {
                    return Err(Fault::at("axes", "are those of a sphere. Lengthen the first, or remove `shape`"));
                }
                ready_clumps::ellipsoid(axes, self.count.unwrap_or(MAX_CLUMP_SPHERES))
            }
            ReadySpec::Rock => {
                let axes = self.axes(DEFAULT_ROCK_AXES, dimensions).within("axes")?;
                let mut random = Random::new(self.seed.unwrap_or(0), "shape of a rock");
                ready_clumps::rock(axes, self.count.unwrap_or(DEFAULT_ROCK_SPHERES), &mut || random.unit())
            }
        })
    }

    /// The shape's proportions, scaled so that the first is 1. In 2D the last is 0.
    fn axes(&self, default: DVec3, dimensions: Dimensions) -> Checked<DVec3> {
        let default = if dimensions == Dimensions::Two { default.with_z(0.0) } else { default };
        let axes = self.axes.as_ref().map_or(Ok(default), |axes| axes.resolve(dimensions))?;
        let shortest = axes[dimensions.count() - 1];
        if !(shortest > 0.0 && axes.x >= axes.y && axes.y >= axes.z) {
            return Err(Fault::new("must be above 0, with the longest first and the shortest last"));
        }
        if axes.x > MAX_ELONGATION * shortest {
            return Err(Fault::new(format!("differ by more than the limit of {MAX_ELONGATION} times")));
        }
        Ok(axes / axes.x)
    }
}

fn list(listed: &[Vec<f64>], dimensions: Dimensions) -> Checked<Vec<ClumpSphere>> {
    let sphere = |numbers: &[f64]| {
        let (center, radius) = match (dimensions, numbers) {
            (Dimensions::Three, &[x, y, z, radius]) => (DVec3::new(x, y, z), radius),
            (Dimensions::Two, &[x, y, radius] | &[x, y, 0.0, radius]) => (DVec3::new(x, y, 0.0), radius),
            (Dimensions::Three, _) => return Err(Fault::new("must be four numbers: x, y, z and a radius")),
            (Dimensions::Two, _) => return Err(Fault::new("must be three numbers in a 2D scene: x, y and a radius")),
        };
        positive(&(numbers.len() - 1).to_string(), radius).map(|radius| ClumpSphere { center, radius })
    };
    listed.iter().enumerate().map(|(index, numbers)| sphere(numbers).within(index)).collect()
}

fn read(file: &str, context: &Context) -> Checked<Vec<ClumpSphere>> {
    let table =
        read_particle_table(&context.folder.join(file), Limits::new(MAX_TABLE_ROWS, None)).map_err(Fault::new)?;
    table.warnings.into_iter().for_each(|warning| context.warn(warning));
    if context.dimensions == Dimensions::Three && !table.has_z {
        return Err(Fault::new(format!("{file} has no z column. Add one, or set `dimensions` to 2")));
    }
    let spheres = table.rows.into_iter().map(|row| {
        let at_line = |problem: &str| Fault::new(format!("{file}, line {}: {problem}", row.line));
        if context.dimensions == Dimensions::Two && row.position.z != 0.0 {
            return Err(at_line("z must be 0 in a 2D scene. Clear it, or set `dimensions` to 3"));
        }
        let radius =
            row.radius.ok_or_else(|| at_line("the sphere has no radius. Give it one, in a column `radius`"))?;
        Ok(ClumpSphere { center: row.position, radius })
    });
    spheres.collect()
}

fn clump_of(spheres: &[ClumpSphere], dimensions: Dimensions) -> Checked<Clump> {
    match spheres.len() {
        0 | 1 => return Err(Fault::new("needs at least 2 spheres. For plain spheres, remove `shape`")),
        2..=MAX_CLUMP_SPHERES => {}
        count => return Err(Fault::new(format!("has {count} spheres, but the limit is {MAX_CLUMP_SPHERES}"))),
    }
    let sizes = MAX_REACH.recip()..=MAX_REACH;
    if spheres.iter().any(|sphere| sphere.center.length() > MAX_REACH || !sizes.contains(&sphere.radius)) {
        let (least, most) = sizes.into_inner();
        return Err(Fault::new(format!("has a length outside the limits of {least:e} to {most:e}. Scale it")));
    }
    let clump = Clump::new(spheres, dimensions == Dimensions::Two);
    if clump.reach > MAX_REACH_IN_RADII {
        return Err(Fault::new(
            "has spheres that lie very far apart for their size. Give centres and radii in one unit",
        ));
    }
    if clump.radius_range().0 < MIN_SPHERE_RADII {
        let share = 100.0 * MIN_SPHERE_RADII;
        return Err(Fault::new(format!(
            "has a sphere of less than {share}% of the grain's size. Enlarge or remove it"
        )));
    }
    Ok(clump)
}
