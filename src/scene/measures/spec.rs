//! A measure as the scene file has it.

use glam::{DVec2, DVec3, UVec3};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::measure::{Cells, MapFormat, MapGrid, Measure, MeasureKind, Target};
use crate::geometry::Bounds;
use crate::scene::advice::unknown;
use crate::scene::context::Context;
use crate::scene::fault::{Checked, Fault, Within, only_for, positive};
use crate::scene::objects::ObjectList;
use crate::scene::roster::Roster;
use crate::scene::values::{Dimensions, Vector};
use crate::scene::window::Window;
use crate::state::GroupId;

const MAX_NAME_LENGTH: usize = 64;
const MAX_GRID_CELLS: f64 = 2_000_000.0;
/// All the cells of a bulk measure come back from the device at each sample.
const MAX_BULK_CELLS: f64 = 65_536.0;
const MAX_DEFAULT_BULK_CELLS: f64 = 4096.0;
/// While a bulk measure has more default cells than that, their count along each axis is multiplied by this.
const BULK_COARSENING: f64 = 0.8;
/// A cell this many diameters wide holds about 50 particles of a dense bed.
const BULK_CELL_DIAMETERS_IN_3D: f64 = 3.5;
const BULK_CELL_DIAMETERS_IN_2D: f64 = 7.0;
const MAX_MAP_CELLS: f64 = 17_000_000.0;
/// A terrain that reaches into a cell by no more than this share of it ends before that cell.
const CELL_ROUNDING: f64 = 1e-6;

/// An answer that is gathered while the scene runs. Its figures are in each sample, under `measures.NAME`.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct MeasureSpec {
    /// The measure's name, which no other measure may have. It names files too, so it may have only letters, digits,
    /// `-` and `_`.
    name: String,
    /// What the measure gives.
    #[serde(rename = "type")]
    kind: MeasureKindSpec,
    /// What is measured. A load, a surface or a barrier needs an object, whose children count too. A load or a surface
    /// may name a wall instead, such as "domain.z.low", and a load may name "terrain". A heap takes a group of
    /// particles, and by default every group that is not fixed.
    of: Option<String>,
    /// For bulk and a grid: the box. Default: the domain.
    region: Option<BoxSpec>,
    /// The lowest corner of that box, in place of `region`.
    min: Option<Vector>,
    /// The highest corner of that box, in place of `region`.
    max: Option<Vector>,
    /// The number of cells along each axis. A grid needs it. For bulk, the cells are the samples of `mixing`, and by
    /// default each holds about 50 particles.
    cells: Option<Vec<u32>>,
    /// A length in m. For a map it is the side of a cell, by default the terrain's own. For a surface it is the longest
    /// edge of a triangle. By default a mesh keeps its own triangles, and any other shape gets edges of about two
    /// particle diameters.
    cell: Option<f64>,
    /// For a map: the kind of its files. Default "tif".
    format: Option<MapFormat>,
    /// When the measure starts to gather, in s. Bulk and a heap show one moment, and take neither `from` nor `until`.
    /// Default 0.
    from: Option<f64>,
    /// When the measure stops gathering, in s. Default: never.
    until: Option<f64>,
}

/// A box along the world's axes.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct BoxSpec {
    /// The lowest corner, in m.
    min: Vector,
    /// The highest corner, in m.
    max: Vector,
}

/// The kinds of measure.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum MeasureKindSpec {
    /// Force, torque, impulse and work from particles.
    Load,
    /// Solid fraction, stress and mixing in a box.
    Bulk,
    /// Mean fields, cell by cell.
    Grid,
    /// Wear and pressure, triangle by triangle.
    Surface,
    /// The height, the radius and the angle of repose.
    Heap,
    /// Rasters of where rocks pass and end.
    Map,
    /// The energy and the height with which rocks arrive.
    Barrier,
}

impl MeasureSpec {
    pub(super) fn resolve(&self, context: &Context, listed: &ObjectList, roster: &Roster) -> Checked<Measure> {
        self.check_name()?;
        self.check_keys()?;
        let follows_objects = matches!(self.kind, MeasureKindSpec::Map | MeasureKindSpec::Barrier);
        if !follows_objects && roster.groups.iter().all(|group| group.fixed) {
            return Err(Fault::new("measures particles, but the scene has none that move. Add some, or remove it"));
        }
        let target = || {
            let name = self.of.as_ref().ok_or_else(|| Fault::new("has no `of`. Add the name of an object"))?;
            Target::find(name, context, listed, roster).within("of")
        };
        let solid = || target().and_then(|target| target.check_solid(listed, roster).within("of").map(|()| target));
        let cell = self.cell.map(|cell| positive("cell", cell)).transpose()?;
        let kind = match self.kind {
            MeasureKindSpec::Load => MeasureKind::Load(solid()?),
            MeasureKindSpec::Surface => match solid()? {
                Target::Terrain => return Err(Fault::at("of", "is the terrain, which has no wear. Use a map")),
                target => MeasureKind::Surface(target, cell),
            },
            MeasureKindSpec::Barrier => match target()? {
                target @ Target::Objects(_) => MeasureKind::Barrier(target),
                _ => return Err(Fault::at("of", "is not an object. Put a solid or a sensor there, and name that")),
            },
            MeasureKindSpec::Bulk => MeasureKind::Bulk(self.bulk_cells(context, roster)?),
            MeasureKindSpec::Grid => MeasureKind::Grid(self.given_cells(context, MAX_GRID_CELLS)?),
            MeasureKindSpec::Heap => MeasureKind::Heap(self.groups(roster).within("of")?),
            MeasureKindSpec::Map => MeasureKind::Map(map_grid(cell, context)?, self.format.unwrap_or_default()),
        };
        Ok(Measure { name: self.name.clone(), kind, window: Window::new(self.from, self.until)? })
    }

    fn check_name(&self) -> Checked<()> {
        let is_plain = self.name.chars().all(|letter| letter.is_alphanumeric() || "-_".contains(letter));
        if is_plain && (1..=MAX_NAME_LENGTH).contains(&self.name.len()) {
            return Ok(());
        }
        Err(Fault::at("name", format!("names a file. Use 1 to {MAX_NAME_LENGTH} letters, digits, `-` and `_`")))
    }

    /// Refuses keys that would have no effect.
    fn check_keys(&self) -> Checked<()> {
        use MeasureKindSpec::{Barrier, Bulk, Grid, Heap, Load, Map, Surface};
        const BOXED: &str = "bulk and a grid. Change the `type`, or remove it";
        const TIMED: &str = "measures that gather over time. This one shows each sample's moment, so remove it";
        let is = |kinds: &[MeasureKindSpec]| kinds.contains(&self.kind);
        let has_box = is(&[Bulk, Grid]);
        only_for([
            (
                "of",
                self.of.is_some(),
                is(&[Load, Surface, Heap, Barrier]),
                "a load, a surface, a heap or a barrier. Remove it",
            ),
            ("region", self.region.is_some(), has_box, BOXED),
            ("min", self.min.is_some(), has_box, BOXED),
            ("max", self.max.is_some(), has_box, BOXED),
            ("cells", self.cells.is_some(), has_box, "bulk and a grid. A map and a surface take `cell`, a length"),
            ("cell", self.cell.is_some(), is(&[Map, Surface]), "a map and a surface. A grid takes `cells`, its counts"),
            ("format", self.format.is_some(), is(&[Map]), "a map. Remove it"),
            ("from", self.from.is_some(), !is(&[Bulk, Heap]), TIMED),
            ("until", self.until.is_some(), !is(&[Bulk, Heap]), TIMED),
        ])
    }

    fn bounds(&self, context: &Context) -> Checked<Bounds> {
        match (&self.region, &self.min, &self.max, context.domain) {
            (Some(region), None, None, _) => box_between(&region.min, &region.max, context).within("region"),
            (None, Some(min), Some(max), _) => box_between(min, max, context),
            (None, None, None, Some(domain)) if context.dimensions == Dimensions::Two => {
                Ok(Bounds { min: domain.bounds.min.with_z(0.0), max: domain.bounds.max.with_z(0.0) })
            }
            (None, None, None, Some(domain)) => Ok(domain.bounds),
            _ => Err(Fault::new("needs one box. Give it either `min` and `max`, or a `region` that has both")),
        }
    }

    fn given_cells(&self, context: &Context, most: f64) -> Checked<Cells> {
        let bounds = self.bounds(context)?;
        let example = if context.dimensions == Dimensions::Two { "[20, 40]" } else { "[20, 1, 40]" };
        let counts = match (self.cells.as_deref(), context.dimensions) {
            (None, _) => return Err(Fault::new(format!("has no `cells`. Add their counts, such as {example}"))),
            (Some(&[x, y]), Dimensions::Two) if x.min(y) > 0 => UVec3::new(x, y, 1),
            (Some(&[x, y, z]), Dimensions::Three) if x.min(y).min(z) > 0 => UVec3::new(x, y, z),
            _ => return Err(Fault::at("cells", format!("needs a count above 0 for each axis, such as {example}"))),
        };
        let count = counts.as_dvec3().element_product();
        if count > most {
            return Err(Fault::at("cells", format!("makes {count} cells, but the limit is {most}. Use fewer")));
        }
        Ok(Cells { bounds, counts })
    }

    fn bulk_cells(&self, context: &Context, roster: &Roster) -> Checked<Cells> {
        if self.cells.is_some() {
            return self.given_cells(context, MAX_BULK_CELLS);
        }
        let bounds = self.bounds(context)?;
        let moving = roster.groups.iter().filter(|group| !group.fixed);
        let diameter = moving.map(|group| group.radius_range.0 + group.radius_range.1).fold(0.0, f64::max);
        let diameters = match context.dimensions {
            Dimensions::Two => BULK_CELL_DIAMETERS_IN_2D,
            Dimensions::Three => BULK_CELL_DIAMETERS_IN_3D,
        };
        let mut counts =
            (bounds.size() / (diameters * diameter)).round().clamp(DVec3::ONE, DVec3::splat(MAX_BULK_CELLS));
        while counts.element_product() > MAX_DEFAULT_BULK_CELLS {
            counts = (BULK_COARSENING * counts).floor().max(DVec3::ONE);
        }
        Ok(Cells { bounds, counts: counts.as_uvec3() })
    }

    fn groups(&self, roster: &Roster) -> Checked<Vec<GroupId>> {
        let moving = || roster.groups.iter().enumerate().filter(|(_, group)| !group.fixed);
        let chosen = moving().filter(|(_, group)| self.of.as_ref().is_none_or(|name| *name == group.name));
        let groups: Vec<GroupId> = chosen.map(|(index, _)| GroupId::new(index)).collect();
        match &self.of {
            Some(name) if groups.is_empty() => {
                Err(unknown("group of moving particles", name, moving().map(|(_, group)| &group.name)))
            }
            _ => Ok(groups),
        }
    }
}

fn box_between(min: &Vector, max: &Vector, context: &Context) -> Checked<Bounds> {
    let bounds = Bounds { min: context.vector("min", Some(min))?, max: context.vector("max", Some(max))? };
    let has_volume = (0..context.dimensions.count()).all(|axis| bounds.size()[axis] > 0.0);
    if has_volume { Ok(bounds) } else { Err(Fault::at("max", "must be above `min` along every axis")) }
}

fn map_grid(cell: Option<f64>, context: &Context) -> Checked<MapGrid> {
    let terrain = context.terrain.ok_or_else(|| Fault::new("is a map, but the scene has no `terrain`. Add one"))?;
    let is_profile = terrain.is_profile();
    let cell = cell.unwrap_or(if is_profile { terrain.spacing().x } else { terrain.spacing().max_element() });
    let size = if is_profile { terrain.size.with_y(cell) } else { terrain.size };
    let counts = (size / cell - CELL_ROUNDING).ceil().max(DVec2::ONE);
    if counts.element_product() > MAX_MAP_CELLS {
        let message =
            format!("makes {} × {} cells, but the limit is {MAX_MAP_CELLS}. Make it larger", counts.x, counts.y);
        return Err(Fault::at("cell", message));
    }
    Ok(MapGrid { corner: terrain.origin, cell, counts: counts.as_uvec2(), is_profile })
}
