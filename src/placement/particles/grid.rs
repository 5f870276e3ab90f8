//! Finding which spheres are near a place while a region is being filled.

use glam::{DVec3, I64Vec3};

use super::ball::{Ball, MAX_LEVELS, level_of};
use super::wrap::Wrap;
use crate::geometry::Bounds;

/// Ends the list of a cell.
const NONE: u32 = u32::MAX;

/// The width of a cell, in radii of the largest ball of its level.
const CELL_RADII: f64 = 2.4;

/// So many cells lie before the grid's corner, for balls that stick out of its bounds.
const MARGIN_CELLS: f64 = 2.0;

/// These keep strides and cell numbers well within 64 bits, however small the balls are.
const MAX_CELLS_ACROSS: f64 = 1e6;
const MAX_CELL_NUMBER: f64 = 1e15;

/// Hashed cells, in levels by size so that small spheres do not pay for large ones. It holds only indices.
pub struct BallGrid {
    wrap: Wrap,
    bounds: Bounds,
    largest: f64,
    levels: Vec<Level>,
    /// For each sphere, the next in its cell.
    next: Vec<u32>,
}

#[derive(Default)]
struct Level {
    /// The largest radius that it may hold.
    radius: f64,
    cells_per_metre: f64,
    strides: I64Vec3,
    /// The first sphere of each cell. Its length is a power of two.
    heads: Vec<u32>,
    members: Vec<u32>,
}

impl BallGrid {
    /// An empty grid with room for spheres of these radii, most of them in `bounds`.
    pub fn new(radii: impl Iterator<Item = f64> + Clone, bounds: Bounds, wrap: Wrap) -> Self {
        let largest = radii.clone().fold(0.0, f64::max);
        let mut grid = Self { wrap, bounds, largest, levels: Vec::new(), next: Vec::new() };
        let mut census = [(0usize, 0.0f64); MAX_LEVELS];
        for radius in radii {
            let (count, level_radius) = &mut census[grid.level_of(radius)];
            *count += 1;
            *level_radius = level_radius.max(radius);
        }
        grid.next = vec![NONE; census.iter().map(|(count, _)| count).sum()];
        let used = census.iter().rposition(|&(count, _)| count > 0).map_or(0, |last| last + 1);
        grid.levels = census[..used].iter().map(|&(count, radius)| Level::new(count, radius, bounds)).collect();
        grid
    }

    /// 0 for the largest spheres.
    pub fn level_of(&self, radius: f64) -> usize {
        level_of(radius, self.largest)
    }

    /// A key to sort by, so that spheres which are near in space are near in memory.
    pub fn sort_key(&self, ball: &Ball) -> (usize, i64) {
        let index = self.level_of(ball.radius);
        let level = &self.levels[index];
        (index, level.key(level.cell(ball.position - self.bounds.min)))
    }

    pub fn insert(&mut self, index: usize, ball: &Ball) {
        let (level, key) = self.sort_key(ball);
        let level = &mut self.levels[level];
        let slot = level.slot(key);
        self.next[index] = std::mem::replace(&mut level.heads[slot], index as u32);
        level.members.push(index as u32);
    }

    /// Whether a ball overlaps any of `inserted`, which are the balls whose indices the grid holds.
    pub fn has_overlap(&self, ball: &Ball, inserted: &[Ball]) -> bool {
        let mut found = false;
        self.for_near(ball.position, ball.radius, MAX_LEVELS - 1, |other| {
            found |= ball.overlaps(&inserted[other], &self.wrap);
        });
        found
    }

    /// Visits every sphere down to `last_level` whose surface is within `reach`, and some others, a few of them twice.
    pub fn for_near(&self, point: DVec3, reach: f64, last_level: usize, mut visit: impl FnMut(usize)) {
        let is_flat = self.bounds.size().z == 0.0;
        for level in self.levels.iter().take(last_level + 1).filter(|level| !level.members.is_empty()) {
            let reach = reach + level.radius;
            let cells_across = 2.0 * reach * level.cells_per_metre;
            let layers = if is_flat { 1.0 } else { cells_across };
            // A large sphere among a few small ones would visit more cells than there are spheres.
            if cells_across * cells_across * layers > level.members.len() as f64 {
                level.members.iter().for_each(|&index| visit(index as usize));
                continue;
            }
            self.wrap.for_copies(point, reach, &mut |copy| {
                let mut low = copy - self.bounds.min - reach;
                let mut high = copy - self.bounds.min + reach;
                if is_flat {
                    low.z = 0.0;
                    high.z = 0.0;
                }
                self.for_cells(level, level.cell(low), level.cell(high), &mut visit);
            });
        }
    }

    fn for_cells(&self, level: &Level, low: I64Vec3, high: I64Vec3, visit: &mut impl FnMut(usize)) {
        for z in low.z..high.z + 1 {
            for y in low.y..high.y + 1 {
                let row = level.key(I64Vec3::new(0, y, z));
                for x in low.x..high.x + 1 {
                    let mut index = level.heads[level.slot(row.wrapping_add(x))];
                    while index != NONE {
                        visit(index as usize);
                        index = self.next[index as usize];
                    }
                }
            }
        }
    }
}

impl Level {
    fn new(count: usize, radius: f64, bounds: Bounds) -> Self {
        if count == 0 {
            return Self::default();
        }
        let cells_per_metre = 1.0 / (CELL_RADII * radius);
        // Odd strides spread rows over a table whose length is a power of two.
        let across = ((bounds.size() * cells_per_metre).min(DVec3::splat(MAX_CELLS_ACROSS)).as_i64vec3() + 2) | 1;
        let strides = I64Vec3::new(1, across.x, across.x * across.y);
        Self {
            radius,
            cells_per_metre,
            strides,
            heads: vec![NONE; (2 * count).next_power_of_two()],
            members: Vec::new(),
        }
    }

    /// The cell at an offset from the grid's corner. Everything behind the corner shares the first cells.
    #[inline]
    fn cell(&self, offset: DVec3) -> I64Vec3 {
        (offset * self.cells_per_metre + MARGIN_CELLS).clamp(DVec3::ZERO, DVec3::splat(MAX_CELL_NUMBER)).as_i64vec3()
    }

    #[inline]
    fn key(&self, cell: I64Vec3) -> i64 {
        let terms = cell.wrapping_mul(self.strides);
        terms.x.wrapping_add(terms.y).wrapping_add(terms.z)
    }

    /// The entry of `heads` that a cell's key is folded into.
    #[inline]
    fn slot(&self, key: i64) -> usize {
        key as usize & (self.heads.len() - 1)
    }
}
