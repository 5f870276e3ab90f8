//! A raster of results that lies on a terrain's map.

use glam::DVec2;

use crate::terrain::{Definition, MapPlace};

/// What stands for no data in both formats. Not every GIS takes NaN for that.
pub(super) const NO_DATA: f32 = -9999.0;

/// Values in cells that are square in the scene.
#[derive(Debug, Clone, Copy)]
pub struct MapRaster<'a> {
    pub columns: usize,
    pub rows: usize,
    /// Row by row from the south. No data is NaN.
    pub values: &'a [f64],
    /// The south-west corner of the south-west cell, in the scene's metres.
    pub corner: DVec2,
    /// The side of a cell, in m.
    pub cell: f64,
    /// Without it, the file has the scene's own coordinates.
    pub map: Option<&'a MapPlace>,
    pub system: Option<&'a Definition>,
}

impl MapRaster<'_> {
    /// The south-west corner, in the file's coordinates.
    pub(super) fn south_west(&self) -> DVec2 {
        self.map.map_or(self.corner, |map| map.to_map(self.corner))
    }

    /// The sides of a cell, in the file's coordinates.
    pub(super) fn step(&self) -> DVec2 {
        self.cell / self.map.map_or(DVec2::ONE, |map| map.metres_per_unit.into())
    }

    /// The rows as a file holds them, from the north.
    pub(super) fn file_rows(&self) -> impl Iterator<Item = impl Iterator<Item = f32>> {
        let stored = |&value: &f64| Some(value as f32).filter(|value| value.is_finite()).unwrap_or(NO_DATA);
        self.values.chunks(self.columns).rev().map(move |row| row.iter().map(stored))
    }
}
