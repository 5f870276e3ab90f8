//! A checked measure.

use std::ops::Range;

use glam::{DVec2, DVec3, UVec2, UVec3};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::geometry::Bounds;
use crate::scene::window::{Window, step_reaching};
use crate::state::{GroupId, ObjectId};

#[derive(Debug, Clone, PartialEq)]
pub struct Measure {
    /// It is safe as the name of a file.
    pub name: String,
    pub kind: MeasureKind,
    pub window: Window,
}

/// What a load, a surface or a barrier is measured on.
#[derive(Debug, Clone, PartialEq)]
pub enum Target {
    /// The named object, and then all that descend from it.
    Objects(Vec<ObjectId>),
    Terrain,
    /// A side of the domain. The number is twice its axis, and 1 more for the high side.
    Side(usize),
}

#[derive(Debug, Clone, PartialEq)]
pub enum MeasureKind {
    Load(Target),
    /// Its cells are the samples of the mixing index.
    Bulk(Cells),
    Grid(Cells),
    /// With the longest edge of a triangle, if the scene gives one.
    Surface(Target, Option<f64>),
    Heap(Vec<GroupId>),
    Map(MapGrid, MapFormat),
    Barrier(Target),
}

/// A box that is cut into equal cells, which are numbered with x running fastest. In 2D it has one layer and no depth.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Cells {
    pub bounds: Bounds,
    pub counts: UVec3,
}

/// Square cells over the terrain, row by row from the south. Over a profile there is one row.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct MapGrid {
    /// The south-west corner of the first cell.
    pub corner: DVec2,
    pub cell: f64,
    pub counts: UVec2,
    pub is_profile: bool,
}

/// The kinds of raster file.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum MapFormat {
    /// GeoTIFF.
    #[default]
    Tif,
    /// ESRI's ASCII grid.
    Asc,
}

impl Measure {
    /// Whether the measure gathers in the step that follows `steps` earlier ones.
    pub fn is_open_after(&self, steps: u64, dt: f64) -> bool {
        !self.open_among(steps..steps + 1, dt).is_empty()
    }

    /// The part of a range of steps, counted from 0, in which the measure gathers. Each end of its window is rounded up
    /// to the end of a step.
    pub fn open_among(&self, steps: Range<u64>, dt: f64) -> Range<u64> {
        let start = steps.start.max(step_reaching(self.window.from, dt));
        start..steps.end.min(step_reaching(self.window.until, dt)).max(start)
    }

    /// Whether it follows the trajectories of single particles and objects.
    pub fn follows_rocks(&self) -> bool {
        matches!(self.kind, MeasureKind::Map(..) | MeasureKind::Barrier(_))
    }
}

impl Cells {
    pub fn count(&self) -> usize {
        self.counts.element_product() as usize
    }

    pub fn cell_size(&self) -> DVec3 {
        self.bounds.size() / self.counts.as_dvec3()
    }

    /// The volume of one cell. In 2D it is an area.
    pub fn cell_volume(&self) -> f64 {
        let size = self.cell_size();
        if size.z == 0.0 { size.x * size.y } else { size.element_product() }
    }
}

impl MapGrid {
    pub fn count(&self) -> usize {
        self.counts.element_product() as usize
    }

    /// Where a point of the world lies, in cells from the corner.
    pub fn place_of(&self, point: DVec3) -> DVec2 {
        let place = (point.truncate() - self.corner) / self.cell;
        if self.is_profile { place.with_y(0.0) } else { place }
    }

    /// The number of the cell in this column and row, if the map has one there.
    pub fn index_of(&self, cell: DVec2) -> Option<u32> {
        let is_on_map = cell.cmpge(DVec2::ZERO).all() && cell.cmplt(self.counts.as_dvec2()).all();
        is_on_map.then(|| cell.y as u32 * self.counts.x + cell.x as u32)
    }

    /// The area of one cell. Over a profile it is a length.
    pub fn cell_area(&self) -> f64 {
        if self.is_profile { self.cell } else { self.cell * self.cell }
    }
}
