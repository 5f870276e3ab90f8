//! The measures that frames show in colour: the `show` list of the `render` section.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::advice::unknown;
use super::color_map::ColorMap;
use super::fault::{Checked, Fault, Within, between, only_for};
use super::measures::{Cells, Measure, MeasureKind, Target};
use super::values::Dimensions;

/// The colour bars of this many measures still fit down the side of a frame.
pub const MAX_SHOWN: usize = 8;

/// One field of one measure, and how it is coloured.
#[derive(Debug, Clone, PartialEq)]
pub struct Shown {
    /// An index into the scene's measures. It is a surface, a map or a grid, and it has the field.
    pub measure: usize,
    pub field: ShownField,
    /// The low end is above 0 on a logarithmic scale.
    pub range: Option<[f64; 2]>,
    pub scale: ShownScale,
    pub color_map: ColorMap,
    /// Only a grid in 3D has one.
    pub slice: Option<Slice>,
}

/// A plane across an axis, within a grid's box.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Slice {
    pub axis: usize,
    pub at: f64,
}

/// What a measure's colours stand for.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum ShownField {
    /// Of a surface: the wear per area, in J/m².
    Wear,
    /// Of a surface or a grid: the mean pressure, in Pa.
    Pressure,
    /// Of a map: how often a rock has entered a cell.
    Passes,
    /// Of a map: how many rocks are in a cell.
    Deposit,
    /// Of a map: the volume of those rocks over the cell's area, in m.
    Thickness,
    /// Of a map: the greatest kinetic energy, in J.
    Energy,
    /// Of a map: the greatest speed, in m/s. Of a grid: the length of the mean velocity.
    Speed,
    /// Of a map: the greatest height over the ground, in m.
    Height,
    /// Of a grid: the share of a cell that particles fill.
    SolidFraction,
    /// Of a grid: the granular temperature, in m²/s².
    Temperature,
}

/// How values are spread over a colour map.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum ShownScale {
    /// Equal differences are equally far apart.
    Linear,
    /// Equal ratios are equally far apart.
    Log,
}

/// The axis that a slice lies across.
#[derive(Debug, Clone, Copy, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum SliceAxis {
    X,
    Y,
    Z,
}

/// A measure that frames show in colour: a surface on its facets, a map on the terrain, or a grid on a slice.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ShowSpec {
    /// The name of a surface, a map or a grid among the `measures`.
    measure: String,
    /// What its colours stand for. Default "wear" for a surface, "passes" for a map and "speed" for a grid.
    field: Option<ShownField>,
    /// The values at the two ends of the colour map, in the field's unit. Default: round numbers that suit each frame.
    range: Option<[f64; 2]>,
    /// How values are spread over the colour map. The default is "log" for wear, a surface's pressure, passes, deposit
    /// and temperature, unless `range` reaches down to 0. Otherwise it is "linear".
    scale: Option<ShownScale>,
    /// The colour map. Default "viridis" for a grid, and otherwise "plasma".
    color_map: Option<ColorMap>,
    /// For a grid in 3D: the axis that the slice lies across. Default: the one with the fewest cells.
    axis: Option<SliceAxis>,
    /// For a grid in 3D: where the slice lies along that axis, in m. Default: the middle of the grid.
    at: Option<f64>,
}

impl ShownField {
    /// As the scene writes it.
    pub fn name(self) -> String {
        crate::json::value(&self).as_str().unwrap_or_default().to_owned()
    }

    /// The fields that a measure can show, of which the first is the default. Some kinds of measure have none.
    fn all_of(kind: &MeasureKind) -> &'static [Self] {
        match kind {
            MeasureKind::Surface(..) => &[Self::Wear, Self::Pressure],
            MeasureKind::Map(..) => {
                &[Self::Passes, Self::Deposit, Self::Thickness, Self::Energy, Self::Speed, Self::Height]
            }
            MeasureKind::Grid(_) => &[Self::Speed, Self::SolidFraction, Self::Pressure, Self::Temperature],
            _ => &[],
        }
    }

    /// Whether its greatest values are usually many times the common ones.
    fn spans_decades(self, kind: &MeasureKind) -> bool {
        match self {
            Self::Wear | Self::Passes | Self::Deposit | Self::Temperature => true,
            Self::Pressure => matches!(kind, MeasureKind::Surface(..)),
            Self::Thickness | Self::Energy | Self::Speed | Self::Height | Self::SolidFraction => false,
        }
    }
}

pub fn resolve_all(specs: &[ShowSpec], measures: &[Measure], dimensions: Dimensions) -> Checked<Vec<Shown>> {
    if specs.len() > MAX_SHOWN {
        return Err(Fault::new(format!("has {} entries, but the limit is {MAX_SHOWN}. Remove some", specs.len())));
    }
    let mut all: Vec<Shown> = Vec::new();
    for (index, spec) in specs.iter().enumerate() {
        let shown = spec.resolve(measures, dimensions).within(index)?;
        if let Some(earlier) = all.iter().position(|earlier| shown.covers(earlier, measures)) {
            let message = format!("would cover entry {earlier}, which colours the same place. Show one in each run");
            return Err(Fault::at(index, message));
        }
        all.push(shown);
    }
    Ok(all)
}

impl Shown {
    fn covers(&self, other: &Self, measures: &[Measure]) -> bool {
        use MeasureKind::{Grid, Map, Surface};
        match (&measures[self.measure].kind, &measures[other.measure].kind) {
            (Map(..), Map(..)) => true,
            (Surface(Target::Objects(own), _), Surface(Target::Objects(others), _)) => {
                own.iter().any(|object| others.contains(object))
            }
            (Surface(own, _), Surface(others, _)) => own == others,
            (Grid(own), Grid(others)) => own.bounds == others.bounds && self.slice == other.slice,
            _ => false,
        }
    }
}

impl ShowSpec {
    fn resolve(&self, measures: &[Measure], dimensions: Dimensions) -> Checked<Shown> {
        let measure = self.find(measures).within("measure")?;
        let kind = &measures[measure].kind;
        let field = self.field_of(kind)?;
        let cells = if let MeasureKind::Grid(cells) = kind { Some(cells) } else { None };
        let sliced = if dimensions == Dimensions::Three { cells } else { None };
        const SLICED: &str = "a grid in a 3D scene. Remove it";
        only_for([
            ("axis", self.axis.is_some(), sliced.is_some(), SLICED),
            ("at", self.at.is_some(), sliced.is_some(), SLICED),
        ])?;
        Ok(Shown {
            measure,
            field,
            range: self.range,
            scale: self.scale_of(field, kind)?,
            color_map: self.color_map.unwrap_or(if cells.is_some() { ColorMap::Viridis } else { ColorMap::Plasma }),
            slice: sliced.map(|cells| self.slice_of(cells)).transpose()?,
        })
    }

    fn find(&self, measures: &[Measure]) -> Checked<usize> {
        let can_show = |measure: &&Measure| !ShownField::all_of(&measure.kind).is_empty();
        match measures.iter().position(|measure| measure.name == self.measure) {
            Some(index) if can_show(&&measures[index]) => Ok(index),
            Some(_) => Err(Fault::new(format!(
                "\"{}\" has only figures, which the results page plots. Name a surface, a map or a grid",
                self.measure
            ))),
            None if !measures.iter().any(|measure| can_show(&measure)) => Err(Fault::new(format!(
                "the scene has no measure \"{}\". Add a surface, a map or a grid of that name to `measures`",
                self.measure
            ))),
            None => {
                let names = measures.iter().filter(can_show).map(|measure| &measure.name);
                Err(unknown("measure", &self.measure, names))
            }
        }
    }

    fn field_of(&self, kind: &MeasureKind) -> Checked<ShownField> {
        let fields = ShownField::all_of(kind);
        let field = self.field.unwrap_or(fields[0]);
        if fields.contains(&field) {
            return Ok(field);
        }
        let names = fields.iter().map(|field| field.name()).collect::<Vec<_>>().join(", ");
        Err(Fault::at("field", format!("\"{}\" has no field \"{}\". Use one of: {names}", self.measure, field.name())))
    }

    fn scale_of(&self, field: ShownField, kind: &MeasureKind) -> Checked<ShownScale> {
        if self.range.is_some_and(|[low, high]| low >= high) {
            return Err(Fault::at("range", "must be [low, high], with low below high"));
        }
        let reaches_zero = self.range.is_some_and(|[low, _]| low <= 0.0);
        match self.scale {
            Some(ShownScale::Log) if reaches_zero => {
                Err(Fault::at("range", "must start above 0 on a \"log\" scale. Raise its low end, or remove `scale`"))
            }
            Some(scale) => Ok(scale),
            None if field.spans_decades(kind) && !reaches_zero => Ok(ShownScale::Log),
            None => Ok(ShownScale::Linear),
        }
    }

    fn slice_of(&self, cells: &Cells) -> Checked<Slice> {
        let axis = self.axis.map_or_else(|| thinnest_axis(cells), |axis| axis as usize);
        let at = self.at.unwrap_or(cells.bounds.center()[axis]);
        Ok(Slice { axis, at: between("at", at, cells.bounds.min[axis], cells.bounds.max[axis])? })
    }
}

/// The axis with the fewest cells, and of those the shortest. In a cube it is y, which a camera looks along by default.
fn thinnest_axis(cells: &Cells) -> usize {
    let thickness = |axis: usize| (cells.counts[axis], cells.bounds.size()[axis]);
    [0, 2].into_iter().fold(1, |thinnest, axis| if thickness(axis) < thickness(thinnest) { axis } else { thinnest })
}
