//! `terrain.crop`.

use std::ops::RangeInclusive;

use glam::DVec2;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::scene::fault::{Checked, Fault};
use crate::terrain::{Crop, Raster, SampleGrid};

/// The part to keep, by `columns` and `rows` or by `min` and `max`. A side without a limit is not cut.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct CropSpec {
    /// The first and the last column, counted from 0 in the west.
    columns: Option<[u32; 2]>,
    /// The first and the last row, counted from 0 in the north.
    rows: Option<[u32; 2]>,
    /// The south-west corner: in a georeferenced file's own coordinates, or else in m from the south-west sample.
    min: Option<[f64; 2]>,
    /// The north-east corner, in the same way.
    max: Option<[f64; 2]>,
}

impl CropSpec {
    pub fn resolve(self, raster: &Raster, grid: &SampleGrid) -> Checked<Crop> {
        match self {
            Self { columns, rows, min: None, max: None } => {
                Ok(Crop { columns: span("columns", columns, raster.columns)?, rows: span("rows", rows, raster.rows)? })
            }
            Self { columns: None, rows: None, min, max } => {
                let first = grid.south_west;
                let last = grid.north_east();
                let crop = grid.crop_between(min.map_or(first, DVec2::from), max.map_or(last, DVec2::from));
                crop.ok_or_else(|| Fault::new(format!("holds no sample. The samples run from {first} to {last}")))
            }
            _ => Err(Fault::new("takes either `columns` and `rows`, or `min` and `max`. Remove one kind")),
        }
    }
}

fn span(key: &str, ends: Option<[u32; 2]>, count: usize) -> Checked<RangeInclusive<usize>> {
    match ends.map_or([0, count - 1], |ends| ends.map(|end| end as usize)) {
        [first, last] if first <= last && last < count => Ok(first..=last),
        ends => Err(Fault::at(key, format!("is {ends:?}, but must be in order and from 0 to {}", count - 1))),
    }
}
