//! Finding which spheres are near a place while a region is being filled.

use glam::{DVec3, I64Vec3};

use super::wrap::Wrap;
use crate::geometry::Bounds;

const NONE: u32 = u32::MAX;

/// Each level holds radii half as large as those of the one before.
const LEVELS: usize = 24;

/// Hashed cells, in levels by size so that small spheres do not pay for large ones. It holds only indices.
pub struct Grid {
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

impl Grid {
    /// An empty grid with room for spheres of these radii, most of them in `bounds`.
    pub fn new(radii: impl Iterator<Item = f64> + Clone, bounds: Bounds, wrap: Wrap) -> Self {
        let largest = radii.clone().fold(0.0, f64::max);
        let mut grid = Self { wrap, bounds, largest, levels: Vec::new(), next: Vec::new() };
        let mut census = [(0usize, 0.0f64); LEVELS];
        for radius in radii {
            let (count, level_radius) = &mut census[grid.level_of(radius)];
            (*count, *level_radius) = (*count + 1, level_radius.max(radius));
        }
        grid.next = vec![NONE; census.iter().map(|(count, _)| count).sum()];
        let used = census.iter().rposition(|&(count, _)| count > 0).map_or(0, |last| last + 1);
        grid.levels = census[..used].iter().map(|&(count, radius)| Level::new(count, radius, bounds)).collect();
        grid
    }

    /// 0 for the largest spheres.
    pub fn level_of(&self, radius: f64) -> usize {
        (((self.largest / radius) as u64).max(1).ilog2() as usize).min(LEVELS - 1)
    }

    /// A key to sort by, so that spheres which are near in space are near in memory.
    pub fn order(&self, point: DVec3, radius: f64) -> (usize, i64) {
        let level = self.level_of(radius);
        (level, self.levels[level].key(self.levels[level].cell(point - self.bounds.min)))
    }

    pub fn insert(&mut self, index: usize, point: DVec3, radius: f64) {
        let (level, key) = self.order(point, radius);
        let level = &mut self.levels[level];
        let slot = key as usize & (level.heads.len() - 1);
        self.next[index] = std::mem::replace(&mut level.heads[slot], index as u32);
        level.members.push(index as u32);
    }

    /// Visits every sphere down to `last_level` whose surface is within `reach`, and some others, a few of them twice.
    pub fn for_near(&self, point: DVec3, reach: f64, last_level: usize, mut visit: impl FnMut(usize)) {
        for level in self.levels.iter().take(last_level.saturating_add(1)).filter(|level| !level.members.is_empty()) {
            let reach = reach + level.radius;
            let across = 2.0 * reach * level.cells_per_metre;
            let layers = if self.bounds.size().z > 0.0 { across } else { 1.0 };
            if across * across * layers > level.members.len() as f64 {
                level.members.iter().for_each(|&index| visit(index as usize));
                continue;
            }
            self.wrap.for_copies(point, reach, 0, &mut |copy| {
                let (mut low, mut high) = (copy - self.bounds.min - reach, copy - self.bounds.min + reach);
                if self.bounds.size().z == 0.0 {
                    (low.z, high.z) = (0.0, 0.0);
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
                    let mut index = level.heads[row.wrapping_add(x) as usize & (level.heads.len() - 1)];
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
        let cells_per_metre = 1.0 / (2.4 * radius);
        // Odd strides spread rows over a table whose length is a power of two.
        let across = ((bounds.size() * cells_per_metre).min(DVec3::splat(1e6)).as_i64vec3() + 2) | 1;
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
        (offset * self.cells_per_metre + 2.0).clamp(DVec3::ZERO, DVec3::splat(1e15)).as_i64vec3()
    }

    #[inline]
    fn key(&self, cell: I64Vec3) -> i64 {
        let terms = cell.wrapping_mul(self.strides);
        terms.x.wrapping_add(terms.y).wrapping_add(terms.z)
    }
}
