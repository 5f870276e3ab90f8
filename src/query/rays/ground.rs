//! A ray against the terrain's own triangles, through a pyramid of height ranges.

use std::sync::Arc;

use arrayvec::ArrayVec;
use glam::{DVec3, USizeVec2};

use crate::geometry::{Bounds, Crossing, Ray, with_slack};
use crate::terrain::Heightmap;

/// The lowest and the highest height of something. The lowest is above the highest if it is all holes.
type HeightRange = [f32; 2];

const NO_HEIGHTS: HeightRange = [f32::INFINITY, f32::NEG_INFINITY];

const QUARTERS: [USizeVec2; 4] = [USizeVec2::ZERO, USizeVec2::X, USizeVec2::Y, USizeVec2::ONE];

pub struct Ground {
    map: Arc<Heightmap>,
    /// The first level has blocks of 2 × 2 cells, each further one has blocks twice as wide, and the last has only one.
    levels: Vec<Level>,
}

struct Level {
    size: USizeVec2,
    /// Row by row.
    ranges: Vec<HeightRange>,
}

impl Level {
    fn new(size: USizeVec2, range_of: impl Fn(USizeVec2) -> HeightRange) -> Self {
        let blocks = (0..size.y).flat_map(|row| (0..size.x).map(move |column| USizeVec2::new(column, row)));
        Self { size, ranges: blocks.map(range_of).collect() }
    }

    fn range_of(&self, block: USizeVec2) -> HeightRange {
        self.ranges[block.y * self.size.x + block.x]
    }
}

/// The quarters of a block, as far as they lie within a grid of this size.
fn quarters(block: USizeVec2, size: USizeVec2) -> impl Iterator<Item = USizeVec2> {
    QUARTERS.into_iter().map(move |quarter| 2 * block + quarter).filter(move |quarter| quarter.cmplt(size).all())
}

/// `min` and `max` pass over a hole's NaN.
fn joined([low, high]: HeightRange, other: HeightRange) -> HeightRange {
    [low.min(other[0]), high.max(other[1])]
}

/// A profile counts as one row of cells.
fn cells_of(map: &Heightmap) -> USizeVec2 {
    USizeVec2::new(map.columns - 1, (map.rows - 1).max(1))
}

impl Ground {
    pub fn new(map: Arc<Heightmap>) -> Self {
        let halved = |size: USizeVec2| size.map(|side| side.div_ceil(2));
        let range_of_samples = |block: USizeVec2| {
            let first = 2 * block;
            let end = (first + 3).min(USizeVec2::new(map.columns, map.rows));
            let heights = (first.y..end.y).flat_map(|row| &map.heights[row * map.columns..][first.x..end.x]);
            heights.map(|&height| [height; 2]).fold(NO_HEIGHTS, joined)
        };
        let mut levels = vec![Level::new(halved(cells_of(&map)), range_of_samples)];
        while let Some(finer) = levels.last().filter(|level| level.ranges.len() > 1) {
            let range_of_quarters =
                |block| quarters(block, finer.size).map(|quarter| finer.range_of(quarter)).fold(NO_HEIGHTS, joined);
            levels.push(Level::new(halved(finer.size), range_of_quarters));
        }
        Self { map, levels }
    }

    /// The first crossing that is nearer than `within`, from above or from below. Its normal points up.
    pub fn first_crossing(&self, ray: Ray, mut within: f64) -> Option<Crossing> {
        let top = self.levels.len() - 1;
        let way_to = with_slack(ray, self.bounds_of(top, USizeVec2::ZERO)?);
        let reached = |level: usize, block: USizeVec2| Some((way_to(self.bounds_of(level, block)?)?, level, block));
        let test = ray.triangle_test();
        let mut first = None;
        let mut pending = Vec::from_iter(reached(top, USizeVec2::ZERO));
        while let Some((way, level, block)) = pending.pop() {
            if way > within {
                continue;
            }
            if let Some(finer) = level.checked_sub(1) {
                let quarters = quarters(block, self.levels[finer].size);
                let mut quarters: ArrayVec<_, 4> = quarters.filter_map(|quarter| reached(finer, quarter)).collect();
                // The nearest goes on top, since what it holds may spare the others.
                quarters.sort_by(|a, b| b.0.total_cmp(&a.0));
                pending.extend(quarters);
                continue;
            }
            let triangles = quarters(block, cells_of(&self.map)).flat_map(|cell| self.triangles_of(cell)).flatten();
            for crossing in triangles.filter_map(test) {
                if crossing.distance < within {
                    within = crossing.distance;
                    first = Some(crossing.facing(self.map.up()));
                }
            }
        }
        first
    }

    /// None if the block is all holes.
    fn bounds_of(&self, level: usize, block: USizeVec2) -> Option<Bounds> {
        let map = &self.map;
        let [low, high] = self.levels[level].range_of(block);
        let corner = |block: USizeVec2, height: f32| {
            let place = map.origin + map.spacing() * (block * (2 << level)).as_dvec2();
            if map.is_profile() { DVec3::new(place.x, height.into(), 0.0) } else { place.extend(height.into()) }
        };
        (low <= high).then(|| Bounds { min: corner(block, low), max: corner(block + 1, high) })
    }

    /// A profile's segment stands as the lower edge of an upright triangle, which is all that a ray in the plane meets.
    fn triangles_of(&self, cell: USizeVec2) -> [Option<[DVec3; 3]>; 2] {
        if self.map.is_profile() {
            [self.map.segment(cell.x).map(|(west, east)| [west, east, west + DVec3::Z]), None]
        } else {
            self.map.triangles(cell.x, cell.y)
        }
    }
}
