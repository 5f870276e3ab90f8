//! Balls sorted into a grid, so that each row of cells is one run of memory.

use std::ops::Range;

use glam::{DVec3, I64Vec3};

use super::layout::{LISTED_GAP, Layout};
use super::sieve::{Hits, LANES, Sieve};
use crate::geometry::Bounds;
use crate::placement::particles::ball::{Ball, MAX_LEVELS};

/// The size of a cell, in radii of the largest ball of its level. Across the rows it is the reach of a search. Along a
/// row it is less, since more cells there cost nothing to visit and leave fewer balls to test.
const CELL_RADII: DVec3 = DVec3::new(1.0, 2.0 + LISTED_GAP, 2.0 + LISTED_GAP);

/// A grid with more cells than this for each ball is folded, so that empty space costs nothing.
const SLOTS_PER_BALL: usize = 3;

/// The balls of a slab, or some of them, with a grid for each level of sizes.
pub struct Cells {
    /// By level, largest first, and then by slot.
    pub balls: Vec<Ball>,
    pub has_obstacles: bool,
    grids: Vec<Grid>,
    sieve: Sieve,
}

struct Grid {
    level: usize,
    /// The radius of its largest ball.
    radius: f64,
    /// The box around the centres, in the coordinates of [`Layout::turned`].
    bounds: Bounds,
    cells_per_metre: DVec3,
    strides: I64Vec3,
    /// The number of slots, which is a power of two, less one.
    mask: usize,
    /// Whether several cells share a slot. If they do not, rows come in the order of their balls.
    is_folded: bool,
    /// The index of the first ball of each slot, and then the end of the last slot.
    starts: Vec<u32>,
}

/// What a grid must hold.
#[derive(Clone, Copy)]
struct Census {
    count: usize,
    radius: f64,
    bounds: Bounds,
}

impl Cells {
    /// Sorts balls into their cells, by a counting sort.
    pub fn new(unsorted: &[Ball], layout: &Layout) -> Self {
        let levels: Vec<u8> = unsorted.iter().map(|ball| layout.level_of(ball) as u8).collect();
        let mut censuses = [Census { count: 0, radius: 0.0, bounds: Bounds::EMPTY }; MAX_LEVELS];
        for (ball, &level) in unsorted.iter().zip(&levels) {
            censuses[usize::from(level)].add(layout.turned(ball.position), ball.radius);
        }
        let mut grids = Vec::new();
        let mut grid_of_level = [0; MAX_LEVELS];
        for (level, census) in censuses.iter().enumerate().filter(|(_, census)| census.count > 0) {
            grid_of_level[level] = grids.len();
            grids.push(Grid::new(level, census));
        }

        let count_in = |(ball, &level): (&Ball, &u8)| {
            let grid = &mut grids[grid_of_level[usize::from(level)]];
            let slot = grid.slot(grid.cell(layout.turned(ball.position)));
            grid.starts[slot] += 1;
            slot as u32
        };
        let slots: Vec<u32> = unsorted.iter().zip(&levels).map(count_in).collect();
        // Each entry becomes the end of its slot, and moves back to the start as the slot is filled from behind.
        let mut end = 0;
        for entry in grids.iter_mut().flat_map(|grid| &mut grid.starts) {
            end += *entry;
            *entry = end;
        }
        let mut sources = vec![0; unsorted.len()];
        for (source, (&slot, &level)) in slots.iter().zip(&levels).enumerate().rev() {
            let start = &mut grids[grid_of_level[usize::from(level)]].starts[slot as usize];
            *start -= 1;
            sources[*start as usize] = source as u32;
        }
        let balls: Vec<Ball> = sources.into_iter().map(|source| unsorted[source as usize]).collect();
        let has_obstacles = balls.iter().any(|ball| ball.room().is_none());
        Self { sieve: Sieve::new(&balls), balls, has_obstacles, grids }
    }

    /// Each level that has balls, with their indices.
    pub fn levels(&self) -> impl Iterator<Item = (usize, Range<usize>)> {
        self.grids.iter().map(|grid| (grid.level, grid.members()))
    }

    /// The index at which the levels before this one end.
    pub fn start_of(&self, level: usize) -> usize {
        self.levels().find(|(other, _)| *other >= level).map_or(self.balls.len(), |(_, members)| members.start)
    }

    /// Visits every ball before the index `end` whose surface is within `reach` of a point, and a few others, some of
    /// them twice.
    #[inline(always)]
    pub fn for_near(&self, point: DVec3, reach: f64, end: usize, layout: &Layout, mut visit: impl FnMut(Hits)) {
        for grid in &self.grids {
            if grid.members().start >= end {
                break;
            }
            if layout.wrap.is_near_side(point, reach + grid.radius) {
                layout.wrap.for_copies(point, reach + grid.radius, &mut |copy| {
                    self.sift(grid, copy, reach, end, layout, &mut visit);
                });
            } else {
                self.sift(grid, point, reach, end, layout, &mut visit);
            }
        }
    }

    /// The same for one level, and one periodic copy of the point.
    #[inline(always)]
    fn sift(&self, grid: &Grid, point: DVec3, reach: f64, end: usize, layout: &Layout, visit: &mut impl FnMut(Hits)) {
        let Some([low, high]) = grid.cells_near(layout.turned(point), reach + grid.radius) else { return };
        let probe = self.sieve.probe(point, reach);
        grid.for_runs(
            low,
            high,
            end,
            #[inline(always)]
            |run| {
                let mut first = run.start;
                while first < run.end {
                    visit(self.sieve.hits(probe, first, run.end - first));
                    first += LANES;
                }
            },
        );
    }

    /// Whether a ball overlaps any of those here that count.
    pub fn has_overlap(&self, ball: &Ball, layout: &Layout, counts: impl Fn(&Ball) -> bool) -> bool {
        let blocks = |index: usize| counts(&self.balls[index]) && ball.overlaps(&self.balls[index], &layout.wrap);
        let mut found = false;
        self.for_near(ball.position, ball.radius, self.balls.len(), layout, |hits| {
            found = found || hits.indices().any(blocks);
        });
        found
    }
}

impl Census {
    #[inline]
    fn add(&mut self, center: DVec3, radius: f64) {
        self.count += 1;
        self.radius = self.radius.max(radius);
        self.bounds = Bounds { min: self.bounds.min.min(center), max: self.bounds.max.max(center) };
    }
}

impl Grid {
    /// A grid with room for the census, but with no balls yet.
    fn new(level: usize, &Census { count, radius, bounds }: &Census) -> Self {
        let cells_per_metre = (CELL_RADII * radius).recip();
        let across = (bounds.size() * cells_per_metre).as_i64vec3().saturating_add(I64Vec3::ONE);
        // Odd strides spread rows over a table whose length is a power of two.
        let row = across.x | 1;
        let layer = row.saturating_mul(across.y | 1);
        let cells = layer.saturating_mul(across.z) as usize;
        let slots = cells.min(SLOTS_PER_BALL * count).next_power_of_two();
        let strides = I64Vec3::new(1, row, layer);
        Self {
            level,
            radius,
            bounds,
            cells_per_metre,
            strides,
            mask: slots - 1,
            is_folded: cells > slots,
            starts: vec![0; slots + 1],
        }
    }

    #[inline]
    fn members(&self) -> Range<usize> {
        self.starts[0] as usize..self.starts[self.mask + 1] as usize
    }

    /// The cell of a point within the bounds.
    #[inline]
    fn cell(&self, point: DVec3) -> I64Vec3 {
        ((point - self.bounds.min) * self.cells_per_metre).as_i64vec3()
    }

    #[inline]
    fn slot(&self, cell: I64Vec3) -> usize {
        let terms = cell.wrapping_mul(self.strides);
        cell.x.wrapping_add(terms.y).wrapping_add(terms.z) as usize & self.mask
    }

    /// The lowest and the highest cell of those that may hold a centre within `reach` of a point.
    #[inline(always)]
    fn cells_near(&self, point: DVec3, reach: f64) -> Option<[I64Vec3; 2]> {
        // Most points are far from the slabs beside their own, and this axis alone tells so.
        if point.z - reach > self.bounds.max.z || point.z + reach < self.bounds.min.z {
            return None;
        }
        let low = (point - reach).max(self.bounds.min);
        let high = (point + reach).min(self.bounds.max);
        if low.cmpgt(high).any() { None } else { Some([self.cell(low), self.cell(high)]) }
    }

    /// Visits runs of indices before `end` that hold the balls of a box of cells, and of those folded onto them.
    #[inline(always)]
    fn for_runs(&self, low: I64Vec3, high: I64Vec3, end: usize, mut visit: impl FnMut(Range<usize>)) {
        let slots = self.mask + 1;
        let mut across = high - low + 1;
        // A large ball among a few small ones would visit more cells than there are slots.
        if across.x.saturating_mul(across.y).saturating_mul(across.z) as usize > slots {
            across = I64Vec3::new(slots as i64, 1, 1);
        }
        for z in 0..across.z {
            for y in 0..across.y {
                let mut first = self.slot(low + I64Vec3::new(0, y, z));
                let mut past = first + across.x as usize;
                // A row that runs off the end of the table goes on at its start.
                loop {
                    let start = self.starts[first] as usize;
                    if start >= end && !self.is_folded {
                        return;
                    }
                    visit(start..end.min(self.starts[past.min(slots)] as usize));
                    if past <= slots {
                        break;
                    }
                    first = 0;
                    past -= slots;
                }
            }
        }
    }
}
