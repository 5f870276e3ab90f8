//! `terrain.crop`.

use std::ops::RangeInclusive;

use glam::DVec2;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::scale::Grid;
use crate::scene::fault::{Checked, Fault};
use crate::terrain::Raster;

/// The part to keep, by `columns` and `rows` or by `min` and `max`. What is not limited is kept.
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

/// The samples that are kept, with rows counted from the north.
#[derive(Debug, Clone)]
pub struct Crop {
    pub columns: RangeInclusive<usize>,
    pub rows: RangeInclusive<usize>,
}

impl Crop {
    pub fn new(crop: Option<&CropSpec>, raster: &Raster, grid: &Grid) -> Checked<Self> {
        match crop.unwrap_or(&CropSpec::default()) {
            CropSpec { columns, rows, min: None, max: None } => Ok(Self {
                columns: span("columns", *columns, raster.columns)?,
                rows: span("rows", *rows, raster.rows)?,
            }),
            CropSpec { columns: None, rows: None, min, max } => Self::between(*min, *max, grid),
            _ => Err(Fault::new("takes either `columns` and `rows`, or `min` and `max`. Remove one kind")),
        }
    }

    /// The samples that lie between two corners.
    fn between(min: Option<[f64; 2]>, max: Option<[f64; 2]>, grid: &Grid) -> Checked<Self> {
        let (start, step) = (grid.south_west, grid.step());
        let end = start + step * grid.cells;
        let cells_to = |corner: DVec2| (corner - start) / step.max(DVec2::splat(f64::MIN_POSITIVE));
        let low = (cells_to(min.map_or(start, DVec2::from)) - 1e-6).ceil().max(DVec2::ZERO);
        let high = (cells_to(max.map_or(end, DVec2::from)) + 1e-6).floor().min(grid.cells);
        if !low.cmple(high).all() {
            return Err(Fault::new(format!("holds no sample. The samples run from {start} to {end}")));
        }
        let from_north = |row: f64| (grid.cells.y - row) as usize;
        Ok(Self { columns: low.x as usize..=high.x as usize, rows: from_north(high.y)..=from_north(low.y) })
    }
}

fn span(key: &str, ends: Option<[u32; 2]>, count: usize) -> Checked<RangeInclusive<usize>> {
    match ends.map_or([0, count - 1], |ends| ends.map(|end| end as usize)) {
        [first, last] if first <= last && last < count => Ok(first..=last),
        ends => Err(Fault::at(key, format!("is {ends:?}, but must be in order and from 0 to {}", count - 1))),
    }
}
